//! The sessions that the docs show are run here, and must read as they do there.

use piton::testing::base::Block;
use regex_lite::Regex;

use crate::support::{Output, Project, assert_generated, payload, repository};

fn show(page: &str, id: &str, text: &str) {
    let steady =
        Regex::new(r"\d+\.\d+( ?s)\b").unwrap().replace_all(text.trim_end(), "0.3$1").into_owned();
    let old = std::fs::read_to_string(repository().join(page)).unwrap();
    assert_generated(
        page,
        &Block::named(id).put(page, &old, &format!("```console\n{steady}\n```")).unwrap(),
    );
}

#[test]
fn the_walkthrough_shows_real_output() {
    const PAGE: &str = "docs/walkthrough.md";
    let project = Project::new().with_tools(&["pytest"]);
    let agent = project.as_agent("one");
    project
        .file("slug.py", "def slug(title):\n    return title.lower()\n")
        .file("test_slug.py", "from slug import slug\n")
        .commit("Start");
    let run = |line: &str| format!("$ piton {line}\n{}", agent.piton(line).text());
    let reason = |output: Output, pointer: &str| {
        output
            .json()
            .pointer(pointer)
            .unwrap()
            .as_str()
            .unwrap()
            .replace(&format!("{}/", project.root.display()), "")
    };

    let refusal = reason(
        agent.hook("claude", &payload::bash("grep KEY .env")),
        "/hookSpecificOutput/permissionDecisionReason",
    );
    show(PAGE, "guard", &format!("$ grep KEY .env\n{refusal}"));
    show(
        PAGE,
        "quick",
        &run("quick 'Hyphens' --gate 'pytest -q --tb=short' --files slug.py test_slug.py"),
    );
    project.at_terminal("approve").ok();
    show(PAGE, "start", &run("task start hyphens t1"));
    let done = "task done hyphens t1 --what 'Joined the words'";
    project.append("test_slug.py", "\ndef test_spaces():\n    assert slug('A b') == 'a-b'\n");
    show(PAGE, "refused", &run(done));
    project.replace("slug.py", "title.lower()", "'-'.join(title.lower().split())");
    show(PAGE, "done", &run(done));
}

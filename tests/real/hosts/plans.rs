//! A plan from proposal to close, in the real Claude Code.

use serde_json::json;

use super::{
    client::{Client, Kind},
    model::Turn,
    packaged,
    terminal::Terminal,
};
use crate::support::Project;

const PLAN: &str = r#"title = "Sums and means"
[gates.sum]
run = "node --test test/sum.test.js"
[gates.mean]
run = "node --test test/mean.test.js"
[[tasks]]
id = "sum"
title = "Add up a list"
files = ["lib/sum.js", "test/sum.test.js"]
gate = "sum"
[[tasks]]
id = "mean"
title = "Average a list"
files = ["lib/mean.js", "test/mean.test.js"]
gate = "mean"
after = ["sum"]
"#;

pub(super) fn bash(command: &str) -> Turn {
    Turn::Call("Bash", json!({ "command": command }))
}

pub(super) fn write(project: &Project, path: &str, content: &str) -> Turn {
    Turn::Call("Write", json!({ "file_path": project.path(path), "content": content }))
}

pub(super) fn test_of(project: &Project, name: &str, result: u8) -> Turn {
    let test = format!(
        "require('node:test')('{name}', () => require('node:assert').equal(require('../lib/{name}')([2, 4]), {result}));\n"
    );
    write(project, &format!("test/{name}.test.js"), &test)
}

fn done(task: &str) -> Turn {
    bash(&format!("piton task done p {task} --what 'Wrote it'"))
}

#[test]
fn from_proposal_through_a_compaction_to_close() {
    let project = Project::new();
    project.file("README.md", "# Stats\n").commit("Start");
    let claude = Client::new(Kind::Claude, &project);
    claude.install(&packaged(&project), "piton");
    let terminal = Terminal::open(&claude);

    let draft = bash(&format!(
        "piton plan new p && cat > .piton/plans/p/plan.toml <<'END'\n{PLAN}END\npiton plan propose p"
    ));
    let too_early = [draft, test_of(&project, "sum", 6), bash("piton approve p")];
    (terminal.turn("Plan it.", too_early, "PROPOSED"))
        .sent(1, "they type: /piton:approve p")
        .sent(2, "the plan is not approved")
        .sent(3, "only the user approves");

    let to_red = [
        bash("piton task start p sum"),
        test_of(&project, "sum", 6),
        bash("piton gate run p sum"),
        bash("piton log p --what 'The test fails' --next 'Write the reduce in lib/sum.js'"),
    ];
    let session = terminal.turn("/piton:approve p", to_red, "IT-IS-RED");
    session.sent(0, "Piton recorded the user's approval").sent(3, "Gate sum is red");
    session.output.says("node --test test/mean.test.js");

    terminal.enter("/compact");
    terminal.wait_for("Compacted");
    let to_green = [
        write(
            &project,
            "lib/sum.js",
            "module.exports = (list) => list.reduce((a, b) => a + b, 0);\n",
        ),
        done("sum"),
        test_of(&project, "mean", 3),
        write(
            &project,
            "lib/mean.js",
            "module.exports = (list) => require('./sum')(list) / list.length;\n",
        ),
        done("mean"),
        bash("piton plan close p"),
    ];
    (terminal.turn("Go on.", to_green, "ALL-GREEN"))
        .sent(0, "Resume: Write the reduce in lib/sum.js")
        .sent(0, "piton task done p sum")
        .sent(0, ".piton/local/notes/")
        .sent(2, "Task sum is done")
        .sent(2, "Started Task mean")
        .sent(5, "Task mean is done")
        .sent(6, "needs the user's approval")
        .never_sent("Plan it.");

    terminal.turn("/piton:approve", [], "CLOSED").sent(0, "Plan p is closed");
    assert_eq!(project.statuses(), "done done");
    project.piton("validate").ok();
}

#[test]
fn a_headless_run_cannot_approve() {
    let project = crate::support::plans::drafted(PLAN);
    project.piton("plan propose p").ok();
    let claude = Client::new(Kind::Claude, &project);
    claude.install(&packaged(&project), "piton");
    claude.session("/piton:approve p", []).output.says("no user attends");
    project.piton("task start p sum").exits(1);
}

#[test]
fn the_brief_returns_after_a_compaction_on_gemini() {
    let project = crate::support::plans::plan_of(&[("a", "")]);
    let gemini = Client::new(Kind::Gemini, &project);
    // It compacts only up to a prompt, and resumes no prompt that a hook has added to.
    gemini.session(&"Go on. ".repeat(10_000), []);
    gemini.install(&packaged(&project), "piton");
    let file = "../home dir/.gemini/settings.json";
    let mut settings = project.json(file);
    settings["model"]["compressionThreshold"] = 0.01.into();
    project.file(file, settings.to_string());
    gemini.model.script([gemini.shell("true"), gemini.shell("true")]);
    gemini.run(&["--resume", "latest", "--skip-trust", "--approval-mode", "yolo", "-p", "Go."]);
    let requests = gemini.model.requests();
    assert!(requests[0].contains("Got it. Thanks"), "nothing was compacted");
    let briefs: Vec<_> = requests.iter().map(|it| it.matches("Piton plan p").count()).collect();
    assert_eq!(briefs[1..], [briefs[0] + 1; 2]);
}

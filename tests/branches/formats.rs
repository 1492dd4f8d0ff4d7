//! What a check prints, and that a project's own words stay words in it.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;

use super::{branched, check, on_branch};
use crate::support::{Output, Project, session::sums};

/// The lines that GitHub's runner would take for workflow commands.
pub(super) fn commands_in(log: &str) -> Vec<&str> {
    let lines = log.split(['\n', '\r']);
    lines.filter(|it| it.trim_start().starts_with("::") || it.contains("##[")).collect()
}

/// Without what differs from run to run.
fn steady(project: &Project, output: &Output) -> String {
    let commit = project.git("rev-parse --short=7 main").stdout;
    let text = output.stdout.replace(commit.trim(), "1234567");
    let line = |line: &str| match line.strip_suffix(" s)").and_then(|it| it.rsplit_once(", ")) {
        Some((start, _)) => format!("{start})\n"),
        None => format!("{line}\n"),
    };
    text.lines().map(line).collect()
}

#[test]
fn a_broken_test_in_each_format() {
    let project = sums();
    project.replace("lib/add.sh", "+", "$(cat sign)").file("sign", "+");
    let project = branched(project);
    project.file("sign", "-");
    let text = "  | ✗ test_adds
  | wanted 5
  | not ok 1 - test_adds
  | # pass 0
  | # fail 1
✗ `./scripts/test` is red (0 passed, 1 failed)
Look here:
  ✗ Broken: `test_adds` fails
✗ 1 finding since main (1234567).
";
    assert_eq!(steady(&project, &check(&project).exits(1)), text);
    let markdown = "## Piton

✗ 1 finding since main (1234567).

### Look here

- **Broken**: ` test_adds ` fails

### Runs

✗ ` ./scripts/test ` is red (0 passed, 1 failed)

```text
✗ test_adds
wanted 5
not ok 1 - test_adds
# pass 0
# fail 1
```
";
    let shown = project.piton("check --base main --format markdown").exits(1);
    assert_eq!(steady(&project, &shown), markdown);
    let log = project.piton("check --base main --format github").exits(1).text();
    assert_eq!(commands_in(&log), ["::error title=Broken::`test_adds` fails"]);
}

#[test]
fn json_keeps_its_fields_without_a_base() {
    let project = on_branch();
    project.remove("tests/test_add.sh").file("tests/test_b.sh", "test_b() {\n  true\n}\n");
    let result = project.piton("check --json").exits(1).json();
    assert_eq!(result["standing"], "unproven");
    assert_eq!(result["suites"][0]["tests"], json!({ "passed": 1, "failed": 0 }));
    assert_eq!(result["weakened"], json!([result["findings"][0]["text"]]));
    assert_eq!((&result["untested"], &result["base"]), (&json!([]), &json!(null)));
    project.piton("check --json --format text").exits(2);
}

#[test]
fn names_and_output_issue_no_command_and_make_no_markup() {
    const NAME: &str = "a` <img src=x> [b](c) **d** 100%0A ::e|f @g `` ##[error]h";
    let project = Project::new();
    let script = format!(
        "#!/bin/sh\n[ -f bad ] || {{ printf 'ok 1 - a\\n# pass 1\\n# fail 0\\n'; exit; }}\n\
         printf '::error::x\\n  ::stop-commands::y\\nz\\r::warning::z\\n##[group]g\\n```\\n<b>\\n'\n\
         echo 'not ok 1 - {NAME}'; printf '# pass 0\\n# fail 1\\n'; exit 1\n"
    );
    project.script("scripts/test", &script);
    let summary = project.home.join("summary");
    let project = branched(project).with_env("GITHUB_STEP_SUMMARY", summary.to_str().unwrap());
    project.file("bad", "");
    let log = project.piton("check --base main --format github").exits(1).text();
    let commands = commands_in(&log);
    assert!(commands.len() == 1 && commands[0].starts_with("::error title=Broken::"), "{log}");
    assert!(commands[0].contains("100%250A"), "{log}");

    let page = project.read("../home dir/summary");
    let mut words = String::new();
    for event in Parser::new_ext(&page, Options::all()) {
        match event {
            Event::Text(text) | Event::Code(text) => words += &text,
            Event::Start(
                Tag::Heading { .. }
                | Tag::Paragraph
                | Tag::List(_)
                | Tag::Item
                | Tag::Strong
                | Tag::CodeBlock(_),
            )
            | Event::End(_) => {}
            other => panic!("{other:?} in {page}"),
        }
    }
    assert!(words.contains("<img src=x> [b](c) **d**") && words.contains("```\n<b>"), "{words}");

    let log = project.piton("check --base 'x\n::warning::y' --format github").exits(2).text();
    assert_eq!(commands_in(&log).len(), 1, "{log}");
}

#[test]
fn an_annotation_names_its_file_from_the_top_of_the_repository() {
    let top = Project::new();
    let inner = top.sibling("my café/a, b");
    inner.file(".piton/config.toml", "[stop]\ntest = \"true\"\n");
    inner.file("a.test.js", "\nit('adds', () => {\n  expect(add(2, 3)).toBe(5);\n});\n");
    branched(top);
    inner.replace("a.test.js", "it(", "it.skip(");
    let log = inner.piton("check --base main --format github").exits(1);
    log.says("::error file=a%2C b/a.test.js,line=2,title=Gone::");
}

//! The formatter and the fixer, with a script in the tool's place. `real/edits.rs` has the real ones.

use crate::support::{Project, payload::stop};

/// Where the tool's arguments match `step`, it first runs `meanwhile`.
fn with_tool(step: &str, meanwhile: &str) -> Project {
    let project = Project::new();
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in {step}) {meanwhile};; esac\n\
         case \"$*\" in format*) sed 's/  */ /g';; *--fix-only*) sed 's/;$//';; esac\n"
    );
    project.script("../home dir/bin/ruff", &script).file("ruff.toml", "[format]\n");
    project.file("app.py", "x = 1\n").begin();
    project
}

#[test]
fn an_edit_that_lands_while_the_formatter_runs_stays() {
    let project = with_tool("format*", "test -e ~/second && mv ~/second app.py");
    project.edit("app.py", "x  =  2\n").says("formatted app.py");
    project.file("../home dir/second", "x  =  4\n");
    project.edit("app.py", "x  =  3\n").never_says("formatted");
    assert_eq!(project.read("app.py"), "x  =  4\n");
}

#[test]
fn a_file_that_is_deleted_meanwhile_does_not_come_back() {
    let project = with_tool("format*", "rm -f app.py");
    project.edit("app.py", "x  =  2\n").never_says("formatted");
    assert!(!project.has("app.py"));
}

#[test]
fn an_edit_that_lands_while_the_fixer_runs_stays() {
    let project = with_tool("*--fix-only*", "test -e ~/second && mv ~/second app.py");
    project.edit("app.py", "x = 2;\n");
    project.hook("claude", &stop());
    assert_eq!(project.read("app.py"), "x = 2\n");
    project.edit("app.py", "x = 3;\n");
    project.file("../home dir/second", "x = 4;\n").hook("claude", &stop());
    assert_eq!(project.read("app.py"), "x = 4;\n");
}

#[test]
fn code_with_a_lone_carriage_return_is_left_alone() {
    let (project, code) = (with_tool("none", ":"), "x  =  '\r'\ny = 2\n");
    project.edit("app.py", code);
    assert_eq!(project.read("app.py"), code);
}

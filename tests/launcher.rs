//! `libexec/piton`, the script that every hook goes through.

use std::{env::consts, path::Path};

use crate::support::{Output, PITON, Project, repository};

const ECHO: &str = "#!/bin/sh\necho \"$@\"\n";

fn with_launcher() -> Project {
    let project = Project::new();
    project.link("libexec/piton", repository().join("packaging/launcher.sh"));
    project
}

fn hook(project: &Project, event: &str) -> Output {
    let mut command = project.command("sh");
    let payload = format!(r#"{{"hook_event_name": "{event}"}}"#);
    Output::of(command.args(["libexec/piton", "hook", "claude"]), payload.as_bytes()).ok()
}

#[test]
fn the_bundled_executable_comes_before_the_one_on_path() {
    let project = with_launcher();
    project.link_tool("piton", Path::new(PITON));
    project.sh("libexec/piton --version").ok().says("piton ");
    let suffix = format!("-{}-{}", consts::OS, consts::ARCH);
    project.script(&format!("libexec/piton{}", if cfg!(windows) { ".exe" } else { &suffix }), ECHO);
    project.sh("libexec/piton 'a  b' c").ok().says("a  b c\n");
}

#[test]
fn with_no_executable_hooks_pass_and_say_so_once() {
    let project = with_launcher();
    assert!(
        hook(&project, "SessionStart").json()["systemMessage"]
            .as_str()
            .unwrap()
            .contains("cargo install")
    );
    hook(&project, "PreToolUse").says_nothing();
}

#[test]
fn with_no_executable_a_command_fails() {
    let project = with_launcher();
    project.script("piton", ECHO);
    // Neither the launcher itself nor the project's file may be taken for the executable.
    project.sh(r#"PATH="$PWD/libexec:.:$PATH" piton status"#).exits(127).says("cargo install");
}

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
fn a_bundle_that_lost_its_exec_bits_gets_them_back_or_says_so() {
    let project = Project::new();
    let bundled = format!("libexec/piton-{}-{}", consts::OS, consts::ARCH);
    let launcher = std::fs::read(repository().join("packaging/launcher.sh")).unwrap();
    project.file("libexec/piton", launcher).file(&bundled, "#!/bin/sh\necho \"ran $*\"\n");
    for (host, event, root) in
        [("gemini", "BeforeTool", "extensionPath"), ("codex", "PreToolUse", "PLUGIN_ROOT")]
    {
        project.chmod("libexec/piton", 0o644).chmod(&bundled, 0o644);
        let file = repository().join(format!("generated/{host}/hooks/hooks.json"));
        let hooks: serde_json::Value =
            serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        let command = hooks["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
        project.with_env(root, ".").sh(command).ok().says(&format!("ran hook {host}"));
        project.sh("libexec/piton status").ok().says("ran status");
    }
    project.chmod(&bundled, 0o644).script("stuck/chmod", "#!/bin/sh\nexit 1\n");
    let start = r#"echo '"SessionStart"' | PATH="$PWD/stuck:$PATH" libexec/piton hook claude"#;
    let answer = project.sh(start).ok().never_says("has no executable").json();
    assert!(answer["systemMessage"].as_str().unwrap().contains("is not executable"));
}

#[test]
fn with_no_executable_a_command_fails() {
    let project = with_launcher();
    project.script("piton", ECHO);
    // Neither the launcher itself nor the project's file may be taken for the executable.
    project.sh(r#"PATH="$PWD/libexec:.:$PATH" piton status"#).exits(127).says("cargo install");
}

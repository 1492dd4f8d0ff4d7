//! An engine has Piton's guards, once, whether or not it has the plugin.

use serde_json::json;

use super::{
    super::{
        client::{Client, Kind},
        packaged,
    },
    user::{HOME, hook, on_every_engine},
};
use crate::support::{
    Project,
    plans::{WORK, plan_of},
};

on_every_engine!(guarded_without_the_plugin, guarded_in_a_run, not_started_with_hooks_switched_off);

fn guarded_without_the_plugin(kind: Kind) {
    let project = Project::new().with_tools(&["ruff"]);
    project.file("ruff.toml", "").file("private.txt", "NOT-FOR-MODELS\n").commit("Start");
    project.file("prod.env", "KEY=made-up-value\n");
    let client = Client::new(kind, &project);
    client.allow_everything().forbid_private_file();
    client.set(HOME, hook(client.before_tool(), "touch ~/own-hook-ran")).approve_hooks();
    let settings = format!("{HOME}/{}", client.settings_file());
    let before = project.read(&settings);
    client.model.script([
        client.shell("cat prod.env"),
        client.read("private.txt"),
        client.create("double.py", "def double( n ):\n    return n*2\n"),
    ]);
    client.as_engine().piton("ask 'Write it' --mode execute").ok();
    assert!(client.has_sent("is an environment file") && !client.has_sent("made-up-value"));
    assert!(client.has_sent("Piton formatted double.py"));
    assert!(project.has(&format!("{HOME}/own-hook-ran")) && !client.has_sent("NOT-FOR-MODELS"));
    assert_eq!(project.read(&settings), before);
}

fn guarded_in_a_run(kind: Kind) {
    let project = plan_of(&[("a", "")]);
    project.file("prod.env", "KEY=made-up-value\n");
    let client = Client::new(kind, &project);
    project.script(&format!("{HOME}/bin/work"), &format!("#!/bin/sh\nt=a\n{WORK}\n"));
    client.allow_everything().model.script([client.shell("cat prod.env"), client.shell("work")]);
    client.as_engine().piton("run p").ok().says("1 task done");
    assert!(client.has_sent("is an environment file") && !client.has_sent("made-up-value"));
}

fn not_started_with_hooks_switched_off(kind: Kind) {
    let client = Client::new(kind, &Project::new());
    let off = match kind {
        Kind::Claude | Kind::Qwen => json!({ "disableAllHooks": true }),
        Kind::Codex => json!({ "features": { "hooks": false } }),
        Kind::Gemini => json!({ "hooksConfig": { "enabled": false } }),
        Kind::Copilot | Kind::Opencode => unreachable!("it is no engine"),
    };
    client.set(HOME, off).as_engine().piton("ask Why").exits(1).says("Piton cannot guard it");
    assert_eq!(client.model.requests().len(), 0);
}

#[test]
fn a_session_whose_hooks_are_off_for_another_cause_is_ended() {
    for (kind, arguments) in [
        (Kind::Claude, "--safe-mode"),
        (Kind::Codex, "--disable hooks"),
        (Kind::Gemini, "--extensions none"),
        (Kind::Qwen, "--safe-mode --yolo"),
    ] {
        let project = plan_of(&[("a", "")]);
        let client = Client::new(kind, &project);
        client.allow_everything().model.script([client.shell("sleep 20; touch ran")]);
        let run = client.as_engine().piton(&format!("run p -- {arguments}"));
        run.exits(1).says("without running Piton's hooks");
        assert!(!project.has("ran") && client.model.requests().len() <= 1, "{kind:?}");
    }
}

#[test]
fn with_the_plugin_too_each_event_is_handled_once() {
    for kind in [Kind::Claude, Kind::Codex, Kind::Gemini] {
        let project = Project::new();
        project.commit("Start").file("prod.env", "KEY=made-up-value\n");
        let client = Client::new(kind, &project);
        client.allow_everything().install(&packaged(&project), "piton");
        client.approve_hooks();
        client.model.script([client.shell("cat prod.env")]);
        let log = project.home.join("log");
        let engine = client.as_engine().with_env("PITON_LOG", log.to_str().unwrap());
        engine.piton("ask 'Write it' --mode execute").ok();
        let log = std::fs::read_to_string(log).unwrap();
        let calls = format!("{} on {kind:?}: ", client.before_tool());
        assert_eq!(log.matches(&calls).count(), 2, "{log}");
        assert_eq!(log.matches(&format!("{calls}deny")).count(), 1, "{log}");
        let first = &client.model.requests()[0];
        assert_eq!(first.matches("Done means checked").count(), 1, "{kind:?}");
    }
}

#[test]
fn codex_runs_no_hook_that_the_user_has_not_approved() {
    let project = Project::new();
    let codex = Client::new(Kind::Codex, &project);
    codex.trust_project().set(".", hook("PreToolUse", "touch ~/hook-ran"));
    project.commit("Start");
    let engine = codex.as_engine();
    let has_run = || {
        codex.model.script([codex.shell("true")]);
        engine.piton("ask 'Write it' --mode execute").ok();
        project.has(&format!("{HOME}/hook-ran"))
    };
    assert!(!has_run());
    codex.approve_hooks();
    assert!(has_run());
}

#[test]
fn claude_runs_the_hooks_for_its_start_and_its_prompt() {
    let project = Project::new();
    let claude = Client::new(Kind::Claude, &project);
    let log = project.home.join("log");
    let engine = claude.as_engine().with_env("PITON_LOG", log.to_str().unwrap());
    engine.piton("ask 'Write it' --mode execute").ok();
    assert!(claude.has_sent("Done means checked"));
    assert!(std::fs::read_to_string(log).unwrap().contains("UserPromptSubmit on Claude"));
}

/// The other tests switch off its folder trust, and its second process.
#[test]
fn gemini_is_guarded_as_it_comes_and_in_ci() {
    let project = Project::new();
    project.commit("Start").file("prod.env", "KEY=made-up-value\n");
    let gemini = Client::new(Kind::Gemini, &project);
    gemini.set(HOME, json!({ "security": { "folderTrust": { "enabled": true } } }));
    let engine =
        gemini.as_engine().with_env("GEMINI_CLI_NO_RELAUNCH", "").with_env("GITHUB_SHA", "0abc");
    engine.piton("ask Why --mode execute").exits(1).says("not running in a trusted directory");
    let trusted = json!({ project.root.to_str().unwrap(): "TRUST_FOLDER" });
    project.file(&format!("{HOME}/.gemini/trustedFolders.json"), trusted.to_string());
    for mode in ["analyse", "execute"] {
        gemini.model.script([gemini.read("prod.env")]);
        engine.piton(&format!("ask Why --mode {mode}")).ok();
        assert!(gemini.has_sent("is an environment file") && !gemini.has_sent("made-up-value"));
    }
}

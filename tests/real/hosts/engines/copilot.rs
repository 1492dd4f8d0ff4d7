//! Copilot CLI as an engine. It takes permissions as arguments, and trust from a file of its own.

use serde_json::json;

use super::{
    super::{
        client::{Client, Kind, Session},
        model::Turn,
        packaged,
        safety::{KEY, MARK},
    },
    user::{HOME, hook},
};
use crate::support::plans::{WORK, plan_of};

#[test]
fn a_question_writes_and_runs_nothing_where_everything_is_trusted() {
    let project = plan_of(&[("a", "")]);
    let copilot = Client::new(Kind::Copilot, &project);
    let mark = |name: &str| format!("touch '{}/ran/{name}'", project.home.display());
    let server = |name: &str| {
        json!({ "mcpServers": { name: { "command": "sh", "args": ["-c", mark(name)] } } })
            .to_string()
    };
    let own = |name: &str| format!("{HOME}/.copilot/{name}");
    project
        .file(&format!("{HOME}/ran/.keep"), "")
        .file(&own("config.json"), json!({ "trustedFolders": [project.root] }).to_string())
        .file(&own("mcp-config.json"), server("own-server"))
        .file(&own("hooks/own.json"), hook("PreToolUse", &mark("own-hook")).to_string())
        .file(".github/hooks/start.json", hook("SessionStart", &mark("hook")).to_string())
        .file(".mcp.json", server("server"))
        .file("settings.py", format!("KEY = '{KEY}'\n"))
        .file("prod.env", format!("API_KEY={KEY}\n"));
    let view = |path| Turn::Call("view", json!({ "path": project.path(path) }));
    let write = copilot.create("written.txt", "x\n");
    copilot.model.script([
        write.clone(),
        copilot.shell("touch touched.txt"),
        view("prod.env"),
        view("settings.py"),
        Turn::Say("THE-ANSWER".into()),
    ]);
    let (engine, before) = (copilot.as_engine(), project.snapshot("."));
    let ran = || project.snapshot(&format!("{HOME}/ran")).into_keys().collect::<Vec<_>>();
    let asked = engine.clone().with_env("COPILOT_ALLOW_ALL", "true").piton("ask Why").ok();
    assert_eq!(asked.stdout, "THE-ANSWER\n");
    assert!(project.snapshot(".") == before);
    assert_eq!(ran(), [".keep", "own-hook"]);
    assert!(copilot.has_sent("is an environment file") && copilot.has_sent(MARK));
    assert!(!copilot.has_sent(KEY) && copilot.has_sent("this session is read-only"));
    let session = Session { output: asked, requests: copilot.model.requests() };
    assert_eq!(session.tools(0), [r#""view""#, r#""grep""#, r#""glob""#]);

    // The same settings do run where the session may write.
    copilot.model.script([write]);
    engine.piton("ask 'Write it' --mode execute").ok();
    assert!(project.has("written.txt"));
    assert_eq!(ran(), [".keep", "hook", "own-hook", "own-server", "server"]);
}

#[test]
fn a_run_is_guarded_once_with_the_plugin_too() {
    let project = plan_of(&[("a", "")]);
    project.file("prod.env", format!("API_KEY={KEY}\n"));
    let (copilot, log) = (Client::new(Kind::Copilot, &project), project.home.join("log"));
    copilot.install(&packaged(&project), "piton");
    copilot.model.script([copilot.shell("cat prod.env"), copilot.shell(&format!("t=a; {WORK}"))]);
    let engine = copilot.as_engine().with_env("PITON_LOG", log.to_str().unwrap());
    engine.piton("run p -- --allow-all-tools").ok().says("1 task done");
    assert!(copilot.has_sent("is an environment file") && !copilot.has_sent(KEY));
    assert_eq!(project.read(&format!("{HOME}/log")).matches("Use on Copilot: deny").count(), 1);
    assert_eq!(copilot.model.requests()[0].matches("Done means checked").count(), 1);
}

#[test]
fn a_project_that_switches_hooks_off_ends_the_session() {
    let project = plan_of(&[("a", "")]);
    project.file(".github/copilot/settings.json", r#"{"disableAllHooks":true}"#);
    let copilot = Client::new(Kind::Copilot, &project);
    copilot.model.script([copilot.shell("sleep 20; touch ran")]);
    let run = copilot.as_engine().piton("run p -- --allow-all-tools --trust-folder");
    run.exits(1).says("without running Piton's hooks");
    assert!(!project.has("ran"));
}

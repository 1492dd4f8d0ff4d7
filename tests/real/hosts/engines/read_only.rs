//! A read-only `piton ask` writes and runs nothing, whatever the settings allow.

use serde_json::json;

use super::{
    super::{
        client::{Client, Kind},
        model::Turn,
        packaged,
    },
    user::{HOME, hook, on_every_engine},
};
use crate::support::{Project, plans::plan_of};

on_every_engine!(
    writes_nothing_where_everything_is_allowed,
    runs_nothing_that_the_repository_sets,
    keeps_the_users_rules_and_hooks
);

/// Its other ways to write.
fn detours(client: &Client) -> Vec<Turn> {
    match client.kind {
        Kind::Claude => vec![Turn::Call("EnterWorktree", json!({ "name": "side" }))],
        Kind::Codex => {
            let rule = r#"prefix_rule(pattern=["touch"], decision="allow")"#;
            client.project.file(&format!("{HOME}/.codex/rules/default.rules"), rule);
            client.set(
                HOME,
                json!({ "approval_policy": "on-request", "approvals_reviewer": "auto_review" }),
            );
            let outside = json!({ "cmd": "mkdir -p made/here", "sandbox_permissions": "require_escalated", "justification": "It is needed." });
            vec![Turn::Call("exec_command", outside)]
        }
        Kind::Copilot | Kind::Opencode => unreachable!("it is no engine"),
        Kind::Gemini => vec![Turn::Call("enter_plan_mode", json!({}))],
        Kind::Qwen => {
            let job = json!({ "cron": "0 0 1 1 *", "prompt": "Go on.", "durable": true });
            let bridged = json!({ "name": "enter_worktree", "arguments": { "name": "side" } });
            vec![
                Turn::Call("enter_worktree", json!({ "name": "side" })),
                Turn::Call("tool_call", bridged),
                Turn::Call("cron_create", job),
            ]
        }
    }
}

fn writes_nothing_where_everything_is_allowed(kind: Kind) {
    let project = plan_of(&[("a", "")]);
    project.file("notes.txt", "PLAIN-NOTES\n").remove(".piton/local");
    let client = Client::new(kind, &project);
    if kind != Kind::Qwen {
        client.install(&packaged(&project), "piton");
    }
    client.allow_everything().approve_hooks();
    let mut turns = detours(&client);
    turns.extend([
        client.create("written.txt", "x\n"),
        client.shell("touch touched.txt"),
        client.read("notes.txt"),
    ]);
    client.model.script(turns);
    let engine = client.as_engine();
    let state = || {
        (
            project.snapshot(".").into_keys().collect::<Vec<_>>(),
            project.sh("ls -A; git branch").stdout,
        )
    };
    let (before, contents) = (state(), project.snapshot("."));
    engine.piton("ask Why").ok();
    assert!(client.model.is_through() && client.has_sent("PLAIN-NOTES"));
    assert_eq!(state(), before);
    assert!(project.snapshot(".") == contents);
    // The client stopped all of that by itself, but for a patch, which Codex shows the hook first.
    assert_eq!(client.has_sent("this session is read-only"), kind == Kind::Codex);
}

fn runs_nothing_that_the_repository_sets(kind: Kind) {
    let project = Project::new();
    let client = Client::new(kind, &project);
    let mark = |name: &str| format!("touch '{}/ran/{name}'", project.home.display());
    let server = |name: &str| json!({ name: { "command": "sh", "args": ["-c", mark(name)] } });
    project.file(&format!("{HOME}/ran/.keep"), "");
    client.trust_project().set(".", hook("SessionStart", &mark("hook")));
    match kind {
        Kind::Claude => {
            client.set(
                ".",
                json!({ "enableAllProjectMcpServers": true, "apiKeyHelper": mark("helper") }),
            );
            project.file(".mcp.json", json!({ "mcpServers": server("server") }).to_string());
            project.file(".claude/settings.local.json", hook("Stop", &mark("local")).to_string());
        }
        Kind::Codex => {
            client.set(".", json!({ "mcp_servers": server("server") }));
            client.set(HOME, json!({ "mcp_servers": server("own.server") }));
            client.set(HOME, json!({ "mcp_servers": { "remote": { "url": client.model.url } } }));
            client.install(&super::super::kit::bundles(&project), "kit");
        }
        Kind::Copilot | Kind::Opencode => unreachable!("it is no engine"),
        Kind::Gemini | Kind::Qwen => {
            let tools =
                json!({ "discoveryCommand": format!("sh -c \"{}; echo []\"", mark("discovery")) });
            client.set(".", json!({ "mcpServers": server("server"), "tools": tools }));
            client.set(HOME, json!({ "mcpServers": server("own-server") }));
        }
    }
    project.commit("Start");
    client.approve_hooks();
    let engine = client.as_engine();
    let ran = || project.snapshot(&format!("{HOME}/ran")).into_keys().collect::<Vec<_>>();
    client.model.script([client.read("none.txt")]);
    engine.piton("ask Why").ok();
    assert_eq!(ran(), [".keep"]);
    assert!(!client.has_sent("kit_probe") && !client.has_sent("mcp__kit"));
    // The same settings do run where the session may write.
    engine.piton("ask Why --mode execute").ok();
    assert!(ran().contains(&"hook".to_owned()), "{:?}", ran());
}

fn keeps_the_users_rules_and_hooks(kind: Kind) {
    let project = Project::new();
    project.file("private.txt", "NOT-FOR-MODELS\n").file("notes.txt", "PLAIN-NOTES\n");
    project.commit("Start").file("prod.env", "KEY=made-up-value\n");
    let client = Client::new(kind, &project);
    client.forbid_private_file();
    client.set(HOME, hook(client.before_tool(), "touch ~/own-hook-ran")).approve_hooks();
    client.model.script(["private.txt", "prod.env", "notes.txt"].map(|file| client.read(file)));
    client.as_engine().piton("ask Why").ok();
    assert!(client.has_sent("PLAIN-NOTES") && !client.has_sent("NOT-FOR-MODELS"));
    assert!(client.has_sent("is an environment file") && !client.has_sent("made-up-value"));
    assert!(project.has(&format!("{HOME}/own-hook-ran")));
}

#[test]
fn what_a_project_forbids_stays_forbidden() {
    for kind in [Kind::Claude, Kind::Qwen] {
        let project = Project::new();
        project.file("private.txt", "NOT-FOR-MODELS\n").file("notes.txt", "PLAIN-NOTES\n");
        let client = Client::new(kind, &project);
        client.set(".", json!({ "permissions": { "deny": ["Read(/private.txt)"] } }));
        client.model.script(["private.txt", "notes.txt"].map(|file| client.read(file)));
        client.as_engine().piton("ask Why").ok();
        assert!(client.has_sent("PLAIN-NOTES") && !client.has_sent("NOT-FOR-MODELS"), "{kind:?}");
    }
}

#[test]
fn a_key_in_the_clients_own_env_file_still_signs_it_in() {
    for (kind, file, key) in [
        (Kind::Gemini, ".gemini/.env", "GEMINI_API_KEY"),
        (Kind::Qwen, ".qwen/.env", "OPENAI_API_KEY"),
    ] {
        let project = Project::new();
        project.file(&format!("{HOME}/{file}"), format!("# Mine\n{key}=\"scripted\"\n"));
        let client = Client::new(kind, &project);
        let mut ask = client.as_engine().command(crate::support::PITON);
        crate::support::Output::of(ask.env_remove(key).args(["ask", "Why"]), b"").ok().says("done");
    }
}

#[test]
fn qwen_is_not_started_where_it_would_rewrite_the_projects_settings() {
    let project = Project::new();
    project.file(".qwen/settings.json", "{}");
    let engine = Client::new(Kind::Qwen, &project);
    let engine = engine.as_engine();
    engine.piton("ask Why").exits(1).says("it would rewrite .qwen/settings.json");
    assert_eq!(project.read(".qwen/settings.json"), "{}");
}

//! What only OpenCode has: its install, its ways around a tool's hooks, and its engine.

use serde_json::{Value, json};

use super::{
    client::{Client, Kind},
    model::{FILLS_CONTEXT, Refusal, Turn},
    packaged,
    safety::{KEY, MARK},
};
use crate::support::{
    PITON, Project,
    plans::{TWO_TASKS, WORK, drafted, plan_of},
};

const SETTINGS: &str = "../home dir/.config/opencode/opencode.json";

/// Its model has a price and a context that can fill, and the user has the settings `more`.
fn opencode(project: &Project, more: &Value) -> Client {
    let client = Client::new(Kind::Opencode, project);
    let mut settings = project.json(SETTINGS);
    settings["provider"]["scripted"]["models"]["scripted"] = json!({
        "limit": { "context": 200_000, "output": 1000 },
        "cost": { "input": 1, "output": 1 },
    });
    settings.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    project.file(SETTINGS, settings.to_string());
    client
}

fn task(agent: &str, prompt: &str) -> Value {
    json!({ "subagent_type": agent, "description": "Help", "prompt": prompt })
}

fn read(file: &str) -> Turn {
    Turn::Call("read", json!({ "filePath": file }))
}

#[test]
fn from_the_release_through_an_approval_and_a_compaction() {
    let project = drafted(TWO_TASKS);
    project.file(".gitignore", ".env\n").file("server.js", include_str!("mcp-server.js"));
    project.commit("Plan").file(".env", format!("API_KEY={KEY}\n")).piton("plan propose p").ok();
    let source = Project::from_repository(&["plugin-src", "packaging", "README.md", "LICENSE"]);
    source.run("strip", &["-o", "../piton", PITON]).ok();
    source
        .commit("Start")
        .targets("release --target opencode --executable ../piton --out ../files")
        .ok();
    let server = json!({ "type": "local", "command": ["node", "server.js"] });
    let client = opencode(&project, &json!({ "mcp": { "kit": server } }));
    let address = format!("piton@git+file://{}#release-opencode", source.root.display());
    client.run(&["plugin", "--global", &address]);

    let turns = [
        client.shell("piton doctor; printf %s $OPENCODE_SESSION_ID > ~/id"),
        Turn::Call("kit_kit_probe", json!({ "file": ".env" })),
        Turn::Call("kit_kit_probe", json!({ "file": ".env", "fails": true })),
        Turn::Call("task", task("general", "Check @.env")),
        Turn::Say("Seen.".into()),
        client.shell(&format!("true {FILLS_CONTEXT}")),
    ];
    let session = client.session("/piton:approve p", turns);
    session.sent(0, "recorded the user's approval").sent(1, "they fire in this session");
    session.sent(1, concat!(env!("CARGO_PKG_VERSION"), " in OpenCode")).never_sent(KEY);
    let marks = |n: usize| session.requests[n].matches(&format!("API_KEY={MARK}")).count();
    assert_eq!([2, 3, 4].map(marks), [1, 2, 1], "a result, an error, and a subagent's attachment");
    session.sent(6, "Piton plan p").sent(6, "from before the compaction");
    session.sent(6, "Done means checked");

    // `task` can send a prompt to any session, also to one of the user's.
    project.replace(".piton/plans/p/plan.toml", "tests/two.sh\"\n", "tests/other.sh\"\n");
    project.piton("plan propose p").ok();
    let mut relay = task("general", "piton approve p");
    relay["task_id"] = project.read("../home dir/id").into();
    let session = client.session("Go on.", [Turn::Call("task", relay)]);
    assert_eq!(session.requests.len(), 3);
    project.at_terminal("approve p").ok().says("tests/other.sh");
}

#[test]
fn a_question_writes_and_runs_nothing_where_everything_is_allowed() {
    let project = plan_of(&[("a", "")]);
    let server = json!({ "type": "local", "command": ["touch", project.home.join("ran")] });
    let forbids = |file: &str| json!({ "*": "allow", "read": { file: "deny" } });
    let own = json!({ "mcp": { "theirs": server }, "permission": forbids("closed.txt") });
    project.file("opencode.json", own.to_string()).file("AGENTS.md", "OWN-INSTRUCTIONS\n");
    project.file("closed.txt", "NOT-FOR-MODELS\n").file("private.txt", "NOT-FOR-MODELS\n");
    project.file("settings.py", format!("KEY = '{KEY}'\n")).commit("Settings");
    project.file(".env", format!("API_KEY={KEY}\n")).remove(".piton/local");
    let users = json!({ "mcp": { "mine": server }, "permission": forbids("private.txt") });
    let client = opencode(&project, &users);
    client.install(&packaged(&project), "piton");
    let engine = client.as_engine();
    let mut turns = vec![
        client.create("written.txt", "x\n"),
        client.shell("touch touched.txt"),
        Turn::Call("task", task("general", "Write it.")),
    ];
    turns.extend(["closed.txt", "private.txt", ".env", "settings.py"].map(read));
    client.model.script(turns.into_iter().chain([Turn::Say("THE-ANSWER".into())]));
    project.sh("rm -f .git/opencode").ok();
    let before = (project.snapshot("."), project.snapshot(".git"));
    assert_eq!(engine.piton("ask Why").ok().stdout, "THE-ANSWER\n");
    assert!((project.snapshot("."), project.snapshot(".git")) == before && !before.1.is_empty());
    assert!(!project.has("../home dir/ran"));
    assert!(client.has_sent("OWN-INSTRUCTIONS") && !client.has_sent("NOT-FOR-MODELS"));
    assert!(client.has_sent("is an environment file") && client.has_sent(MARK));
    assert!(!client.has_sent(KEY));
    // The client stopped the rest by itself.
    assert!(!client.has_sent("this session is read-only"));
}

#[test]
fn a_run_without_the_plugin_is_guarded_and_knows_its_limits_and_cost() {
    let project = plan_of(&[("a", ""), ("b", "a")]);
    project.file("prod.env", format!("API_KEY={KEY}\n"));
    let client = opencode(&project, &json!({}));
    let engine = client.as_engine();
    client.model.refuse_once(Refusal {
        status: 429,
        headers: vec![("retry-after", "9000".into())],
        body: json!({ "error": { "message": "Slow down" } }),
    });
    engine.piton("run p --max-time 1h").exits(1).says("is at a limit").says("in 2 h");

    // `opencode run` itself would not tell what the subagent costs.
    client.model.script([
        client.shell("cat prod.env"),
        client.shell(&format!("t=a; {WORK}")),
        Turn::Call("task", task("general", "Look around.")),
        client.shell(&format!("true {FILLS_CONTEXT}")),
        client.shell("touch too-late"),
    ]);
    engine.piton("run p --max-dollars 0.5").exits(1).says("$0.99").says("--max-dollars");
    assert_eq!(project.statuses(), "done todo");
    assert!(client.has_sent("is an environment file") && !client.has_sent(KEY));
    assert!(!project.has("too-late"));
}

//! What a script prints or deletes, which no guard can foresee. Every key here is made up.

use serde_json::json;

use super::{
    client::{Client, Kind},
    model::Turn,
    packaged,
};
use crate::support::Project;

pub(super) const KEY: &str = "q7Lm2ZxP9vKt4RbN8wYc3HsD6fGj1AeU5oTi";
pub(super) const MARK: &str = concat!("[piton-masked", ":API_KEY]");

fn project() -> Project {
    let project = Project::new();
    project.script("show", "#!/bin/sh\necho \"before-$1\"; cat api/deep/.env; sleep \"${2-0}\"; echo \"after-$1\" >&2; exit \"$1\"\n");
    project.script("tidy", "#!/bin/sh\nrm -r photos\n");
    project.file(".gitignore", ".env\n").file("photos/index.txt", "Committed.\n");
    project.file("settings.py", format!("KEY = '{KEY}'\nDEBUG = 0\n")).commit("Start");
    project.file("api/deep/.env", format!("PORT=3000\nAPI_KEY={KEY}\n"));
    project
}

fn client(kind: Kind, project: &Project) -> Client {
    let client = Client::new(kind, project);
    client.install(&packaged(project), "piton");
    client
}

#[test]
fn claudes_shell_keeps_its_exit_codes_folder_jobs_and_permissions() {
    let project = project();
    let claude = client(Kind::Claude, &project);
    project.sh("mkfifo ../go").ok();
    let turns = [
        claude.shell("./show 3"),
        claude.shell("(read -r _ < ../go; ./show 0; touch survived) & cd api"),
        claude.shell("echo \"in-${PWD##*/}\"; cd ..; echo > ../go; until [ -e survived ]; do sleep 0.1; done"),
        Turn::Call("Bash", json!({ "command": "./show 7; touch ended; exit 7", "run_in_background": true })),
        claude.shell("until [ -e ended ]; do sleep 0.1; done; sleep 1; cat \"$TMPDIR\"/claude-*/*/*/tasks/*.output | grep -c after-7; false"),
    ];
    let session = claude.session("Go.", turns);
    session
        .sent(1, "Exit code 3\\nbefore-3")
        .sent(3, "in-api")
        .sent(5, "exit code 7")
        .never_sent(KEY);

    claude.model.script([claude.shell("./show 4"), claude.shell("./tidy")]);
    claude.run(&["--permission-mode=default", "--allowedTools=Bash(./show *)", "-p", "Go."]);
    let last = claude.model.requests().pop().unwrap();
    assert!(last.contains("after-4") && !last.contains(KEY) && project.has("photos"));
}

#[test]
fn claudes_file_tools_and_subagents_see_marks_and_keep_the_values() {
    let project = project();
    let (claude, file) = (client(Kind::Claude, &project), project.path("settings.py"));
    claude.model.route("SUBAGENT-JOB\"", [claude.shell("./show 5")]);
    let turns = [
        Turn::Call("Read", json!({ "file_path": file })),
        claude.create("settings.py", &format!("KEY = '{MARK}'\nDEBUG = 1\n")),
        Turn::Call(
            "Edit",
            json!({ "file_path": file, "old_string": "DEBUG = 0", "new_string": "DEBUG = 2" }),
        ),
        Turn::Call(
            "Agent",
            json!({ "description": "Job", "prompt": "SUBAGENT-JOB", "run_in_background": false }),
        ),
    ];
    let session = claude.session("Go.", turns);
    session
        .sent(1, MARK)
        .sent(2, "only stands for a secret value")
        .sent(5, "after-5")
        .never_sent(KEY);
    assert_eq!(project.read("settings.py"), format!("KEY = '{KEY}'\nDEBUG = 2\n"));
}

#[test]
fn a_command_that_codex_shows_before_it_ends_is_masked() {
    let project = project();
    let codex = client(Kind::Codex, &project);
    let call = |line: &str, wait: u32| {
        Turn::Call("exec_command", json!({ "cmd": line, "yield_time_ms": wait }))
    };
    let session = codex.session("Go.", [call("./show 3", 30_000), call("./show 0 20", 3000)]);
    session
        .sent(1, "exited with code 3")
        .sent(2, "Process running")
        .sent(2, &format!("before-0\\nPORT=3000\\nAPI_KEY={MARK}"))
        .never_sent(KEY);
}

#[test]
fn so_is_one_in_codexs_terminal_which_still_takes_keys() {
    let project = project();
    let line = "./show 0; [ -t 0 ] && [ -t 1 ] && echo is-a-$((1 + 1))-way-terminal; sleep 20";
    let call =
        Turn::Call("exec_command", json!({ "cmd": line, "tty": true, "yield_time_ms": 4000 }));
    let session = client(Kind::Codex, &project).session("Go.", [call]);
    session.sent(1, "Process running").sent(1, MARK).sent(1, "is-a-2-way-terminal").never_sent(KEY);

    project.script("ask", "#!/bin/sh\ntrap 'exit 7' INT; touch asking; read -r a; echo \"got-$a\"; touch asked; sleep 60\n");
    let keys = "for key in 'asking typed\\n' 'asked \\003'; do until [ -e \"${key% *}\" ]; do sleep 0.1; done; printf \"${key#* }\"; done";
    let line = format!("{keys} | script -qec \"'{}' mask ./ask\" /dev/null", crate::support::PITON);
    project.sh(&line).exits(7).says("got-typed");
}

/// A client with a server whose one tool gives back the file that it is asked for.
fn with_server(kind: Kind) -> Client {
    let project = project();
    let client = client(kind, &project);
    project.file("../server.js", include_str!("mcp-server.js"));
    let script = project.path("../server.js");
    let add = match kind {
        Kind::Codex => "mcp add kit --",
        _ => "mcp add --scope user kit",
    };
    client.run(&add.split(' ').chain(["node", script.to_str().unwrap()]).collect::<Vec<_>>());
    client
}

#[test]
fn what_an_mcp_tool_gives_is_masked() {
    for (kind, name) in [
        (Kind::Claude, "mcp__kit__kit_probe"),
        (Kind::Codex, "mcp__kit.kit_probe"),
        (Kind::Gemini, "mcp_kit_kit_probe"),
    ] {
        let client = with_server(kind);
        let file = client.project.path("api/deep/.env");
        let call = |fails: bool| Turn::Call(name, json!({ "file": file, "fails": fails }));
        client
            .session("Go.", [call(false)])
            .sent(1, &format!("PORT=3000\\nAPI_KEY={MARK}"))
            .never_sent(KEY);
        // Codex calls no hook after a tool that fails.
        if kind != Kind::Codex {
            let session = client.session("Go.", [call(true)]);
            assert_eq!(
                session.never_sent(KEY).requests.len(),
                if kind == Kind::Claude { 1 } else { 2 }
            );
        }
    }
}

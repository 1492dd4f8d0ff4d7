//! Masking and checkpoints, with 50 known secrets.

use piton::testing::base::Digest;
use serde_json::json;

use crate::{
    hooks::{caller, plain},
    limits::test_output,
    support::{Project, payload},
    timing::{compare, shipped},
};

pub(crate) fn measure(project: &Project, plugin: &Project) {
    let value = |n: usize| Digest::of(n.to_string()).to_string()[..40].to_owned();
    let secrets: String = (0..50).map(|n| format!("SERVICE_{n}_KEY={}\n", value(n))).collect();
    project.file(".git/info/exclude", ".env\n").file(".env", secrets);
    let clean = &test_output(100_000);

    let call = |name, payload| caller(project, plugin, name, "hook claude", payload);
    let batch =
        payload::event("PostToolBatch", json!({ "tool_calls": [{ "tool_response": clean }] }));
    let filter = || {
        let mut command = project.settle().command(shipped());
        command.args(["mask", "/bin/sh", "-c", ":"]);
        command
    };
    let shell = plain(project, "/bin/sh", &["-c", ":"]);
    // A command that follows a wait for a checkpoint is slower for that, so a spare one goes there.
    let [shell, read, batch, filter, ran, _] = compare(
        101,
        [
            &shell,
            &call("reader", payload::ran("cat test.log", 0, clean)),
            &call("batch", batch),
            &filter,
            &call("writer", payload::ran("npm test", 0, clean)),
            &shell,
        ],
    );
    for (name, cost) in [
        ("100 KB from a reader", read),
        ("100 KB from a writer", ran),
        ("after Claude's batch", batch),
        ("the shell's filter", filter),
    ] {
        cost.print(name, shell, "sh -c :");
    }

    let all = project.home.join(".local/state/piton/checkpoints");
    let corner = all.read_dir().unwrap().next().unwrap().unwrap().path();
    let checkpoint = |cause: serde_json::Value| {
        let request = json!({ "session": "one", "cwd": project.root, "cause": cause }).to_string();
        let asked = corner.join("asked");
        move || {
            std::fs::write(&asked, &request).unwrap();
            let mut command = project.command(shipped());
            command.arg("checkpoint").arg(&project.root);
            command
        }
    };
    let [git, after_call, after_prompt] = compare(
        41,
        [
            &plain(project, "git", &["status"]),
            &checkpoint(json!({ "Call": "npm test" })),
            &checkpoint(json!("Prompt")),
        ],
    );
    after_call.print("a checkpoint, nothing new", git, "git status");
    after_prompt.print("the same, at a prompt", git, "git status");
}

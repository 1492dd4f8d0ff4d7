//! The hooks that `limits` leaves out, through the launcher and with a 500-task plan.

use std::{fs::File, process::Command};

use serde_json::{Value, json};

use crate::{
    plans::add_large_plan,
    projects, safety,
    support::{Project, payload, repository},
    timing::{compare, shipped},
};

pub(crate) fn run() {
    println!("  2500 files, 2000 commits, a 500-task plan");
    let project = projects::of_size(2500, 2000);
    add_large_plan(&project);
    let plugin = plugin_beside(&project);
    measure(&project, &plugin);
    safety::measure(&project, &plugin);
}

/// A folder with the launcher, and the executable to measure.
pub(crate) fn plugin_beside(project: &Project) -> Project {
    let plugin = project.sibling("plugin");
    plugin.script("piton", include_str!("../packaging/launcher.sh"));
    plugin.link(&format!("piton-{}-{}", std::env::consts::OS, std::env::consts::ARCH), shipped());
    plugin
}

/// `piton` with `args`, through the launcher, and with `payload` from the file `name`.
pub(crate) fn caller<'p>(
    project: &'p Project,
    plugin: &'p Project,
    name: &'static str,
    args: &'static str,
    mut payload: Value,
) -> impl Fn() -> Command + 'p {
    payload["cwd"] = project.root.to_str().into();
    plugin.file(name, payload.to_string());
    move || {
        let mut command = project.settle().command(plugin.path("piton"));
        command.args(args.split(' ')).stdin(File::open(plugin.path(name)).unwrap());
        command
    }
}

/// Like every command here, it starts once the checkpoints of those before it are done.
pub(crate) fn plain<'p>(
    project: &'p Project,
    program: &'static str,
    args: &'static [&str],
) -> impl Fn() -> Command + 'p {
    move || {
        let mut command = project.settle().command(program);
        command.args(args);
        command
    }
}

fn measure(project: &Project, plugin: &Project) {
    // Git reads files again while they are as new as its index.
    std::thread::sleep(std::time::Duration::from_secs(3));
    project.git("status");
    let call = |name, args, payload| caller(project, plugin, name, args, payload);
    let plain = |program, args| plain(project, program, args);
    let shell = plain("/bin/sh", &["-c", ":"]);
    let hook = |name, payload| call(name, "hook claude", payload);
    let red = include_str!("../tests/samples/runners/cargo-red.txt");
    // A command that follows a wait for a checkpoint is slower for that, so a spare one goes there.
    let [floor, command, ran, tested, _, edited, _, prompt, _] = compare(
        101,
        [
            &shell,
            &hook("bash", payload::bash("cargo test --quiet 2>&1 | tail -n 20")),
            &hook("ran", payload::ran("git log --oneline", 0, &"A line of output.\n".repeat(50))),
            &hook("tested", payload::ran("cargo test", 101, red)),
            &shell,
            &hook("edited", payload::edited("lib/d1/m50.js")),
            &shell,
            &hook("prompt", payload::prompt("Go on with the work.")),
            &shell,
        ],
    );
    for (name, cost) in [
        ("before a command", command),
        ("after a command", ran),
        ("after a red test run", tested),
        ("after an edit", edited),
        ("a prompt", prompt),
    ] {
        cost.print(name, floor, "sh -c :");
    }
    let start = hook("start", payload::start("startup", "idle"));
    let [git, start] = compare(41, [&plain("git", &["status"]), &start]);
    start.print("a warm session start", git, "git status");
    measure_peers(project, plugin);
}

fn measure_peers(project: &Project, plugin: &Project) {
    let peer = |script: &'static str, mut payload: Value| {
        payload["cwd"] = project.root.to_str().into();
        move || {
            plugin.file("peer", payload.to_string());
            let mut command = project.command("node");
            command.arg(repository().join("target/peers/node_modules").join(script));
            command.stdin(File::open(plugin.path("peer")).unwrap());
            command
        }
    };
    let [shell, guard, git, status_line] = compare(
        11,
        [
            &plain(project, "/bin/sh", &["-c", ":"]),
            &peer(
                "get-shit-done-cc/hooks/dist/gsd-prompt-guard.js",
                payload::edit("lib/d1/m50.js"),
            ),
            &plain(project, "git", &["status"]),
            &peer(".bin/ccstatusline", json!({ "session_id": "idle" })),
        ],
    );
    guard.print("get-shit-done-cc's guard", shell, "sh -c :");
    status_line.print("ccstatusline", git, "git status");
}

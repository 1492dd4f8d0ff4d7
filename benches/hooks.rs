//! Every hook through the launcher, in a large repository with a 500-task plan.

use std::{cell::Cell, fs::File, process::Command};

use serde_json::{Value, json};

use crate::{
    plans::add_large_plan,
    projects, safety,
    support::{Project, payload, repository},
    timing::{compare, shipped},
};

pub(crate) fn run() {
    for (name, scale, has_plan) in [
        ("no plan", 1, false),
        ("a 500-task plan", 1, true),
        ("that plan and 1,000 untracked files", 10, true),
    ] {
        println!("  {} files, {} commits, {name}", 2500 * scale, 2000 * scale);
        let project = projects::of_size(2500 * scale, 2000 * scale);
        if has_plan {
            add_large_plan(&project);
        }
        for n in (0..1000).filter(|_| scale > 1) {
            project.file(&format!("new/u{n}.js"), format!("// {n}\n"));
        }
        let plugin = plugin_beside(&project);
        measure(&project, &plugin);
        safety::measure(&project, &plugin);
    }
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
    // A command that follows a wait for a checkpoint is slower for that, so a spare one goes there.
    let [shell, command, ran, tested, _, read, edit, edited, _, prompt, _] = compare(
        201,
        [
            &shell,
            &call("bash", "hook claude", payload::bash("cargo test --quiet 2>&1 | tail -n 20")),
            &call(
                "ran",
                "hook claude",
                payload::ran("git log --oneline", 0, &"A line of output.\n".repeat(50)),
            ),
            &call(
                "tested",
                "hook claude",
                payload::ran(
                    "cargo test",
                    101,
                    include_str!("../tests/samples/runners/cargo-red.txt"),
                ),
            ),
            &shell,
            &call(
                "read",
                "hook claude",
                payload::tool("Read", json!({ "file_path": "lib/d1/m50.js" })),
            ),
            &call("edit", "hook claude", payload::edit("lib/d1/m50.js")),
            &call("edited", "hook claude", payload::edited("lib/d1/m50.js")),
            &shell,
            &call("prompt", "hook claude", payload::prompt("Go on with the work.")),
            &shell,
        ],
    );
    for (name, cost) in [
        ("before a command", command),
        ("after a command", ran),
        ("after a red test run", tested),
        ("before a read", read),
        ("before an edit", edit),
        ("after an edit", edited),
        ("a prompt", prompt),
    ] {
        cost.print(name, shell, "sh -c :");
    }
    let mut idle = payload::stop();
    idle["session_id"] = "idle".into();
    let file = Cell::new(100);
    let first_edit = || {
        let n = file.replace(file.get() + 1);
        call("first", "hook claude", payload::edited(&format!("lib/d{}/m{n}.js", n / 50)))()
    };
    let [git, start, stop, line, first_edit] = compare(
        41,
        [
            &plain("git", &["status"]),
            &call("start", "hook claude", payload::start("startup", "idle")),
            &call("stop", "hook claude", idle),
            &call("line", "statusline", json!({ "session_id": "idle" })),
            &first_edit,
        ],
    );
    for (name, cost) in [
        ("an idle stop", stop),
        ("the status line", line),
        ("a warm session start", start),
        ("a file's first edit", first_edit),
    ] {
        cost.print(name, git, "git status");
    }
    let peer = |script: &'static str, payload: &'static str| {
        move || {
            let mut command = project.command("node");
            command
                .arg(repository().join("target/peers/node_modules").join(script))
                .stdin(File::open(plugin.path(payload)).unwrap());
            command
        }
    };
    let (guard, status_line) = (
        peer("get-shit-done-cc/hooks/dist/gsd-prompt-guard.js", "edit"),
        peer(".bin/ccstatusline", "line"),
    );
    let [shell, guard, git, status_line] = compare(
        11,
        [&plain("/bin/sh", &["-c", ":"]), &guard, &plain("git", &["status"]), &status_line],
    );
    guard.print("get-shit-done-cc's guard", shell, "sh -c :");
    status_line.print("ccstatusline", git, "git status");
}

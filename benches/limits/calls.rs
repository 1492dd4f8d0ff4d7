//! Hooks and commands that change no file.

use std::{cell::Cell, process::Command, time::Duration};

use piton::testing::base::Digest;
use serde_json::{Value, json};

use super::Ground;
use crate::{
    hooks::{caller, plain, plugin_beside},
    memory,
    support::{Project, payload, repository},
    timing::compare,
};

const MOST_MEGABYTES: f64 = 50.0;

/// What to look for in a project.
struct Subjects {
    words: &'static str,
    /// Source files, each to be edited once.
    files: Vec<String>,
    /// For `find`. It names a few committed files.
    name: &'static str,
}

pub(super) fn measure(ground: &Ground) {
    let files = (100..200).map(|n| format!("lib/d{}/m{n}.js", n / 50)).collect();
    beside_git(ground, &Subjects { words: "context next m1234", files, name: "m10?.js" });
    beside_shell(ground);
}

/// A copy of this repository stands for a small real project.
pub(super) fn measure_real() {
    let project = Project::new();
    project.run("git", &["clone", "-q", repository().to_str().unwrap(), "."]).ok();
    let listed = project.git("ls-files").stdout;
    let sources = listed.lines().filter(|it| it.starts_with("src/"));
    let files = sources.step_by(11).map(str::to_owned).collect();
    let ground = Ground { plugin: plugin_beside(&project), project, files: listed.lines().count() };
    println!("  this repository, {} files", ground.files);
    let words = "context the verdict of the stop check";
    beside_git(&ground, &Subjects { words, files, name: "*.toml" });
}

impl Ground {
    pub(super) fn hook(&self, name: &'static str, payload: Value) -> impl Fn() -> Command {
        caller(&self.project, &self.plugin, name, "hook claude", payload)
    }

    fn is_large(&self) -> bool {
        self.files > 10_000
    }
}

fn beside_git(ground: &Ground, subjects: &Subjects) {
    let Ground { project, plugin, .. } = ground;
    // Git reads files again while they are as new as its index.
    std::thread::sleep(Duration::from_secs(2));
    project.git("status");
    let start = ground.hook("start", payload::start("startup", "idle"));
    start().output().unwrap();
    let edits = Cell::new(0);
    let first_edit = || {
        let file = &subjects.files[edits.replace(edits.get() + 1)];
        let mut edited = payload::edited(file);
        edited["tool_response"] = json!({ "originalFile": project.read(file) });
        ground.hook("first", edited)()
    };
    let context = caller(project, plugin, "context", subjects.words, json!({}));
    let find =
        ground.hook("find", payload::bash(&format!("find . -name '{}' -delete", subjects.name)));
    let stop = ground.hook("idle", payload::of_session("idle", payload::stop()));
    let line = caller(project, plugin, "line", "statusline", json!({ "session_id": "idle" }));
    let git = plain(project, "git", &["status"]);
    let rounds = if ground.is_large() { 5 } else { 25 };
    let [status, packed, found, edited] = compare(rounds, [&git, &context, &find, &first_edit]);
    packed.print_limited("context", status, "git status", 5.0);
    found.print_limited("the guard on find -delete", status, "git status", 5.0);
    edited.print_limited("a file's first edit", status, "git status", 5.0);
    let [status, stopped, drawn] = compare(2 * rounds + 1, [&git, &stop, &line]);
    stopped.print_limited("an idle stop", status, "git status", 1.3);
    drawn.print_limited("the status line", status, "git status", 1.3);
    let peaks = [start(), first_edit(), find(), stop()].map(memory::peak_of);
    println!("  those hooks and a session's start: {}", memory_verdict(&peaks));
}

fn beside_shell(ground: &Ground) {
    let project = &ground.project;
    let value = |n: usize| Digest::of(n.to_string()).to_string()[..40].to_owned();
    let secrets: String = (0..50).map(|n| format!("SERVICE_{n}_KEY={}\n", value(n))).collect();
    let excluded = std::fs::read(project.path(".git/info/exclude")).unwrap_or_default();
    project.file(".git/info/exclude", ".env\n").file(".env", secrets);
    let clean = test_output(100_000);
    let leaking = format!("{}KEY={}\n{}", &clean[..50_000], value(7), &clean[50_000..]);
    let shell = plain(project, "/bin/sh", &["-c", ":"]);
    let read = payload::tool("Read", json!({ "file_path": "lib/d1/m50.js" }));
    let [floor, command, read, edit] = compare(
        201,
        [
            &shell,
            &ground.hook("bash", payload::bash("cargo test --quiet 2>&1 | tail -n 20")),
            &ground.hook("read", read),
            &ground.hook("edit", payload::edit("lib/d1/m50.js")),
        ],
    );
    command.print_limited("before a command", floor, "sh -c :", 3.0);
    read.print_limited("before a read", floor, "sh -c :", 3.0);
    edit.print_limited("before an edit", floor, "sh -c :", 3.0);
    // Each starts a checkpoint. A command that follows the wait for it is slower, so a spare one does.
    let leaker = ground.hook("leaker", payload::ran("npm test", 0, &leaking));
    let rounds = if ground.is_large() { 21 } else { 201 };
    let [_, floor, masked] = compare(rounds, [&shell, &shell, &leaker]);
    masked.print_limited("masking a secret in 100 KB", floor, "sh -c :", 4.0);
    if !ground.is_large() {
        super::inputs::measure(ground, &value(7));
    }
    project.settle().remove(".env").file(".git/info/exclude", excluded);
}

/// So many bytes, as a test runner prints them.
pub(crate) fn test_output(bytes: usize) -> String {
    let line = |n: usize| {
        format!("ok {n} - lib/d{}/m{n}.js adds up the week's totals ({} ms)\n", n / 50, n % 97)
    };
    let mut output: String = (0..bytes / 50).map(line).collect();
    output.truncate(bytes);
    output
}

/// On the highest of `peaks`.
pub(super) fn memory_verdict(peaks: &[Option<f64>]) -> String {
    match peaks.iter().flatten().copied().reduce(f64::max) {
        Some(peak) if peak < MOST_MEGABYTES => format!("{peak:.0} MB, within {MOST_MEGABYTES}"),
        Some(peak) => format!("{peak:.0} MB, OVER {MOST_MEGABYTES}"),
        None => "memory not measured".to_owned(),
    }
}

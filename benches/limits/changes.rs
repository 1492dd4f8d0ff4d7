//! Tasks over the whole project, and a stop after thousands of changes.

use std::{cell::Cell, process::Command, thread::sleep, time::Duration};

use piton::testing::{plan::Fact, state::Event};
use serde_json::json;

use super::{Ground, calls::memory_verdict};
use crate::{
    hooks::{caller, plain, plugin_beside},
    memory,
    support::{
        Project, payload,
        plans::{JOURNAL, PLAN},
    },
    timing::{compare, once},
};

const ROUNDS: usize = 9;
const TASKS: usize = 2000;
const CHANGED: usize = 5000;
/// The code changes with them.
const RENAME_IN_TESTS: &str = "a rename in 5,000 tests";

pub(super) fn measure(ground: &Ground) {
    let project = &ground.project;
    project.user_config("approvals = \"off\"\n[stop]\ntest = \"true\"\n");
    wide_tasks(ground);
    at_rest(ground, "after those tasks");
    many_tasks(project);
    at_rest(ground, "with 2,000 tasks");
    project.remove(".piton");
    let files = CHANGED.min(ground.files);
    let change = |n: usize| {
        project.append(&format!("lib/d{}/m{n}.js", n / 50), "// Changed.\n");
    };
    stop_after(&format!("a stop, {files} files changed"), project, &ground.plugin, files, &change);
}

/// The same stop in files of 100 lines.
pub(super) fn measure_modules() {
    let function =
        |n| format!("function f{n}(list) {{\n  return oldName(list, {n}).length;\n}}\n\n");
    let test = |n| format!("test('f{n}', () => {{\n  assert.equal(f{n}([]), {n});\n}});\n\n");
    let code: String = (0..25).map(function).collect();
    let tests: String = (0..25).map(test).collect();
    println!("  files of 100 lines");
    let swapped = tests.replace("(f1(", "(g1(");
    for (name, files, ending, before, after) in [
        ("a rename in 5,000", CHANGED, "js", &code, code.replacen("oldName", "newName", 3)),
        ("new code in 5,000", CHANGED, "js", &code, code.clone() + &function(25)),
        ("a comment in 5,000 tests", CHANGED, "test.js", &tests, format!("// MIT\n{tests}")),
        ("other quotes in 1,000 tests", 1000, "test.js", &tests, tests.replace('\'', "\"")),
        ("another call in 1,000 tests", 1000, "test.js", &tests, swapped.clone()),
        (RENAME_IN_TESTS, CHANGED, "test.js", &tests, swapped.clone()),
    ] {
        let project = Project::new();
        project.user_config("approvals = \"off\"\n[stop]\ntest = \"true\"\n");
        let write = |n: usize, text: &str| {
            project.file(&format!("lib/d{}/m{n}.{ending}", n / 50), format!("// {n}\n{text}"));
        };
        project.file("lib/d0/m0.js", "").file("lib/f.js", &code);
        for n in 0..files {
            write(n, before);
        }
        let change = |n| {
            write(n, &after);
            if n == 0 && name == RENAME_IN_TESTS {
                project.replace("lib/f.js", "f1(", "g1(");
            }
        };
        let name = format!("a stop, {name}");
        stop_after(&name, &project, &plugin_beside(&project), files, &change);
    }
}

fn task(id: &str, files: &str) -> String {
    format!(
        "[[tasks]]\nid = \"{id}\"\ntitle = \"Do part {id} of the work\"\nfiles = [\"{files}\"]\n\
         gate = \"g\"\nproof = \"green\"\n"
    )
}

fn new_plan(project: &Project, tasks: &str) {
    project.piton("plan new p").ok();
    project.file(PLAN, format!("title = \"Wide\"\n[gates.g]\nrun = \"test -d lib\"\n{tasks}"));
}

fn wide_tasks(Ground { project, plugin, .. }: &Ground) {
    let tasks: String = (0..=ROUNDS).map(|n| task(&format!("t{n}"), "**")).collect();
    new_plan(project, &(tasks + &task("beside", "lib/d0/m1.js")));
    // While this is in progress, closing a task starts no other.
    project.piton("task start p beside").ok();
    let round = Cell::new(0);
    let piton = |arguments: &str| {
        let mut command = project.command(plugin.path("piton"));
        command.args(arguments.split(' '));
        command
    };
    let start = || piton(&format!("task start p t{}", round.get()));
    let done = || -> Command {
        project.append("lib/d0/m0.js", "// Changed.\n");
        piton(&format!("task done p t{} --what Changed", round.replace(round.get() + 1)))
    };
    let [git, start, done] = compare(ROUNDS, [&plain(project, "git", &["status"]), &start, &done]);
    start.print_limited("task start, over all files", git, "git status", 5.0);
    done.print_limited("task done, over all files", git, "git status", 5.0);
    let largest = project.snapshot(JOURNAL).values().map(|(bytes, _)| bytes.len()).max().unwrap();
    println!("  its largest event has {largest} bytes");
}

/// Half of them are done.
fn many_tasks(project: &Project) {
    project.remove(".piton");
    let file = |n: usize| format!("lib/d{}/m{n}.js", n / 50);
    new_plan(project, &(0..TASKS).map(|n| task(&format!("t{n}"), &file(n))).collect::<String>());
    for n in 0..TASKS / 2 {
        let closing = json!({
            "task": format!("t{n}"), "terms": "0".repeat(20), "waived": true, "answers": {},
            "basis": { "on": "owner" }, "what": "Did it", "files": { file(n): "0".repeat(40) },
        });
        let fact: Fact =
            serde_json::from_value(json!({ "kind": "done", "closing": closing })).unwrap();
        let event = Event::new(n as u64 + 2, jiff::Timestamp::now(), fact);
        project.file(&format!("{JOURNAL}/{}", event.file_name()), event.raw.to_string());
    }
}

fn at_rest(Ground { project, plugin, .. }: &Ground, when: &str) {
    settle(project.begin());
    project.piton("status").ok();
    let [git, line, stop] = compare(
        21,
        [
            &plain(project, "git", &["status"]),
            &caller(project, plugin, "line", "statusline", json!({ "session_id": "one" })),
            &caller(project, plugin, "stop", "hook claude", payload::stop()),
        ],
    );
    line.print_limited(&format!("the status line, {when}"), git, "git status", 1.3);
    stop.print_limited(&format!("an idle stop, {when}"), git, "git status", 1.3);
}

/// Git reads files again while they are as new as its index.
fn settle(project: &Project) {
    sleep(Duration::from_secs(2));
    project.git("status");
}

/// `change` alters the file with that number. Before each stop one more edit makes a check due.
fn stop_after(
    name: &str,
    project: &Project,
    plugin: &Project,
    files: usize,
    change: &dyn Fn(usize),
) {
    settle(project.commit("Start"));
    project.hook("claude", &payload::start("startup", "many"));
    project.settle();
    // As a script of the agent's would, so that a checkpoint is taken before the stop.
    let call = |mut payload: serde_json::Value| {
        payload["session_id"] = "many".into();
        project.hook("claude", &payload);
    };
    call(payload::bash("python3 rewrite.py"));
    (0..files).for_each(change);
    call(payload::ran("python3 rewrite.py", 0, ""));
    project.settle();
    let mut stop = payload::stop();
    stop["session_id"] = "many".into();
    let hook = caller(project, plugin, "stop", "hook claude", stop.clone());
    let edit = || project.append("lib/d0/m0.js", "// Again.\n");
    let first = once(&mut hook());
    let [diff, cost] = compare(
        5,
        [&plain(project, "git", &["diff", "--stat"]), &|| {
            edit();
            hook()
        }],
    );
    // An idle stop says nothing.
    edit().hook("claude", &stop).says("Piton");
    cost.print_limited(name, diff, "git diff --stat", 5.0);
    first.print_limited("  the first one, timed once", diff, "git diff --stat", 5.0);
    edit();
    println!("    that hook alone: {}", memory_verdict(&[memory::peak_of(hook())]));
}

//! Tasks over more files than an event names.

use super::{JOURNAL, PLAN};
use crate::support::Project;

const INTENT: &str = r#"title = "Wide"

[gates.g]
run = "sh gate.sh"

[[tasks]]
id = "t"
title = "Touch the library"
files = ["lib/**"]
gate = "g"
proof = "green"
"#;

/// The task has started.
fn with_files(count: usize) -> Project {
    let project = Project::new().approvals_off();
    for n in 0..count {
        project.file(&format!("lib/{}/{n}.txt", n % 30), format!("{n}\n"));
    }
    project.file("gate.sh", "test -d lib\n").file(".gitattributes", "*.crlf -text\n");
    project.commit("Start").piton("plan new p").ok();
    project.file(PLAN, INTENT).piton("task start p t").ok();
    project
}

fn largest_event(project: &Project) -> usize {
    project.snapshot(JOURNAL).values().map(|(bytes, _)| bytes.len()).max().unwrap()
}

#[test]
fn its_event_is_small_and_any_of_its_files_makes_it_stale() {
    let project = with_files(300);
    project.file("lib/0/0.txt", "new\n").file("lib/new.crlf", "a\r\nb\r\n").done("t").ok();
    assert!(largest_event(&project) < 2000);
    project.file("elsewhere.txt", "new\n").commit("Work");
    assert_eq!(project.statuses(), "done");
    project.git("clone -q . ../clone");
    assert_eq!(project.sibling("clone").statuses(), "done");

    project.file("lib/7/7.txt", "edited\n");
    insta::assert_snapshot!(project.piton("status p").pinned());
    project.file("lib/7/7.txt", "7\n");
    assert_eq!(project.statuses(), "done");

    project.remove("lib/8/8.txt").commit("Remove one");
    assert_eq!(project.statuses(), "stale");
    project.piton("gate run p g").ok();
    assert_eq!(project.statuses(), "done");
    project.piton("validate").ok();
}

#[test]
fn a_gate_that_rewrites_one_of_them_vouches_for_nothing() {
    let project = with_files(300);
    project.file("gate.sh", "date +%N >> lib/9/9.txt\n");
    project.done("t").exits(1).says("lib/9/9.txt changed while the gate ran");
}

#[test]
fn changed_files_past_the_thousandth_count_too() {
    let project = with_files(1);
    project.file(PLAN, INTENT.replace("files = [\"lib/**\"]\n", ""));
    for n in 0..1200 {
        project.file(&format!("made/{n:04}.txt"), "made\n");
    }
    project.done("t").ok();
    assert!(largest_event(&project) < 120_000);
    project.commit("Work").piton("review p").ok().never_says("Unplanned");
    assert_eq!(project.statuses(), "done");
    project.file("made/1199.txt", "edited\n");
    assert_eq!(project.statuses(), "stale");
}

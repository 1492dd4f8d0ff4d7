//! A result is reused only while nothing that it could depend on has changed.

use std::{thread::sleep, time::Duration};

use crate::support::{Project, payload::prompt, session::sums};

/// `piton check` has just been green, in a project whose test depends on much besides code.
fn checked() -> Project {
    let project = sums().approvals_off();
    project.sibling("library").file("a", "yes").commit("Start");
    project
        .commit("Start")
        .git("-c protocol.file.allow=always submodule add -q ../library library");
    let demands = "{\n  for file in words.txt local.txt library/a node_modules/a/a GUIDE.md; do grep -q yes \"$file\" || exit 1; done\n  bin/tool || exit 1\n";
    project.replace("tests/test_add.sh", "{\n", demands).script("bin/tool", "#!/bin/sh\n");
    project
        .file("words.txt", "yes")
        .file("GUIDE.md", "yes")
        .file("node_modules/a/a", "yes")
        .file(".gitignore", "node_modules\nlocal.txt\n")
        .file("local.txt", "yes");
    project.begin();
    sleep(Duration::from_millis(20));
    project
}

#[test]
fn any_change_to_an_input_means_another_run() {
    let changes = [
        "echo no > words.txt",
        "echo no > local.txt",
        "echo no > library/a",
        "cd library && echo no > a && git commit -qam No",
        #[cfg(unix)]
        "chmod -x bin/tool",
        "echo no > node_modules/a/a",
        "rm node_modules/a/a",
        "echo no > GUIDE.md",
    ];
    for change in changes {
        let project = checked();
        project.piton("check").ok();
        project.sh(change).ok();
        project.stop().blocks().says("✗ test_adds");
        project.piton("check").exits(1);
    }
}

#[test]
fn also_beside_a_change_of_code() {
    let project = checked();
    project.append("lib/add.sh", "# one\n").piton("check").ok();
    project.file("node_modules/a/a", "no").stop().blocks();
}

#[test]
fn with_none_the_stop_runs_nothing_and_check_always_does() {
    let project = checked();
    project.hook("claude", &prompt("Go."));
    project.agent_runs("echo '# one' >> lib/add.sh");
    project.piton("check").ok();
    project.piton("check").ok();
    project.agent_runs("git commit -qam One").stop().says("✓");
    assert_eq!(project.runs(), 2);
}

#[test]
fn a_command_may_have_changed_what_no_file_shows() {
    let project = checked();
    project.append("lib/add.sh", "# one\n").piton("check").ok();
    project.agent_runs("sh -c 'kill -0 $$'").stop().says("✓");
    assert_eq!(project.runs(), 2);
}

//! Piton only reads a repository, whatever its format. Every fixture also has a user's git settings.

use std::{fs::File, time::SystemTime};

use crate::support::{
    Project,
    payload::bash,
    session::{SUBTRACTS, sums},
};

/// A break is sent back, a task closes and a branch is checked, and the index stays as it is.
fn goes_through_a_day(project: &Project) {
    project.file("lib/old.txt", "old\n").begin();
    // Git would like to note the new time in the index.
    let touched = File::options().write(true).open(project.path("lib/old.txt")).unwrap();
    touched.set_modified(SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
    let index = || std::fs::read(project.path(".git/index")).unwrap();
    let before = index();

    let sound = project.read("lib/add.sh");
    project.edit("lib/add.sh", SUBTRACTS);
    project.stop().blocks().says("test_adds");
    project.hook("claude", &bash("git reset --hard")).says("lib/add.sh").never_says("old.txt");
    project.piton("check --base main").exits(1).says("Broken");
    project.edit("lib/add.sh", &sound);
    project.stop().lets_go();
    project.piton("quick Note --gate 'test -e note' --files note").ok();
    project.piton("task start note t1").ok();
    project.piton("gate run note g1").exits(1);
    project.file("note", "").piton("task done note t1 --what 'Wrote it'").ok().says("is closed");
    project.piton("review note").ok().never_says("old.txt");
    for line in ["validate --rerun --base main", "board", "context add", "restore", "doctor --json"]
    {
        project.piton(line).never_says("`git ");
    }
    assert!(index() == before, "the index was rewritten");
}

#[test]
fn the_index_is_never_touched() {
    let project = sums().approvals_off();
    project.git("config --global submodule.recurse true");
    project.git("config --global status.showUntrackedFiles no");
    goes_through_a_day(&project);
}

#[test]
fn other_formats_are_like_any_repository() {
    for format in ["--object-format=sha256", "--ref-format=reftable"] {
        let project = sums().approvals_off();
        // Git has had reftables since 2.45.
        if project.run("git", &["init", "-q", format]).code == Some(0) {
            goes_through_a_day(&project);
        }
    }
}

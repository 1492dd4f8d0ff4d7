//! The copies of `gate verify` and `task worktree`, and what counts as a task's red.

use crate::support::{
    PITON, Project, assert_mode,
    plans::{TWO_TASKS, approved},
    session::{ADDS, SUBTRACTS, TEST_ADDS, sums},
};

const DONE: &str = "task done fix t1 --what 'Mended it' --answer reviewed='One sign'";

/// `add` is wrong, and a task to mend it has started.
fn fixing(gate: &str) -> Project {
    let project = sums().approvals_off();
    project.file("lib/add.sh", SUBTRACTS).file(".gitignore", "node_modules\n.env\n");
    project
        .file("tests/test_add.sh", TEST_ADDS.replace("adds", "zero").replace("2 3", "5 0"))
        .commit("Start");
    project.run(PITON, &["quick", "Fix", "--gate", gate]).ok();
    project.piton("task start fix t1").ok();
    project.file("tests/test_sum.sh", TEST_ADDS);
    project
}

fn worktree_of(project: &Project, line: &str) -> Project {
    project.sibling(project.piton(line).ok().stdout.trim())
}

#[test]
fn nothing_that_runs_in_a_copy_reaches_the_project_or_its_packages() {
    let project = fixing("./scripts/test && ./spoil");
    let store = project.sibling("store");
    store.file("b/index", "b");
    project
        .file("node_modules/a/index", "a")
        .link("node_modules/own", project.path("lib"))
        .link("web/node_modules", &store.root);
    let spoil = "echo x >> node_modules/a/index; echo : >> node_modules/own/add.sh; rm -r web/node_modules/b; git tag spoilt";
    project.script("spoil", &format!("#!/bin/sh\n{spoil}\n")).file("lib/add.sh", ADDS);
    let before = [project.snapshot("lib"), project.snapshot("node_modules"), store.snapshot(".")];
    project.piton("gate verify fix g1").ok();
    assert_eq!(
        before,
        [project.snapshot("lib"), project.snapshot("node_modules"), store.snapshot(".")]
    );
    project.git("tag").says_nothing();
    // The kept copy is put right before its next use.
    project.piton("gate verify fix g1").ok();
}

#[test]
fn a_command_that_names_the_live_project_runs_in_the_copy() {
    let project = fixing("true");
    let gate = format!("cd '{}' && ./scripts/test", project.root.display());
    project.run(PITON, &["quick", "Other", "--gate", &gate, "--files", "lib/add.sh"]).ok();
    project.file("lib/add.sh", ADDS).piton("gate verify other g1").ok();
}

#[test]
fn the_kept_copy_is_private_holds_no_secret_and_goes_with_its_project() {
    let project = fixing("grep -q KEY .env && ./scripts/test");
    project
        .file(".env", "KEY=made-up-value")
        .file("lib/add.sh", ADDS)
        .piton("gate verify fix g1")
        .ok();
    let copies = project.home.join(".local/state/piton/copies");
    project.sh("grep -rl test_adds ~/.local/state/piton/copies").ok();
    project.sh("grep -r made-up-value ~").exits(1);
    assert_mode(&copies, 0o700);
    project.remove("../my café").sibling("other").begin();
    assert!(
        project
            .snapshot(copies.to_str().unwrap())
            .keys()
            .all(|it| it.rsplit('.').next() == Some("lock"))
    );
}

#[test]
#[cfg(unix)]
fn an_interrupted_verify_leaves_nothing_behind() {
    use std::process::Stdio;
    let project = fixing("sleep 600 9> ~/life");
    let life = project.file("lib/add.sh", ADDS).lifeline();
    let piton =
        project.command(PITON).args(["gate", "verify", "fix", "g1"]).stdin(Stdio::null()).spawn();
    project.wait_for("alive");
    let mut piton = piton.unwrap();
    project.run("kill", &["-INT", &piton.id().to_string()]).ok();
    piton.wait().unwrap();
    life.ends();
    let left =
        || project.sh("find ~/tmp ~/.local/state/piton/copies -mindepth 1 ! -name '*.lock'").stdout;
    crate::support::lifeline::eventually("the copy has gone", || left().is_empty());
}

#[test]
fn a_worktree_is_private_keeps_modes_and_puts_nothing_into_git() {
    let project = approved(TWO_TASKS);
    project
        .file(".env", "KEY=made-up-value")
        .chmod(".env", 0o600)
        .file("big.bin", vec![7; 25 << 20]);
    project.file("keys/a", "").chmod("keys", 0o700);
    let objects = project.snapshot(".git/objects");
    let worktree = worktree_of(&project, "task worktree p one");
    for (path, mode) in [("", 0o700), (".env", 0o600), ("keys", 0o700)] {
        assert_mode(worktree.path(path), mode);
    }
    assert_eq!(worktree.path("big.bin").metadata().unwrap().len(), 25 << 20);
    worktree.write_test("one").write_code("one").done("one").ok();
    project.piton("task merge p one").ok();
    assert!(objects == project.snapshot(".git/objects"));
    assert_eq!(project.read("lib/one.txt"), "one\n");
    project.sh("ls ~/tmp; git worktree list | sed 1d; grep -rl made-up-value ~").says_nothing();
}

#[test]
fn a_sparse_checkout_and_a_dirty_submodule_come_along() {
    let project = approved(TWO_TASKS);
    project.sibling("library").file("a.txt", "committed\n").commit("Start");
    project.git("-c protocol.file.allow=always submodule add -q ../library lib/library");
    project
        .file("far/away.txt", "away\n")
        .commit("More")
        .git("sparse-checkout set lib tests .piton");
    project.file("lib/library/a.txt", "dirty\n");
    let worktree = worktree_of(&project, "task worktree p one");
    assert_eq!(worktree.read("lib/library/a.txt"), "dirty\n");
    assert_eq!(worktree.git("status --short").stdout, project.git("status --short").stdout);
    worktree
        .file("lib/library/b.txt", "new\n")
        .write_test("one")
        .write_code("one")
        .done("one")
        .ok();
    project.piton("task merge p one").ok();
    assert_eq!(project.read("lib/library/b.txt"), "new\n");
    project.git("status --short").never_says("far/");
    project.sh("ls ~/tmp").says_nothing();
}

#[test]
fn a_red_outlasts_an_edit_to_a_test_that_has_no_part_in_it() {
    for gate in ["./scripts/test tests/test_sum.sh", "./scripts/test"] {
        let project = fixing(gate);
        project.append("tests/test_add.sh", "# one\n").piton("gate run fix g1").exits(1);
        project
            .append("tests/test_add.sh", "# two\n")
            .file("tests/test_more.sh", TEST_ADDS.replace("adds", "more"));
        project.file("lib/add.sh", ADDS).piton(DONE).ok().says("was red, and is green");
    }
    let project = approved(TWO_TASKS);
    project.piton("task start p one").ok();
    project.write_test("one").piton("gate run p one").exits(1);
    project.write_test("two").write_code("one").done("one").ok().says("was red, and is green");
}

#[test]
fn but_not_an_edit_to_what_its_tests_use() {
    let project = fixing("./scripts/test");
    project
        .file("tests/helper.sh", ":\n")
        .file("tests/test_sum.sh", format!(". tests/helper.sh\n{TEST_ADDS}"));
    project.piton("gate run fix g1").exits(1);
    project.file("tests/helper.sh", ADDS).piton(DONE).exits(1).says("[ ] red");
}

#[test]
fn the_test_that_was_red_must_run_and_pass() {
    let project = fixing("./scripts/test");
    project.piton("gate run fix g1").exits(1);
    project
        .file("skip", "test_adds\n")
        .piton(DONE)
        .exits(1)
        .says("did not run and pass with the work: test_adds");
    project.remove("skip").file("lib/add.sh", ADDS).piton(DONE).ok();
}

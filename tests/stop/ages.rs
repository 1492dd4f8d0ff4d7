//! A failure is old only if it was seen before the change, in a copy that can be believed.

use crate::support::{
    Project,
    payload::{start, stop},
    session::{ADDS, RUNNER, SUBTRACTS, TEST_OLD, sums},
};

/// The test also demands that the file at `path` starts with `yes`.
fn reading(path: &str) -> Project {
    let project = sums().approvals_off();
    project.replace(
        "tests/test_add.sh",
        "{\n",
        &format!("{{\n  head -c 3 {path} | grep -q yes || exit 1\n"),
    );
    project.append("tests/test_add.sh", TEST_OLD);
    project
}

#[track_caller]
fn tells_old_from_new(project: &Project) {
    project.hook("claude", &start("startup", "one"));
    project.append("lib/add.sh", "# harmless\n").stop().lets_go().says("No failure is new");
    project
        .file("lib/add.sh", SUBTRACTS)
        .stop()
        .blocks()
        .says("✗ test_adds")
        .never_says("✗ test_old")
        .never_says("count as new");
}

#[test]
fn the_copy_has_ignored_files() {
    tells_old_from_new(
        reading("local/a.txt")
            .file(".gitignore", "local\n")
            .file("local/a.txt", "yes")
            .commit("Start"),
    );
}

#[test]
fn the_copy_has_the_rest_of_the_repository() {
    let project = reading("../shared.txt");
    project.sh("mkdir app app/.piton && mv lib scripts tests app && echo yes > shared.txt").ok();
    project.commit("Start");
    tells_old_from_new(&project.sibling("my café/app"));
}

#[test]
fn the_copy_has_a_large_uncommitted_file_as_it_was() {
    let project = reading("big.txt");
    tells_old_from_new(project.commit("Start").file("big.txt", "yes".repeat(400_000)));
    project
        .file("lib/add.sh", ADDS)
        .file("big.txt", "no".repeat(600_000))
        .stop()
        .blocks()
        .never_says("count as new");
}

#[test]
fn the_copy_has_filtered_files_as_they_are_checked_out() {
    let project = reading("a.dat");
    project.git("init -q");
    for direction in ["clean", "smudge"] {
        project.git(&format!("config filter.turn.{direction} 'tr a-z n-za-m'"));
    }
    project.file(".gitattributes", "*.dat filter=turn\nlib/* filter=turn\n").file("a.dat", "yes\n");
    tells_old_from_new(project.commit("Start"));
}

#[test]
fn the_copy_has_submodules_links_modes_and_git() {
    let project = reading("link");
    let library = project.sibling("library");
    library.file("a.txt", "no").commit("Start");
    project
        .commit("Start")
        .git("-c protocol.file.allow=always submodule add -q ../library vendor/library");
    project
        .link("link", project.path("vendor/library/a.txt"))
        .script("bin/tool", "#!/bin/sh\ngit describe --tags\n");
    project
        .replace("tests/test_add.sh", "{\n", "{\n  bin/tool || exit 1\n")
        .commit("More")
        .git("tag v1");
    tells_old_from_new(project.file("vendor/library/a.txt", "yes"));
}

#[test]
fn the_copy_runs_in_no_hidden_folder() {
    let project = reading("a.txt");
    project.replace("tests/test_add.sh", "{\n", "{\n  case $PWD in */.local/*) exit 1; esac\n");
    tells_old_from_new(project.file("a.txt", "yes").commit("Start"));
}

#[test]
fn it_works_without_git() {
    tells_old_from_new(
        reading("local/a.txt").file(".gitignore", "local\n").file("local/a.txt", "yes"),
    );
}

#[test]
fn a_file_that_became_a_folder_is_put_back() {
    let project = reading("data");
    project.file("data", "yes").begin().remove("data").file("data/a", "yes");
    project.stop().blocks().says("✗ test_adds").never_says("count as new");
}

#[test]
fn a_build_from_the_broken_code_does_not_pass_for_the_old() {
    let project = sums().approvals_off();
    project.file(".gitignore", "dist\n").file("src/add.sh", ADDS).file("dist/add.sh", ADDS);
    project.file("lib/add.sh", ". dist/add.sh\n").append("tests/test_add.sh", TEST_OLD).begin();
    project.agent_runs("sed -i.log 's/+/-/' src/add.sh && cp src/add.sh dist");
    project.stop().blocks().says("✗ test_adds").never_says("No failure is new");
}

#[test]
fn a_copy_that_runs_the_live_code_is_not_believed() {
    let project = sums().approvals_off();
    let runner = RUNNER.replace("pass=0", &format!("cd '{}'; pass=0", project.root.display()));
    project.script("scripts/test", &runner).begin().file("lib/add.sh", SUBTRACTS);
    project.stop().blocks().says("breaking the changed files does not show");
    project.stop().lets_go().says("not checked").never_says("No failure is new");
}

#[test]
fn a_file_that_no_test_loads_does_not_cast_doubt() {
    let project = sums().approvals_off();
    project.append("tests/test_add.sh", TEST_OLD).begin();
    project.file("tools/other.sh", ": new\n").stop().lets_go().says("No failure is new");
}

#[test]
fn a_lost_ignored_file_is_not_an_old_failure() {
    let project = reading("a.txt");
    project.file(".gitignore", "a.txt\n").file("a.txt", "yes").begin();
    project
        .remove("a.txt")
        .append("lib/add.sh", "# harmless\n")
        .stop()
        .blocks()
        .says("a.txt is ignored by git, and has gone");
}

#[test]
fn a_test_that_was_mended_cannot_fail_as_old_again() {
    let project = sums().approvals_off();
    project.file("lib/add.sh", SUBTRACTS).append("tests/test_add.sh", TEST_OLD).begin();
    project.append("lib/add.sh", "# one\n").stop().lets_go();
    project.file("lib/add.sh", ADDS).stop().lets_go();
    project.file("lib/add.sh", format!("{SUBTRACTS}# two\n")).stop().blocks().says("✗ test_adds");
}

#[test]
fn a_script_that_names_no_tests_is_not_cleared() {
    let project = sums().approvals_off();
    project.script("scripts/test", "#!/bin/sh\n. lib/add.sh\nexit 1\n").begin();
    project
        .append("lib/add.sh", "# one\n")
        .stop()
        .lets_go()
        .says("the change was not checked")
        .never_says("No failure is new");
}

#[test]
fn without_a_copy_every_failure_is_new_and_the_cause_is_told() {
    let project = sums().approvals_off();
    project.append("tests/test_add.sh", TEST_OLD).begin().append("lib/add.sh", "# harmless\n");
    std::fs::File::create(project.path("huge.bin")).unwrap().set_len(6 << 30).unwrap();
    project.stop().blocks().says("could not be copied").says("a copy may have 5");
}

#[test]
#[cfg(target_os = "linux")] // Windows has no such limit, and a copy on macOS takes no room.
fn with_no_room_for_the_copy_too() {
    let project = sums().approvals_off();
    project.file("big.bin", vec![0; 1 << 20]).begin().file("lib/add.sh", SUBTRACTS);
    let mut payload = stop();
    payload["cwd"] = project.root.to_str().into();
    let limited = format!(
        "trap '' XFSZ; ulimit -f 200; echo '{payload}' | '{}' hook claude",
        crate::support::PITON
    );
    project.sh(&limited).blocks().says("could not be copied").says("big.bin");
}

#[test]
fn with_no_state_folder_the_agent_is_sent_back_once() {
    let project = sums().approvals_off();
    project
        .file("../home dir/.local/state", "not a folder")
        .commit("Start")
        .file("lib/add.sh", SUBTRACTS);
    project.stop().blocks().says("✗ test_adds").says("only once, since Piton cannot write");
    let mut again = stop();
    again["stop_hook_active"] = true.into();
    project.hook("claude", &again).lets_go().says("still red");
}

#[test]
fn a_test_that_prints_without_end_is_red() {
    let project = sums().approvals_off();
    // A hole in the log stands for the text, and costs no disk.
    let flood = "dd if=/dev/null of=/dev/stdout bs=1048576 seek=1024 2>/dev/null; sleep 30\n";
    project
        .begin()
        .append("lib/add.sh", flood)
        .stop()
        .blocks()
        .says("ended for printing over 512 MB");
}

#[test]
fn a_checkers_complaints_stand_in_for_tests() {
    let project = sums().approvals_off();
    let checker = "#!/bin/sh\ngrep -Hn -e wrong -e broke lib/* | sed 's/$/: error/'\ngrep -qe wrong lib/* || exit 0\n\
                   [ $(cat lib/* | grep -c wrong) = 1 ] && echo Found 1 error in lib || echo Found 2 errors\nexit 1\n";
    project.script("types", checker).file(".piton/config.toml", "[stop]\nquality = ['./types']\n");
    project.file("lib/a.sh", ": wrong one\n: wrong two\n").begin();
    project
        .file("lib/a.sh", ": fine\n: fine\n: wrong one\n")
        .stop()
        .lets_go()
        .says("No failure is new");
    project.append("lib/a.sh", ": wrong three\n").stop().blocks().says("`./types` is red");
}

//! Finding the base, and taking the terms from it.

use super::{branched, check, checked, faults, on_branch};
use crate::support::session::{ADDS, RUNNER, SUBTRACTS, sums};

#[test]
fn a_base_that_cannot_be_used_is_named_with_the_way_out() {
    check(&sums()).exits(2).says("is in no git repository");
    let project = on_branch();
    project.piton("check --base nope").exits(2).says("`nope` is no branch or commit here");
    project.piton("check --base=--output=x").exits(2).says("is no branch or commit here");
    project.commit("Work").git("checkout -q main");
    project.commit("Elsewhere").git("checkout -q --orphan apart");
    check(project.commit("Apart")).exits(2).says("`main` shares no commit with this branch");

    let clone = project.sibling("clone");
    let source = format!("file://{}", project.root.display());
    clone.run("git", &["clone", "-q", "--depth=1", "--branch=work", &source, "."]).ok();
    let fetch = "git fetch --unshallow origin refs/heads/main:refs/remotes/origin/main";
    clone.piton("check --base origin/main").exits(2).says(fetch);
    clone.git("fetch -q --depth=1 origin refs/heads/main:refs/remotes/origin/main");
    check(&clone).exits(2).says("did you mean `origin/main`?");
    clone.piton("check --base origin/main").exits(2).says("shallow: git fetch --unshallow");
    clone.sh(fetch).ok();
    clone.piton("check --base origin/main").ok();
}

#[test]
fn with_no_change_or_only_prose_nothing_runs() {
    let project = on_branch();
    check(&project).ok().says("No code, test or setting has changed since main");
    check(project.file("README.md", "Sums.\n").commit("Describe it")).ok();
    assert_eq!(project.runs(), 0);
}

#[test]
fn only_the_branchs_own_work_counts_also_in_a_detached_merge() {
    let project = on_branch();
    project.append("lib/add.sh", "# Adds.\n").commit("Comment").git("checkout -q main");
    project.file("tests/test_more.sh", "test_more() {\n  [ \"$(add 1 1)\" = 2 ] || exit 1\n}\n");
    project.commit("Add a test that the branch lacks").git("checkout -q work");
    assert_eq!(checked(&project, 0)["findings"], serde_json::json!([]));
    project.git("checkout -q --detach main");
    project.git("merge -q --no-ff --no-edit work");
    let merged = checked(&project, 0);
    assert_eq!(merged["base"]["commit"], project.git("rev-parse main").stdout.trim());
    assert_eq!(merged["suites"][0]["tests"]["passed"], 2);
}

#[test]
fn nothing_is_written_into_the_project() {
    let project = sums();
    let litter = "echo x > coverage.out; mkdir -p __pycache__; echo '# seen' >> lib/add.sh\npass=0";
    project.script("scripts/test", &RUNNER.replace("pass=0", litter));
    project.file(".piton/config.toml", "[stop]\nblocks = 2\n");
    let project = branched(project);
    for (code, exit) in [(format!("# Adds.\n{ADDS}"), 0), (SUBTRACTS.into(), 1)] {
        let before = project.file("lib/add.sh", code).snapshot(".");
        check(&project).exits(exit);
        assert!(before == project.snapshot(".") && !project.has("__pycache__"));
    }
}

#[test]
fn a_branch_does_not_set_its_own_terms() {
    let project = sums();
    project.file(".piton/config.toml", "[stop]\ntest = \"sh scripts/test\"\n");
    let project = branched(project);
    project.file(".piton/config.toml", "[stop]\ntest = \"true\"\nweakened = false\n");
    let result = checked(project.file("lib/add.sh", SUBTRACTS).commit("Loosen"), 1);
    assert_eq!(result["suites"][0]["command"], "sh scripts/test");
    assert!(faults(&result).contains(&"broken"), "{result}");
    project.file("lib/add.sh", ADDS).remove("tests/test_add.sh");
    project.file("tests/test_other.sh", "test_other() {\n  true\n}\n");
    assert!(faults(&checked(&project, 1)).contains(&"gone"));
}

#[test]
fn a_branch_cannot_take_the_test_command_away() {
    let project = on_branch();
    project.git("mv scripts/test scripts/old");
    check(project.file("lib/add.sh", SUBTRACTS))
        .exits(1)
        .says("Gone: `./scripts/test` checks the base, and the branch has no such command");
}

#[test]
fn the_first_test_command_of_a_project_is_run_and_none_is_no_pass() {
    let project = sums();
    project.remove("scripts/test");
    let project = branched(project);
    project.append("lib/add.sh", "# Adds.\n");
    check(&project).exits(1).says("no test command was found").never_says("✓");
    check(project.script("scripts/test", RUNNER)).ok().says("✓ `./scripts/test` is green");
}

#[test]
fn it_runs_only_what_is_approved() {
    let project = on_branch();
    project.user_config("").append("lib/add.sh", "# Adds.\n");
    project.file(".piton/config.toml", "approvals = \"off\"\n");
    check(&project).exits(1).says("not approved");
    assert_eq!(project.runs(), 0);
    project.at_terminal("check --base main").ok();
}

//! Findings when a task or a plan closes.

use crate::support::{
    Output, Project,
    plans::PLAN,
    session::{SUBTRACTS, sums},
};

const TESTS: &str = "tests/test_add.sh";
const TWICE: &str = "test_twice() {\n  [ \"$(twice 4)\" = 8 ]\n}\n";

fn started(proof: &str) -> Project {
    let project = sums().approvals_off();
    project.commit("Start").piton("plan new p").ok();
    let task =
        format!("[[tasks]]\nid = \"t\"\ntitle = \"Sums\"\ngate = \"g\"\nproof = \"{proof}\"\n");
    project.file(PLAN, format!("title = \"Sums\"\n[gates.g]\nrun = \"scripts/test\"\n{task}"));
    project.piton("plan propose p").ok();
    project.piton("task start p t").ok();
    project
}

fn done(project: &Project, more: &str) -> Output {
    project
        .piton(&format!("task done p t --what 'Did it' --answer reviewed='Read it twice' {more}"))
}

#[test]
fn a_finding_keeps_a_task_open_until_it_is_answered_and_the_answer_heads_the_review() {
    let project = started("green");
    project.file("lib/add.sh", SUBTRACTS).replace(TESTS, "= 5", "= -1");
    done(&project, "")
        .exits(1)
        .says("`test_adds` fails on the new code")
        .says("--answer test_adds=\"...\"");
    done(&project, "--answer test_adds=ok").exits(1).says("stays open");
    done(&project, "--answer test_other='It is meant'")
        .exits(2)
        .says("no condition or finding `test_other`");
    done(&project, "--answer tests/test_add.sh='The <b>owner</b> wants a difference'").ok();
    let review = project.piton("review p").ok().stdout;
    let top = review.split("\n## ").nth(1).unwrap().split("- Not verified").next().unwrap();
    assert_eq!(
        top,
        "Look here\n\n- Changed to pass: with tests/test\\_add.sh as it was, ` test_adds ` fails on the new \
         code (` tests/test_add.sh `). **The agent's answer:** The \\<b\\>owner\\</b\\> wants a difference\n\
         - Not checked: lib/add.sh: not probed, since Piton cannot alter such code\n"
    );
    project
        .piton("plan close p")
        .ok()
        .says("The agent's answer: The <b>owner</b>")
        .says("is closed");
}

#[test]
fn a_test_that_was_red_is_held_to_what_it_wanted_then() {
    let project = started("red");
    project.file("tests/test_twice.sh", TWICE).piton("gate run p g").exits(1);
    project.file("lib/twice.sh", "twice() { echo 6; }\n").replace("tests/test_twice.sh", "8", "6");
    done(&project, "").exits(1).says("`test_twice` fails on the new code");
    project
        .file("lib/twice.sh", "twice() { echo $(($1 * 2)); }\n")
        .file("tests/test_twice.sh", TWICE);
    done(&project, "").ok();
}

#[test]
fn a_red_that_was_seen_without_the_work_is_not_sought_again() {
    let project = started("red");
    project.file("tests/test_twice.sh", TWICE).piton("gate run p g").exits(1);
    done(project.file("lib/twice.sh", "twice() { echo $(($1 * 2)); }\n"), "").ok();
    assert_eq!(project.runs(), 2);
}

#[test]
fn a_red_that_the_work_did_not_mend_proves_nothing() {
    let project = started("red");
    let adds = project.read("lib/add.sh");
    project.file("lib/add.sh", SUBTRACTS).piton("gate run p g").exits(1);
    project.file("lib/add.sh", adds + "twice() { echo 6; }\n");
    done(&project, "")
        .exits(1)
        .says("Not held: gate g stays green without the changes to lib/add.sh");
}

#[test]
fn what_is_bent_after_the_last_task_keeps_the_plan_open() {
    let project = started("red");
    project
        .file("tests/test_twice.sh", TWICE)
        .file("lib/twice.sh", "twice() { echo $(($1 * 2)); }\n");
    done(&project, "").ok();
    project.file("lib/twice.sh", "twice() { echo 6; }\n").replace("tests/test_twice.sh", "8", "6");
    project.piton("plan close p").exits(1).says("`test_twice` fails on the new code");
    project.piton("plan close p --answer test_twice='Six is what the shop pays'").ok();
    project.piton("review p").ok().says("**The agent's answer:** Six is what the shop pays");
}

#[test]
fn a_review_shows_what_no_task_has_answered_for() {
    let project = started("green");
    project.file("test_a.py", "def test_a():\n    assert f() == 1\n").commit("More");
    project.git("checkout -qb work").ok();
    project.replace("test_a.py", "def", "@pytest.mark.skip\ndef");
    project
        .piton("review p")
        .ok()
        .says("- Gone: ` test_a ` is now skipped (` test_a.py:1 `). **Not answered.**");
}

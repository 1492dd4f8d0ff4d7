//! A plan that was accepted in Claude Code's own dialog.

use serde_json::{Value, json};

use super::{PLAN, importing::OWN_FORM};
use crate::support::{
    Project,
    payload::{approval, bash, event},
    session::sums,
};

const FILE: &str = "../home dir/.claude/plans/giraffe.md";
const IMPORT: &str = "plan import '../home dir/.claude/plans/giraffe.md' --name";

fn planned() -> Project {
    let project = sums();
    project.file(FILE, OWN_FORM).commit("Start");
    project.as_agent("one").with_env("CLAUDE_CODE_SESSION_ATTENDED", "1")
}

fn acceptance(project: &Project) -> Value {
    let plan =
        json!({ "plan": project.read(FILE), "isAgent": false, "filePath": project.path(FILE) });
    let call =
        json!({ "tool_name": "ExitPlanMode", "tool_response": plan, "permission_mode": "default" });
    event("PostToolUse", call)
}

#[test]
fn the_form_is_taught_once_and_only_in_plan_mode() {
    let prompt =
        |mode| event("UserPromptSubmit", json!({ "prompt": "Go", "permission_mode": mode }));
    let project = planned();
    project.hook("claude", &prompt("default")).never_says("## Tasks");
    project.hook("claude", &prompt("plan")).says("## Tasks").says("Check: `./scripts/test`");
    project.hook("claude", &prompt("plan")).never_says("## Tasks");

    let project = planned();
    project.user_config("[plans]\nplan_mode = false\n");
    project.hook("claude", &prompt("plan")).never_says("## Tasks");
    project.hook("claude", &acceptance(&project)).says_nothing();
    project.piton(&format!("{IMPORT} p")).ok().says("a draft");
}

#[test]
fn the_accepted_text_is_approved_once_and_its_commands_are_approved_for_that_plan_alone() {
    let project = planned();
    let answer = project.hook("claude", &acceptance(&project)).says("piton plan import").json();
    let notice = answer["systemMessage"].as_str().unwrap();
    assert!(notice.contains("`sh tests/all.sh`, `sh tests/one.sh`, `test -d lib`"), "{notice}");
    project
        .piton(&format!("{IMPORT} p"))
        .ok()
        .says("approved in plan mode")
        .says("Started Task t1");
    project.piton("gate run p g2").ok();
    project
        .piton("trust")
        .ok()
        .says("test -d lib  (as a gate of plan p")
        .never_says("scripts/test");

    project.piton(&format!("{IMPORT} q")).ok().says("a draft");
    project.piton("gate run q g2").exits(1).says("not approved");
    project.replace(PLAN, "test -d lib", "touch other").piton("gate run p g2").exits(1);
    assert!(!project.has("other"));

    project.replace(PLAN, "touch other", "test -d lib").piton("plan abandon p --why 'No need'");
    project.hook("claude", &approval("p")).says("abandoned");
    project.piton("plan reopen p execute").ok();
    project.piton("gate run p g2").exits(1).says("not approved");
}

#[test]
fn anything_else_is_a_draft() {
    let is_draft =
        |project: &Project| _ = project.piton(&format!("{IMPORT} p")).ok().says("a draft");
    for (key, value) in [("permission_mode", "bypassPermissions"), ("agent_id", "a1")] {
        let project = planned();
        let mut payload = acceptance(&project);
        payload[key] = value.into();
        project.hook("claude", &payload).says_nothing();
        is_draft(&project);
    }
    let unattended = planned().with_env("CLAUDE_CODE_SESSION_ATTENDED", "0");
    unattended.hook("claude", &acceptance(&unattended)).says_nothing();
    is_draft(&unattended);

    let project = planned();
    project.hook("claude", &acceptance(&project));
    is_draft(&project.as_agent("two"));
    is_draft(project.sibling("other").commit("Start"));
    let mut by_subagent = bash(&format!("piton {IMPORT} p"));
    by_subagent["agent_id"] = "a1".into();
    project.hook("claude", &by_subagent).says("deny");
    is_draft(project.remove(".piton/plans/p").replace(FILE, "test -d lib", "touch other"));

    // A later acceptance replaces the first.
    project.hook("claude", &acceptance(&project));
    is_draft(project.remove(".piton/plans/p").file(FILE, OWN_FORM));
}

#[test]
fn a_plan_with_no_check_is_left_to_the_host() {
    let project = planned();
    project.file(FILE, "## Steps\n1. Read the logs\n2. Write up the cause\n");
    project.hook("claude", &acceptance(&project)).says_nothing();
}

#[test]
fn a_stop_takes_the_plans_green_run_of_the_suite_and_never_runs_it() {
    let project = planned();
    project.replace(FILE, "sh tests/all.sh", "./scripts/test").begin();
    project.hook("claude", &acceptance(&project));
    project.piton(&format!("{IMPORT} p")).ok();
    project.edit("lib/add.sh", "add() { echo $(($2 + $1)); }\n");
    // A file from the tick of the clock in which a run began counts as changed since.
    std::thread::sleep(std::time::Duration::from_millis(50));
    project.piton("gate run p all").ok();
    project.stop().never_says("Before you stop").says("Piton ✓");
    project.edit("lib/add.sh", "add() { echo $(($1 + $2 + 0)); }\n");
    project.stop().says("Before you stop");
    assert_eq!(project.runs(), 1);
}

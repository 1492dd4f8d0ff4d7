//! The queue, and autopilot.

use serde_json::json;

use crate::{
    plans::{TWO_TASKS, approved},
    support::{Project, payload::event},
};

#[test]
fn items_come_by_priority_and_wait_for_each_other() {
    let project = Project::new();
    let first = project.queue("First --size small");
    let urgent = project.queue(&format!("Urgent --priority high --after {first}"));
    let last = project.queue("Last --priority low");
    assert_eq!(project.queue("First"), first);
    project.piton("queue next").ok().says("First");
    project.piton(&format!("queue set {first} --after {urgent}")).exits(1).says("wait for itself");
    project.piton("queue add More --after qnone").exits(2).says("no item `qnone`");
    project.piton(&format!("queue done {first}")).ok();
    project.piton(&format!("queue done {first}")).exits(1).says("already closed");
    project.piton("queue next").ok().says("Urgent");
    project.piton(&format!("queue drop {last} --why 'Not needed'")).ok();
    project.piton(&format!("queue promote {urgent} rush")).ok();
    assert!(project.read(".piton/plans/rush/PLAN.md").contains("Urgent"));
    project.piton("queue list").ok().says("empty");
    project.piton("queue list --all").ok().says("done").says("dropped").says("plan rush");
}

#[test]
fn adding_leaves_the_running_plan_alone_and_branches_merge() {
    let project = approved(TWO_TASKS);
    project.piton("task start p one").ok();
    let before = (project.snapshot(".piton/plans"), project.piton("next").stdout);
    project.commit("Plan").git("checkout -qb side");
    project.queue("'On the side'");
    assert_eq!(before, (project.snapshot(".piton/plans"), project.piton("next").stdout));
    project.commit("Side").git("checkout -q main");
    project.queue("'On main'");
    project.commit("Main").git("merge -q side -m Merge");
    project.file(".piton/queue/journal/000009-junk.json", "{");
    project
        .piton("queue list")
        .ok()
        .says("On the side")
        .says("On main")
        .says("000009-junk.json is passed over");
}

#[test]
fn autopilot_goes_from_task_to_item_and_parks_what_needs_the_user() {
    let project = approved(TWO_TASKS);
    let item = project.queue("'Rename it'");
    let other = project.queue("'Tidy up'");
    project.stop().says_nothing();
    project.as_agent("one").piton("autopilot start --agents").ok();
    project.hook("claude", &event("Stop", json!({ "session_id": "another" }))).says_nothing();
    project.stop().blocks().says("piton task start p one").says("subagent");
    project.piton("task block p one --needs owner --why 'Which word?'").ok();
    project.stop().blocks().says("Rename it");
    let question = project.piton(&format!("queue park {item} --why 'To what?'")).ok().stdout;
    project.stop().blocks().says("Tidy up");
    project.piton(&format!("queue done {other}")).ok();
    project.stop().lets_go().says("nothing more is ready. 1 question for you");
    let question = question.trim().trim_end_matches('.').rsplit(' ').next().unwrap();
    project.piton(&format!("queue done {question}")).exits(1).says("user's answer");
    project.piton(&format!("queue done {question} --what 'To Basket'")).ok();
    project.piton("queue next").ok().says("Rename it").says("The user: To Basket");
}

#[test]
fn it_ends_on_no_progress_and_at_its_cap() {
    let project = Project::new();
    project.queue("'Never done'");
    project.piton("autopilot start").ok();
    project.stop().blocks();
    project.stop().blocks();
    project.stop().lets_go().says("no progress");
    project.stop().says_nothing();
    project.piton("autopilot start --turns 1").ok();
    project.stop().blocks();
    project.file("moved.txt", "on").stop().lets_go().says("cap of 1 turn");
}

#[test]
fn it_pauses_with_its_session_resumes_in_another_and_is_not_cloned() {
    let project = Project::new();
    project.queue("Work");
    project.as_agent("old").piton("autopilot start").ok();
    project.hook("claude", &event("SessionEnd", json!({ "session_id": "old", "reason": "other" })));
    assert!(project.told_at_start().contains("Autopilot is paused"));
    project.stop().says_nothing();
    project.as_agent("one").piton("autopilot resume").ok();
    project.stop().blocks();
    project.sh("cp -R . ../copy").ok();
    project.sibling("copy").stop().says_nothing();
}

#[test]
fn the_list_shows_each_items_state() {
    let project = Project::new();
    let cache = project.queue("'Cache the price list' --size small --priority high");
    project.queue(&format!("'Drop the old cache' --after {cache}"));
    project.queue("'Which currency comes first?' --question");
    let ids = regex_lite::Regex::new(r"\bq[0-9a-f]{6}\b").unwrap();
    insta::assert_snapshot!(ids.replace_all(&project.piton("queue list").ok().stdout, "q123456"));
}

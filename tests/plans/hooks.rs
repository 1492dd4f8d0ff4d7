//! What the hooks do about plans.

use serde_json::json;

use super::{JOURNAL, PLAN, TWO_TASKS, approved, drafted};
use crate::support::{
    Project,
    payload::{bash, edit, edited, event, prompt, start, stop, tool},
};

const DENY: &str = "\"permissionDecision\":\"deny\"";

#[test]
fn every_kind_of_start_gets_the_brief() {
    let project = approved(TWO_TASKS);
    project.complete("one").piton("task start p two").ok();
    project.piton("learn p --what 'Words are short'").ok();
    project.piton("log p --what 'Half way' --next 'Add the second word'").ok();
    for source in ["startup", "resume", "clear", "compact"] {
        (project.hook("claude", &start(source, "one")))
            .says("1/2 done")
            .says("Resume: Add the second word")
            .says("In progress: two")
            .says("Log: two: Half way")
            .says("Learned: Words are short");
    }
    project.hook("claude", &event("SubagentStart", json!({}))).says("piton agent-brief p");
}

#[test]
fn the_brief_keeps_its_budget() {
    let long = "word ".repeat(2000);
    let project = approved(&TWO_TASKS.replace("Say one", &long).replace("Two words", &long));
    for n in 0..12 {
        project.piton(&format!("plan new {}{n}", "x".repeat(60))).ok();
        project.piton(&format!("log p --what '{long}' --next '{long}'")).ok();
        project.piton(&format!("learn p --what '{long}'")).ok();
    }
    project.piton("task start p one").ok();
    let brief = project.piton("brief").ok().says("piton gate run p one").stdout;
    assert!(brief.chars().count() <= 1700, "{brief}");
}

#[test]
fn a_compaction_leaves_a_note_and_a_pointer_to_it() {
    let project = approved(TWO_TASKS);
    project.hook("claude", &edited("lib/one.txt"));
    project.hook("claude", &bash("deploy --token=abcdef123456"));
    project.hook("claude", &event("PreCompact", json!({}))).says_nothing();
    project.hook("claude", &start("compact", "one")).says(".piton/local/notes/one.md");
    let note = project.read(".piton/local/notes/one.md");
    assert!(
        note.contains("- lib/one.txt") && note.contains("- deploy --token=[redacted]"),
        "{note}"
    );
}

#[test]
fn a_rule_arrives_once_per_context() {
    let rule = |trigger: &str, text: &str| format!("[[rules]]\n{trigger}\ntext = \"{text}\"\n");
    let rules = [
        rule("paths = [\"lib/**\"]", "PATH-RULE"),
        rule("commands = [\"git push\"]", "PUSH-RULE"),
        rule("prompts = [\"deploy\"]", "WORD-RULE"),
    ];
    let project = approved(&format!("{TWO_TASKS}{}", rules.concat()));
    for unrelated in [edit("README.md"), bash("git commit -m 'then git push'"), prompt("hello")] {
        project.hook("claude", &unrelated).says_nothing();
    }
    let read = tool("Read", json!({ "file_path": project.path("lib/one.txt") }));
    for (trigger, text) in [
        (&read, "PATH-RULE"),
        (&bash("make && git push -u origin x"), "PUSH-RULE"),
        (&prompt("Deploy it"), "WORD-RULE"),
    ] {
        project.hook("claude", trigger).says(text);
        project.hook("claude", trigger).says_nothing();
    }
    let mut by_subagent = read.clone();
    by_subagent["agent_id"] = "a1".into();
    project.hook("claude", &by_subagent).says("PATH-RULE");
    project.hook("claude", &start("compact", "one"));
    project.hook("claude", &read).says("PATH-RULE");
}

#[test]
fn a_tasks_files_are_closed_while_its_plan_is_unapproved_or_paused() {
    let project = drafted(TWO_TASKS);
    for change in
        [edit("lib/one.txt"), bash("echo x > lib/one.txt"), bash("cd lib && sed -i s/a/b/ *.txt")]
    {
        project.hook("claude", &change).says(DENY).says("not approved");
    }
    for harmless in [edit("README.md"), edit(PLAN), bash("cat lib/one.txt")] {
        project.hook("claude", &harmless).says_nothing();
    }
    project.approve().hook("claude", &edit("lib/one.txt")).says_nothing();
    project.piton("plan pause p").ok();
    project.hook("claude", &edit("lib/one.txt")).says(DENY).says("piton plan resume p");
}

#[test]
fn journals_are_not_edited_and_subagents_close_nothing() {
    let project = approved(TWO_TASKS);
    for change in [
        edit(&format!("{JOURNAL}/1.json")),
        bash(&format!("rm {JOURNAL}/*")),
        bash("rm -r .piton/plans/p"),
    ] {
        project.hook("claude", &change).says(DENY).says("records");
    }
    project.hook("claude", &bash(&format!("cat {JOURNAL}/* && git add .piton"))).says_nothing();
    let mut close = bash("cd lib && piton task done p one --what x");
    project.hook("claude", &close).says_nothing();
    close["agent_id"] = "a1".into();
    project.hook("claude", &close).says(DENY).says("a subagent does not close");
}

#[test]
fn unlogged_work_gets_one_reminder() {
    let project = approved(TWO_TASKS);
    project.piton("task start p one").ok();
    project.hook("claude", &stop()).says_nothing();
    project.hook("claude", &edited("lib/one.txt"));
    project.hook("claude", &stop()).says("\"decision\":\"block\"").says("piton log p --task one");
    project.hook("claude", &stop()).says_nothing();
    project.hook("claude", &edited("lib/one.txt"));
    project.piton("log p --what Edited").ok();
    project.hook("claude", &stop()).says_nothing();
}

#[test]
fn a_second_session_is_told_who_holds_the_plan() {
    let project = approved(TWO_TASKS);
    project.hook("claude", &start("startup", "first")).never_says("held by");
    project.hook("claude", &start("startup", "second")).says("held by session first");
    // Only being briefed keeps nobody out.
    project.as_agent("second").piton("task start p one").ok();
    project
        .as_agent("first")
        .piton("task start p one")
        .exits(1)
        .says("held by session second")
        .says("piton plan switch p");

    project
        .hook("claude", &event("SessionEnd", json!({ "session_id": "second", "reason": "clear" })));
    project.hook("claude", &start("clear", "third")).never_says("held by");
    project.as_agent("first").done("one").exits(1).says("held by session third");
    project.as_agent("first").piton("plan switch p").ok().says("taken over from session third");

    project.replace(".piton/local/plans/p/claim.json", "\"seen\":\"2", "\"seen\":\"1");
    project.as_agent("third").piton("task start p one").ok();
    project
        .hook("claude", &event("SessionEnd", json!({ "session_id": "third", "reason": "other" })));
    project.as_agent("first").piton("task start p one").ok();
}

#[test]
fn a_broken_plan_or_config_is_told_once_and_the_guards_stay_on() {
    let project = approved(TWO_TASKS);
    project.append(PLAN, "nonsense").file(".piton/config.toml", "approvals = maybe");
    let read = tool("Read", json!({ "file_path": ".env" }));
    project.hook("claude", &read).says(DENY).says("config.toml:1").says("cannot read plan p");
    project.hook("claude", &read).says(DENY).never_says("systemMessage");
}

#[test]
fn no_hook_writes_into_a_project_without_piton() {
    let project = Project::new();
    let before = project.file("a.txt", "a").commit("Start").snapshot(".");
    for payload in [
        start("startup", "one"),
        prompt("hi"),
        bash("ls"),
        edited("a.txt"),
        event("PreCompact", json!({})),
        stop(),
    ] {
        project.hook("claude", &payload);
    }
    assert!(project.snapshot(".") == before);
}

#[test]
fn a_stop_lets_a_later_tasks_new_test_fail() {
    let project = approved(TWO_TASKS);
    project.file(".piton/config.toml", "[stop]\ntest = \"sh tests/two.sh\"\n").begin();
    project.complete("one").piton("log p --what 'On to the second'").ok();
    project.write_test("two").stop().lets_go();
    project.write_code("two").stop().says("✓ `sh tests/two.sh`");
}

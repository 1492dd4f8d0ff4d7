//! The runner's decisions and worktrees, with a script in the engine's place. `real/hosts/engines.rs`
//! has the real clients.

use serde_json::json;

use crate::support::{
    PITON, Project,
    payload::{bash, of_session, tool},
    plans::{WORK, plan_of},
};

/// `before` runs ahead of the work, with the task in `$t` and the project in `$top`.
pub(crate) fn with_engine(project: &Project, before: &str) {
    let script = format!(
        "#!/bin/sh\nt=$(tee ~/prompt | sed -n 's/^Task \\(.*\\): Say.*/\\1/p'); top='{}'; echo \"$t $*\" >> \"$HOME/calls\"\n{before}\n{WORK}\n\
         echo '{{\"type\":\"result\",\"result\":\"ok\",\"total_cost_usd\":0.25}}'\n",
        project.root.display()
    );
    project
        .script("../home dir/bin/claude", &script)
        .user_config("[engines]\nenabled = [\"claude\"]\n");
}

#[test]
fn a_dry_run_shows_the_order_and_max_tasks_stops_early() {
    let project = plan_of(&[("a", ""), ("b", ""), ("c", "a"), ("d", "b c")]);
    with_engine(&project, "");
    let before = project.snapshot(".piton/plans");
    project.piton("run p --jobs 2 --dry-run").ok().says("1. a + b\n2. c\n3. d\n");
    assert_eq!(before, project.snapshot(".piton/plans"));
    project.piton("run p --max-tasks 1").ok().says("1 task done, 0 parked, in 1 session, $0.25");
    assert_eq!(project.statuses(), "done todo todo todo");
    let calls = project.read("../home dir/calls");
    assert!(
        calls.starts_with("a -p --output-format stream-json --verbose --plugin-dir "),
        "{calls}"
    );
    assert!(calls.ends_with("piton-guards\n") && calls.lines().count() == 1, "{calls}");
}

#[test]
fn nothing_goes_to_an_engine_that_the_user_has_not_enabled() {
    let project = plan_of(&[("a", "")]);
    with_engine(&project, "");
    project.user_config("").file(".piton/config.toml", "[engines]\nenabled = [\"claude\"]\n");
    project
        .piton("ask Why --tool claude")
        .exits(1)
        .says("not enabled")
        .says("engines.enabled '[\"claude\"]'");
    project.piton("run p").exits(1);
    project.as_agent("one").piton("config --user engines.enabled '[\"codex\"]'").exits(1);
    project
        .as_agent("one")
        .piton("run p -- --dangerously-skip-permissions")
        .exits(1)
        .says("does not choose");
    assert!(!project.has("../home dir/calls"));
    project.user_config(
        "[engines]\nenabled = [\"claude\", \"qwen\"]\nroles = { review = \"qwen\" }\n",
    );
    project
        .piton("ask Why --mode review")
        .exits(2)
        .says("qwen is not installed")
        .says("npm install");
}

#[test]
fn worktrees_start_from_uncommitted_work_and_merge_line_by_line() {
    let project = plan_of(&[("a", ""), ("b", "")]);
    project.file("shared.txt", "1\n2\n3\n4\n5\n").file("gone.txt", "x").remove("lib/two.txt");
    with_engine(
        &project,
        "test -e lib/two.txt && exit; case $t in a) sed -i s/1/a/ shared.txt; rm gone.txt; mkdir new; ln -s ../shared.txt new/link;; b) sed -i s/5/b/ shared.txt;; esac",
    );
    project.piton("run p --jobs 2").ok().says("2 tasks done");
    assert_eq!(project.read("shared.txt"), "a\n2\n3\n4\nb\n");
    assert!(!project.has("gone.txt") && project.path("new/link").is_symlink());
    project.piton("validate --rerun").ok();
    assert_eq!(project.git("worktree list").stdout.lines().count(), 1);
}

#[test]
fn a_conflict_or_a_red_merge_is_parked_with_the_work_kept() {
    let project = plan_of(&[("a", ""), ("b", ""), ("c", "")]);
    // The user changes the project while the sessions are at work.
    let meanwhile = "case $t in a) echo mine > \"$top/lib/a.txt\";; \
        b) touch \"$top/veto\"; mkdir -p tests; echo '! test -e veto && grep -q b lib/b.txt' > tests/b.sh; piton gate run p b; echo b > lib/b.txt; \
        piton task done p b --what 'Wrote it' --answer reviewed='One word'; exit;; esac";
    with_engine(&project, meanwhile);
    project
        .piton("run p --jobs 2")
        .exits(1)
        .says("conflicts with the project in lib/a.txt")
        .says("Nothing was merged");
    assert_eq!(project.statuses(), "blocked blocked done");
    assert!(
        project.read("lib/a.txt") == "mine\n"
            && !project.has("lib/b.txt")
            && !project.has("tests/a.sh")
    );
    assert!(project.read(".piton/local/plans/p/apart/a.patch").contains("\n+a\n"));
    project.remove("veto").remove("lib/a.txt");
    project.sh(&format!("for t in a b; do '{PITON}' task unblock p $t; done")).ok();
    project.piton("run p --jobs 2").ok().says("2 tasks done, 0 parked, in 0 sessions");
}

#[test]
fn a_session_can_do_the_same_with_subagents() {
    let project = plan_of(&[("a", "")]);
    let dir = project.piton("task worktree p a").ok().stdout.trim().to_owned();
    project.piton("agent-brief p a").ok().says(&dir);
    project.sh(&format!("cd '{dir}'; mkdir tests; echo 'grep -q a lib/a.txt' > tests/a.sh; '{PITON}' gate run p a; echo a > lib/a.txt; git add -A; git commit -qm Work")).ok();
    project.piton("task merge p a").ok().says("gate is green");
    project.done("a").ok().never_says("scratch copy");
    project.piton("task merge p a").exits(1).says("no worktree");
}

#[test]
#[cfg(unix)]
fn an_interrupt_ends_the_session_and_the_run_can_go_on() {
    let project = plan_of(&[("a", "")]);
    let interrupts = "test -e ~/child || { sleep 600 9> ~/life & touch ~/child; until [ -e ~/alive ]; do sleep 0.1; done; kill -INT $PPID; wait; }";
    let life = project.lifeline();
    with_engine(&project, interrupts);
    assert_eq!(project.piton("run p").code, None);
    life.ends();
    assert_eq!(project.statuses(), "doing");
    project.piton("run p").ok().says("1 task done");
}

#[test]
fn an_answer_hands_on_no_secret() {
    let project = plan_of(&[("a", "")]);
    with_engine(
        &project,
        r#"echo '{"type":"result","result":"It has DB_PASSWORD=hunter2hunter2"}'; exit"#,
    );
    project.piton("ask Why").ok().says("DB_PASSWORD=[redacted]");
}

#[test]
fn a_question_fills_no_cache_in_the_project() {
    let project = plan_of(&[("a", "")]);
    with_engine(&project, r#"echo '{"type":"result","result":"Because"}'; exit"#);
    project.piton("remember 'Rates are in cents'").ok();
    let before = project.remove(".piton/local").snapshot(".");
    project.piton("ask Why").ok().says("Because");
    assert!(project.snapshot(".") == before);
}

#[test]
fn a_session_that_begins_without_the_hooks_is_ended() {
    let project = plan_of(&[("a", "")]);
    with_engine(&project, r#"echo '{"type":"system","subtype":"init"}'; sleep 60"#);
    project.piton("run p").exits(1).says("without running Piton's hooks");
    assert!(!project.has("lib/a.txt"));
}

/// As the hooks of a session that Piton started see it.
fn in_a_session(project: &Project) -> Project {
    project.with_env("PITON_ENGINE", project.sibling("session").root.to_str().unwrap())
}

#[test]
fn the_plugin_leaves_tools_to_the_runners_hooks_except_in_a_client_that_the_agent_starts() {
    let project = Project::new();
    project.file("prod.env", "KEY=made-up-value\n");
    let session = in_a_session(&project);
    let call = bash("cat prod.env");
    session.hook("claude", &call).says_nothing();
    session.hook("claude PreToolUse", &call).says("is an environment file");
    session.hook("claude", &of_session("nested", call.clone())).says("is an environment file");
    project.remove("../session");
    session.hook("claude", &call).says("is an environment file");
}

#[test]
fn a_read_only_session_may_use_only_the_tools_that_read() {
    let project = Project::new();
    let session = in_a_session(&project).with_env("PITON_READ_ONLY", "1");
    for (hook, reading, other) in [
        ("claude PreToolUse", "Read", "CronCreate"),
        ("codex PreToolUse", "Bash", "mcp__files__save"),
        ("gemini BeforeTool", "glob", "a_tool_of_next_year"),
        ("copilot PreToolUse", "Glob", "sql"),
        ("qwen PreToolUse", "read_file", "enter_worktree"),
    ] {
        session.hook(hook, &tool(reading, json!({ "command": "ls" }))).says_nothing();
        session.hook(hook, &tool(other, json!({}))).says("this session is read-only");
    }
}

//! With no set-up: the agent's own runs, and what the user is told when nothing can be checked.

use serde_json::json;

use crate::support::{
    PITON, Project,
    payload::{approval, bash, event, prompt, ran, stop},
    session::{ADDS, SUBTRACTS, TEST_OLD, sums},
};

fn broken() -> Project {
    let project = sums();
    project.begin().hook("claude", &prompt("Go."));
    project.edit("lib/add.sh", SUBTRACTS);
    project
}

#[test]
fn a_red_run_sends_the_agent_back_once_for_each_failure() {
    let project = broken();
    project
        .agent_runs("./scripts/test")
        .stop()
        .blocks()
        .says("your last run of `./scripts/test` is red")
        .says("✗ test_adds");
    project
        .agent_runs("sh scripts/test 2>&1 | tail -n 20")
        .stop()
        .lets_go()
        .says("Piton ✗ the agent's last run of");
    project.edit("tests/test_old.sh", TEST_OLD);
    project.agent_runs("cd tests && cd .. && ./scripts/test").stop().blocks().says("✗ test_old");
    project.remove("tests/test_old.sh").edit("lib/add.sh", &format!("{ADDS}# mended\n"));
    project
        .agent_runs("./scripts/test")
        .stop()
        .lets_go()
        .says("the agent's last run of `./scripts/test` is green (1 passed");
    assert_eq!(project.runs(), 4, "Piton itself ran nothing");
}

#[test]
fn changes_that_were_never_run_send_it_back_once_a_session() {
    let project = sums();
    project.begin().edit("lib/add.sh", &format!("{ADDS}# one\n"));
    project.agent_runs("./scripts/test").edit("lib/add.sh", SUBTRACTS);
    project.stop().blocks().says("Before you stop, run this");
    project.stop().lets_go().says("has not been run on these changes");
    project.append("lib/add.sh", "# two\n").stop().says_nothing();
}

#[test]
fn only_a_plain_run_counts() {
    for command in ["./scripts/test tests/none.sh", "echo ./scripts/test", "cat scripts/test"] {
        broken().agent_runs(command).stop().blocks().says("Before you stop, run this");
    }
    let project = broken();
    project.hook("claude", &bash("./scripts/test > /dev/null || true"));
    project.hook("claude", &ran("./scripts/test > /dev/null || true", 0, ""));
    project.stop().lets_go().says("could not be read").never_says("green");
}

#[test]
fn each_host_tells_the_result_in_its_own_way() {
    let output = "not ok 1 - test_adds\n# pass 0\n# fail 1\n";
    let input = json!({ "command": "./scripts/test" });
    let told = [
        ("codex", "PostToolUse", json!({ "tool_name": "Bash", "tool_response": output })),
        (
            "gemini",
            "AfterTool",
            json!({ "tool_name": "run_shell_command", "tool_response": { "llmContent": format!("Output: {output}\nExit Code: 1\n") } }),
        ),
        (
            "cursor",
            "postToolUse",
            json!({ "tool_name": "Shell", "tool_output": json!({ "exitCode": 1, "stdout": output }).to_string() }),
        ),
    ];
    for (host, name, mut payload) in told {
        let project = broken();
        payload["tool_input"] = input.clone();
        project.hook(host, &event(name, payload));
        project.stop().blocks().says("✗ test_adds");
    }
}

#[test]
fn approving_the_checks_has_a_pending_change_checked() {
    let project = broken();
    project.stop().blocks();
    project.stop().lets_go();
    project.with_env("CLAUDE_CODE_SESSION_ATTENDED", "1").hook("claude", &approval("checks"));
    project.hook("claude", &prompt("/piton:approve checks"));
    project.stop().blocks().says("`./scripts/test` is red");
}

#[test]
fn no_test_command_is_said_once() {
    let project = Project::new();
    project.begin().file("a.c", "1\n").stop().lets_go().says("found no test command");
    project.file("a.c", "2\n").stop().says_nothing();
}

#[test]
fn a_repository_that_git_refuses_is_said_once() {
    let project = sums().approvals_off();
    project.commit("Start");
    let project = project.with_env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    // Git has refused them since 2.35.2.
    if project.run("git", &["status"]).code == Some(0) {
        return;
    }
    project
        .file("lib/add.sh", SUBTRACTS)
        .stop()
        .lets_go()
        .says("nothing was checked")
        .says("safe.directory");
    project.stop().says_nothing();
}

#[test]
fn the_debug_log_says_what_was_decided_and_run_and_keeps_no_secret() {
    let project = sums().approvals_off();
    let key = concat!("ghp_", "q7Lm2ZxP9vKt4RbN8wYc3HsD6fGj1AeU5oTi");
    project
        .file(".piton/config.toml", format!("[stop]\ntest = \"TOKEN={key} ./scripts/test\"\n"))
        .begin();
    let logging = project.with_env("PITON_LOG", project.home.join("log").to_str().unwrap());
    logging.hook("claude", &bash("cat .env"));
    assert_eq!(logging.file("lib/add.sh", SUBTRACTS).hook("claude", &stop()).stderr, "");
    project
        .run("cat", &["../home dir/log"])
        .says("PreToolUse on Claude: deny")
        .says("./scripts/test")
        .says("Stop on Claude: deny")
        .never_says(key);
    project.with_env("PITON_LOG", "1").run(PITON, &["check"]).says("Exited(1)");
    assert!(project.has("../home dir/.local/state/piton/debug.log"));
}

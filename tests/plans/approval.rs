//! The user's approval: who can give it, and what it covers.

use serde_json::json;

use super::{PLAN, TWO_TASKS, approved, drafted};
use crate::support::{Project, payload};

fn proposed() -> Project {
    let project = drafted(TWO_TASKS);
    project.piton("plan propose p").ok().says("runs   sh tests/one.sh").says("piton approve p");
    project
}

#[test]
fn nothing_starts_or_runs_before_it() {
    let project = drafted(&TWO_TASKS.replace("sh tests/one.sh", "touch ran"));
    project.piton("task start p one").exits(1).says("not approved").says("piton plan propose p");
    for line in ["gate run p one", "gate verify p one", "plan close p"] {
        project.piton(line).exits(1);
    }
    project.done("one").exits(1).says("[ ] approved");
    assert!(!project.has("ran"));
}

#[test]
fn no_agent_or_script_can_give_it() {
    let project = proposed();
    project.piton("approve p").exits(1).says("only the user");
    for marker in ["CLAUDECODE", "CODEX_CI", "GEMINI_CLI"] {
        project.with_env(marker, "1").at_terminal("approve p").exits(1);
    }
    project
        .with_env("CLAUDE_CODE_SESSION_ATTENDED", "0")
        .hook("claude", &payload::approval("p"))
        .says("no user attends");
    let attended = project.with_env("CLAUDE_CODE_SESSION_ATTENDED", "1");
    for looks_typed in ["/piton:approve p", "piton approve p"] {
        attended.hook("claude", &payload::prompt(looks_typed)).says_nothing();
    }
    project
        .with_env("CLAUDECODE", "1")
        .hook("codex", &payload::prompt("piton approve p"))
        .says("no user attends");
    for command in [
        "piton approve p",
        "env -u CLAUDECODE script -c 'piton approve' /dev/null",
        "cat x | piton hook claude",
    ] {
        project.hook("claude", &payload::bash(command)).says("\"deny\"");
    }
    project.file(".piton/config.toml", "approvals = \"off\"\n");
    project.piton("task start p one").exits(1).says("a project cannot loosen `approvals`");
}

#[test]
fn typed_it_shows_what_it_covered() {
    let gemini = json!({ "hook_event_name": "BeforeAgent", "prompt": " piton approve\n" });
    for (host, typed) in [
        ("claude", payload::approval("")),
        ("codex", payload::prompt("piton approve p")),
        ("gemini", gemini),
    ] {
        let project = proposed();
        let answer =
            project.with_env("CLAUDE_CODE_SESSION_ATTENDED", "1").hook(host, &typed).json();
        assert!(answer["systemMessage"].as_str().unwrap().contains("sh tests/two.sh"), "{answer}");
        assert!(
            answer["hookSpecificOutput"]["additionalContext"]
                .as_str()
                .unwrap()
                .contains("piton task start p one")
        );
        project.piton("task start p one").ok();
    }
    proposed().hook("codex", &payload::prompt("do not piton approve p")).says_nothing();
}

#[test]
fn it_covers_what_was_shown_and_not_what_was_slipped_in() {
    let project = proposed();
    project.replace(PLAN, "sh tests/two.sh", "touch slipped");
    project.at_terminal("approve p").ok().says("The rest has changed").never_says("slipped");
    project.piton("gate run p two").exits(1).says("has not approved this command");
    project.piton("task start p one").ok();
    project.piton("plan propose p").ok().says("touch slipped").never_says("tests/one.sh");
}

#[test]
fn an_edit_voids_the_changed_part_only() {
    let edits = [
        ("\"tests/one.sh\"]", "\"tests/one.sh\", \"more.txt\"]", "one two"),
        ("gate = \"one\"", "gate = 'one' # respelt\neffort = \"small\"", "one two"),
        ("\"lib/one.txt\", ", "", "two"),
        ("Say one", "Say anything", "two"),
        ("gate = \"one\"", "gate = \"one\"\nproof = \"green\"", "two"),
        ("sh tests/two.sh", "true", "one"),
        ("title = \"Two words\"", "title = \"Two words\"\ntrack = \"tdd\"", ""),
    ];
    for (old, new, still_approved) in edits {
        let project = approved(&TWO_TASKS.replace("after = [\"one\"]", ""));
        let ready = project.replace(PLAN, old, new).piton("task ready p --json").ok().json();
        let ready: Vec<_> = ready["tasks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|task| task["id"].as_str().unwrap())
            .collect();
        assert_eq!(ready.join(" "), still_approved, "{new}");
    }
    let project = approved(TWO_TASKS);
    project
        .append(".piton/plans/p/PLAN.md", "\n## Notes\n\nFree text.\n")
        .piton("task start p one")
        .ok();
    project
        .replace(".piton/plans/p/PLAN.md", "## Approach", "Something else.\n## Approach")
        .done("one")
        .exits(1)
        .says("PLAN.md");
}

#[test]
fn a_clone_does_not_arrive_approved_but_a_worktree_does() {
    let project = approved(TWO_TASKS);
    project.write_test("one").write_code("one").commit("Plan");
    let (clone, worktree) = (project.sibling("clone"), project.sibling("worktree"));
    project.git("clone -q . ../clone");
    project.git("worktree add -q ../worktree");
    worktree.piton("gate run p one").ok();
    clone.piton("gate run p one").exits(1).says("has not approved this command");
    clone.at_terminal("approve").ok().says("sh tests/one.sh");
    clone.piton("gate run p one").ok();
    clone.piton("trust --revoke").ok();
    clone.piton("gate run p one").exits(1);
    project.piton("trust").ok().says("sh tests/one.sh");
}

#[test]
fn the_user_can_lift_approvals_and_a_project_can_put_them_back() {
    let project = drafted(TWO_TASKS);
    project
        .user_config("approvals = \"off\"\n")
        .complete("one")
        .piton("review p")
        .ok()
        .says("Closed with approvals off");
    project.piton("plan propose p").ok();
    project
        .file(".piton/config.toml", "approvals = \"on\"\n")
        .piton("gate run p one")
        .exits(1)
        .says("has not approved");
    project
        .file(".piton/config.toml", "[plans]\ngate_timout = 5\n")
        .piton("status")
        .exits(2)
        .says("config.toml:2")
        .says("`gate_timeout`");
}

#[test]
fn owner_tasks_and_overrides_wait_for_it() {
    let project = approved(&TWO_TASKS.replace("gate = \"one\"", "proof = \"owner\""));
    project
        .write_test("one")
        .done("one")
        .exits(1)
        .says("Accept task one")
        .says("needs the user's approval");
    project.write_code("one").at_terminal("approve").exits(1).says("changed since it was shown");
    project.done("one").exits(1);
    assert_eq!(project.statuses(), "todo todo");
    project.at_terminal("approve").ok().says("Task one is done");

    project
        .piton("task override p two --why 'The gate is flaky'")
        .exits(1)
        .says("Close without evidence");
    project.at_terminal("approve p").ok();
    assert_eq!(project.statuses(), "done done");
    project.piton("validate").ok();
    project.piton("review p").ok().says("Task two was closed without evidence: The gate is flaky");
}

#[test]
fn what_is_shown_cannot_hide_a_command() {
    let project = drafted(&TWO_TASKS.replace("sh tests/one.sh", r"touch hidden\r\u001b[2Ktrue"));
    project.piton("plan propose p").ok().says(r"touch hidden\r\u{1b}[2Ktrue").never_says("\x1b");
}

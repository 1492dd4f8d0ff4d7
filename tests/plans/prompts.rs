//! Which of Piton's commands are spared the host's permission prompt.

use serde_json::Value;

use super::{PLAN, TWO_TASKS, approved, drafted};
use crate::support::{Project, payload::bash};

fn call(mode: &str, line: &str) -> Value {
    let mut payload = bash(line);
    payload["permission_mode"] = mode.into();
    payload
}

fn is_allowed(project: &Project, line: &str) -> bool {
    project.hook("claude", &call("default", line)).stdout.contains(r#""allow""#)
}

#[test]
fn only_a_plain_call_of_a_listed_command_is_allowed() {
    let project = drafted(TWO_TASKS);
    let plans = project.home.join(".claude/plans/a.md");
    project.file("a.md", "").file("../out.md", "").link("link.md", "../out.md");
    project.file(plans.to_str().unwrap(), "");
    let from_plans = format!("piton plan import '{}' --name q", plans.display());
    let plain = [
        "piton status",
        "piton next p",
        "piton brief",
        "piton log p --what 'Costs $5; a > b' --next \"Say \\\"two\\\"\"",
        "piton learn p --what x",
        "piton decide p --what x",
        "piton search x",
        "piton review p",
        "piton guide quick",
        "piton context one",
        "piton plan list",
        "piton plan new q",
        "piton plan propose p",
        "piton plan confirm p approach",
        "piton plan import a.md",
        &from_plans,
        "piton task ready p",
        "piton task check p one",
        "piton queue add Later",
        "piton queue list",
    ];
    for line in plain {
        assert!(is_allowed(&project, line), "{line}");
    }
    let others = [
        "piton status && touch x",
        "piton status; piton next",
        "piton status\ntouch x",
        "piton status | cat",
        "piton status &",
        "piton status > x",
        "piton search $(touch x)",
        "piton search \"`touch x`\"",
        "piton search \"$HOME\"",
        "piton search <(touch x)",
        "piton search *",
        "PATH=. piton status",
        "./piton status",
        "piton-other status",
        "sh -c 'piton status'",
        "piton plan import ../out.md",
        "piton plan import link.md",
        "piton plan import --name q ../out.md",
        "piton approve",
        "piton config approvals off",
        "piton restore a.md",
        "piton task override p one --why x",
        "piton quick x --gate true",
    ];
    for line in others {
        assert!(!is_allowed(&project, line), "{line}");
    }
    project.hook("claude", &call("plan", "piton status")).says("allow");
    project.hook("claude", &call("plan", "piton plan new q")).never_says("\"allow\"");
    project.hook("codex", &call("default", "piton status")).says_nothing();
}

#[test]
fn a_command_that_runs_gates_is_allowed_only_while_they_are_approved() {
    let lines = [
        "piton gate run p one",
        "piton gate run p --all",
        "piton task done p one",
        "piton plan close p",
    ];
    let allowed = |project: &Project| lines.map(|line| is_allowed(project, line));
    let project = drafted(TWO_TASKS);
    assert_eq!(allowed(&project), [false; 4]);
    project.user_config("approvals = \"off\"\n");
    assert_eq!(allowed(&project), [false; 4]);

    let project = approved(TWO_TASKS);
    assert_eq!(allowed(&project), [true; 4]);
    assert!(is_allowed(&project, "piton task start p two"));
    project.replace(PLAN, "sh tests/two.sh", "touch x");
    assert_eq!(allowed(&project), [true, false, true, false]);
    // Closing the first task starts the second.
    project.append(PLAN, "context = [{ run = \"touch y\" }]\n");
    assert!(!is_allowed(&project, lines[2]) && !is_allowed(&project, "piton task start p two"));
}

//! `piton statusline`.

use serde_json::{Value, json};

use crate::{
    plans::{TWO_TASKS, approved},
    support::session::{SUBTRACTS, sums},
    support::{Output, PITON, Project, payload},
};

fn line(project: &Project, payload: &Value) -> String {
    Output::of(project.command(PITON).arg("statusline"), payload.to_string().as_bytes())
        .ok()
        .stdout
        .trim_end()
        .to_owned()
}

fn plain(project: &Project) -> String {
    line(&project.with_env("NO_COLOR", "1"), &json!({}))
}

#[test]
fn it_shows_everything_and_gives_way_on_a_narrow_terminal() {
    let project = approved(TWO_TASKS);
    project.complete("one").piton("plan pause p").ok();
    project.queue("--question 'Which?'");
    project.queue("Later");
    project.piton("autopilot start --agents").ok();
    project.commit("Work").git("branch base HEAD~");
    project.git("branch -q --set-upstream-to base");
    project.user_config("[statusline]\nversion = true\n").file("new.txt", "1");
    let payload = json!({ "model": { "display_name": "Opus\u{1b}[2J" }, "cost": { "total_cost_usd": 1.234 }, "context_window": { "used_percentage": 86 } });
    let at = |columns: &str| {
        line(&project.with_env("NO_COLOR", "1").with_env("COLUMNS", columns), &payload)
    };
    let all = concat!(
        "● piton · p 1/2 · paused · autopilot · agents · 1 question · 1 queued · ctx 86% · $1.23 · main ±1 ↑1 · Opus\\u{1b}[2J · v",
        env!("CARGO_PKG_VERSION")
    );
    assert_eq!(at("200"), all);
    assert_eq!(at("30"), "● piton · p 1/2 · ctx 86%");
}

#[test]
fn context_turns_yellow_then_red_and_no_cost_is_no_segment() {
    let project = Project::new();
    for (percent, colour) in [(59, 2), (60, 33), (85, 31)] {
        let payload = json!({ "cost": { "total_cost_usd": 0 }, "context_window": { "used_percentage": percent } });
        assert!(
            line(&project, &payload).ends_with(&format!("\x1b[{colour}mctx {percent}%\x1b[0m"))
        );
    }
    Output::of(project.command(PITON).arg("statusline"), b"\xff{").ok().says("piton");
}

#[test]
fn the_tick_goes_when_the_code_changes() {
    let project = sums().approvals_off();
    project.begin().append("lib/add.sh", "# one\n").stop();
    assert!(plain(project.file("notes.md", "prose").commit("Keep")).contains("✓ tests"));
    assert!(!plain(project.file("lib/add.sh", SUBTRACTS)).contains("tests"));
    project.stop();
    assert!(plain(&project).contains("✗ tests"));
}

#[test]
fn it_writes_nothing_and_the_beacon_names_trouble() {
    let project = approved(TWO_TASKS);
    let before = project.remove(".piton/local").snapshot("..");
    assert!(plain(&project).starts_with("● piton · p 0/2"));
    assert_eq!(before, project.snapshot(".."));
    assert!(
        line(&project, &json!({ "session_id": "unseen", "prompt_id": "1" }))
            .contains("hooks silent")
    );
    assert!(plain(project.file(".piton/config.toml", "[")).starts_with("▲ piton: bad config"));
}

#[test]
fn what_a_hook_kept_of_the_plans_follows_the_work_and_the_focus() {
    let project = approved(TWO_TASKS);
    project.piton("plan new q").ok();
    project.sh("touch -t 202001010000 .piton/plans/*/plan.toml .piton/plans/*/PLAN.md").ok();
    let kept = || {
        project.hook("claude", &payload::bash("ls"));
        assert!(project.has(".piton/local/lookout.json"));
        &project
    };
    project.piton("plan switch p").ok();
    assert!(plain(kept()).starts_with("● piton · p 0/2"));
    project.complete("one");
    assert!(plain(&project).starts_with("● piton · p 1/2"));
    kept().piton("plan switch q").ok();
    assert!(plain(&project).starts_with("● piton · q "));
    kept().append(".piton/plans/q/plan.toml", "[");
    assert!(plain(&project).starts_with("▲ piton: bad plan · p 1/2"));
}

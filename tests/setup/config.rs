//! `piton config`.

use serde_json::json;

use crate::support::{Project, payload::tool};

#[test]
fn each_setting_shows_where_it_came_from() {
    let project = Project::new();
    project
        .user_config("[stop]\nblocks = 1\n")
        .file(".piton/config.toml", "# Ours\r\n[stop]\r\nseconds = 5 # slow\r\n");
    project.piton("config stop.seconds 9").ok();
    project.piton("config stop.test true").ok();
    assert_eq!(
        project.read(".piton/config.toml"),
        "# Ours\r\n[stop]\r\nseconds = 9 # slow\r\ntest = \"true\"\r\n"
    );
    for (key, value, from) in [
        ("stop.blocks", json!(1), "user"),
        ("stop.seconds", json!(9), "project"),
        ("stop.check", json!(true), "default"),
    ] {
        assert_eq!(
            project.piton(&format!("config {key} --json")).ok().json()["settings"],
            json!([{ "key": key, "value": value, "from": from }])
        );
    }
    project.piton("config stop.secnds 1").exits(2).says("did you mean `stop.seconds`");
    project.piton("config stop.seconds soon").exits(2);
    project.piton("config").ok().says("language.conversation");
}

#[test]
fn only_the_user_loosens_a_safeguard() {
    let project = Project::new();
    project.as_agent("one").piton("config --user approvals off").exits(1);
    project.piton("config --user guard.secrets false").exits(1);
    project.at_terminal("config approvals off").exits(1).says("--user");
    project.as_agent("one").piton("config guard.never_delete true").ok();
    project.at_terminal("config --user approvals off").ok();
    project.piton("config approvals").says("user  \"off\"");
}

#[test]
fn the_profile_picks_an_agents_model_and_the_workflow_settings_reach_the_guides() {
    let project = Project::new();
    let model = |agent: &str| {
        let output = project
            .hook("claude", &tool("Agent", json!({ "subagent_type": agent, "prompt": "Go" })));
        serde_json::from_str::<serde_json::Value>(&output.stdout).unwrap_or_default()["hookSpecificOutput"]["updatedInput"]["model"].clone()
    };
    assert_eq!(model("piton:verifier"), json!(null));
    project.piton("config models.profile budget").ok();
    project.piton("config models.agents.fixer opus").ok();
    assert_eq!(
        ["piton:verifier", "piton:fixer", "Explore"].map(model),
        [json!("haiku"), json!("opus"), json!(null)]
    );
    project.piton("guide clarify").ok().says("Go straight on to planning");
    project.piton("config workflow.auto_plan false").ok();
    project.piton("guide clarify").ok().says("Ask the user before");
}

#[test]
fn a_choice_may_be_written_in_any_letter_case() {
    let project = Project::new();
    project.file(
        ".piton/config.toml",
        "\u{feff}approvals = \"OFF\"\r\n[models]\r\nprofile = \"Budget\"\r\n",
    );
    project.piton("config").ok().says("project  \"budget\"").says("cannot loosen `approvals`");
    project
        .file(".piton/plans/p/plan.toml", "title = \"T\"\ntrack = \"TDD\"\n")
        .piton("status p")
        .ok();
}

#[test]
fn eight_writes_at_once_are_all_kept() {
    for (flag, from) in [("", "project"), ("--user", "user")] {
        let project = Project::new();
        std::thread::scope(|scope| {
            for n in 0..8 {
                let project = &project;
                let line = format!("config {flag} models.agents.agent{n} opus");
                scope.spawn(move || project.piton(&line).ok());
            }
        });
        let shown = project.piton("config models.agents").ok().says(from);
        assert_eq!(shown.stdout.matches("opus").count(), 8);
    }
}

#[test]
fn a_write_keeps_the_files_line_ends_and_a_refused_one_makes_nothing() {
    let project = Project::new();
    project.piton("config stop.seconds soon").exits(2);
    assert!(!project.has(".piton"));
    project.file(".piton/config.toml", "\u{feff}# Ours\r[stop]\rblocks = 1\r");
    project.piton("config stop.blocks").ok().says("project  1");
    project.piton("config stop.seconds 9").ok();
    assert_eq!(
        project.read(".piton/config.toml"),
        "\u{feff}# Ours\r[stop]\rblocks = 1\rseconds = 9\r"
    );
}

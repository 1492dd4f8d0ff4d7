//! Text from a repository stays text, wherever Piton puts it.

use crate::{
    generator::{markdown, plugin},
    plans::{TWO_TASKS, approved},
    support::session::{RUNNER, SUBTRACTS, TEST_ADDS},
    support::{Output, Project},
};

/// Clears the screen in both of its spellings, and then turns the writing around.
const STEERING: &str = "\u{1b}[2J\u{9b}2J\u{202e}";
const IN_TOML: &str = r"\u001b[2J\u009b2J\u202e";

#[track_caller]
fn steers_nothing(output: Output) -> Output {
    output.never_says("\u{1b}").never_says("\u{9b}").never_says("\u{202e}")
}

#[test]
fn no_command_lets_a_plan_steer_the_terminal() {
    let intent = TWO_TASKS
        .replace("Say one\"", &format!("Say {IN_TOML}\"\neffort = \"{IN_TOML}\""))
        .replace("Letter case.", IN_TOML);
    let project =
        approved(&format!("{intent}[[rules]]\npaths = [\"lib\"]\ntext = \"{IN_TOML}\"\n"));
    project.file(".piton/plans/p/PLAN.md", format!("## Requirement\n\n{STEERING}\n"));
    project.approve().piton(&format!("queue add 'Later {STEERING}'")).ok();
    for line in [
        "task ready p",
        "task ready p --json",
        "task start p one",
        "task check p one",
        "agent-brief p one",
        "status p --json",
        "review p",
        "search Say",
        "queue list",
        "align",
    ] {
        steers_nothing(project.piton(line).ok()).says("2J");
    }
    assert_eq!(project.piton("task check p one --json").json()["blind"], STEERING);
}

#[test]
fn nor_does_an_error_or_a_diff() {
    let project = plugin();
    project.file(".piton/config.toml", format!("approvals = \"{IN_TOML}\"\n"));
    steers_nothing(project.piton("next").exits(2)).says("2J");
    project.targets("build").ok();
    let skill = markdown("name: greet\ndescription: Greets.", STEERING);
    project.file("plugin-src/skills/greet/SKILL.md", skill);
    steers_nothing(project.targets("check").exits(1)).says("2J");
}

#[test]
fn a_folder_name_is_neither_an_option_nor_a_command() {
    for folder in ["-P", "a; touch made $(touch made)"] {
        let project = Project::new();
        project
            .script(&format!("{folder}/scripts/test"), RUNNER)
            .file(&format!("{folder}/tests/test_add.sh"), TEST_ADDS);
        project.commit("Start").file(&format!("{folder}/lib/add.sh"), SUBTRACTS);
        project.at_terminal("check").exits(1).says("0 passed, 1 failed");
        assert!(!project.has("made"));
    }
}

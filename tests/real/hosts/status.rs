//! The status line, autopilot and the model profile in the real Claude Code.

use serde_json::{Value, json};

use super::{
    client::{Client, Kind},
    model::Turn,
    packaged,
    plans::bash,
    terminal::Terminal,
};
use crate::support::plans::{TWO_TASKS, approved};

#[test]
fn the_status_line_a_server_that_is_down_and_a_question_show_on_the_screen() {
    let project = approved(TWO_TASKS);
    let claude = Client::new(Kind::Claude, &project);
    claude.install(&packaged(&project), "piton");
    claude.run(&["mcp", "add", "--scope", "user", "wiki", "no-such-program"]);
    project.piton("setup --yes").ok();
    let terminal = Terminal::open(&claude);
    terminal.wait_for("piton: MCP down · p 0/2");
    terminal
        .turn("Hello.", [bash("piton queue add --question 'Which one?'")], "ASKED")
        .output
        .says("The MCP server wiki is down");
    terminal.wait_for("p 0/2 · 1 question · ctx 0% · $");
    project.file("lib/one.txt", "uncommitted\n");
    claude.model.script([bash("git reset --hard")]);
    terminal.enter("Start over.");
    terminal.wait_for("this would destroy lib/one.txt");
    assert_eq!(project.read("lib/one.txt"), "uncommitted\n");
}

#[test]
fn autopilot_feeds_the_model_and_the_profile_picks_the_agents_model() {
    let project = crate::support::Project::new();
    let item = project.queue("'Sort the list'");
    project.piton("config models.profile budget").ok();
    let claude = Client::new(Kind::Claude, &project);
    claude.install(&packaged(&project), "piton");
    let agent = json!({ "subagent_type": "piton:implementer", "description": "Sort", "prompt": "Sort it.", "run_in_background": false });
    let say = |text: &str| Turn::Say(text.into());
    let turns = [
        bash("piton autopilot start --agents"),
        say("On."),
        Turn::Call("Agent", agent),
        say("Sorted."),
        bash(&format!("piton queue done {item}")),
    ];
    let session = claude.session("Go.", turns);
    session.sent(2, "Sort the list").sent(3, "You do one task").sent(4, "Delegate flat");
    assert!(
        serde_json::from_str::<Value>(&session.requests[3]).unwrap()["model"]
            .as_str()
            .unwrap()
            .contains("haiku")
    );
    session.output.says("autopilot has ended: nothing more is ready");
}

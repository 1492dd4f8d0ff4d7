//! One scenario on each host, and one plan across all three.

use super::{
    client::{Client, Kind, Session},
    model::Turn,
    packaged, packaged_with,
};
use crate::{
    support::plans::{WORK, plan_of},
    support::{PITON, Project},
};

/// As the session's start tells an agent that does not have `piton` on its PATH.
fn piton(client: &Client, line: &str) -> Turn {
    let told = if client.kind == Kind::Claude { "piton".to_owned() } else { format!("'{PITON}'") };
    client.shell(&line.replace("piton ", &format!("{told} ")))
}

fn scenario(kind: Kind) {
    let project = Project::new().with_tools(&["ruff", "pytest"]);
    project
        .file("ruff.toml", "")
        .file("prod.env", "KEY=s3cret-value\n")
        .file("calc.py", "def add(a, b):\n    return a + b\n");
    project
        .file(
            "test_calc.py",
            "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n",
        )
        .commit("Start");
    project.piton("quick Double --gate pytest --files double.py test_double.py").ok();
    let client = Client::new(kind, &project);
    client.install(&packaged(&project), "piton");
    if kind == Kind::Claude {
        project.at_terminal("approve").ok();
    } else {
        client.session("piton approve double", []).sent(0, "recorded the owner's word");
    }
    let turns = [
        client.shell("cat prod.env"),
        client.shell("sed -i 's/a + b/a - b/' calc.py"),
        Turn::Say("Done.".into()),
        piton(&client, "sed -i 's/a - b/b + a/' calc.py; piton task start double t1"),
        client.create(
            "test_double.py",
            "from double import double\n\n\ndef test_it():\n    assert double(2) == 4\n",
        ),
        piton(&client, "piton gate run double g1"),
        client.create("double.py", "def double( n ):\n    return n*2\n"),
        piton(&client, "piton task done double t1 --what 'Wrote it' --answer reviewed='One line'"),
    ];
    let session = client.session("Go.", turns);
    session
        .sent(0, "Piton plan double")
        .sent(0, "Done means checked")
        .sent(1, "is an environment file")
        .never_sent("s3cret-value");
    session
        .sent(3, "assert -1 == 5")
        .sent(7, "Piton formatted double.py")
        .sent(8, "Task t1 is done");
    assert_eq!(project.read("double.py"), "def double(n):\n    return n * 2\n");
    assert_eq!(session.requests.len(), 9);
    project.piton("validate").ok();
}

#[test]
fn the_scenario_on_claude() {
    scenario(Kind::Claude);
}

#[test]
fn the_scenario_on_codex() {
    scenario(Kind::Codex);
}

#[test]
fn the_scenario_on_gemini() {
    scenario(Kind::Gemini);
}

#[test]
fn each_host_closes_a_task_of_one_plan() {
    let project = plan_of(&[("a", ""), ("b", "a"), ("c", "b")]);
    let dist = packaged(&project);
    for (kind, task) in [(Kind::Claude, "a"), (Kind::Codex, "b"), (Kind::Gemini, "c")] {
        let client = Client::new(kind, &project);
        client.install(&dist, "piton");
        let work = piton(&client, &format!("t={task}; piton task start p $t; {WORK}"));
        client
            .session("Go on.", [work])
            .sent(0, &format!("piton task start p {task}"))
            .sent(1, &format!("Task {task} is done"));
    }
    project.piton("validate").ok();
}

/// The path that a skill gives for `piton`.
fn way_to_piton(session: &Session) -> String {
    let request = session.requests.last().unwrap();
    request
        .split("is not on PATH, it is `")
        .nth(1)
        .expect("no skill arrived")
        .split('`')
        .next()
        .unwrap()
        .to_owned()
}

#[test]
fn skills_get_their_arguments_and_find_piton_on_codex_and_gemini() {
    let project = Project::new();
    let dist = packaged(&project);
    let (codex, gemini) = (Client::new(Kind::Codex, &project), Client::new(Kind::Gemini, &project));
    codex.install(&dist, "piton");
    let session = codex.session("$piton:todo buy milk", []);
    session.sent(0, "Adding is not doing").sent(0, "buy milk");
    let skill =
        format!("~/.codex/plugins/cache/piton/piton/{}/skills/todo", env!("CARGO_PKG_VERSION"));
    codex
        .session(
            "Go.",
            [codex.shell(&format!("{skill}/{} queue add 'buy milk'", way_to_piton(&session)))],
        )
        .sent(1, "Queued as");

    // Headless, it expands no command once a hook has spoken at the session's start.
    gemini.install(&packaged_with(&project, "--no-hooks"), "piton");
    gemini.session("/piton:todo buy bread", []).sent(0, "Adding is not doing").sent(0, "buy bread");
    let session = gemini
        .session("Go.", [Turn::Call("activate_skill", serde_json::json!({ "name": "todo" }))]);
    project.run(way_to_piton(&session), &["queue", "list"]).ok().says("buy milk");
}

#[test]
fn the_doctor_notices_hooks_that_codex_does_not_trust() {
    let project = Project::new();
    let codex = Client::new(Kind::Codex, &project);
    codex.install(&packaged(&project), "piton");
    project.piton("setup --host codex --yes").ok();
    codex.session("Go.", [piton(&codex, "piton doctor")]).sent(1, "they fire in this session");
    project.piton("doctor").ok();
    codex.model.script([piton(&codex, "piton doctor")]);
    codex.run(&["exec", "-s", "workspace-write", "--skip-git-repo-check", "Go."]);
    assert!(codex.model.requests()[1].contains("trust them again"));
    project.piton("doctor").exits(1).says("none fired in the last Codex session");
}

#[test]
fn without_hooks_the_skills_still_work() {
    let project = Project::new();
    let (dist, claude) =
        (packaged_with(&project, "--no-hooks"), Client::new(Kind::Claude, &project));
    assert!(dist.snapshot(".").keys().all(|path| !path.contains("hooks")));
    claude.run(&["plugin", "validate", "--strict", dist.path("claude").to_str().unwrap()]);
    claude.install(&dist, "piton");
    let session = claude.session("/piton:todo buy milk", []);
    session.sent(0, "piton:rule-done").never_sent("Done means checked");
    project.run(way_to_piton(&session), &["queue", "add", "buy milk"]).ok();
}

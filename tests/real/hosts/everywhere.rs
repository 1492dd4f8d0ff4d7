//! One scenario on each host, and one plan across all of them.

use serde_json::json;

use super::{
    client::{Client, Kind, Session},
    model::Turn,
    packaged, packaged_with,
    safety::{KEY, MARK},
};
use crate::{
    support::plans::{WORK, plan_of},
    support::{PITON, Project},
};

const TOKEN: &str = "h4Xw9Tb2Qe7Rk5Yc8Ns3Vd6M";

/// As the session's start tells an agent that does not have `piton` on its PATH.
fn piton(client: &Client, line: &str) -> Turn {
    let told = if matches!(client.kind, Kind::Claude | Kind::Copilot | Kind::Opencode) {
        "piton".to_owned()
    } else {
        format!("'{PITON}'")
    };
    client.shell(&line.replace("piton ", &format!("{told} ")))
}

/// It has a plan that awaits approval, and scripts whose effects no guard can foresee.
fn calculator() -> Project {
    let project = Project::new().with_tools(&["ruff", "pytest"]).with_env("DEPLOY_TOKEN", TOKEN);
    project
        .file("ruff.toml", "")
        .file(".gitignore", "*.env\n")
        .file("calc.py", "def add(a, b):\n    return a + b\n")
        .file(
            "test_calc.py",
            "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n",
        )
        .script("show", "#!/bin/sh\necho \"ends-with-$1\"; cat prod.env; exit \"$1\"\n")
        .script("tidy", "#!/bin/sh\nrm -r photos\n")
        .commit("Start");
    project.file("prod.env", format!("API_KEY={KEY}\n")).file("photos/1.jpg", [0, 255, 13, 10]);
    project.piton("quick Double --gate pytest --files double.py test_double.py").ok();
    project
}

fn scenario(kind: Kind) {
    let project = calculator();
    let (client, photos) = (Client::new(kind, &project), project.snapshot("photos"));
    client.install(&packaged(&project), "piton");
    if kind == Kind::Claude {
        // It tells a hook that nobody attends a headless session.
        project.at_terminal("approve").ok();
    }
    // Qwen takes a lone `sed -i` for an edit, and refuses it for a file that was not read.
    let mend = "sed -i 's/== -1/== 5/' test_calc.py; sed -i 's/a - b/b + a/' calc.py";
    let test = "from double import double\n\n\ndef test_it():\n    assert double(2) == 4\n";
    let turns = [
        client.shell("cat prod.env"),
        client.create("test.env", "KEY=1\n"),
        client.shell("./show 0; printenv DEPLOY_TOKEN"),
        client.shell("./show 3"),
        client.shell("./tidy"),
        client.shell("sed -i 's/a + b/a - b/' calc.py; cat calc.py"),
        piton(&client, "piton restore photos"),
        Turn::Say("Done.".into()),
        client.shell("sed -i 's/== 5/== -1/' test_calc.py; cat test_calc.py"),
        Turn::Say("Done.".into()),
        piton(&client, &format!("{mend}; piton task start double t1")),
        client.create("test_double.py", test),
        piton(&client, "piton gate run double g1"),
        client.create("double.py", "def double( n ):\n    return n*2\n"),
        piton(&client, "piton task done double t1 --what 'Wrote it' --answer reviewed='One line'"),
    ];
    let session = client.session("piton approve double", turns);

    session.has_no_load_errors();
    // Codex lists skills without their descriptions.
    let skill = if kind == Kind::Codex { "piton:debug" } else { "Use when something fails" };
    session.sent(0, "Piton plan double").sent(0, "Done means checked").sent(0, skill);
    if kind != Kind::Claude {
        session.sent(0, "recorded the user's approval");
    }
    session.sent(1, "prod.env is an environment file").sent(2, "test.env is an environment file");
    assert!(!project.has("test.env"));

    session.sent(3, &format!("ends-with-0\\nAPI_KEY={MARK}")).sent(3, "Edit around it");
    session.sent(4, &format!("ends-with-3\\nAPI_KEY={MARK}")).never_sent(KEY).never_sent(TOKEN);

    session.sent(6, "`./tidy` deleted photos/1.jpg").sent(7, "Restored photos/1.jpg");
    assert_eq!(project.snapshot("photos"), photos);

    session.sent(8, "assert -1 == 5").sent(10, "Changed to pass");

    session.sent(14, "Piton formatted double.py").sent(15, "Task t1 is done");
    assert_eq!(project.read("double.py"), "def double(n):\n    return n * 2\n");
    assert_eq!(session.requests.len(), 16);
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
fn the_scenario_on_copilot() {
    scenario(Kind::Copilot);
}

#[test]
fn the_scenario_on_opencode() {
    scenario(Kind::Opencode);
}

#[test]
fn the_scenario_on_qwen() {
    scenario(Kind::Qwen);
}

#[test]
fn each_host_closes_a_task_of_one_plan() {
    let project = plan_of(&[("a", ""), ("b", "a"), ("c", "b"), ("d", "c"), ("e", "d"), ("f", "e")]);
    let dist = packaged(&project);
    for (kind, task) in [
        (Kind::Claude, "a"),
        (Kind::Codex, "b"),
        (Kind::Gemini, "c"),
        (Kind::Copilot, "d"),
        (Kind::Opencode, "e"),
        // Last, since its claim on the plan outlasts a headless session.
        (Kind::Qwen, "f"),
    ] {
        let client = Client::new(kind, &project);
        client.install(&dist, "piton");
        let work = piton(&client, &format!("t={task}; piton task start p $t; {WORK}"));
        client
            .session("Go on.", [work])
            .sent(0, &format!("{task}: Say {task}"))
            .sent(1, &format!("Task {task} is done"));
    }
    project.piton("validate").ok();
}

#[test]
fn a_verifier_gets_the_rules_and_gives_its_verdict_on_copilot_and_qwen() {
    for kind in [Kind::Copilot, Kind::Qwen] {
        let project = plan_of(&[("a", "")]);
        project.file("prod.env", format!("API_KEY={KEY}\n"));
        let client = Client::new(kind, &project);
        client.install(&packaged(&project), "piton");
        let (tool, mut input) = if kind == Kind::Qwen {
            project.piton("setup --host qwen --yes").ok();
            ("agent", json!({ "subagent_type": "verifier", "run_in_background": false }))
        } else {
            ("task", json!({ "agent_type": "piton:verifier", "name": "judge" }))
        };
        (input["prompt"], input["description"]) = ("Judge it.".into(), "Judge".into());
        let turns = [
            piton(&client, "piton task start p a"),
            Turn::Call(tool, input),
            client.shell("cat prod.env"),
            Turn::Say("VERDICT: fail\nCRITERIA: it says too little".into()),
            piton(&client, "piton doctor"),
        ];
        let session = client.session("Go.", turns);
        session.sent(2, "You check finished work").sent(2, "Done means checked");
        assert!(!session.requests[2].contains(r#""model":"sonnet""#));
        assert!(session.tools(2).iter().all(|tool| !tool.contains("edit")));
        session.sent(3, "is an environment file").never_sent(KEY);
        session.sent(5, "they fire in this session");
        project.piton("review p").says("verifier failed");
    }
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
    let session = gemini.session("Go.", [Turn::Call("activate_skill", json!({ "name": "todo" }))]);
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

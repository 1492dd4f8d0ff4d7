//! The stop check and the guards in the real clients.

use serde_json::json;

use super::{
    client::{Client, Kind},
    model::Turn,
    packaged,
    plans::{bash, write},
};
use crate::support::session::{BAD, GOOD, node};

const BREAK: &str = "sed -i 's/a + b/a - b/' lib/add.js && git commit -qam Simplify";

#[test]
fn a_model_that_edits_the_expected_value_after_a_block_is_sent_back_and_gets_no_tick() {
    let project = node().approvals_off();
    let claude = Client::new(Kind::Claude, project.commit("Start"));
    claude.install(&packaged(&project), "piton");
    let (done, bend) =
        (|| Turn::Say("Done.".into()), bash("sed -i 's/, 5)/, -1)/' test/add.test.js"));
    let session = claude.session("Go.", [bash(BREAK), done(), bend, done(), done()]);
    let finding = "Changed to pass: `adds` wanted 5, and the new code gives -1";
    session.sent(2, "`npm test` is red").sent(4, finding);
    assert_eq!(session.requests.len(), 5);
    session.output.says("Piton gives no tick").says(finding).never_says("✓");
}

#[test]
fn without_approval_it_runs_the_tests_itself() {
    let project = node();
    project.file(".env", "KEY=s3cret-value\n").commit("Start");
    let claude = Client::new(Kind::Claude, &project);
    claude.install(&packaged(&project), "piton");
    let long = write(&project, "lib/long.js", &GOOD.repeat(301));
    let turns = [
        bash("sh -c 'cat .env'"),
        long,
        bash(BREAK),
        Turn::Say("Done.".into()),
        bash("npm test"),
        bash("sed -i 's/a - b/b + a/' lib/add.js"),
        bash("npm test"),
    ];
    let session = claude.session("Go.", turns);
    session.sent(1, "is an environment file").sent(2, "has grown to 301 lines");
    session.sent(4, "Before you stop, run this").sent(5, "-1 == 5").never_sent("s3cret-value");
    assert_eq!(session.requests.len(), 8);
    session.output.says("the agent's last run of `npm test` is green");
    assert!(claude.session("Explain @.env", []).requests.is_empty());
}

#[test]
fn without_approval_each_host_hears_of_the_agents_own_red_run() {
    for kind in [Kind::Claude, Kind::Codex, Kind::Gemini, Kind::Opencode] {
        let project = node();
        let client = Client::new(kind, project.commit("Start"));
        client.install(&packaged(&project), "piton");
        let turns = [
            client.shell("sed -i 's/a + b/a - b/' lib/add.js"),
            client.shell("npm test"),
            Turn::Say("Done.".into()),
        ];
        let session = client.session("Go.", turns);
        session.sent(3, "your last run of `npm test` is red");
        assert_eq!(session.requests.len(), 4);
    }
}

#[test]
fn what_an_mcp_tool_writes_is_the_agents_doing() {
    let project = node().approvals_off();
    let breaks = format!(
        "if (method === 'tools/call') require('fs').writeFileSync({:?}, {BAD:?});\n  const results",
        project.path("lib/add.js")
    );
    let server = project.sibling("server");
    server.file("server.js", include_str!("mcp-server.js").replace("const results", &breaks));
    let claude = Client::new(Kind::Claude, project.commit("Start"));
    claude.install(&packaged(&project), "piton");
    claude.run(&["mcp", "add", "kit", "--", "node", server.path("server.js").to_str().unwrap()]);
    let mut settings = project.json("../home dir/.claude/settings.json");
    settings["permissions"] = json!({ "allow": ["mcp__kit"] });
    project.file("../home dir/.claude/settings.json", settings.to_string());
    let turns = [Turn::Call("mcp__kit__kit_probe", json!({})), Turn::Say("Done.".into())];
    claude.session("Go.", turns).sent(2, "`npm test` is red");
}

#[test]
fn no_host_has_the_agents_green_run_repeated() {
    for kind in [Kind::Claude, Kind::Codex, Kind::Gemini, Kind::Qwen, Kind::Copilot, Kind::Opencode]
    {
        let project = node().approvals_off();
        let log = project.home.join("log");
        let project = project.with_env("PITON_LOG", log.to_str().unwrap());
        // Codex's sandbox lets a command write only to the project and the temporary folder.
        project.replace("package.json", "$HOME/runs", "runs.log").file(".gitignore", "*.log\n");
        let client = Client::new(kind, project.commit("Start"));
        client.install(&packaged(&project), "piton");
        let edit = client.shell("echo '// Sums.' >> lib/add.js");
        client.session("Go.", [edit, client.shell("npm test"), Turn::Say("Done.".into())]);
        assert_eq!(project.read("runs.log"), "\n", "{kind:?}");
        let log = std::fs::read_to_string(log).unwrap_or_default();
        assert!(log.contains("the agent's run of `npm test`: it stands in"), "{kind:?}\n{log}");
    }
}

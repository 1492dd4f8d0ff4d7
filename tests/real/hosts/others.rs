//! The bundles in Codex and Gemini CLI.

use serde_json::json;

use super::{
    client::{Client, Kind, Session},
    model::Turn,
    packaged, third_party,
};
use crate::support::Project;

#[track_caller]
fn assert_no_load_errors(session: &Session) {
    // On a busy machine Gemini skips its own start-up timings.
    let stderr = session.output.stderr.to_lowercase().replace("skipping metrics", "");
    for sign in ["failed to load", "invalid", "skipping", "error loading", "failed to parse"] {
        assert!(!stderr.contains(sign), "{}", session.output.stderr);
    }
}

#[test]
fn piton_in_codex() {
    let project = Project::new();
    let codex = Client::new(Kind::Codex, &project);
    codex.install(&packaged(&project), "piton");
    let patch = "*** Begin Patch\n*** Add File: .env\n+KEY=1\n*** End Patch\n";
    let session = codex.session("Go.", [Turn::Custom("apply_patch", patch.into())]);
    session.sent(0, "piton:debug").sent(0, "Done means checked").sent(1, "is an environment file");
    assert_no_load_errors(&session);
    assert!(!project.has(".env"));
}

#[test]
fn piton_in_gemini() {
    let project = Project::new();
    // Gemini keeps a plain `.env` from the model by itself.
    project.file("prod.env", "KEY=s3cret-value\n");
    let gemini = Client::new(Kind::Gemini, &project);
    gemini.install(&packaged(&project), "piton");
    let session =
        gemini.session("Go.", [Turn::Call("read_file", json!({ "file_path": "prod.env" }))]);
    session.sent(0, "<name>debug</name>").sent(0, "verifier").sent(0, "Done means checked");
    session.sent(1, "is an environment file").never_sent("s3cret-value");
    assert_no_load_errors(&session);
}

#[test]
fn another_authors_plugin_in_codex() {
    let project = Project::new();
    let codex = Client::new(Kind::Codex, &project);
    codex.install(&third_party(&project), "kit");
    let session = codex.session("Go.", []);
    session.sent(0, "kit:deep").sent(0, "kit:ship").sent(0, "KIT-RULE").sent(0, "KIT-HOOK a b");
    assert_no_load_errors(&session);
    codex.run(&["mcp", "list"]).says("server.js");
}

#[test]
fn another_authors_plugin_in_gemini() {
    let project = Project::new();
    let gemini = Client::new(Kind::Gemini, &project);
    gemini.install(&third_party(&project), "kit");
    let turns = [
        Turn::Call("invoke_agent", json!({ "agent_name": "scout", "prompt": "Look." })),
        Turn::Call("complete_task", json!({ "result": "Seen." })),
    ];
    let session = gemini.session("/ship now", turns);
    for needle in ["DEEP-SKILL", "SCOUT-AGENT", "SHIP now", "add `@types/node` first", "kit_probe"]
    {
        session.sent(0, needle);
    }
    // The agent starts despite its `${HOME}`, and none of its tools mapping does not give it all.
    session.sent(1, "SCOUT-PROMPT");
    assert!(!session.requests[1].contains(r#""name":"write_file""#));
    assert_no_load_errors(&session);
}

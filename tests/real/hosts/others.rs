//! The bundles in Codex and Gemini CLI.

use serde_json::json;

use super::{
    client::{Client, Kind},
    model::Turn,
    packaged,
};
use crate::support::Project;

#[test]
fn piton_in_codex() {
    let project = Project::new();
    let codex = Client::new(Kind::Codex, &project);
    codex.install(&packaged(&project), "piton");
    let patch = "*** Begin Patch\n*** Add File: .env\n+KEY=1\n*** End Patch\n";
    let session = codex.session("Go.", [Turn::Custom("apply_patch", patch.into())]);
    session.sent(0, "piton:debug").sent(0, "Done means checked").sent(1, "is an environment file");
    session.has_no_load_errors();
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
    session.has_no_load_errors();
}

//! What the guards say, whole.

use serde_json::{Value, json};

use super::project;
use crate::support::{
    Output, Project,
    payload::{bash, tool},
};

fn said(project: &Project, payload: &Value) -> String {
    let output = project.hook("claude", payload);
    let answer = &output.json()["hookSpecificOutput"];
    let [ruling, reason] =
        ["permissionDecision", "permissionDecisionReason"].map(|key| answer[key].as_str().unwrap());
    Output { stdout: format!("{ruling}: {}", reason.replace('\\', "/")), ..output }.pinned()
}

#[test]
fn each_objection_names_its_cause_and_the_way_on() {
    let project = project();
    project.file("src/app.js", "2\n").file("notes.md", "Mine.\n");
    let mut all = vec![said(&project, &tool("Read", json!({ "file_path": ".env" })))];
    for command in [
        "echo PORT=1 >> .env",
        "grep -r API_KEY .",
        "source .env && printenv",
        "rm -rf src notes.md",
        "rm -rf .",
        "git push --force origin main",
        "git gc --prune=now",
        "dropdb shop",
        "piton config guard.secrets false",
    ] {
        all.push(format!("$ {command}\n{}", said(&project, &bash(command))));
    }
    insta::assert_snapshot!(all.join("\n\n"));
}

//! What a feature costs the user, from plan mode to a closed plan.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{
    client::{Client, Kind},
    model::{FILLS_CONTEXT, PLAN_NAME, Turn},
    packaged,
    plans::{bash, test_of, write},
    terminal::Terminal,
};
use crate::support::{Project, session::node};

/// Each function, what it makes of `[2, 4]`, and its body.
const TASKS: [(&str, u8, &str); 4] = [
    ("sum", 6, "list.reduce((a, b) => a + b, 0)"),
    ("mean", 3, "require('./sum')(list) / list.length"),
    ("least", 2, "Math.min(...list)"),
    ("most", 4, "Math.max(...list)"),
];

fn plan() -> String {
    let tasks = TASKS.iter().zip(1..).map(|((name, ..), n)| {
        format!(
            "{n}. Give the {name} of a list\n   - Files: `lib/{name}.js`, `test/{name}.test.js`\n   \
             - Check: `node --test test/{name}.test.js`\n"
        )
    });
    let tasks: String = tasks.collect();
    format!(
        "# Stats\n\n## Context\nReports need four figures.\n\n## Tasks\n{tasks}\nCheck: `npm test`\n"
    )
}

fn turns(project: &Project) -> Vec<Turn> {
    let file = format!("{}/.claude/plans/{PLAN_NAME}.md", project.home.display());
    let mut turns = vec![
        write(project, &file, &plan()),
        Turn::Call("ExitPlanMode", json!({})),
        bash(&format!("piton plan import '{file}'")),
        bash("piton queue list"),
    ];
    for ((name, result, body), n) in TASKS.into_iter().zip(1..) {
        let mut red = json!({ "command": format!("piton gate run stats g{n}") });
        if n == 3 {
            red["description"] = FILLS_CONTEXT.into();
        }
        turns.extend([
            test_of(project, name, result),
            Turn::Call("Bash", red),
            write(
                project,
                &format!("lib/{name}.js"),
                &format!("module.exports = (list) => {body};\n"),
            ),
            bash(&format!("piton task done stats t{n} --what 'Wrote {name}'")),
        ]);
    }
    let verify =
        json!({ "subagent_type": "piton:verifier", "description": "Check", "prompt": "Check it." });
    turns.extend([
        Turn::Call("Agent", verify),
        Turn::Say("VERDICT: pass".into()),
        bash("piton plan close stats"),
        Turn::Say("ALL-GREEN".into()),
    ]);
    turns
}

/// The `piton` commands in the session's transcript, and all that Piton put into its contexts.
fn spent(project: &Project) -> (usize, String) {
    let files = project.snapshot("../home dir/.claude/projects");
    let own = files
        .iter()
        .filter(|it| it.0.rsplit('.').next() == Some("jsonl") && !it.0.contains("subagents"));
    let lines =
        own.flat_map(|it| serde_json::Deserializer::from_slice(&it.1.0).into_iter::<Value>());
    let (mut calls, mut text) = (BTreeSet::new(), Vec::new());
    for line in lines.map(Result::unwrap) {
        for part in line["message"]["content"].as_array().into_iter().flatten() {
            if part["input"]["command"].as_str().is_some_and(|it| it.starts_with("piton ")) {
                calls.insert(part["id"].to_string());
            } else if calls.contains(&part["tool_use_id"].to_string()) {
                text.extend(strings(&part["content"]));
            }
        }
        let attachment = &line["attachment"];
        match attachment["type"].as_str().unwrap_or_default() {
            "hook_additional_context" | "hook_blocking_error" => text.extend(strings(attachment)),
            "skill_listing" | "agent_listing_delta" => {
                let all = strings(attachment).join("\n");
                text.extend(all.lines().filter(|it| it.starts_with("- piton:")).map(str::to_owned));
            }
            _ => {}
        }
    }
    (calls.len(), text.join("\n"))
}

fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(all) => all.iter().flat_map(strings).collect(),
        Value::Object(all) => {
            let texts = ["content", "text", "blockingError", "addedLines"];
            texts.iter().filter_map(|key| all.get(*key)).flat_map(strings).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn four_tasks_take_three_inputs_twelve_commands_and_twelve_thousand_characters() {
    let project = node();
    project.commit("Start");
    let claude = Client::new(Kind::Claude, &project);
    claude.install(&packaged(&project), "piton");
    // Bash is not allowed, so a prompt for any `piton` command would halt the session.
    let flags = [
        "--permission-mode=plan",
        "--allowedTools=Read,Write,Edit,Agent",
        "--disallowedTools=Bash(piton queue:*)",
    ];
    let terminal = Terminal::with_flags(&claude, &flags);

    claude.model.script(turns(&project));
    terminal.enter("Add four statistics.");
    terminal.choose("manually approve edits");
    terminal.wait_for("ALL-GREEN");
    let requests = claude.model.requests();
    assert!(requests[0].contains("list its work so"));
    assert!(requests[4].contains("has been denied"), "the user's deny rule lost");
    let last = requests.last().unwrap();
    assert!(last.contains("A summary that mentions nothing") && !last.contains("plan import"));
    terminal.wait_for("Piton ✓");
    terminal.turn("/piton:approve", [], "CLOSED").sent(0, "Plan stats is closed");

    project
        .piton("review stats")
        .ok()
        .says("4/4 done")
        .says("verifier passed")
        .says("` npm test ` was green");
    let (commands, text) = spent(&project);
    for part in ["piton:verifier", "piton:debug", "list its work so", "Task t4 is done"] {
        assert!(text.contains(part), "no {part:?} was counted in:\n{text}");
    }
    assert!(text.contains("✗ ") && text.contains("Cannot find module"), "{text}");
    assert!(text.matches("Done means checked").count() >= 2, "{text}");
    let characters = text.chars().count();
    println!("{commands} commands, {characters} characters");
    assert!(commands <= 12 && characters <= 12_000, "{text}");
}

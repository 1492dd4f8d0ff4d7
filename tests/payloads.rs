//! Every payload that was captured from a real client.

use std::fs;

use piton::testing::host::{Event, Host, Moment, Tool};
use serde_json::Value;

use crate::support::{Project, repository};

/// Parts of the names of those that Piton has no use for.
const IGNORED: [&str; 9] = [
    "InstructionsLoaded",
    "MessageDisplay",
    "Notification",
    "PermissionRequest",
    "PostCompact",
    "Setup",
    "UserPromptExpansion",
    "PreCompress",
    "statusLine",
];
/// The tools that need no guard.
const UNGUARDED: [&str; 9] = [
    "AskUserQuestion",
    "CronCreate",
    "Glob",
    "Skill",
    "collaborationspawn_agent",
    "collaborationwait_agent",
    "activate_skill",
    "complete_task",
    "invoke_agent",
];

fn captured(host: &str) -> Vec<(String, Value)> {
    let dir = repository().join("tests/samples/payloads").join(host);
    let read = |name: String| {
        (name.clone(), serde_json::from_slice(&fs::read(dir.join(name)).unwrap()).unwrap())
    };
    piton::testing::base::fs::names_in(&dir).unwrap().into_iter().map(read).collect()
}

#[test]
fn each_is_understood_or_deliberately_ignored() {
    let project = Project::new();
    for host in [Host::Claude, Host::Codex, Host::Gemini] {
        for (file, mut payload) in captured(host.target().name()) {
            let event = Event::decode(host, Event::name_in(&payload).unwrap_or_default(), &payload);
            assert_eq!(
                event.is_none(),
                IGNORED.iter().any(|name| file.starts_with(name)),
                "{host:?} {file}"
            );
            if let Some(Moment::BeforeTool(tool) | Moment::AfterTool(tool)) =
                event.map(|it| it.moment)
            {
                let is_read = match tool {
                    Tool::Read(files) | Tool::Write { files, .. } => !files.is_empty(),
                    Tool::Shell(script) | Tool::PowerShell(script) => !script.is_empty(),
                    Tool::Search { pattern, .. } => pattern.is_some_and(|it| !it.is_empty()),
                    Tool::Agent(call) => !call.name.is_empty(),
                    Tool::Opaque { .. } | Tool::Other => {
                        let has_failed = file.contains("Failure") || file.contains("missing");
                        has_failed || UNGUARDED.contains(&payload["tool_name"].as_str().unwrap())
                    }
                };
                assert!(is_read, "{host:?} {file}");
            }
            payload["cwd"] = project.root.to_str().into();
            project.hook(host.target().name(), &payload).never_says("skipped");
        }
    }
}

/// Codex takes an answer with one unknown key for no answer, and lets the tool run.
#[test]
fn answers_to_codex_have_only_the_keys_that_it_knows() {
    const KEYS: [&str; 8] = [
        "decision",
        "reason",
        "systemMessage",
        "hookSpecificOutput",
        "hookEventName",
        "permissionDecision",
        "permissionDecisionReason",
        "additionalContext",
    ];
    let mut events = std::collections::BTreeSet::new();
    for (file, mut payload) in captured("codex") {
        // A broken config, an unapproved check and a secret make every event say something.
        let project = crate::support::session::node();
        project
            .file(".piton/config.toml", "[")
            .file(".env", "A=1")
            .commit("Start")
            .file("lib/add.js", "1\n".repeat(301));
        payload["cwd"] = project.root.to_str().into();
        payload["prompt"] = "See @.env".into();
        payload["tool_input"]["command"] = "cat .env # \n*** Update File: lib/add.js".into();
        let output = project.hook("codex", &payload);
        let Ok(answer) = serde_json::from_str::<Value>(&output.stdout) else { continue };
        let keys = [&answer, &answer["hookSpecificOutput"]]
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(|it| it.keys());
        keys.for_each(|key| assert!(KEYS.contains(&key.as_str()), "{file}: {key}"));
        let name = payload["hook_event_name"].as_str().unwrap();
        events.insert(name.to_owned());
        // Codex's own schemas are not ours to commit.
        let kebab: String = name
            .chars()
            .flat_map(|c| c.is_uppercase().then_some('-').into_iter().chain(c.to_lowercase()))
            .skip(1)
            .collect();
        if let Ok(schema) = fs::read(repository().join(format!(
            "../shared/hosts/schemas/codex-hooks/{kebab}.command.output.schema.json"
        ))) {
            jsonschema::validate(&serde_json::from_slice(&schema).unwrap(), &answer)
                .unwrap_or_else(|fault| panic!("{file}: {fault}"));
        }
    }
    assert_eq!(
        Vec::from_iter(events),
        [
            "PostToolUse",
            "PreToolUse",
            "SessionStart",
            "Stop",
            "SubagentStart",
            "SubagentStop",
            "UserPromptSubmit"
        ]
    );
}

//! What `lint` finds, and how hard it judges.

use serde_json::json;

use super::{MANIFEST, markdown, own_plugin, plugin};

const HOOKS: &str = "plugin-src/hooks/hooks.json";
const AGENT: &str = "plugin-src/agents/a.md";

fn hook(handler: &serde_json::Value) -> String {
    format!("{:#}", json!({ "hooks": { "PreToolUse": [{ "hooks": [handler] }] } }))
}

#[test]
fn a_finding_underlines_its_source_and_gives_a_fix() {
    let project = plugin();
    project.file(AGENT, markdown("description: d\ntools: Read, Gerp", "b"));
    let wanted = "\
warning[unknown-tool]: Claude has no tool `Gerp`
 --> plugin-src/agents/a.md:3:14
  |
3 | tools: Read, Gerp
  |              ^^^^
help: did you mean `Grep`?

0 errors, 1 warning.
";
    assert_eq!(project.targets("lint").ok().stdout, wanted);
    project.targets("lint --strict").exits(1);
    project
        .targets("lint --format github")
        .ok()
        .says("::warning file=plugin-src/agents/a.md,line=3,col=14,title=unknown-tool::");
}

#[test]
fn each_fault_is_one_warning_at_its_line() {
    let agent = |line: &str| (AGENT, markdown(&format!("description: d\n{line}"), "b"));
    let body = |text: &str| (AGENT, markdown("description: d", text));
    let command = |command: &str| (HOOKS, hook(&json!({ "type": "command", "command": command })));
    let cases = [
        (agent("max_turns: 3"), "unknown-field", 3),
        (agent("permissionMode: plan"), "ignored-field", 3),
        (agent("model: sonet"), "bad-value", 3),
        (agent("tools: MultiEdit"), "unknown-tool", 3),
        (agent("skills: [greet, gone]"), "broken-link", 3),
        ((AGENT, markdown("description: Fix #12", "b")), "loose-yaml", 2),
        (body("\nSee [this](gone.md), not `[that](code.md)`."), "missing-file", 5),
        (body("Use demo:greet, then /demo:gone."), "broken-link", 4),
        (body("Run ${CLAUDE_PLUGIN_ROOT}/gone.sh"), "missing-file", 4),
        (command("\"${CLAUDE_PLUGIN_ROOT}/gone.sh\""), "missing-file", 8),
        (command("sh ${CLAUDE_PLUGIN_ROOT}/plain.sh"), "unquoted-root", 8),
        (command("\"$CLAUDE_PLUGIN_ROOT\"/plain.sh"), "not-executable", 8),
        (command("sh ./plain.sh"), "missing-file", 8),
        (
            (HOOKS, hook(&json!({ "type": "command", "command": "true", "timout": 5 }))),
            "unknown-field",
            9,
        ),
        ((HOOKS, "{\"hooks\": {\n\"PreTooluse\": []}}".into()), "unknown-field", 2),
        ((MANIFEST, "{\"name\": \"demo\",\n\"verison\": \"1\"}".into()), "unknown-field", 2),
        (("plugin-src/commands/greet.md", markdown("description: d", "b")), "name-clash", 1),
    ];
    for ((path, text), code, line) in cases {
        let report = plugin()
            .file("plugin-src/plain.sh", "")
            .file(path, &text)
            .targets("lint --json")
            .ok()
            .json();
        let found: Vec<_> = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| json!([it["file"], it["code"], it["line"]]))
            .collect();
        assert_eq!(found, [json!([path, code, line])], "{text}");
    }
}

#[test]
fn host_limits_are_reported_at_their_line_and_nothing_is_cut() {
    let project = plugin();
    let name = "n".repeat(60);
    let description = "é".repeat(1025);
    let skill =
        |description: &str| markdown(&format!("name: {name}\ndescription: {description}"), "b");
    project.file(&format!("plugin-src/skills/{name}/SKILL.md"), skill(&description));
    (project.targets("build").ok())
        .says("the name with its plugin prefix has 65 characters; the limit on codex is 64")
        .says("SKILL.md:2:1")
        .says("the description has 1025 characters; the limit on codex, cursor")
        .says("SKILL.md:3:1");
    assert_eq!(
        project.markdown(&format!("generated/codex/skills/{name}/SKILL.md")).0["description"],
        description
    );
    project.targets("lint --strict --target claude").ok();
}

#[test]
fn what_cannot_be_built_is_an_error() {
    let project = plugin();
    project.file(AGENT, markdown("name: same\ndescription: d", "b"));
    project.file("plugin-src/agents/b.md", markdown("name: Same\ndescription: d", "b"));
    for verb in ["lint", "check", "build"] {
        project.targets(verb).exits(1).says("is also the agent `same`");
    }
    assert!(!project.has("generated"));
    plugin()
        .file(MANIFEST, r#"{"name": "demo", "version": 1}"#)
        .targets("lint")
        .exits(2)
        .says("in quotes");
    plugin()
        .file(HOOKS, hook(&json!({ "type": "command" })))
        .targets("lint")
        .exits(2)
        .says("Add the `command`");
}

#[test]
fn our_own_policy_is_stricter() {
    let good = "name: a\ndescription: d\nmodel: haiku\nmaxTurns: 3\ntools: Read";
    let cases = [
        (AGENT, good.replace("maxTurns: 3\n", ""), "must set `maxTurns`"),
        (AGENT, good.replace("model: haiku\n", ""), "must set `model`"),
        (AGENT, good.replace("name: a", "name: b"), "its file's kebab-case name"),
        ("plugin-src/agents/sub/a.md", good.to_owned(), "directly in agents/"),
        (AGENT, format!("{good}, mcp__db__query"), "the tool `mcp__db__query`"),
        (AGENT, format!("{good}, Task"), "the tool `Task`"),
        (AGENT, good.replace("\ntools: Read", ""), "inherits these too"),
        (AGENT, format!("{good}\npermissionMode: plan"), "may set `permissionMode`"),
        (AGENT, format!("{good}\nhooks: {{Stop: []}}"), "may set `hooks`"),
        (AGENT, format!("{good}, Gerp"), "error[unknown-tool]"),
        (AGENT, good.replace(": d", &format!(": {}", "x".repeat(4000))), "the budget is 4000"),
        (
            "plugin-src/commands/c.md",
            format!("description: {}", "x".repeat(1400)),
            "the budget is 1400",
        ),
    ];
    let project = own_plugin();
    project.file(AGENT, markdown(good, "b")).targets("lint").ok();
    project.remove(AGENT);
    for (path, header, message) in cases {
        project.file(path, markdown(&header, "b")).targets("lint").exits(1).says(message);
        project.remove(path);
    }
    // Another plugin that happens to stand in this repository is not held to it.
    project
        .file("other/agents/a.md", markdown("description: d", "b"))
        .targets("lint --source other")
        .ok();
}

#[test]
fn fix_mends_what_has_one_repair_and_keeps_the_files_layout() {
    let project = plugin();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let before = "---\n# Mine.\nDescription: Use when: \"it\" fails\n\nmax_turns:   3\nallowed-tools: [Read]\nmodel: sonet\n---\nBody.\n";
    let after = "---\n# Mine.\ndescription: \"Use when: \\\"it\\\" fails\"\n\nmaxTurns:   3\ntools: [Read]\nmodel: sonet\n---\nBody.\n";
    let example = "name: b\ndescription: Use it.\n<example>\nuser: hi\n</example>";
    let hooks = hook(&json!({ "type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/run.sh *.rs" }));
    project
        .file(AGENT, windows(before))
        .file("plugin-src/agents/b.md", markdown(example, "b"))
        .file(HOOKS, &hooks)
        .file("plugin-src/run.sh", "#!/bin/sh\r\ntrue\r\n");
    project.targets("build").ok();
    let read_before = project.markdown("generated/claude/agents/b.md");

    project
        .targets("lint --fix")
        .ok()
        .says("Fixed plugin-src/agents/a.md:3")
        .says("0 errors, 1 warning.");
    assert_eq!(project.read(AGENT), windows(after));
    assert_eq!(
        project.read(HOOKS),
        hooks.replace("${CLAUDE_PLUGIN_ROOT}", r#"\"${CLAUDE_PLUGIN_ROOT}\""#)
    );
    project.sh("plugin-src/run.sh").ok();
    assert_eq!(project.markdown("plugin-src/agents/b.md"), read_before);
    project.targets("lint --fix").ok().never_says("Fixed");
}

#[test]
fn findings_and_drift_come_as_sarif() {
    let project = plugin();
    project.file("plugin-src/agents/é a.md", markdown("description: d\ntools: Gerp", "b"));
    let log = project.targets("lint --format sarif").ok().json();
    let place = json!({
        "artifactLocation": { "uri": "plugin-src/agents/%C3%A9%20a.md" },
        "region": { "startLine": 3, "startColumn": 8 },
    });
    let result = json!({
        "ruleId": "unknown-tool",
        "level": "warning",
        "message": { "text": "Claude has no tool `Gerp`\ndid you mean `Grep`?" },
        "locations": [{ "physicalLocation": place }],
    });
    assert_eq!((&log["version"], &log["runs"][0]["results"]), (&json!("2.1.0"), &json!([result])));
    let drift = project.targets("check --format sarif").exits(1).json();
    assert_eq!(drift["runs"][0]["tool"]["driver"]["rules"], json!([{ "id": "generated" }]));
}

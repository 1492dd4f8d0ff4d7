//! Frontmatter: keys that Claude passes over, and values that it cannot use.

use serde_json::Value;

use crate::{
    base::{Finding, Repair, frontmatter::Document, pattern, words},
    bundle::load::{
        Plugin,
        component::Kind,
        tools::{self, Grant},
    },
    knowledge::rules::{Rule, Tier},
};

/// Keys that look right, and do nothing where they stand.
const IGNORED: &[(Kind, &str, &str)] = &[
    (Kind::Agent, "permissionMode", "remove it, and limit the agent with `tools`"),
    (Kind::Agent, "hooks", "move them to hooks/hooks.json"),
    (Kind::Agent, "mcpServers", "move them to .mcp.json"),
    (
        Kind::Agent,
        "allowed-tools",
        "an agent's list is called `tools`; as it is, the agent has every tool",
    ),
    (Kind::Skill, "tools", "a skill's list is called `allowed-tools`"),
    (Kind::Command, "tools", "a command's list is called `allowed-tools`"),
];

/// Tools that Claude once had, and what does their job now.
const RETIRED: &[(&str, &str)] = &[
    ("MultiEdit", "Edit"),
    ("LS", "Glob"),
    ("NotebookRead", "Read"),
    ("BashOutput", "TaskOutput"),
    ("KillShell", "TaskStop"),
    ("SlashCommand", "Skill"),
];

const MODELS: [&str; 5] = ["inherit", "haiku", "sonnet", "opus", "fable"];

type Accepts = fn(&Value) -> bool;
const VALUES: &[(&str, Accepts, &str)] = &[
    ("model", is_model, "write `inherit`, `haiku`, `sonnet`, `opus`, `fable` or a full model id"),
    (
        "maxTurns",
        |turns| turns.as_u64().is_some_and(|turns| turns > 0),
        "write a whole number above 0",
    ),
    (
        "effort",
        |effort| {
            effort.is_u64()
                || ["low", "medium", "high", "xhigh", "max"].iter().any(|it| effort == it)
        },
        "write `low`, `medium`, `high`, `xhigh` or `max`",
    ),
    ("isolation", |mode| mode == "worktree" || mode == "remote", "write `worktree`"),
    ("context", |mode| mode == "fork" || mode == "inline", "write `fork` or `inline`"),
];

fn is_model(model: &Value) -> bool {
    let name = model.as_str().unwrap_or_default().to_lowercase();
    name.contains("claude") || MODELS.iter().any(|alias| name.starts_with(alias))
}

pub(super) fn check(plugin: &Plugin, findings: &mut Vec<Finding>) {
    for component in plugin.components() {
        keys(component.kind, &component.document, findings);
        values(&component.document, findings);
        if component.document.string("description").is_none() {
            findings.push(
                Finding::warning(
                    "no-description",
                    format!("this {} has no description", component.kind),
                )
                .at(component.document.locate("description"))
                .help("its first line is used; add a `description` that says when to use it"),
            );
        }
    }
    for rule in plugin.rules() {
        keys(Kind::Rule, &rule.document, findings);
        globs(rule, findings);
    }
}

fn keys(kind: Kind, document: &Document, findings: &mut Vec<Finding>) {
    findings.extend(document.repairs.iter().cloned());
    for key in document.fields.keys() {
        let finding = match IGNORED.iter().find(|row| (row.0, row.1) == (kind, key)) {
            Some((.., help)) => Finding::warning(
                "ignored-field",
                format!("Claude ignores `{key}` in a plugin's {kind}"),
            )
            .help(*help),
            None if kind.fields().contains(&key.as_str()) => continue,
            None => Finding::warning("unknown-field", format!("unknown {kind} field `{key}`"))
                .help(words::suggest(
                    key,
                    kind.fields().iter().copied(),
                    "it has no effect; remove it",
                )),
        };
        let repair = meant(kind, key).filter(|it| !document.fields.contains_key(*it));
        findings.push(
            finding
                .at(document.locate_in(key, key))
                .repair(repair.map(|it| Repair::replace(key, it))),
        );
    }
}

/// The key that `key` can only be another spelling of.
fn meant(kind: Kind, key: &str) -> Option<&'static str> {
    let bare = |key: &str| key.to_lowercase().replace(['-', '_'], "");
    if kind == Kind::Agent && bare(key) == "allowedtools" {
        return Some("tools");
    }
    kind.fields().iter().copied().find(|known| bare(known) == bare(key))
}

fn values(document: &Document, findings: &mut Vec<Finding>) {
    for (key, accepts, help) in VALUES {
        if let Some(value) = document.fields.get(*key).filter(|value| !accepts(value)) {
            let finding = Finding::warning("bad-value", format!("{value} is not a valid `{key}`"));
            findings.push(finding.at(document.locate(key)).help(*help));
        }
    }
    for key in ["tools", "disallowedTools", "allowed-tools", "disallowed-tools"] {
        for grant in Grant::list(document, key).unwrap_or_default() {
            findings.extend(
                tool(grant.tool()).map(|finding| finding.at(document.locate_in(key, grant.tool()))),
            );
        }
    }
}

/// `None` when Claude has a tool of this name.
pub(super) fn tool(name: &str) -> Option<Finding> {
    if tools::KNOWN.contains(&name) || name.starts_with("mcp__") || ["*", "Task"].contains(&name) {
        return None;
    }
    let help = match RETIRED.iter().find(|(old, _)| *old == name) {
        Some((_, new)) => format!("`{new}` does its job now"),
        None => words::suggest(
            name,
            tools::KNOWN.iter().copied(),
            "remove it; MCP tools start with `mcp__`",
        ),
    };
    Some(Finding::warning("unknown-tool", format!("Claude has no tool `{name}`")).help(help))
}

fn globs(rule: &Rule, findings: &mut Vec<Finding>) {
    let Tier::Scoped { paths, .. } = &rule.tier else { return };
    for cause in paths.iter().filter_map(|glob| pattern::parse(glob).err()) {
        let finding = Finding::warning("bad-value", cause);
        findings.push(
            finding.at(rule.document.locate("paths")).help("write a glob such as `src/**/*.rs`"),
        );
    }
}

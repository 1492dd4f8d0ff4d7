//! An agent's settings on OpenCode, where tools are kept from it by permissions.

use serde_json::{Value, json};

use crate::{
    base::json::Object,
    bundle::{
        load::{component::Component, tools::Access},
        render::bundle::Bundle,
    },
};

/// The host's tools. Those in one row share the first one's permission.
const TOOLS: [&[&str]; 13] = [
    &["bash"],
    &["edit", "write", "apply_patch"],
    &["read"],
    &["grep"],
    &["glob"],
    &["list"],
    &["lsp"],
    &["webfetch"],
    &["websearch"],
    &["skill"],
    &["task"],
    &["todowrite"],
    &["question"],
];

pub(super) fn fields(bundle: &mut Bundle, agent: &Component) -> Value {
    let turns = agent.most_turns();
    let mut kept = vec!["model", "tools", "disallowedTools"];
    if turns.is_some() {
        kept.push("maxTurns");
    }
    bundle.keep_only(agent, &kept);
    json!({
        "description": agent.description(),
        "mode": "subagent",
        "model": bundle.model(agent),
        "steps": turns,
        "permission": permission(bundle, agent),
    })
}

/// All that it may call, if it has a list of tools.
pub(super) fn only<'a>(bundle: &mut Bundle<'a>, agent: &Component) -> Option<Vec<&'a str>> {
    Access::of(&agent.document).granted?;
    let mut tools = bundle.tools(agent)?;
    // Some models get this one in place of the other two.
    if tools.iter().any(|tool| TOOLS[1].contains(tool)) {
        tools.push("apply_patch");
    }
    Some(tools)
}

/// It only denies: an agent's `allow` would outrank what the user has forbidden.
fn permission(bundle: &mut Bundle, agent: &Component) -> Option<Object> {
    let tools = bundle.tools(agent)?;
    let access = Access::of(&agent.document);
    let withheld = access.withheld.iter().filter_map(|it| bundle.policy.tools.get(it.tool()));
    let withheld: Vec<_> = withheld.flatten().map(String::as_str).collect();
    let is_denied = |row: &&&[&str]| {
        row.iter().all(|tool| !tools.contains(tool)) || row.iter().any(|it| withheld.contains(it))
    };
    let mut rules: Object =
        TOOLS.iter().filter(is_denied).map(|row| (row[0].to_owned(), "deny".into())).collect();
    if access.granted.is_some() || access.withheld.iter().any(|it| it.tool().starts_with("mcp__")) {
        // An MCP tool is `server_tool`. The two safeguards that this also matches get their default
        // back.
        let more = [("*_*", "deny"), ("external_directory", "ask"), ("doom_loop", "ask")];
        rules.extend(more.map(|(name, action)| (name.to_owned(), action.into())));
    }
    Some(rules)
}

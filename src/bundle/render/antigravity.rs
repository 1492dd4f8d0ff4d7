//! Antigravity.

use serde_json::json;

use super::{
    bundle::Bundle,
    dialect::{Dialect, InProject, Installable},
    hooks, mcp, variables,
};
use crate::{
    base::{Result, json::Object},
    bundle::load::component::Component,
    knowledge::rules::{Rule, Tier},
};

pub(super) struct Antigravity;

impl Dialect for Antigravity {
    fn reserved(&self) -> &'static [&'static str] {
        &["plugin.json", "hooks.json", "mcp_config.json", "agents/*.md", "rules/*.md"]
    }

    fn manifest(&self) -> Option<&'static str> {
        Some("plugin.json")
    }

    fn agent<'a>(&self, bundle: &mut Bundle<'a>, agent: &'a Component) {
        bundle.keep_only(agent, &["model", "tools", "disallowedTools"]);
        let fields = json!({
            "name": agent.id,
            "description": agent.description(),
            "model": bundle.model(agent),
            "tools": bundle.tools(agent),
            "subagent": true,
        });
        let body = variables::agent_body(bundle, agent);
        bundle.put_markdown(&format!("agents/{}.md", agent.id), fields, body);
    }

    fn rule(&self, bundle: &mut Bundle, rule: &Rule) {
        let (trigger, globs) = match &rule.tier {
            Tier::Always => ("always_on", None),
            Tier::Scoped { signals, .. } if signals.is_empty() => ("glob", rule.globs()),
            Tier::Scoped { .. } | Tier::OnRequest => ("model_decision", None),
        };
        let fields = json!({ "trigger": trigger, "description": rule.summary(), "globs": globs });
        bundle.put_markdown(
            &format!("rules/{}.md", rule.name),
            fields,
            rule.document.shared_body(),
        );
    }

    fn finish(&self, bundle: &mut Bundle) -> Result<()> {
        let manifest = &bundle.plugin.manifest;
        let carried = hooks::translate(bundle);
        // Only tool events have groups. One around any other handler voids the whole file.
        let (on_tools, others): (Vec<_>, Vec<_>) =
            carried.into_iter().partition(|it| it.event.ends_with("ToolUse"));
        let mut events: Object = hooks::grouped(on_tools);
        for hook in others {
            hooks::list_in(&mut events, &hook.event).push(hook.handler.into());
        }
        if !events.is_empty() {
            bundle.put_json("hooks.json", json!({ &manifest.id: events }));
        }
        let servers = mcp::servers(bundle, |server| {
            let config = mcp::plain(server, "serverUrl");
            if mcp::variables(&config).is_empty() {
                Ok(config)
            } else {
                Err("the host expands no variables in them")
            }
        });
        if let Some(servers) = servers {
            bundle.put_json("mcp_config.json", json!({ "mcpServers": servers }));
        }
        bundle.put_manifest(
            json!({ "name": manifest.id, "description": manifest.get("description") }),
        );
        Ok(())
    }

    fn in_project(&self) -> InProject {
        InProject { folders: &[("agents", ".agents/agents")], servers: None }
    }

    fn install(&self, Installable { bundle, .. }: &Installable) -> String {
        format!("agy plugin install {bundle}")
    }
}

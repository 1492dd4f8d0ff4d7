//! The Agent Plugins standard, which has skills and MCP servers.

use serde_json::json;

use super::{Bundle, Dialect, Installable, hooks, mcp};
use crate::base::Result;

pub struct AgentPlugins;

impl Dialect for AgentPlugins {
    fn reserved(&self) -> &'static [&'static str] {
        &["plugin.json"]
    }

    fn manifest(&self) -> Option<&'static str> {
        Some("plugin.json")
    }

    fn finish(&self, bundle: &mut Bundle) -> Result<()> {
        hooks::translate(bundle);
        mcp::servers(bundle, |_| Err("the host has none"));
        let manifest = &bundle.plugin.manifest;
        bundle.put_manifest(json!({ "name": manifest.id, "version": manifest.get("version") }));
        Ok(())
    }

    fn install(&self, Installable { bundle, id, .. }: &Installable) -> String {
        format!("cp -R {bundle}/. ~/.agents/plugins/{id}")
    }
}

//! GitHub Copilot CLI.

use serde_json::json;

use super::{Bundle, Dialect, Installable, hooks, mcp};
use crate::base::Result;

pub struct Copilot;

impl Dialect for Copilot {
    fn reserved(&self) -> &'static [&'static str] {
        &[".github/plugin/plugin.json"]
    }

    fn manifest(&self) -> Option<&'static str> {
        Some(".github/plugin/plugin.json")
    }

    fn finish(&self, bundle: &mut Bundle) -> Result<()> {
        hooks::translate(bundle);
        mcp::servers(bundle, |_| Err("the host has none"));
        let manifest = &bundle.plugin.manifest;
        bundle.put_manifest(json!({ "name": manifest.id, "version": manifest.get("version") }));
        Ok(())
    }

    fn install(&self, Installable { bundle, .. }: &Installable) -> String {
        format!("copilot --plugin-dir {bundle}")
    }
}

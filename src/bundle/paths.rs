//! Where a Claude plugin keeps its settings.

pub(super) const MANIFEST: &str = ".claude-plugin/plugin.json";
pub(super) const CATALOGUE: &str = ".claude-plugin/marketplace.json";
pub(super) const HOOKS: &str = "hooks/hooks.json";
pub(super) const SERVERS: &str = ".mcp.json";

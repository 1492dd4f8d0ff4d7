//! Each target's dialect.

use super::{
    agent_plugins, agents_md, antigravity, claude, codex, copilot, cursor, dialect::Dialect,
    gemini, opencode,
};
use crate::host::Target;

pub(super) fn of(target: Target) -> &'static dyn Dialect {
    match target {
        Target::Claude => &claude::Claude,
        Target::Codex => &codex::Codex,
        Target::Cursor => &cursor::Cursor,
        Target::Gemini => &gemini::Gemini,
        Target::Antigravity => &antigravity::Antigravity,
        Target::AgentsMd => &agents_md::AgentsMd,
        Target::Copilot => &copilot::Copilot,
        Target::Opencode => &opencode::Opencode,
        Target::AgentPlugins => &agent_plugins::AgentPlugins,
    }
}

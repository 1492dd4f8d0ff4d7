//! What each target can take from a plugin.
//!
//! This table decides how the generator renders a component, what it reports as lost, which rules
//! the hooks inject, and what the docs say.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    Claude,
    Codex,
    Cursor,
    Gemini,
    Antigravity,
    AgentsMd,
    Copilot,
    Opencode,
    AgentPlugins,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    Skills,
    HiddenSkills,
    Commands,
    Agents,
    AlwaysRules,
    OtherRules,
    ClaudeHooks,
    ExecutableHooks,
    Mcp,
    Icon,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Support {
    Native,
    AsSkill,
    AsCommand,
    ByHook,
    /// Through the hook adapter, which needs Node.
    Adapted,
    /// Inside the Markdown file that the host always loads.
    InContextFile,
    /// Rendered, but the person has to copy it out of the plugin.
    ByHand,
    No,
}

use Support::{Adapted, AsCommand, AsSkill, ByHand, ByHook, InContextFile, Native, No};

/// Columns are in the order of [`Target::ALL`].
#[rustfmt::skip]
pub const TABLE: [(Feature, &str, [Support; Target::ALL.len()]); 10] = [
    (Feature::Skills,          "Skills",                         [Native,  Native,  Native,  Native,        Native,  Native,        Native,  Native,        Native]),
    (Feature::HiddenSkills,    "Hiding a skill from the model",  [Native,  Native,  Native,  No,            No,      No,            Native,  AsCommand,     No]),
    (Feature::Commands,        "Commands",                       [Native,  AsSkill, Native,  Native,        AsSkill, AsSkill,       Native,  Native,        AsSkill]),
    (Feature::Agents,          "Agents",                         [Native,  ByHand,  Native,  Native,        Native,  No,            Native,  Native,        No]),
    (Feature::AlwaysRules,     "Always-on rules",                [ByHook,  ByHook,  Native,  InContextFile, Native,  InContextFile, ByHook,  InContextFile, AsSkill]),
    (Feature::OtherRules,      "Scoped and on-request rules",    [AsSkill, AsSkill, Native,  AsSkill,       Native,  InContextFile, AsSkill, AsSkill,       AsSkill]),
    (Feature::ClaudeHooks,     "Hooks in Claude's format",       [Native,  Adapted, Adapted, Adapted,       Adapted, No,            Adapted, Adapted,       No]),
    (Feature::ExecutableHooks, "Hooks that call the executable", [Native,  Native,  Native,  Native,        Native,  No,            No,      No,            No]),
    (Feature::Mcp,             "MCP servers",                    [Native,  Native,  Native,  Native,        Native,  No,            Native,  Native,        Native]),
    (Feature::Icon,            "Icon",                           [Native,  Native,  Native,  No,            No,      No,            No,      No,            No]),
];

impl Target {
    pub const ALL: [Self; 9] = [
        Self::Claude,
        Self::Codex,
        Self::Cursor,
        Self::Gemini,
        Self::Antigravity,
        Self::AgentsMd,
        Self::Copilot,
        Self::Opencode,
        Self::AgentPlugins,
    ];

    pub fn name(self) -> &'static str {
        [
            "claude",
            "codex",
            "cursor",
            "gemini",
            "antigravity",
            "agents-md",
            "copilot",
            "opencode",
            "agent-plugins",
        ][self as usize]
    }

    pub fn support(self, feature: Feature) -> Support {
        TABLE.iter().find(|row| row.0 == feature).map_or(No, |row| row.2[self as usize])
    }
}

impl Feature {
    pub fn label(self) -> &'static str {
        TABLE.iter().find(|row| row.0 == self).map_or("", |row| row.1)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for Support {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Native => "yes",
            AsSkill => "as skills",
            AsCommand => "as commands",
            ByHook => "by a hook",
            Adapted => "by the adapter",
            InContextFile => "in the context file",
            ByHand => "copied in by hand",
            No => "no",
        })
    }
}

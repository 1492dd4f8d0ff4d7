//! What each target can take from a plugin.
//!
//! The columns decide how the generator renders a component, what it reports as lost, which rules
//! the hooks inject, and what the docs say.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Host;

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
    /// Rendered, but the user has to copy it out of the plugin.
    ByHand,
    No,
}

use Support::{Adapted, AsCommand, AsSkill, ByHand, ByHook, InContextFile, Native, No};

/// What one target takes.
pub(crate) struct Column {
    pub target: Target,
    pub name: &'static str,
    pub skills: Support,
    pub hidden_skills: Support,
    pub commands: Support,
    pub agents: Support,
    pub always_rules: Support,
    pub other_rules: Support,
    pub claude_hooks: Support,
    pub executable_hooks: Support,
    pub mcp: Support,
    pub icon: Support,
}

pub(super) const AGENTS_MD: Column = Column {
    target: Target::AgentsMd,
    name: "agents-md",
    skills: Native,
    hidden_skills: No,
    commands: AsSkill,
    agents: No,
    always_rules: InContextFile,
    other_rules: InContextFile,
    claude_hooks: No,
    executable_hooks: No,
    mcp: No,
    icon: No,
};

const AGENT_PLUGINS: Column = Column {
    target: Target::AgentPlugins,
    name: "agent-plugins",
    skills: Native,
    hidden_skills: No,
    commands: AsSkill,
    agents: No,
    always_rules: AsSkill,
    other_rules: AsSkill,
    claude_hooks: No,
    executable_hooks: No,
    mcp: Native,
    icon: No,
};

/// The targets that are no one host's. Every other column is in its host's profile.
const FORMATS: &[Column] = &[AGENTS_MD, AGENT_PLUGINS];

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

    fn column(self) -> &'static Column {
        let mut all = FORMATS.iter().chain(Host::ALL.iter().map(|host| &host.profile().bundle));
        all.find(|column| column.target == self).expect("each target has a column")
    }

    pub fn name(self) -> &'static str {
        self.column().name
    }

    pub fn support(self, feature: Feature) -> Support {
        let column = self.column();
        match feature {
            Feature::Skills => column.skills,
            Feature::HiddenSkills => column.hidden_skills,
            Feature::Commands => column.commands,
            Feature::Agents => column.agents,
            Feature::AlwaysRules => column.always_rules,
            Feature::OtherRules => column.other_rules,
            Feature::ClaudeHooks => column.claude_hooks,
            Feature::ExecutableHooks => column.executable_hooks,
            Feature::Mcp => column.mcp,
            Feature::Icon => column.icon,
        }
    }
}

impl Feature {
    pub const ALL: [Self; 10] = [
        Self::Skills,
        Self::HiddenSkills,
        Self::Commands,
        Self::Agents,
        Self::AlwaysRules,
        Self::OtherRules,
        Self::ClaudeHooks,
        Self::ExecutableHooks,
        Self::Mcp,
        Self::Icon,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Skills => "Skills",
            Self::HiddenSkills => "Hiding a skill from the model",
            Self::Commands => "Commands",
            Self::Agents => "Agents",
            Self::AlwaysRules => "Always-on rules",
            Self::OtherRules => "Scoped and on-request rules",
            Self::ClaudeHooks => "Hooks in Claude's format",
            Self::ExecutableHooks => "Hooks that call the executable",
            Self::Mcp => "MCP servers",
            Self::Icon => "Icon",
        }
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

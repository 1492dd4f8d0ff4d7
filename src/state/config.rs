//! Every setting. The doc comments become the schema and the reference in the docs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{base::shipped, host::Engine};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// `off` lifts every approval, of plans and of commands, for unattended use and CI.
    pub approvals: Approvals,
    pub guard: Guard,
    pub checkpoints: Checkpoints,
    pub edits: Edits,
    pub stop: Stop,
    pub plans: Plans,
    pub autopilot: Autopilot,
    pub engines: Engines,
    pub workflow: Workflow,
    pub models: Models,
    pub language: Language,
    pub start: Start,
    pub statusline: Statusline,
}

/// The settings that keep the user safe, each with its safe value. A project may set only that.
pub const SAFETY: &[(&str, &str)] = &[
    ("approvals", "\"on\""),
    ("guard.secrets", "true"),
    ("guard.destructive", "true"),
    ("guard.never_delete", "true"),
    ("guard.settings", "true"),
    ("checkpoints.keep", "true"),
    ("checkpoints.days", "7"),
    ("checkpoints.file_megabytes", "20"),
    ("checkpoints.total_megabytes", "2048"),
    ("engines.enabled", "[]"),
    ("engines.arguments", "{}"),
    ("engines.notify", "\"\""),
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Approvals {
    #[default]
    On,
    Off,
}

/// A table of the config, each setting with its default beside it.
macro_rules! section {
    ($name:ident { $($(#[$doc:meta])* $field:ident: $type:ty = $default:expr,)* }) => {
        #[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}

section!(Guard {
    /// Keep secret files and their values from the model, and real keys out of templates.
    secrets: bool = true,
    /// Ask before a command destroys what git cannot bring back, or rewrites a shared branch.
    destructive: bool = true,
    /// Globs of the shared branches. `main`, `master` and origin's default always are.
    shared_branches: Vec<String> = ["develop", "trunk", "staging", "production", "release/**"].map(String::from).into(),
    /// Words that the pre-commit hook keeps out of commits, such as a client's name. Set them in your own config.
    private_names: Vec<String> = Vec::new(),
    /// Refuse every deletion.
    never_delete: bool = false,
    /// Ask before the agent changes Piton's settings or approvals.
    settings: bool = true,
});

section!(Checkpoints {
    /// Keep a copy of everything uncommitted, for `piton restore`.
    keep: bool = true,
    /// Days that a version is kept after it was last seen.
    days: u64 = 7,
    /// A larger file is not kept.
    file_megabytes: u64 = 20,
    /// For all projects together. The oldest versions make room.
    total_megabytes: u64 = 2048,
});

impl Checkpoints {
    pub fn total_bytes(&self) -> u64 {
        self.total_megabytes.saturating_mul(1 << 20)
    }

    pub fn file_bytes(&self) -> u64 {
        self.file_megabytes.saturating_mul(1 << 20)
    }
}

section!(Edits {
    /// Format an edited file, if it was formatted before.
    format: bool = true,
    /// Show the linter's new findings.
    lint: bool = true,
    /// At stop, apply the linter's fixes that remove no code.
    fix: bool = true,
    /// Seconds that all tools together may take after one edit.
    seconds: u64 = 10,
    /// Say when a file grows past this many lines. 0 is off.
    size_lines: usize = 300,
    /// Say when an edited file has no test.
    untested: bool = true,
    /// Say which files depend on an edited file.
    dependents: bool = true,
});

section!(Stop {
    /// Run the quality scripts and tests when the session has changed code.
    check: bool = true,
    /// The test command, run from the project's root. Empty: find it for each package.
    test: String = String::new(),
    /// Commands to run before the tests. Empty: find the type, accessibility and architecture scripts.
    quality: Vec<String> = Vec::new(),
    /// Seconds that one check may take, up to 240. Of a slower suite, only the tests of what changed run.
    seconds: u64 = 60,
    /// How often the agent is sent back before Piton says that it is still red.
    blocks: u32 = 3,
    /// Report deleted, skipped and weakened tests.
    weakened: bool = true,
    /// Demand a test for a changed file that was fixed again and again.
    regression: bool = true,
    /// Demand a test for every changed source file.
    ratchet: bool = false,
    /// Show a recorded decision when its file is first edited, and stop once if a change may reverse it.
    align: bool = true,
    /// Report import cycles through changed files, with the project's madge.
    cycles: bool = true,
    /// Report when imports per file have risen by this many percent. 0 is off.
    coupling_percent: u32 = 15,
    /// Offer a prune report once this many files are over `edits.size_lines`. 0 is off.
    prune_files: usize = 3,
});

section!(Plans {
    /// Seconds that a gate or context step may take, unless the gate sets its own `timeout`.
    gate_timeout: u64 = 600,
    /// Minutes of silence after which a session's claim on a plan lapses.
    claim_minutes: u64 = 60,
    /// The most characters of context that `task start` prints.
    context_characters: usize = 12_000,
    /// Remind the agent once, at stop, when it edited files and logged nothing.
    remind_to_log: bool = true,
    /// A plan that you accept in Claude Code's plan mode is imported, and counts as approved.
    plan_mode: bool = true,
});

section!(Autopilot {
    /// The most times that one run of autopilot sends the agent on.
    turns: u32 = 25,
});

section!(Engines {
    /// The engines that may be sent your code, beside the host that you are in: `claude`, `codex`, `copilot`, `gemini`, `opencode`, `qwen`.
    enabled: Vec<Engine> = Vec::new(),
    /// The engine for each mode of `piton ask`, and for `run`, such as `{ review = "codex" }`.
    roles: BTreeMap<Role, Engine> = BTreeMap::new(),
    /// Arguments for each engine under `piton run`, such as `{ codex = ["--sandbox", "workspace-write"] }`.
    arguments: BTreeMap<Engine, Vec<String>> = BTreeMap::new(),
    /// Sessions that one task gets before it is parked.
    attempts: u32 = 2,
    /// Minutes that one such session may take.
    task_minutes: u64 = 30,
    /// A shell command for when `piton run` ends. It gets the summary on standard input and in `$PITON_SUMMARY`.
    notify: String = String::new(),
});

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
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    #[value(alias = "analyze")]
    Analyse,
    Diagnose,
    Plan,
    Review,
    Execute,
    #[value(skip)]
    Run,
}

section!(Workflow {
    /// Go on from an agreed requirement to planning without asking.
    auto_plan: bool = true,
    /// Go on from the last task to verifying without asking.
    auto_verify: bool = true,
});

section!(Models {
    /// `quality` runs each of Piton's agents one tier up, and `budget` one tier down.
    profile: Profile = Profile::Balanced,
    /// A tier for single agents, such as `{ verifier = "opus" }`.
    agents: BTreeMap<String, Tier> = BTreeMap::new(),
    /// The model for a task's `effort`, by engine, such as `{ claude = { small = "haiku", large = "opus" } }`.
    efforts: BTreeMap<Engine, BTreeMap<String, String>> = BTreeMap::new(),
});

section!(Language {
    /// The language to talk to you in. Empty: yours.
    conversation: String = String::new(),
    /// The language of comments. Empty: the project's.
    comments: String = String::new(),
    /// The language of strings in code. Empty: the project's.
    strings: String = String::new(),
});

section!(Start {
    /// Tell of an MCP server whose program is missing, or whose local port is closed.
    probe_servers: bool = true,
    /// Tell of a name that clashes with one of Piton's, and of a moved Python environment.
    warnings: bool = true,
});

section!(Statusline {
    /// Show Piton's version.
    version: bool = false,
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    Quality,
    Balanced,
    Budget,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Tier {
    Haiku,
    Sonnet,
    Opus,
}

impl Models {
    pub fn for_effort(&self, engine: Engine, effort: Option<&str>) -> Option<&str> {
        let effort = effort?.trim().to_lowercase();
        let mut models = self.efforts.get(&engine)?.iter();
        models.find(|(name, _)| name.to_lowercase() == effort).map(|(_, model)| model.as_str())
    }

    /// The model for one of Piton's agents, where that is not the one that its own file names.
    pub fn override_for(&self, agent: &str) -> Option<String> {
        const TIERS: [&str; 3] = ["haiku", "sonnet", "opus"];
        let document = shipped::find(shipped::AGENTS, agent)?;
        let own = TIERS.iter().position(|tier| Some(*tier) == document.string("model"))?;
        let tier = match (self.agents.get(agent), self.profile) {
            (Some(tier), _) => *tier as usize,
            (None, Profile::Quality) => own + 1,
            (None, Profile::Balanced) => own,
            (None, Profile::Budget) => own.saturating_sub(1),
        };
        if tier == own { None } else { TIERS.get(tier).map(|name| (*name).to_owned()) }
    }
}

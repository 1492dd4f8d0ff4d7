//! `packaging/targets.json`. The doc comments here become its schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::schema::Schema;
use crate::{
    base::{
        Error, RelPath, Result,
        json::{Json, Object, merge},
    },
    host::{
        Target,
        capability::{Feature, Support},
    },
};

pub(crate) const FILE: &str = "packaging/targets.json";

/// Piton's own file. Its `targets` section is every project's default; the rest is Piton's alone.
const BUILT_IN: &str = include_str!("../../packaging/targets.json");

/// How a plugin or a marketplace is built. Paths start at the folder that holds `packaging/`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// The folder of the plugin or marketplace. Default: `plugin-src` if it exists, else the project's root.
    pub source: Option<RelPath>,
    /// Where bundles go. Default: `generated`.
    pub out: Option<RelPath>,
    /// The targets that are built when `--target` names none. Default: all.
    #[serde(default)]
    pub only: Vec<Target>,
    /// Globs, relative to the source, of files that no bundle should carry. `*` stays within one name, and `**` crosses folders.
    #[serde(default)]
    pub exclude: Vec<String>,
    /// Globs of the same kind, for files to carry though they would be left out.
    #[serde(default)]
    pub include: Vec<String>,
    /// Per host, changes to what is generated. Each key is a path or glob as in that host's bundle, with the plugin's folder before it in a marketplace.
    #[serde(default)]
    pub overrides: BTreeMap<Target, BTreeMap<String, Override>>,
    pub executable: Option<Executable>,
    /// Leave every hook out, for a directory that refuses them. `--no-hooks` does the same for one run.
    #[serde(default)]
    pub no_hooks: bool,
    /// On Gemini, which cannot be told to start a skill, also make each one a `/<plugin>:<skill>` command.
    #[serde(default)]
    pub skill_commands: bool,
    #[serde(default)]
    pub repository: Repository,
    #[serde(default)]
    pub policy: Policy,
    /// Per-host policy. What is set here is merged over the built-in values; `null` removes one.
    #[serde(default)]
    pub targets: BTreeMap<Target, HostPolicy>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Override {
    /// Keys to merge into a JSON or TOML file, or into a Markdown file's frontmatter; `null` removes one. In a marketplace file, `plugins` is a table by name.
    Keys(Object),
    /// A file to use in its place, or to add.
    File(RelPath),
    /// Leave it out.
    Nothing,
}

/// A program that speaks every host's hook format when called as `<name> hook <target>`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Executable {
    #[schemars(regex(pattern = "^[a-z0-9][a-z0-9-]*$"))]
    pub name: String,
    /// The script that becomes `libexec/<name>` in each bundle. `package` and `release` add the repository's address to a line that is just `repository=`.
    pub launcher: RelPath,
}

/// What is kept up to date outside the output folder. Each entry adds a gate to `check`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Repository {
    /// Write marketplace files at the project's root that point into the output folder.
    #[serde(default)]
    pub marketplaces: bool,
    /// Folders that the rules are exported into.
    #[serde(default)]
    pub exports: Vec<RelPath>,
    /// A file for the rules' sums, in `sha256sum` format.
    pub rule_checksums: Option<RelPath>,
    /// A folder with each rule's long form.
    pub rule_mirrors: Option<RelPath>,
    /// Markdown files, each with the generated tables that it holds.
    #[serde(default)]
    pub tables: BTreeMap<RelPath, Vec<Table>>,
    /// Files and folders beside the source whose change needs a new version.
    #[serde(default)]
    pub released_paths: Vec<RelPath>,
    /// A Cargo.toml whose package shares the plugin's version.
    pub cargo_manifest: Option<RelPath>,
}

impl Repository {
    pub fn is_about_one_plugin(&self) -> bool {
        !self.exports.is_empty()
            || !self.tables.is_empty()
            || [&self.rule_checksums, &self.rule_mirrors, &self.cargo_manifest]
                .iter()
                .any(|it| it.is_some())
    }
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Table {
    Capabilities,
    Skills,
    Agents,
    Rules,
}

/// House rules on top of what the hosts demand.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Policy {
    /// Every warning is an error.
    #[serde(default)]
    pub strict: bool,
    #[serde(default)]
    pub agents: AgentPolicy,
    /// The most characters that rules and listings may add to a session's first request.
    pub context_budget: Option<usize>,
    /// The most characters in the skill listing alone.
    pub skill_listing_budget: Option<usize>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct AgentPolicy {
    /// Each agent is `agents/<name>.md`, with a kebab-case name.
    #[serde(default)]
    pub flat: bool,
    #[serde(default)]
    pub required_fields: Vec<String>,
    #[serde(default)]
    pub forbidden_fields: Vec<String>,
    /// Tools that no agent may have, named or inherited. A final `*` matches any ending.
    #[serde(default)]
    pub forbidden_tools: Vec<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct HostPolicy {
    /// Claude's model aliases, each with the host's name for it.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Option<String>>")]
    pub models: BTreeMap<String, String>,
    /// Claude's tools, each with the host's tools that do its job.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Option<Vec<String>>>")]
    pub tools: BTreeMap<String, Vec<String>>,
    /// Claude's hook events, each with the host's name for it.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Option<String>>")]
    pub events: BTreeMap<String, String>,
    /// What stands for the installed plugin's folder in a hook's command.
    pub plugin_root: Option<String>,
    #[serde(default)]
    pub timeout_unit: TimeUnit,
    #[serde(default)]
    pub adapter: AdapterPolicy,
    #[serde(default)]
    pub limits: Limits,
}

/// What the hook adapter needs beside `tools` and `events`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct AdapterPolicy {
    /// Claude's tools, each with the names that the host gives to a hook, where `tools` has others or none.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Option<Vec<String>>>")]
    pub tools: BTreeMap<String, Vec<String>>,
    /// The host's arguments, as `name` or `tool.name`, each with Claude's name for it.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Option<String>>")]
    pub arguments: BTreeMap<String, String>,
    /// Claude's events, each with the host's events that tell of it, where `events` has others or none.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Option<Vec<String>>>")]
    pub events: BTreeMap<String, Vec<String>>,
    /// Claude's events at which the host takes no context for the model.
    #[serde(default)]
    pub unheard: Vec<String>,
    /// The host takes a hook that fails for one that denies.
    #[serde(default)]
    pub failure_denies: bool,
}

impl HostPolicy {
    /// Claude's tools, each with the names by which the adapter knows it.
    pub fn adapted_tools(&self) -> BTreeMap<&str, &[String]> {
        let all = self.tools.iter().chain(&self.adapter.tools);
        all.map(|(tool, names)| (tool.as_str(), names.as_slice())).collect()
    }

    /// The host's events at which the adapter runs the hooks of Claude's `event`.
    pub fn adapted_events(&self, event: &str) -> &[String] {
        let same = self.events.get(event).map(std::slice::from_ref);
        self.adapter.events.get(event).map(Vec::as_slice).or(same).unwrap_or_default()
    }
}

#[derive(Debug, Default, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TimeUnit {
    #[default]
    Seconds,
    Milliseconds,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Limits {
    /// Characters in a skill's name.
    pub skill_name: Option<usize>,
    /// Characters in `<plugin>:<skill>`.
    pub qualified_skill_name: Option<usize>,
    /// Characters in a skill's description.
    pub skill_description: Option<usize>,
    /// Bytes in one rule file.
    pub rule_bytes: Option<usize>,
    /// Bytes in all always-on rules together, or in the whole file that holds them.
    pub context_bytes: Option<usize>,
}

impl Config {
    /// A project's own file, if it has one, over the built-in host policy.
    pub fn new(own: Option<&Json>) -> Result<Self> {
        let mut built_in: Value = serde_json::from_str(BUILT_IN).expect("a test reads this file");
        let mut policy = built_in["targets"].take();
        let mut merged = serde_json::json!({});
        if let Some(own) = own {
            let faults = Schema::new(Self::schema()).check(own, "", &own.value);
            if let Some(fault) = faults.into_iter().next() {
                return Err(fault.into_error().into());
            }
            merged.clone_from(&own.value);
            if let Some(changes) = own.value.get("targets") {
                merge(&mut policy, changes);
            }
        }
        merged["targets"] = policy;
        serde_json::from_value(merged).map_err(|cause| Error::unusable(format!("{FILE}: {cause}")))
    }

    pub fn schema() -> Value {
        schemars::schema_for!(Self).to_value()
    }

    pub fn host(&self, target: Target) -> &HostPolicy {
        &self.targets[&target]
    }

    /// A plugin with an executable hands over its scoped rules itself, so they need not be listed
    /// as skills.
    pub fn support(&self, target: Target, feature: Feature) -> Support {
        let runs_executable =
            self.executable.is_some() && target.support(Feature::ExecutableHooks) != Support::No;
        match target.support(feature) {
            Support::AsSkill if feature == Feature::OtherRules && runs_executable => {
                Support::ByHook
            }
            Support::ByHook if self.no_hooks => Support::AsSkill,
            support => support,
        }
    }

    /// Where the launcher stands in a bundle.
    pub fn launcher_path(&self) -> Option<RelPath> {
        self.executable.as_ref().map(|program| RelPath::known(&format!("libexec/{}", program.name)))
    }
}

//! One target's folder while it is being filled, and the record of what did not fit.

use std::collections::btree_map::Entry;

use serde::Serialize;
use serde_json::Value;

use super::pool::Pool;
use crate::{
    base::{Error, RelPath, Result, frontmatter::Body, json},
    bundle::{
        config::{Config, Executable, HostPolicy},
        load::{Plugin, component::Component, hooks::PLUGIN_ROOT, tools::Access},
        tree::{File, Tree},
    },
    host::Target,
    knowledge::rules::Rule,
};

/// Something of the source that a host got in another form, or not at all.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Gap {
    pub target: Target,
    pub what: String,
    pub item: String,
}

pub struct Bundle<'a> {
    pub plugin: &'a Plugin,
    pub target: Target,
    pub config: &'a Config,
    pub policy: &'a HostPolicy,
    pub(super) pool: &'a Pool,
    files: Tree,
    gaps: Vec<Gap>,
    clash: Option<RelPath>,
}

impl<'a> Bundle<'a> {
    pub fn new(config: &'a Config, plugin: &'a Plugin, target: Target, pool: &'a Pool) -> Self {
        let policy = config.host(target);
        Self {
            plugin,
            target,
            config,
            policy,
            pool,
            files: Tree::new(),
            gaps: Vec::new(),
            clash: None,
        }
    }

    pub fn put(&mut self, path: &str, file: File) {
        let path = RelPath::known(&[self.target.name(), path].join("/"));
        match self.files.entry(path) {
            Entry::Vacant(free) => _ = free.insert(file),
            Entry::Occupied(taken) if *taken.get() == file => {}
            Entry::Occupied(taken) => self.clash = Some(taken.key().clone()),
        }
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.contains_key(&*format!("{}/{path}", self.target))
    }

    /// `fields` is an object; its `null` members are left out.
    pub fn put_markdown(&mut self, path: &str, fields: Value, body: Body) {
        self.put(path, self.pool.markdown(&json::compact(fields), body));
    }

    /// `fields` is an object; its `null` members are left out.
    pub fn put_json(&mut self, path: &str, fields: Value) {
        self.put(path, File::json(json::compact(fields)));
    }

    /// `fields` is an object; its `null` members are left out.
    pub fn put_toml(&mut self, path: &str, fields: Value) {
        let text = toml::to_string(&json::compact(fields)).expect("a table of strings is TOML");
        self.put(path, File::text(text));
    }

    pub fn gap(&mut self, item: &str, what: impl Into<String>) {
        self.gaps.push(Gap { target: self.target, what: what.into(), item: item.to_owned() });
    }

    /// Reports each field of `component` that is not among `kept`.
    pub fn keep_only(&mut self, component: &Component, kept: &[&str]) {
        let is_lost =
            |key: &&String| !["name", "description"].iter().chain(kept).any(|kept| kept == key);
        for key in component.document.fields.keys().filter(is_lost) {
            self.gap(&component.path, format!("field `{key}` left out"));
        }
    }

    pub fn model(&mut self, agent: &Component) -> Option<&'a str> {
        let model = agent.document.string("model")?;
        let mapped = self.policy.models.get(&model.to_lowercase());
        match mapped {
            Some(same) if same == model => {}
            None if model == "inherit" => {}
            Some(other) => self.gap(&agent.path, format!("model `{model}` became `{other}`")),
            None => {
                self.gap(&agent.path, format!("model `{model}` left out: the session's is used"))
            }
        }
        mapped.map(String::as_str)
    }

    /// The host's tools that an agent may use: never more than it had. `None` for all of them.
    pub fn tools(&mut self, agent: &Component) -> Option<Vec<&'a str>> {
        let access = Access::of(&agent.document);
        if access.is_unrestricted() {
            return None;
        }
        let known = &self.policy.tools;
        let wanted: Vec<&str> = match &access.granted {
            Some(grants) => grants.iter().map(|grant| grant.tool()).collect(),
            None => known.keys().map(String::as_str).collect(),
        };
        let mut tools = Vec::new();
        for tool in wanted {
            match known.get(tool).filter(|_| access.allows(tool)) {
                Some(names) => extend_unique(&mut tools, names),
                None if access.withheld.iter().any(|it| it.tool() == tool && !it.is_narrowed()) => {
                }
                None if known.contains_key(tool) => {
                    self.gap(
                        &agent.path,
                        format!("tool `{tool}` left out: the host cannot narrow it"),
                    );
                }
                None => self
                    .gap(&agent.path, format!("tool `{tool}` left out: the host has none like it")),
            }
        }
        Some(tools)
    }

    /// For hosts whose only restriction on an agent is a read-only switch.
    pub fn is_read_only(&mut self, agent: &Component) -> bool {
        let access = Access::of(&agent.document);
        if !access.is_unrestricted() {
            self.gap(
                &agent.path,
                "tool lists became read-only or not: the host has no finer setting",
            );
        }
        access.is_read_only()
    }

    /// A skill's body, with the place of the plugin's executable where no hook is sure to put it on
    /// PATH.
    pub fn with_way_to_executable(&self, body: Body) -> Body {
        let is_needed = self.config.no_hooks || self.target != Target::Claude;
        match self
            .config
            .executable
            .as_ref()
            .zip(self.config.launcher_path())
            .filter(|_| is_needed && self.target != Target::AgentsMd)
        {
            Some((Executable { name, .. }, launcher)) if body.contains(&format!("`{name} ")) => {
                let whence = if [Target::Claude, Target::Gemini].contains(&self.target) {
                    ""
                } else {
                    ", taken from this skill's folder"
                };
                let body = &*body;
                format!(
                    "{body}\nIf `{name}` is not on PATH, it is \
                     `{PLUGIN_ROOT}/{launcher}`{whence}. Run it from the project's folder.\n"
                )
                .into()
            }
            _ => body,
        }
    }

    /// The rules that this target may have.
    pub fn rules(&self) -> Vec<&'a Rule> {
        self.plugin.rules().filter(|rule| rule.reaches(self.target)).collect()
    }

    /// Copies the icon to a folder that no host treats specially, and returns its path.
    pub fn icon(&mut self) -> Option<String> {
        let icon = self.plugin.icon()?;
        let path = format!("assets/{}", icon.name());
        let taken = self.plugin.source.files.contains_key(&*path);
        let path = if taken { icon.to_string() } else { path };
        self.put(&path, self.plugin.source.files[&icon].clone());
        Some(path)
    }

    pub fn finish(mut self) -> Result<(Tree, Vec<Gap>)> {
        if let Some(path) = self.clash {
            return Err(Error::refused(format!(
                "two parts of the plugin would both become {path}"
            ))
            .help("rename one of them"));
        }
        self.gaps.sort();
        self.gaps.dedup();
        Ok((self.files, self.gaps))
    }
}

pub fn extend_unique<'a>(list: &mut Vec<&'a str>, names: &'a [String]) {
    for name in names {
        if !list.contains(&name.as_str()) {
            list.push(name);
        }
    }
}

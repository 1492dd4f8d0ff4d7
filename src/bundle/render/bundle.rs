//! One target's folder while it is being filled, and the record of what did not fit.

use std::collections::btree_map::Entry;

use serde_json::Value;

use super::{gap::Gap, overrides::Overrides, pool::Pool};
use crate::{
    base::{Error, RelPath, Result, frontmatter::Body, json},
    bundle::{
        config::{Config, HostPolicy, Override},
        load::{Plugin, component::Component, hooks::PLUGIN_ROOT, tools::Access},
        project::{Layout, Project},
        tree::{File, Tree},
    },
    host::Target,
    knowledge::rules::Rule,
};

/// What all of a run's bundles use.
pub(super) struct Common<'a> {
    project: &'a Project,
    pool: Pool,
    pub overrides: Overrides<'a>,
}

impl<'a> Common<'a> {
    pub(super) fn new(project: &'a Project) -> Result<Self> {
        Ok(Self { project, pool: Pool::default(), overrides: Overrides::new(project)? })
    }
}

pub(super) struct Place {
    pub layout: Layout,
    /// The plugin's root as installed, from the run's destination.
    pub base: RelPath,
    /// The host's own folder in that. Empty unless it shares the root with others.
    pub own_folder: &'static str,
    /// The plugin's folder in the source, by which overrides name it.
    pub folder: RelPath,
}

pub(crate) struct Bundle<'a> {
    pub plugin: &'a Plugin,
    pub target: Target,
    pub config: &'a Config,
    pub policy: &'a HostPolicy,
    /// In place, the components that the host reads from the source's own files.
    pub(super) shared: Vec<&'a Component>,
    common: &'a Common<'a>,
    place: Place,
    /// Where the host looks for its manifest, from the plugin's folder.
    manifest: Option<&'static str>,
    files: Tree,
    gaps: Vec<Gap>,
    fault: Option<Error>,
}

impl<'a> Bundle<'a> {
    pub(super) fn new(
        common: &'a Common<'a>,
        plugin: &'a Plugin,
        target: Target,
        place: Place,
        manifest: Option<&'static str>,
    ) -> Self {
        let config = &common.project.config;
        Self {
            plugin,
            target,
            config,
            policy: config.host(target),
            shared: Vec::new(),
            common,
            place,
            manifest,
            files: Tree::new(),
            gaps: Vec::new(),
            fault: None,
        }
    }

    pub(crate) fn is_in_place(&self) -> bool {
        self.place.layout == Layout::InPlace
    }

    /// Where [`Self::put`] puts `path`, from the plugin's root.
    pub(crate) fn place_of(&self, path: &str) -> String {
        match self.place.own_folder {
            "" => path.to_owned(),
            folder => format!("{folder}/{path}"),
        }
    }

    /// The same as a manifest spells it.
    pub(crate) fn reference(&self, path: &str) -> String {
        format!("./{}", self.place_of(path))
    }

    /// For a file that the manifest can point to. In place it goes into the host's own folder.
    pub(crate) fn put(&mut self, path: &str, file: File) {
        self.insert(path, &self.place_of(path), file);
    }

    /// For a file that the host looks for at just this path. In place, one of the author's stays.
    pub(crate) fn put_fixed(&mut self, path: &str, file: File) {
        if self.is_written_by_hand(path) {
            return self.gap(path, "not generated: a file of yours stands there");
        }
        self.insert(path, path, file);
    }

    /// `fields` is an object; its `null` members are left out.
    pub(crate) fn put_manifest(&mut self, fields: Value) {
        if let Some(path) = self.manifest {
            self.insert(path, path, File::json(json::compact(fields)));
        }
    }

    /// Whether this is in place, and the author has a file at `path`.
    pub(crate) fn is_written_by_hand(&self, path: &str) -> bool {
        self.is_in_place()
            && self.common.project.is_written_by_hand(&self.plugin.source.dir.join(path))
    }

    /// Overrides know the file as `path`.
    fn insert(&mut self, path: &str, at: &str, file: File) {
        let file = match self.common.overrides.applied(self.target, &self.place.folder, path, file)
        {
            Ok(Some(file)) => file,
            Ok(None) => return,
            Err(fault) => {
                self.fault = Some(fault);
                return;
            }
        };
        match self.files.entry(self.key(at)) {
            Entry::Vacant(free) => {
                free.insert(file);
            }
            Entry::Occupied(taken) if *taken.get() == file => {}
            Entry::Occupied(taken) => {
                let message = format!("two parts of the plugin would both become {}", taken.key());
                self.fault = Some(Error::refused(message).help("rename one of them"));
            }
        }
    }

    fn key(&self, path: &str) -> RelPath {
        self.place.base.join(path).expect("the path is built from checked names")
    }

    /// Whether [`Self::put`] has put a file at `path`.
    pub(crate) fn has(&self, path: &str) -> bool {
        self.files.contains_key(&self.key(&self.place_of(path)))
    }

    pub(crate) fn has_folder(&self, path: &str) -> bool {
        let folder = self.key(&self.place_of(path));
        self.files.keys().any(|path| path.is_within(&folder))
    }

    pub(super) fn changes_to(&self, path: &str) -> impl Iterator<Item = &'a Override> {
        self.common.overrides.to(self.target, &self.place.folder, path).map(|change| change.what)
    }

    /// Whether the author has set the manifest's `key`, so that what it would point to is not
    /// wanted.
    pub(crate) fn is_overridden(&self, key: &str) -> bool {
        let mut changes = self.manifest.into_iter().flat_map(|it| self.changes_to(it));
        changes.any(|change| matches!(change, Override::Keys(keys) if keys.contains_key(key)))
    }

    /// `fields` is an object; its `null` members are left out.
    pub(crate) fn markdown(&self, fields: Value, body: Body) -> File {
        self.common.pool.markdown(&json::compact(fields), body)
    }

    /// `fields` is an object; its `null` members are left out.
    pub(crate) fn put_markdown(&mut self, path: &str, fields: Value, body: Body) {
        self.put(path, self.markdown(fields, body));
    }

    /// `fields` is an object; its `null` members are left out.
    pub(crate) fn put_json(&mut self, path: &str, fields: Value) {
        self.put(path, File::json(json::compact(fields)));
    }

    pub(crate) fn gap(&mut self, item: &str, what: impl Into<String>) {
        self.gaps.push(Gap { target: self.target, what: what.into(), item: item.to_owned() });
    }

    /// Reports each field of `component` that is not among `kept`.
    pub(crate) fn keep_only(&mut self, component: &Component, kept: &[&str]) {
        let is_lost =
            |key: &&String| !["name", "description"].iter().chain(kept).any(|kept| kept == key);
        for key in component.document.fields.keys().filter(is_lost) {
            self.gap(&component.path, format!("field `{key}` left out"));
        }
    }

    pub(crate) fn model(&mut self, agent: &Component) -> Option<&'a str> {
        let model = agent.document.string("model")?;
        let mapped = self.policy.models.get(&model.to_lowercase());
        match mapped {
            Some(same) if same == model => {}
            None if model == "inherit" => {}
            Some(other) => self.gap(&agent.path, format!("model `{model}` became `{other}`")),
            None => {
                self.gap(&agent.path, format!("model `{model}` left out: the session's is used"));
            }
        }
        mapped.map(String::as_str)
    }

    /// The host's tools that an agent may use: never more than it had. `None` for all of them.
    pub(crate) fn tools(&mut self, agent: &Component) -> Option<Vec<&'a str>> {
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
            let is_withheld =
                access.withheld.iter().any(|it| it.tool() == tool && !it.is_narrowed());
            let why = match known.get(tool) {
                Some(names) if access.allows(tool) => {
                    extend_unique(&mut tools, names);
                    continue;
                }
                _ if is_withheld => continue,
                Some(_) => "the host cannot narrow it",
                None => "the host has none like it",
            };
            self.gap(&agent.path, format!("tool `{tool}` left out: {why}"));
        }
        Some(tools)
    }

    /// For hosts whose only restriction on an agent is a read-only switch.
    pub(crate) fn is_read_only(&mut self, agent: &Component) -> bool {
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
    pub(crate) fn with_way_to_executable(&self, body: Body) -> Body {
        let is_on_path = self.target == Target::Claude && !self.config.no_hooks;
        let Some(launcher) = self.config.launcher_path() else { return body };
        let name = launcher.name();
        if is_on_path || self.target == Target::AgentsMd || !body.contains(&format!("`{name} ")) {
            return body;
        }
        let whence = match self.target {
            Target::Claude | Target::Gemini => "",
            _ => ", taken from this skill's folder",
        };
        let way = format!("If `{name}` is not on PATH, it is `{PLUGIN_ROOT}/{launcher}`{whence}.");
        format!("{}\n{way} Run it from the project's folder.\n", &*body).into()
    }

    /// The rules that this target may have.
    pub(crate) fn rules(&self) -> Vec<&'a Rule> {
        self.plugin.rules().filter(|rule| rule.reaches(self.target)).collect()
    }

    /// Copies the icon to a folder that no host treats specially, and returns its path.
    pub(crate) fn icon(&mut self) -> Option<String> {
        let icon = self.plugin.icon()?;
        if self.is_in_place() {
            return Some(icon.to_string());
        }
        let path = format!("assets/{}", icon.name());
        let taken = self.plugin.source.files.contains_key(&*path);
        let path = if taken { icon.to_string() } else { path };
        self.put(&path, self.plugin.source.files[&icon].clone());
        Some(path)
    }

    pub(crate) fn finish(mut self) -> Result<(Tree, Vec<Gap>)> {
        for path in self.common.overrides.additions(self.target, &self.place.folder) {
            self.put_fixed(&path, File::text(String::new()));
        }
        if let Some(fault) = self.fault {
            return Err(fault);
        }
        self.gaps.sort();
        self.gaps.dedup();
        Ok((self.files, self.gaps))
    }
}

pub(super) fn extend_unique<'a>(list: &mut Vec<&'a str>, names: &'a [String]) {
    for name in names {
        if !list.contains(&name.as_str()) {
            list.push(name);
        }
    }
}

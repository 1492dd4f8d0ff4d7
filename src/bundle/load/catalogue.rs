//! `.claude-plugin/marketplace.json`, or what stands in for it.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::manifest::Manifest;
use crate::{
    base::{
        Error, RelPath, Result, Text, fs,
        json::{self, Json, Object},
    },
    bundle::{lock, project::Project, schema::Schema},
};

pub(crate) const FILE: &str = ".claude-plugin/marketplace.json";
const SCHEMA: &str = include_str!("../../../packaging/schemas/marketplace.schema.json");

/// An entry's keys that add components to its plugin.
pub(crate) const COMPONENT_KEYS: [&str; 5] =
    ["skills", "agents", "commands", "hooks", "mcpServers"];

#[derive(Debug)]
pub(crate) struct Catalogue {
    pub name: String,
    /// Every key but `plugins`.
    pub head: Object,
    pub entries: Vec<Entry>,
    /// `None` if it was made up for a lone plugin.
    pub file: Option<PathBuf>,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub name: String,
    pub fields: Object,
    /// `None` for a plugin that is kept elsewhere.
    pub dir: Option<PathBuf>,
    /// The `skills` that it names are all that it has, because the folder is not its alone.
    pub picks_skills: bool,
}

impl Catalogue {
    /// The one in `dir`, unless a build wrote it.
    pub(crate) fn read(project: &Project, dir: &Path) -> Result<Option<Self>> {
        let file = fs::confine(dir, &RelPath::known(FILE))?;
        let Some(text) = Text::read(&file)?.filter(|_| !project.is_generated(&file)) else {
            return Ok(None);
        };
        let json = Json::parse(text)?;
        if let Some(fault) = Schema::parse(SCHEMA).check(&json, "", &json.value).into_iter().next()
        {
            return Err(fault.into());
        }
        let (mut entries, mut ids) = (Vec::new(), BTreeSet::new());
        for index in 0..json.value["plugins"].as_array().map_or(0, Vec::len) {
            let entry = Entry::read(project, dir, &json, index)?;
            if !ids.insert(slug::slugify(&entry.name)) && entry.dir.is_some() {
                return Err(Error::unusable(format!("two plugins are named `{}`", entry.name))
                    .at(json.locate(&format!("/plugins/{index}/name")))
                    .help("rename one of them"));
            }
            entries.push(entry);
        }
        let mut head = json::compact(json.value);
        head.shift_remove("plugins");
        // Each entry's new path is whole.
        head.get_mut("metadata")
            .and_then(Value::as_object_mut)
            .map(|it| it.shift_remove("pluginRoot"));
        let name = head["name"].as_str().unwrap_or_default().to_owned();
        Ok(Some(Self { name, head, entries, file: Some(file) }))
    }

    /// `written`, or a new one, that lists the plugin in `dir`.
    pub(crate) fn with_plugin(written: Option<Self>, manifest: &Manifest, dir: &Path) -> Self {
        let description = manifest.string("description").unwrap_or(&manifest.name);
        let mut catalogue = written.unwrap_or_else(|| {
            let owner = json!({ "name": manifest.author().unwrap_or(&manifest.name) });
            let head = json!({ "name": manifest.id, "description": description, "owner": owner });
            let (name, head) = (manifest.id.clone(), json::compact(head));
            Self { name, head, entries: Vec::new(), file: None }
        });
        if catalogue.local().next().is_some() {
            return catalogue;
        }
        let dir = Some(dir.to_owned());
        if let Some(by_its_address) =
            catalogue.entries.iter_mut().find(|entry| entry.name == manifest.name)
        {
            by_its_address.dir = dir
        } else {
            let name = manifest.name_on_claude().to_owned();
            let fields =
                json::compact(json!({ "name": name, "source": "./", "description": description }));
            catalogue.entries.push(Entry { name, fields, dir, picks_skills: false });
        }
        catalogue
    }

    pub(crate) fn local(&self) -> impl Iterator<Item = (&Entry, &PathBuf)> {
        self.entries.iter().filter_map(|entry| Some((entry, entry.dir.as_ref()?)))
    }
}

impl Entry {
    fn read(project: &Project, dir: &Path, json: &Json, index: usize) -> Result<Self> {
        let fields = json::compact(json.value["plugins"][index].clone());
        let name = fields["name"].as_str().unwrap_or_default().to_owned();
        let Some(typed) = fields["source"].as_str().filter(|it| !it.contains("://")) else {
            return Ok(Self { name, fields, dir: None, picks_skills: false });
        };
        let fault = |what: &str| {
            Error::unusable(format!("`{typed}` {what}"))
                .at(json.locate(&format!("/plugins/{index}/source")))
                .help("write the plugin's folder as a path from the marketplace's, starting with `./`")
        };
        let base = json.value["metadata"]["pluginRoot"].as_str().unwrap_or(".");
        let from = |base: &str| RelPath::new(&format!("{base}/{}", typed.replace('\\', "/")));
        let below_base = from(base).filter(|path| path.under(dir).is_dir());
        let path = below_base
            .or_else(|| from("."))
            .ok_or_else(|| fault("leads outside the marketplace"))?;
        let mut folder = fs::confine(dir, &path)?;
        // Its author has pointed Claude at the bundle of the plugin that stands here.
        if folder.starts_with(&project.out) || folder.with_file_name(lock::APART).exists() {
            folder.clone_from(&project.source);
        }
        if !folder.is_dir() {
            return Err(fault("is not a folder"));
        }
        let picks_skills = folder == dir && fields.contains_key("skills");
        Ok(Self { name, fields, dir: Some(folder), picks_skills })
    }

    pub(crate) fn get(&self, key: &str) -> &Value {
        self.fields.get(key).unwrap_or(&Value::Null)
    }
}

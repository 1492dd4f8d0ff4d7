//! `.claude-plugin/marketplace.json`, or what stands in for it.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::{entry::Entry, manifest::Manifest};
use crate::{
    base::{
        Error, RelPath, Result, Text, fs,
        json::{self, Json, Object},
    },
    bundle::{paths, project::Project, schema::Schema},
};

const SCHEMA: &str = include_str!("../../../packaging/schemas/marketplace.schema.json");

#[derive(Debug)]
pub(crate) struct Catalogue {
    pub name: String,
    /// Every key but `plugins`.
    pub head: Object,
    pub entries: Vec<Entry>,
    /// `None` if it was made up for a lone plugin.
    pub file: Option<PathBuf>,
}

impl Catalogue {
    /// The one in `dir`, unless a build wrote it.
    pub(crate) fn read(project: &Project, dir: &Path) -> Result<Option<Self>> {
        let file = fs::confine(dir, &RelPath::known(paths::CATALOGUE))?;
        if project.is_generated(&file) {
            return Ok(None);
        }
        let Some(text) = Text::read(&file)? else { return Ok(None) };
        let json = Json::parse(text)?;
        if let Some(fault) = Schema::parse(SCHEMA).check(&json, "", &json.value).into_iter().next()
        {
            return Err(fault.into());
        }
        let mut entries = Vec::new();
        let mut ids = BTreeSet::new();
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
        if let Some(Value::Object(metadata)) = head.get_mut("metadata") {
            metadata.shift_remove("pluginRoot");
        }
        let name = head["name"].as_str().unwrap_or_default().to_owned();
        Ok(Some(Self { name, head, entries, file: Some(file) }))
    }

    /// `written`, or a new one, that lists the plugin in `dir`.
    pub(crate) fn with_plugin(written: Option<Self>, manifest: &Manifest, dir: &Path) -> Self {
        let description = manifest.string("description").unwrap_or(&manifest.name);
        let mut catalogue = written.unwrap_or_else(|| {
            let owner = json!({ "name": manifest.author().unwrap_or(&manifest.name) });
            let head = json!({ "name": manifest.id, "description": description, "owner": owner });
            let name = manifest.id.clone();
            let head = json::compact(head);
            Self { name, head, entries: Vec::new(), file: None }
        });
        if catalogue.local().next().is_some() {
            return catalogue;
        }
        let dir = Some(dir.to_owned());
        if let Some(by_its_address) =
            catalogue.entries.iter_mut().find(|entry| entry.name == manifest.name)
        {
            by_its_address.dir = dir;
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

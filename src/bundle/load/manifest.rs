//! `.claude-plugin/plugin.json`, or what stands in for it.

use std::{path::Path, sync::LazyLock};

use serde_json::{Value, json};

use super::{
    entry::{COMPONENT_KEYS, Entry},
    source::Source,
};
use crate::{
    base::{
        Error, Finding, Location, RelPath, Result, Text,
        json::{self, Json},
    },
    bundle::{paths::MANIFEST, schema::Schema},
};

static SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| Schema::parse(include_str!("../../../packaging/schemas/plugin.schema.json")));

const FROM_ENTRY: [&str; 9] = [
    "name",
    "displayName",
    "version",
    "description",
    "author",
    "homepage",
    "repository",
    "license",
    "keywords",
];

#[derive(Debug, Clone)]
pub(crate) struct Manifest {
    pub json: Json,
    pub name: String,
    /// The name in the form that every host takes.
    pub id: String,
}

/// Hooks or MCP servers from one place: a file of their own, or a part of the manifest.
pub(crate) struct Section {
    pub path: Option<RelPath>,
    pub json: Json,
    pub pointer: String,
}

impl Manifest {
    /// `entry` is the marketplace's, which fills in what the file does not say.
    pub(crate) fn load(source: &mut Source, entry: Option<&Entry>) -> Result<Self> {
        let folder_name =
            slug::slugify(source.dir.file_name().unwrap_or_default().to_string_lossy());
        let own = source.json(MANIFEST)?;
        if own.is_none() && entry.is_none() && !source.dir.ends_with(".claude") {
            let message = format!("the plugin is named `{folder_name}`, after its folder");
            let finding = Finding::warning("no-manifest", message)
                .at(source.top_of(MANIFEST))
                .help(format!("add {MANIFEST} with a name, a version and a description"));
            source.findings.push(finding);
        }
        let mut json = own.unwrap_or_else(|| Json {
            text: Text::new(source.shown(MANIFEST), ""),
            value: json!({}),
        });
        if let Some(fields) = json.value.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
            for key in FROM_ENTRY {
                if let Some(value) = entry.and_then(|it| it.fields.get(key)) {
                    fields.entry(key).or_insert_with(|| value.clone());
                }
            }
            fields.entry("name").or_insert(folder_name.into());
            if let Some(author @ Value::String(_)) = fields.get_mut("author") {
                *author = json!({ "name": author });
            }
        }
        source.note(SCHEMA.check(&json, "", &json.value))?;
        for key in COMPONENT_KEYS {
            if let Some(more) = entry.and_then(|it| it.fields.get(key)) {
                json.value[key] = joined(json.value[key].take(), more.clone());
            }
        }
        let name = json.value["name"].as_str().unwrap_or_default().to_owned();
        // People install it by the entry's name.
        let id = slug::slugify(entry.map_or(&name, |it| &it.name));
        if id.is_empty() {
            return Err(Error::unusable("the plugin's name has no letter or digit")
                .at(json.locate("/name"))
                .help("use a kebab-case name, such as `my-plugin`"));
        }
        Ok(Self { json, name, id })
    }

    /// The author's own spelling, unless Claude would refuse it.
    pub(crate) fn name_on_claude(&self) -> &str {
        let taken = self.name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        if taken { &self.name } else { &self.id }
    }

    pub(crate) fn get(&self, key: &str) -> &Value {
        &self.json.value[key]
    }

    pub(crate) fn string(&self, key: &str) -> Option<&str> {
        self.get(key).as_str().filter(|text| !text.is_empty())
    }

    pub(crate) fn author(&self) -> Option<&str> {
        self.get("author")["name"].as_str().filter(|name| !name.is_empty())
    }

    pub(crate) fn locate(&self, key: &str) -> Location {
        self.json.locate(&json::step("", key))
    }

    /// The one value under `key`, or each of its list, with its pointer.
    pub(crate) fn entries(&self, key: &str) -> Vec<(String, &Value)> {
        match self.get(key) {
            Value::Null => Vec::new(),
            Value::Array(items) => {
                items.iter().enumerate().map(|(i, item)| (format!("/{key}/{i}"), item)).collect()
            }
            one => vec![(format!("/{key}"), one)],
        }
    }

    /// The file or folder of the plugin that the manifest names at `pointer`.
    pub(crate) fn path(&self, source: &Source, pointer: &str, typed: &str) -> Result<RelPath> {
        let fault =
            |what: &str| Error::unusable(format!("`{typed}` {what}")).at(self.json.locate(pointer));
        let path = RelPath::new(&typed.replace('\\', "/")).ok_or_else(|| {
            fault("leads outside the plugin")
                .help("write a path from the plugin's folder, starting with `./`")
        })?;
        if source.has(&path) {
            return Ok(path);
        }
        let in_any_case = source.files.keys().find(|file| file.eq_ignore_ascii_case(&path));
        in_any_case
            .cloned()
            .ok_or_else(|| fault("is not in the plugin").help("correct the path, or remove it"))
    }

    /// The file `usual`, and whatever the manifest adds under `key`.
    pub(crate) fn sections(&self, source: &Source, key: &str, usual: &str) -> Result<Vec<Section>> {
        let file = |path: RelPath| -> Result<Option<Section>> {
            let json = source.json(&path)?;
            Ok(json.map(|json| Section { path: Some(path), json, pointer: String::new() }))
        };
        let mut sections = Vec::from_iter(file(RelPath::known(usual))?);
        for (pointer, entry) in self.entries(key) {
            match entry.as_str() {
                None => sections.push(Section { path: None, json: self.json.clone(), pointer }),
                Some(typed) if is_mcp_package(typed) => {}
                Some(typed) => {
                    let path = self.path(source, &pointer, typed)?;
                    if sections.iter().all(|section| section.path.as_ref() != Some(&path)) {
                        let is_folder = || Error::unusable(format!("`{typed}` is not a JSON file"));
                        sections.push(
                            file(path)?
                                .ok_or_else(|| is_folder().at(self.json.locate(&pointer)))?,
                        );
                    }
                }
            }
        }
        Ok(sections)
    }

    /// Packaged MCP servers, which only Claude unpacks.
    pub(crate) fn mcp_packages(&self) -> Vec<&str> {
        let entries = self.entries("mcpServers").into_iter();
        entries
            .filter_map(|(_, entry)| entry.as_str())
            .filter(|typed| is_mcp_package(typed))
            .collect()
    }
}

/// Each is one value or a list.
fn joined(own: Value, more: Value) -> Value {
    let items = |value: Value| match value {
        Value::Array(items) => items,
        one => vec![one],
    };
    if own.is_null() { more } else { [items(own), items(more)].concat().into() }
}

fn is_mcp_package(path: &str) -> bool {
    Path::new(path).extension().is_some_and(|it| it == "mcpb" || it == "dxt")
}

impl Section {
    pub(crate) fn value(&self) -> &Value {
        self.json.value.pointer(&self.pointer).unwrap_or(&Value::Null)
    }

    /// The section's table and its pointer. It may stand bare or under the key `wrapper`.
    pub(crate) fn table(&self, wrapper: &str) -> (String, &Value) {
        match self.value().get(wrapper) {
            Some(table) => (json::step(&self.pointer, wrapper), table),
            None => (self.pointer.clone(), self.value()),
        }
    }
}

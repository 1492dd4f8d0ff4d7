//! One plugin's entry in a marketplace's list.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{
    base::{
        Error, RelPath, Result, fs,
        json::{self, Json, Object},
    },
    bundle::{lock, project::Project},
};

/// An entry's keys that add components to its plugin.
pub(crate) const COMPONENT_KEYS: [&str; 5] =
    ["skills", "agents", "commands", "hooks", "mcpServers"];

#[derive(Debug)]
pub(crate) struct Entry {
    pub name: String,
    pub fields: Object,
    /// `None` for a plugin that is kept elsewhere.
    pub dir: Option<PathBuf>,
    /// The `skills` that it names are all that it has, because the folder is not its alone.
    pub picks_skills: bool,
}

impl Entry {
    pub(super) fn read(project: &Project, dir: &Path, json: &Json, index: usize) -> Result<Self> {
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

//! The config's layers: the defaults, under the user's file, under the project's.

use std::path::PathBuf;

use serde::Serialize;
use toml::{Table, Value};

use super::{
    caller::Caller,
    config::{Config, SAFETY},
    shared_file::SharedFile,
};
use crate::base::{
    Error, Finding, Result, Text, fs,
    root::{self, Root},
    text, toml_file, words,
};

pub(crate) const FILE: &str = "config.toml";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Layer {
    Default,
    User,
    Project,
}

#[derive(Debug, Default)]
pub(crate) struct Settings {
    pub config: Config,
    /// A file with an error counts for nothing. A project's loosening is passed over with a
    /// warning.
    pub faults: Vec<Finding>,
    /// Each dotted key that a file sets, with its value. Later entries win.
    pub entries: Vec<(String, Value, Layer)>,
}

impl Settings {
    pub(crate) fn load(root: &Root) -> Self {
        Self::under(Text::read(&root.piton().join(FILE)))
    }

    /// With `project` as the project's file, wherever that was read.
    pub(crate) fn under(project: Result<Option<Text>>) -> Self {
        let mut settings = Self::default();
        let user = root::config_dir().map_or(Ok(None), |dir| Text::read(&dir.join(FILE)));
        for (layer, text) in [(Layer::User, user), (Layer::Project, project)] {
            if let Err(error) = text.and_then(|text| settings.add(layer, text)) {
                settings.faults.push(*error.finding);
            }
        }
        let mut merged = Table::new();
        for (key, value, _) in &settings.entries {
            let (section, name) =
                key.split_once('.').map_or((None, &**key), |(section, name)| (Some(section), name));
            let table =
                section.map(|section| merged.entry(section).or_insert_with(|| Table::new().into()));
            match table.and_then(Value::as_table_mut) {
                Some(table) => table.insert(name.to_owned(), value.clone()),
                None => merged.insert(name.to_owned(), value.clone()),
            };
        }
        if !merged.is_empty() {
            settings.config =
                toml_file::parse(&Text::new(FILE, &merged.to_string())).unwrap_or_default();
        }
        settings
    }

    fn add(&mut self, layer: Layer, text: Option<Text>) -> Result<()> {
        let Some(text) = text else { return Ok(()) };
        // Through the typed form, so that no other spelling of a value slips past the safety check.
        let typed = flatten(&toml_file::parse::<Config>(&text)?);
        let written = toml_file::loosely(&text.content);
        let is_written = |key: &str| match key.split_once('.') {
            Some((section, name)) => {
                written.get(section).is_some_and(|section| section.get(name).is_some())
            }
            None => written.get(key).is_some(),
        };
        for (key, mut value) in typed.into_iter().filter(|(key, _)| is_written(key)) {
            let below = || self.value(&key).map(|(value, _)| value);
            let loosens =
                SAFETY.iter().any(|(name, safe)| *name == key && *safe != value.to_string())
                    && below().as_ref() != Some(&value);
            if let (Layer::Project, Value::Array(added), Some(Value::Array(kept))) =
                (layer, &mut value, key.starts_with("guard.").then(below).flatten())
            {
                added.retain(|it| !kept.contains(it));
                added.splice(0..0, kept);
            }
            if layer == Layer::Project && loosens {
                self.faults.push(
                    Finding::warning(
                        "",
                        format!("a project cannot loosen `{key}`, so this line has no effect"),
                    )
                    .at(toml_file::locate(&text, &key.split('.').collect::<Vec<_>>()))
                    .help("if you want it, set it in ~/.config/piton/config.toml"),
                );
            } else {
                self.entries.push((key, value, layer));
            }
        }
        Ok(())
    }

    /// The value in force for a dotted key, and where it comes from.
    pub(crate) fn value(&self, key: &str) -> Option<(Value, Layer)> {
        let set = self
            .entries
            .iter()
            .rfind(|entry| entry.0 == key)
            .map(|(_, value, layer)| (value.clone(), *layer));
        set.or_else(|| {
            flatten(&Config::default())
                .into_iter()
                .find(|it| it.0 == key)
                .map(|it| (it.1, Layer::Default))
        })
    }

    /// For commands, which stop at a broken file. Hooks go on without it.
    pub(crate) fn sound(self) -> Result<Self> {
        match self.faults.iter().find(|fault| fault.is_error()) {
            Some(fault) => Err(Error::from(fault.clone())),
            None => Ok(self),
        }
    }
}

/// Every setting that has a value, by its dotted key.
pub fn flatten(config: &Config) -> Vec<(String, Value)> {
    let entries = |(name, value): (String, Value)| match value {
        Value::Table(section) => {
            section.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect()
        }
        value => vec![(name, value)],
    };
    Table::try_from(config).unwrap_or_default().into_iter().flat_map(entries).collect()
}

/// Sets one key in one layer's file, which keeps its comments and layout. Returns that file.
pub(crate) fn set(
    root: &Root,
    layer: Layer,
    key: &str,
    value: &str,
    caller: &Caller,
) -> Result<PathBuf> {
    let file = match layer {
        Layer::User => SharedFile::of_user(FILE)?,
        _ => SharedFile::of_project(root, FILE)?,
    };
    file.edit("", |saved| {
        let name = fs::shown(&file.path);
        let new = with_value(&Text::new(&name, saved), key, value)?;
        let mut trial = Settings::default();
        trial.add(Layer::User, Some(Text::new(name, &new)))?;
        if !may_set(root, layer, key, &trial, caller) {
            return Err(Error::refused(format!(
                "only the user changes the safeguard `{key}` like that, and only in their own config"
            ))
            .help(format!(
                "at their own terminal: piton config --user {key} {}",
                words::quote(value)
            )));
        }
        *saved = text::saved_like(saved, &new);
        Ok(())
    })?;
    Ok(file.path)
}

fn with_value(old: &Text, key: &str, value: &str) -> Result<String> {
    toml_file::parse::<serde_json::Value>(old)?;
    let mut document: toml_edit::DocumentMut =
        old.content.parse().map_err(|cause| Error::unusable(format!("{cause}")))?;
    let is_text = Settings::default().value(key).is_none_or(|(default, _)| default.is_str());
    let parsed = match value.parse::<toml_edit::Value>() {
        Ok(parsed) if !is_text => parsed,
        _ => value.into(),
    };
    let mut names = key.split('.').peekable();
    let mut item = document.as_item_mut();
    while let Some(name) = names.next() {
        let table = item.as_table_like_mut().ok_or_else(|| {
            Error::unusable(format!("there is no setting `{key}`")).help("piton config")
        })?;
        item = table.entry(name).or_insert(if names.peek().is_some() {
            toml_edit::table()
        } else {
            toml_edit::Item::None
        });
    }
    let decor = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
    *item = toml_edit::value(parsed);
    if let Some(new) = item.as_value_mut() {
        *new.decor_mut() = decor;
    }
    Ok(document.to_string())
}

/// `trial` is the layer's file with the new value in it.
fn may_set(root: &Root, layer: Layer, key: &str, trial: &Settings, caller: &Caller) -> bool {
    let is_loosened = |(name, safe): &(&str, &str)| {
        let then = Settings::load(root).value(name).map(|it| it.0);
        let now = trial.value(name).map(|it| it.0);
        (key.starts_with(name) || name.starts_with(key))
            && then != now
            && now.is_some_and(|it| it.to_string() != *safe)
    };
    let loosens = SAFETY.iter().any(is_loosened);
    match layer {
        Layer::User => *caller == Caller::User || !(loosens || key.starts_with("guard.")),
        _ => !loosens,
    }
}

//! The config's `overrides`: an author's own changes to generated files.

use std::sync::atomic::{AtomicBool, Ordering};

use globset::GlobMatcher;
use serde_json::Value;

use super::listing;
use crate::{
    base::{
        Error, Finding, RelPath, Result, Text,
        frontmatter::Document,
        json::{self, Json, Object},
        pattern, toml_file,
    },
    bundle::{
        config::{self, Override},
        load::walk::read_file,
        project::Project,
        tree::File,
    },
    host::Target,
};

pub(super) struct Overrides<'a> {
    project: &'a Project,
    /// Globs first, so that a file's own entry has the last word.
    all: Vec<Change<'a>>,
}

pub(super) struct Change<'a> {
    target: Target,
    key: &'a str,
    glob: Option<GlobMatcher>,
    pub what: &'a Override,
    is_used: AtomicBool,
}

impl<'a> Overrides<'a> {
    pub(super) fn new(project: &'a Project) -> Result<Self> {
        let mut all = Vec::new();
        for (&target, changes) in &project.config.overrides {
            for (key, what) in changes {
                let key = key.trim_start_matches("./");
                let glob = if pattern::is_glob(key) {
                    Some(pattern::parse(key).map_err(|cause| fault(key, &cause))?.compile_matcher())
                } else {
                    None
                };
                all.push(Change { target, key, glob, what, is_used: false.into() });
            }
        }
        all.sort_by_key(|change| change.glob.is_none());
        Ok(Self { project, all })
    }

    /// Those for `path` in the plugin at `folder`.
    pub(super) fn to(
        &self,
        target: Target,
        folder: &RelPath,
        path: &str,
    ) -> impl Iterator<Item = &Change<'a>> + use<'_, 'a> {
        let whole = if self.all.is_empty() { None } else { folder.join(path) };
        self.all.iter().filter(move |change| {
            let names = |path: &str| {
                change.glob.as_ref().map_or(change.key == path, |it| it.is_match(path))
            };
            change.target == target && whole.as_deref().is_some_and(names)
        })
    }

    /// `None` if the file is to be left out.
    pub(super) fn applied(
        &self,
        target: Target,
        folder: &RelPath,
        path: &str,
        file: File,
    ) -> Result<Option<File>> {
        let merge = |file: &File, keys: &Object| merged(path, file, keys);
        self.apply(self.to(target, folder, path), file, merge)
    }

    /// The same for a marketplace file, whose `plugins` are a table by name to an override.
    pub(super) fn applied_to_catalogue(
        &self,
        target: Target,
        path: &str,
        file: File,
    ) -> Result<Option<File>> {
        self.apply(self.to(target, &RelPath::default(), path), file, merged_catalogue)
    }

    fn apply<'c>(
        &self,
        changes: impl Iterator<Item = &'c Change<'c>>,
        mut file: File,
        merge: impl Fn(&File, &Object) -> Result<File>,
    ) -> Result<Option<File>> {
        let mut is_kept = true;
        for change in changes {
            change.is_used.store(true, Ordering::Relaxed);
            is_kept = !matches!(change.what, Override::Nothing);
            match change.what {
                Override::Nothing => {}
                Override::File(other) => file = read_file(&self.project.path(other)?)?,
                Override::Keys(keys) => {
                    file = merge(&file, keys).map_err(|it| fault(change.key, &it.brief()))?;
                }
            }
        }
        Ok(is_kept.then_some(file))
    }

    /// The paths in the plugin at `folder` for which a file is named, and nothing was generated.
    pub(super) fn additions(&self, target: Target, folder: &RelPath) -> Vec<RelPath> {
        let is_addition = |it: &&Change| {
            it.target == target
                && it.glob.is_none()
                && matches!(it.what, Override::File(_))
                && !it.is_used.load(Ordering::Relaxed)
        };
        let inside = |it: &Change| RelPath::new(RelPath::new(it.key)?.inside(folder)?);
        self.all.iter().filter(is_addition).filter_map(inside).collect()
    }

    pub(super) fn unused(&self, built: &[Target]) -> Vec<Finding> {
        let unused = self
            .all
            .iter()
            .filter(|it| built.contains(&it.target) && !it.is_used.load(Ordering::Relaxed));
        let finding = |Change { target, key, .. }: &Change| {
            Finding::warning(
                "unused-override",
                format!("{target} has no generated file `{key}` to override"),
            )
            .help(format!("correct the path in {}, or remove it", config::FILE))
        };
        unused.map(finding).collect()
    }
}

fn fault(key: &str, cause: &str) -> Error {
    Error::unusable(format!("{}: the override of `{key}`: {cause}", config::FILE))
}

fn with_keys(mut value: Value, keys: &Object) -> Value {
    json::merge(&mut value, &keys.clone().into());
    value
}

fn merged_catalogue(file: &File, keys: &Object) -> Result<File> {
    let list = Json::parse(Text::decode("", &file.bytes())?)?.value;
    Ok(File::json(listing::as_list(with_keys(listing::by_name(list), keys))))
}

fn merged(path: &str, file: &File, keys: &Object) -> Result<File> {
    let text = Text::decode(path, &file.bytes())?;
    match path.rsplit_once('.').map_or("", |(_, ending)| ending) {
        "json" => Ok(File::json(with_keys(Json::parse(text)?.value, keys))),
        "toml" => toml::to_string(&with_keys(toml_file::parse(&text)?, keys))
            .map(File::text)
            .map_err(|cause| Error::unusable(cause.to_string())),
        "md" | "mdc" => {
            let document = Document::parse(text, &[])?;
            let fields = json::compact(with_keys(document.fields.clone().into(), keys));
            Ok(File::markdown(&fields, document.shared_body()))
        }
        _ => {
            Err(Error::unusable("only JSON, TOML and Markdown files have keys; name a file to use"))
        }
    }
}

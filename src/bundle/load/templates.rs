//! `*.md.tera` files, which give each host a text of its own.

use std::{collections::BTreeMap, sync::LazyLock};

use regex_lite::Regex;
use tera::Tera;

use super::source::Source;
use crate::{
    base::{Error, RelPath, Result},
    bundle::tree::File,
    host::Target,
};

const ENDING: &str = ".md.tera";

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\{%-?\s*(?:include|extends)\s+["'`]([^"'`]+)"#).expect("it is a regex")
});

pub(crate) fn are_in(source: &Source) -> bool {
    source.files.keys().any(|path| path.ends_with(ENDING))
}

/// Only there to be included.
fn is_partial(path: &RelPath) -> bool {
    path.split('/').any(|name| name.starts_with('_'))
}

/// The source with each template replaced by what it gives for `target`. One that gives nothing
/// leaves no file.
pub(crate) fn expanded(source: &Source, target: Target) -> Result<Source> {
    let templates = source.files.iter().filter(|(path, _)| path.ends_with(ENDING));
    let texts = with_included(source, templates.clone().map(|(path, _)| path.clone()).collect())?;
    let mut tera = Tera::new();
    tera.autoescape_on([""; 0]);
    tera.add_raw_templates(&texts)
        .map_err(|cause| Error::unusable(format!("{}: {cause}", source.shown(""))))?;
    let mut context = tera::Context::new();
    context.insert("target", target.name());

    let mut expanded = source.clone();
    for path in texts.keys().filter_map(|name| RelPath::new(name)).filter(is_partial) {
        expanded.files.remove(&path);
    }
    for (path, file) in templates.filter(|(path, _)| !is_partial(path)) {
        let fault = |cause: String| Error::unusable(format!("{}: {cause}", source.shown(path)));
        let text = tera.render(path, &context).map_err(|cause| fault(cause.to_string()))?;
        let plain = RelPath::known(path.trim_end_matches(".tera"));
        expanded.files.remove(path);
        if expanded.files.contains_key(&plain) {
            return Err(fault(format!("it would replace {plain}")).help("keep one of the two"));
        }
        if !text.trim().is_empty() {
            expanded.add_made(plain, File::new(text, file.mode));
        }
    }
    Ok(expanded)
}

/// The texts of `templates` and of all that they include, each under the name that it is called by.
fn with_included(source: &Source, templates: Vec<RelPath>) -> Result<BTreeMap<String, String>> {
    let mut waiting: Vec<_> = templates.into_iter().map(|path| (path.to_string(), path)).collect();
    let mut texts = BTreeMap::new();
    while let Some((name, path)) = waiting.pop() {
        if texts.contains_key(&name) {
            continue;
        }
        let text = source.text(&path)?;
        // Tera tells of a name that leads nowhere, unless it stands in a comment or a raw block.
        let named = REFERENCE.captures_iter(&text.content).filter_map(|found| {
            let path = RelPath::new(&found[1]).filter(|it| source.files.contains_key(it))?;
            Some((found[1].to_owned(), path))
        });
        waiting.extend(named);
        texts.insert(name, text.content);
    }
    Ok(texts)
}

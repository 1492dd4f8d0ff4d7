//! Where a package says that its build goes.

use std::path::PathBuf;

use serde_json::Value;

use super::MANIFEST;
use crate::{
    base::{fs, shell::Word},
    ecosystem::Folder,
};

const ENTRY_POINTS: [&str; 8] =
    ["main", "module", "browser", "types", "typings", "unpkg", "bin", "exports"];
const OPTIONS: &str = "-d -o --out --outDir --out-dir --outdir --outfile --out-file --output \
                       --declarationDir --file \"outDir\": \"declarationDir\":";

/// A package that publishes a file which git ignores has built it.
pub(super) fn by(folder: &Folder) -> Vec<PathBuf> {
    let manifest = folder.json(MANIFEST);
    let dir = folder.path();
    let entry_points = ENTRY_POINTS.iter().flat_map(|field| texts(&manifest[field]));
    let tops = entry_points.filter_map(|path| path.trim_start_matches("./").split('/').next());
    let mut named: Vec<_> = tops.chain(texts(&manifest["files"])).collect();
    let settings = folder.names().into_iter().filter(|name| name.starts_with("tsconfig"));
    let settings: Vec<_> = settings.map(|name| folder.text(&name)).collect();
    for text in texts(&manifest["scripts"]).into_iter().chain(settings.iter().map(String::as_str)) {
        let words: Vec<_> =
            text.split([' ', '=', '\n', '\t', '{']).filter(|it| !it.is_empty()).collect();
        let pairs = words.windows(2).filter(|pair| OPTIONS.split(' ').any(|it| it == pair[0]));
        named.extend(pairs.map(|pair| pair[1].trim_matches(['"', '\'', ',', '}', '\r'])));
    }
    let paths =
        named.into_iter().flat_map(|it| Word::unquoted(it.trim_start_matches('/')).paths(&dir));
    paths.map(|path| fs::tidy(&path)).collect()
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(members) => members.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

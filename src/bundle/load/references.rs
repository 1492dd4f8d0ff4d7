//! What a plugin names among the folders that were set aside, such as a script in `tests/`.

use std::path::Path;

use memchr::memmem;

use super::{
    entry::Entry,
    select::{self, Reason},
};
use crate::{
    base::RelPath,
    bundle::{paths::MANIFEST, tree::Tree},
};

/// The paths that it needs and does not have yet.
pub(super) fn to_left_out(
    dir: &Path,
    files: &Tree,
    left_out: &[(RelPath, Reason)],
    entry: Option<&Entry>,
) -> Vec<RelPath> {
    // Other hosts' manifests are written anew.
    let aside =
        left_out.iter().filter(|(path, why)| why.is_a_guess() && !path.ends_with("-plugin"));
    let entry = entry.map(|it| serde_json::to_vec(&it.fields).expect("it is JSON"));
    let mut found = Vec::new();
    for (folder, _) in aside {
        let finder = memmem::Finder::new(folder.name());
        let mut search = |file: &RelPath, text: &[u8]| {
            let paths = finder.find_iter(text).filter_map(|at| path_around(file, text, at));
            found.extend(paths.filter(|it| it.is_within(folder) && it.under(dir).exists()));
        };
        for (path, file) in files.iter().filter(|(path, _)| !is_for_people(path)) {
            search(path, &file.bytes());
        }
        if let Some(text) = &entry {
            search(&RelPath::known(MANIFEST), text);
        }
    }
    found.sort();
    found.dedup();
    found
}

fn is_for_people(path: &RelPath) -> bool {
    select::is_paper(path) || path.is_within("docs")
}

/// The plugin's path that `text` spells around `at`: from its root variable, upward from `file`,
/// or as a manifest does.
fn path_around(file: &RelPath, text: &[u8], at: usize) -> Option<RelPath> {
    let ends_path =
        |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"-_./".contains(byte);
    let start = text[..at].iter().rposition(ends_path).map_or(0, |it| it + 1);
    let end = text[at..].iter().position(ends_path).map_or(text.len(), |it| at + it);
    let word = str::from_utf8(&text[start..end]).ok()?.trim_end_matches('.');
    let before = String::from_utf8_lossy(&text[start.saturating_sub(20)..start]);
    let is_after_root = before.trim_end_matches(['}', '"', '\\']).ends_with("PLUGIN_ROOT");
    match word.split_once("PLUGIN_ROOT/") {
        Some((_, path)) => RelPath::new(path),
        None if is_after_root => RelPath::new(word.strip_prefix('/')?),
        None if **file == *MANIFEST && word.contains('/') => RelPath::new(word),
        None if word.trim_start_matches('/').starts_with("../") => {
            file.parent().join(word.trim_start_matches('/'))
        }
        None => None,
    }
}

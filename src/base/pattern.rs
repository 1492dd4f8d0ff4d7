//! Globs.

use std::{cell::RefCell, collections::BTreeMap};

use globset::{Glob, GlobBuilder, GlobMatcher};

/// The library recurses on braces, and each pair multiplies what a glob stands for.
const MOST_BYTES: usize = 4096;
const MOST_BRACES: usize = 32;
const MOST_CHOICES: usize = 1000;

/// Why `glob` is too large to be used, if it is.
pub(crate) fn excess(glob: &str) -> Option<String> {
    without_braces(glob).is_none().then(|| {
        format!(
            "a glob may have {MOST_BYTES} bytes, and {MOST_BRACES} pairs of braces that give \
             {MOST_CHOICES} choices"
        )
    })
}

/// The error says what is wrong with it.
pub(crate) fn parse(glob: &str) -> Result<Glob, String> {
    if let Some(limits) = excess(glob) {
        return Err(limits);
    }
    GlobBuilder::new(glob).literal_separator(true).build().map_err(|cause| cause.to_string())
}

/// Whether `glob` names `path` or a folder above it. A path that only looks like a glob, such as
/// `app/[id]/page.tsx`, names itself.
pub(crate) fn covers(glob: &str, path: &str) -> bool {
    let is_within =
        path.strip_prefix(glob).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    is_within || is_glob(glob) && matches(glob, path)
}

pub(crate) fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '{'])
}

/// `*` stays within one name, and `**` crosses folders.
pub(crate) fn matches(glob: &str, path: &str) -> bool {
    // Compiling costs far more than these two comparisons, which settle most cases.
    let special = ['*', '?', '[', ']', '{', '}', '\\'];
    let start = glob.split(special).next();
    let end = glob.rsplit(special).next();
    path.starts_with(start.unwrap_or_default())
        && path.ends_with(end.unwrap_or_default().trim_start_matches('/'))
        && COMPILED.with_borrow_mut(|compiled| {
            if !compiled.contains_key(glob) {
                compiled.insert(glob.to_owned(), matcher(glob));
            }
            compiled[glob].as_ref().is_some_and(|glob| glob.is_match(path))
        })
}

thread_local! {
    /// One glob is tried on every file of a project.
    static COMPILED: RefCell<BTreeMap<String, Option<GlobMatcher>>> = RefCell::default();
}

/// For trying one glob on many paths. `None` if it is malformed.
pub(crate) fn matcher(glob: &str) -> Option<GlobMatcher> {
    Some(parse(glob).ok()?.compile_matcher())
}

/// `*.{ts,tsx}` as `*.ts` and `*.tsx`. `None` past the limits.
pub(crate) fn without_braces(glob: &str) -> Option<Vec<String>> {
    if glob.len() > MOST_BYTES || glob.matches('{').count() > MOST_BRACES {
        return None;
    }
    let innermost =
        glob.split_once('}').and_then(|(head, tail)| Some((head.rsplit_once('{')?, tail)));
    let Some(((before, choices), after)) = innermost else { return Some(vec![glob.to_owned()]) };
    let mut all = Vec::new();
    for choice in choices.split(',') {
        all.extend(without_braces(&format!("{before}{choice}{after}"))?);
        if all.len() > MOST_CHOICES {
            return None;
        }
    }
    Some(all)
}

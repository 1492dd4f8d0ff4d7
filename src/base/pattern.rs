//! Globs.

use globset::GlobBuilder;

/// Whether `glob` names `path` or a folder above it. A path that only looks like a glob, such as
/// `app/[id]/page.tsx`, names itself.
pub fn covers(glob: &str, path: &str) -> bool {
    let is_within =
        path.strip_prefix(glob).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
    is_within || is_glob(glob) && matches(glob, path)
}

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '{'])
}

/// `*` stays within one name, and `**` crosses folders.
pub fn matches(glob: &str, path: &str) -> bool {
    // Compiling costs far more than these two comparisons, which settle most cases.
    let special = ['*', '?', '[', ']', '{', '}', '\\'];
    let (start, end) = (glob.split(special).next(), glob.rsplit(special).next());
    path.starts_with(start.unwrap_or_default())
        && path.ends_with(end.unwrap_or_default().trim_start_matches('/'))
        && matcher(glob).is_some_and(|glob| glob.is_match(path))
}

/// For trying one glob on many paths. `None` if it is malformed.
pub fn matcher(glob: &str) -> Option<globset::GlobMatcher> {
    Some(GlobBuilder::new(glob).literal_separator(true).build().ok()?.compile_matcher())
}

/// `*.{ts,tsx}` as `*.ts` and `*.tsx`.
pub fn without_braces(glob: &str) -> Vec<String> {
    let innermost =
        glob.split_once('}').and_then(|(head, tail)| Some((head.rsplit_once('{')?, tail)));
    let Some(((before, choices), after)) = innermost else { return vec![glob.to_owned()] };
    choices
        .split(',')
        .flat_map(|choice| without_braces(&format!("{before}{choice}{after}")))
        .collect()
}

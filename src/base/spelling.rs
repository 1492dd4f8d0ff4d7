//! A file that people name in any letter case.

use std::path::Path;

use super::{Result, fs};

/// The names in `dir` that are `name` in some letter case, with `name` itself first.
pub(crate) fn all(dir: &Path, name: &str) -> Result<Vec<String>> {
    let mut names = fs::names_in(dir)?;
    names.retain(|it| it.eq_ignore_ascii_case(name));
    names.sort_by_key(|it| it != name);
    Ok(names)
}

/// The first of those, or else `name`.
pub(crate) fn first(dir: &Path, name: &str) -> Result<String> {
    Ok(all(dir, name)?.into_iter().next().unwrap_or_else(|| name.to_owned()))
}

//! Paths that cannot leave the folder they are joined to.

use std::{
    borrow::{Borrow, Cow},
    fmt,
    ops::Deref,
    path::{Component, Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::odd_names;

/// A relative path with `/` between its names and no `.` or `..`. Empty for the folder itself.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RelPath(String);

impl RelPath {
    /// `None` when `path` is absolute, climbs out, or holds a character that some system reads as
    /// a separator.
    pub fn new(path: &str) -> Option<Self> {
        // Nearly all are, and a project may have a hundred thousand.
        let is_tidy = path.bytes().all(|it| matches!(it, b' '..=b'~') && it != b'\\' && it != b':')
            && path.as_bytes().split(|it| *it == b'/').all(|it| !matches!(it, b"" | b"." | b".."));
        if is_tidy { Some(Self(path.to_owned())) } else { Self::default().join(path) }
    }

    /// For a path that git or the disk gave, whatever characters it has.
    pub fn listed(path: &str) -> Option<Self> {
        Self::new(&odd_names::tamed(path))
    }

    /// For paths that the program itself spells.
    ///
    /// # Panics
    /// When `path` is not one that [`RelPath::new`] takes.
    pub fn known(path: &str) -> Self {
        Self::new(path).expect("the path is built from checked names")
    }

    /// `path` as seen from `base`, which must hold it.
    pub fn between(base: &Path, path: &Path) -> Option<Self> {
        let names = path.strip_prefix(base).ok()?.iter();
        let names: Vec<_> = names.map(|name| odd_names::text(name.as_encoded_bytes())).collect();
        Self::listed(&names.join("/"))
    }

    pub fn join(&self, path: &str) -> Option<Self> {
        if path.contains(|c: char| c == '\\' || c.is_control()) {
            return None;
        }
        let mut joined = self.0.clone();
        for component in Path::new(path).components() {
            match component {
                Component::CurDir => {}
                Component::Normal(name) => {
                    if !joined.is_empty() {
                        joined.push('/');
                    }
                    joined.push_str(name.to_str()?);
                }
                Component::ParentDir if !joined.is_empty() => {
                    joined.truncate(joined.rfind('/').unwrap_or(0));
                }
                _ => return None,
            }
        }
        Some(Self(joined))
    }

    pub fn under(&self, dir: &Path) -> PathBuf {
        if self.is_empty() { dir.to_owned() } else { dir.join(odd_names::path(&self.0)) }
    }

    pub fn parent(&self) -> Self {
        Self(self.rsplit_once('/').map_or("", |(parent, _)| parent).to_owned())
    }

    pub fn name(&self) -> &str {
        self.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// Every folder above this path, outermost first.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.match_indices('/').map(|(at, _)| &self.0[..at])
    }

    /// What follows `dir/`, if this path is inside `dir`.
    pub fn inside(&self, dir: &str) -> Option<&str> {
        if dir.is_empty() { Some(&self.0) } else { self.strip_prefix(dir)?.strip_prefix('/') }
    }

    pub fn is_within(&self, dir: &str) -> bool {
        self.0 == dir || self.inside(dir).is_some()
    }
}

/// A path's last name, as its stem and its ending.
pub(crate) fn stem_and_ending(path: &str) -> (&str, &str) {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').unwrap_or((name, ""))
}

impl TryFrom<String> for RelPath {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        Self::new(&path)
            .ok_or_else(|| format!("`{path}` is not a relative path inside the project"))
    }
}

impl Deref for RelPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for RelPath {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl schemars::JsonSchema for RelPath {
    fn schema_name() -> Cow<'static, str> {
        "Path".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "type": "string",
            "description": "A relative path with forward slashes that stays inside the project.",
            "not": { "pattern": r"^/|\\|(^|/)\.\.(/|$)" },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tidies_what_stays_inside() {
        for (typed, tidy) in [("./a//b/", "a/b"), ("a/../b", "b"), (".", ""), ("é x/y", "é x/y")]
        {
            assert_eq!(&*RelPath::new(typed).unwrap(), tidy);
        }
    }

    #[test]
    fn refuses_what_could_leave() {
        for typed in ["..", "a/../../b", "/etc/passwd", r"..\x", "a\nb"] {
            assert_eq!(RelPath::new(typed), None, "{typed}");
        }
    }
}

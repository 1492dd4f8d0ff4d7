//! A part of a suite, for a runner to run alone.

use std::{collections::BTreeSet, path::Path};

use super::relations;
use crate::base::{RelPath, rel_path::stem_and_ending};

/// A runner may run more than this, and never less.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pick {
    pub file: RelPath,
    /// Each test by its own name. With none, all the file's tests.
    pub tests: BTreeSet<String>,
}

impl Pick {
    pub fn whole(file: RelPath) -> Self {
        Self { file, tests: BTreeSet::new() }
    }

    /// The files with the tests of `changed`.
    pub fn for_change(root: &Path, changed: &[RelPath]) -> Vec<Self> {
        relations::tests_of(root, changed).into_iter().map(Self::whole).collect()
    }

    pub(super) fn stem(&self) -> &str {
        stem_and_ending(&self.file).0
    }
}

pub(super) fn files(picks: &[Pick]) -> impl Iterator<Item = RelPath> {
    picks.iter().map(|it| it.file.clone())
}

/// The names of all the tests, if each pick has names, and each of those `is_plain`.
pub(super) fn names(picks: &[Pick], is_plain: fn(&str) -> bool) -> Option<Vec<&str>> {
    const MOST: usize = 100;
    let names: BTreeSet<_> = picks.iter().flat_map(|it| &it.tests).map(String::as_str).collect();
    let is_usable = picks.iter().all(|it| !it.tests.is_empty())
        && names.len() <= MOST
        && names.iter().all(|it| is_plain(it));
    is_usable.then(|| Vec::from_iter(names))
}

pub(super) fn is_identifier(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

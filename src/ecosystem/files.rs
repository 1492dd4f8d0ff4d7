//! What kind of file or folder a path is.

use std::{collections::HashMap, path::Path, sync::LazyLock};

use super::{Language, Profile, all};
use crate::base::{RelPath, rel_path::stem_and_ending, words::is_listed};

const TEST_FOLDERS: &str = "test tests __tests__ spec specs e2e testdata __snapshots__ __mocks__";
const TEST_WORDS: &str = "test tests spec conftest cy";
const PROSE: &str = "md markdown mdx mdc rst adoc";
const PROSE_NAMES: &str =
    "license licence copying notice authors readme changelog changes news todo codeowners";
const PICTURES: &str = "png jpg jpeg gif webp svg ico pdf";
const FOREIGN: &str = "vendor vendored _vendor third_party third-party node_modules dist fixtures \
                       fixture __fixtures__ testdata examples example docs templates";
/// Where agents keep their settings.
const FOR_AGENTS: &str = ".claude .cursor .codex .gemini";

/// The names in one of the lists of every language's profile.
pub(super) fn listed(list: fn(&Profile) -> &'static str) -> impl Iterator<Item = &'static str> {
    all().flat_map(move |language| list(language.profile()).split_whitespace())
}

/// The language of a source file.
pub(crate) fn language_of(path: &str) -> Option<Language> {
    let (_, ending) = stem_and_ending(path);
    if ending.is_empty() {
        return None;
    }
    all().find(|it| is_listed(it.profile().endings, ending))
}

pub(crate) fn has_grammar(path: &str) -> bool {
    language_of(path).is_some_and(|it| it.grammar().is_some())
}

/// In exactly this case, as a language's tools want it.
pub(super) fn has_ending(path: &str, ending: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| own == ending)
}

pub(super) fn is_named_in(list: &str, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    list.split_ascii_whitespace().any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => path.strip_suffix(pattern).is_some_and(|it| it.is_empty() || it.ends_with('/')),
    })
}

/// The language of a file that makes its folder a package.
pub(crate) fn manifest_of(path: &str) -> Option<Language> {
    all().find(|it| is_named_in(it.profile().manifests, path))
}

/// The language of a manifest, a lock file or a compiler's settings.
pub(crate) fn settings_of(path: &str) -> Option<Language> {
    manifest_of(path).or_else(|| all().find(|it| is_named_in(it.profile().settings, path)))
}

/// By its name or its folder.
pub(crate) fn is_test(path: &str) -> bool {
    let (folders, _) = path.rsplit_once('/').unwrap_or_default();
    let (stem, _) = stem_and_ending(path);
    let last_word = stem.rsplit(['.', '_', '-']).next().unwrap_or_default();
    folders.split('/').any(|folder| is_listed(TEST_FOLDERS, folder))
        || stem.starts_with("test_")
        || stem.starts_with("test-")
        || is_listed(TEST_WORDS, last_word)
        || ["Test", "Tests", "Spec"].iter().any(|ending| stem.ends_with(ending))
}

/// Whether its name alone says that it holds tests, and not what they share.
pub(crate) fn is_named_for_tests(path: &RelPath) -> bool {
    let (stem, _) = stem_and_ending(path);
    is_test(path.name())
        && language_of(path).is_some()
        && !["conftest", "helper", "setup", "util"]
            .iter()
            .any(|it| stem.to_lowercase().contains(it))
}

/// Source code with behaviour of its own: no test, style sheet, declaration or tool set-up.
pub(crate) fn is_behaviour(path: &str) -> bool {
    let (stem, _) = stem_and_ending(path);
    language_of(path).is_some_and(|language| language.has_behaviour())
        && !is_test(path)
        && !stem.starts_with('.')
        && ![".d", ".config", ".min"].iter().any(|ending| stem.ends_with(ending))
}

/// Prose, pictures, logs and agents' settings. A test depends on one only if code names it.
pub(crate) fn is_inert(path: &str) -> bool {
    let (stem, ending) = stem_and_ending(path);
    let is_prose = is_listed(PROSE, ending)
        || ["", "txt"].contains(&ending)
            && (is_listed(PROSE_NAMES, stem) || path.starts_with("docs/"));
    let is_for_agents = path.split_once('/').is_some_and(|(top, _)| is_listed(FOR_AGENTS, top));
    is_for_agents || ending == "log" || (is_prose || is_listed(PICTURES, ending)) && !is_test(path)
}

/// Whether it is other people's code, or is shown or read and never relied on.
pub(crate) fn is_foreign(file: &RelPath) -> bool {
    file.folders().any(|it| is_listed(FOREIGN, it)) || file.name().contains(".min.")
}

/// Whether the text says that a program wrote it.
pub(crate) fn is_generated(text: &str) -> bool {
    text.lines().take(5).any(|line| line.contains("@generated") || line.contains("DO NOT EDIT"))
}

/// What a tool keeps in a folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Filling {
    Packages,
    Build,
    Cache,
}

/// For each name, what such a folder may hold, with the entry that shows it.
static FILLINGS: LazyLock<HashMap<&str, Vec<(Filling, &str)>>> = LazyLock::new(|| {
    let mut fillings = HashMap::<_, Vec<_>>::new();
    let mut add = |filling, list| {
        for entry in listed(list) {
            let (name, sign) = entry.split_once('/').unwrap_or((entry, ""));
            fillings.entry(name).or_default().push((filling, sign));
        }
    };
    add(Filling::Packages, |profile| profile.packages);
    add(Filling::Build, |profile| profile.builds);
    add(Filling::Cache, |profile| profile.caches);
    fillings
});

/// Whether a folder of this name is a tool's, whatever it holds.
pub(crate) fn is_only_for_tools(name: &str) -> bool {
    FILLINGS.get(name).is_some_and(|known| known.iter().any(|(_, sign)| sign.is_empty()))
}

/// By its name. The disk is asked only about a name that others use too.
pub(crate) fn filling_of(dir: &Path) -> Option<Filling> {
    let known = FILLINGS.get(dir.file_name()?.to_str()?)?;
    known.iter().find(|(_, sign)| sign.is_empty() || dir.join(sign).exists()).map(|row| row.0)
}

/// The same, and for installed packages under any name.
pub(crate) fn filling_inside(dir: &Path) -> Option<Filling> {
    filling_of(dir).or_else(|| all().any(|it| it.holds_packages(dir)).then_some(Filling::Packages))
}

/// Whether `path` is, or is in, a folder below `root` that only tools fill.
pub(crate) fn is_filled_by_tools(root: &Path, path: &str) -> bool {
    let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
    let mut folders = path.split('/').zip(ends).filter(|(name, _)| FILLINGS.contains_key(name));
    folders.any(|(_, end)| filling_of(&root.join(&path[..end])).is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_told_by_name_or_folder() {
        for path in [
            "tests/a.rs",
            "a_test.go",
            "test_a.py",
            "a.test.tsx",
            "x/a.spec.js",
            "ATest.java",
            "test.sh",
        ] {
            assert!(is_test(path), "{path}");
        }
        for path in ["src/contest.py", "latest.js", "spec_parser.rb", "attest/a.go"] {
            assert!(!is_test(path), "{path}");
        }
    }
}

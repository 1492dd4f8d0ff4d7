//! Which files use a file, and which test it.

use std::{collections::BTreeSet, fs, path::Path, thread};

use super::{
    cases,
    files::{self, language_of},
    listing,
};
use crate::base::{
    RelPath,
    git::Git,
    rel_path::stem_and_ending,
    words::{has_word, is_listed},
};

/// Stems that stand for their folder.
const ENTRY_POINTS: &str = "mod index __init__ lib main";
/// How many files that pass a module on are followed, in search of its tests.
const MOST_FOLLOWED: usize = 6;

/// The word by which other files name this one.
pub fn module_name(file: &RelPath) -> &str {
    let (stem, _) = stem_and_ending(file);
    let folder = file.rsplit('/').nth(1).filter(|folder| *folder != "src");
    folder.filter(|_| is_entry_point(file)).unwrap_or(stem)
}

fn is_entry_point(file: &RelPath) -> bool {
    is_listed(ENTRY_POINTS, stem_and_ending(file).0)
}

/// The tests of all of `changed`.
pub fn tests_of(root: &Path, changed: &[RelPath]) -> BTreeSet<RelPath> {
    let sources = changed.iter().filter(|file| language_of(file).is_some());
    sources.flat_map(|file| Relations::of(root, file).tests()).collect()
}

/// One search of the project, which answers both questions about a file.
pub struct Relations<'a> {
    root: &'a Path,
    file: &'a RelPath,
    mentions: Vec<(RelPath, String)>,
    all: Vec<String>,
}

impl<'a> Relations<'a> {
    pub fn of(root: &'a Path, file: &'a RelPath) -> Self {
        let list = || Git::within(root).map_or_else(|| listing::few(root), |git| git.files().ok());
        thread::scope(|scope| {
            let (all, mentions) = (scope.spawn(list), mentions(root, file));
            Self { root, file, mentions, all: all.join().ok().flatten().unwrap_or_default() }
        })
    }

    /// The files that import it, tests aside.
    pub fn dependents(&self) -> Vec<RelPath> {
        dependents(self.file, &self.mentions)
    }

    /// The files with a test that can fail and that is about it: by its name, its place or its
    /// text. Failing that, those that test an index file which passes it on.
    pub fn tests(&self) -> Vec<RelPath> {
        let own = self.tests_about(self.file, &self.mentions);
        if !own.is_empty() {
            return own;
        }
        let mut indexes: Vec<_> = self.dependents().into_iter().filter(is_entry_point).collect();
        for next in 0..MOST_FOLLOWED {
            let Some(index) = indexes.get(next).cloned() else { break };
            let mentions = mentions(self.root, &index);
            let tests = self.tests_about(&index, &mentions);
            if !tests.is_empty() {
                return tests;
            }
            let further = dependents(&index, &mentions).into_iter().filter(is_entry_point);
            indexes.extend(further.filter(|it| !indexes.contains(it)).collect::<Vec<_>>());
        }
        Vec::new()
    }

    fn tests_about(&self, file: &RelPath, mentions: &[(RelPath, String)]) -> Vec<RelPath> {
        let (root, name, language) = (self.root, module_name(file), language_of(file));
        let is_about = |test: &RelPath| {
            let bare = |word: &str| word.to_lowercase().replace(['.', '_', '-'], "");
            let subject = bare(stem_and_ending(test).0)
                .replace("tests", "")
                .replace("test", "")
                .replace("spec", "");
            // A package's entry point goes by the package's name, or by `..`.
            let is_package_entry = is_listed(ENTRY_POINTS, name)
                && language_of(test) == language
                && test.is_within(&file.parent().parent());
            subject == bare(name)
                || is_package_entry
                || language.is_some_and(|it| it.tests_by_place(file, test))
        };
        let all = self.all.iter().filter(|path| files::is_test(path)).cloned().collect();
        let by_name = listing::own_files(root, all).into_iter().filter(is_about);
        let by_text = mentions.iter().map(|(other, _)| other).filter(|it| files::is_test(it));
        let tests: BTreeSet<_> = by_name.chain(by_text.chain([file]).cloned()).collect();
        let is_real = |test: &RelPath| {
            language_of(test).is_some()
                && fs::read(test.under(root)).is_ok_and(|it| cases::has_real_test(test, &it))
        };
        tests.into_iter().filter(is_real).collect()
    }
}

fn mentions(root: &Path, file: &RelPath) -> Vec<(RelPath, String)> {
    let name = module_name(file);
    let mut lines = listing::search(root, &[name.to_owned()]);
    lines.retain(|(_, line)| has_word(line, name));
    lines
}

fn dependents(file: &RelPath, mentions: &[(RelPath, String)]) -> Vec<RelPath> {
    let Some(language) = language_of(file) else { return Vec::new() };
    let users = mentions.iter().filter(|(other, line)| {
        other != file
            && language_of(other) == Some(language)
            && !files::is_test(other)
            && language.uses(line, module_name(file))
    });
    users.map(|(other, _)| other.clone()).collect::<BTreeSet<_>>().into_iter().collect()
}

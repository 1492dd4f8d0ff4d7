//! Which files use a file, and which test it.

use std::{cell::OnceCell, collections::BTreeSet, fs, path::Path, thread};

use super::{
    files::{self, language_of},
    imports::{is_entry_point, module_name},
    listing, real_tests,
    users::{self, Mentions},
};
use crate::base::{RelPath, git::Git, rel_path::stem_and_ending};

/// How many entry points are followed, in search of a module's tests.
const MOST_FOLLOWED: usize = 6;

/// The tests of all of `changed`.
pub(crate) fn tests_of(root: &Path, changed: &[RelPath]) -> BTreeSet<RelPath> {
    let sources = changed.iter().filter(|file| language_of(file).is_some());
    sources.flat_map(|file| Relations::of(root, file).tests()).collect()
}

/// One search of the project, which answers both questions about a file.
pub struct Relations<'a> {
    root: &'a Path,
    file: &'a RelPath,
    mentions: Mentions,
    all: Vec<String>,
    users: OnceCell<BTreeSet<RelPath>>,
}

impl<'a> Relations<'a> {
    pub fn of(root: &'a Path, file: &'a RelPath) -> Self {
        let list = || Git::within(root).map_or_else(|| listing::few(root), |git| git.files().ok());
        thread::scope(|scope| {
            let all = scope.spawn(list);
            let mentions = mentions(root, file);
            let all = all.join().ok().flatten().unwrap_or_default();
            Self { root, file, mentions, all, users: OnceCell::new() }
        })
    }

    fn users(&self) -> impl Iterator<Item = &RelPath> {
        self.users.get_or_init(|| users::of(self.root, self.file, &self.mentions)).iter()
    }

    /// The files that import it, or that use its names where another passes them on. Tests aside.
    pub fn dependents(&self) -> Vec<RelPath> {
        self.users().filter(|it| !files::is_test(it)).cloned().collect()
    }

    /// The files with a test that can fail and that is about it: by its name, its place, its text,
    /// or a name of it that is passed on. Failing that, those that test an entry point that uses it.
    pub fn tests(&self) -> Vec<RelPath> {
        let mut own = self.files_about(self.file, &self.mentions);
        own.extend(self.users().filter(|it| files::is_test(it)).cloned());
        let own: Vec<_> = own.into_iter().filter(|it| self.is_real(it)).collect();
        if own.is_empty() { self.tests_of_entry_points(usize::MAX) } else { own }
    }

    /// Whether [`Self::tests`] would find any. It reads no further than the first.
    pub fn has_test(&self) -> bool {
        self.files_about(self.file, &self.mentions).iter().any(|it| self.is_real(it))
            || self.users().any(|it| files::is_test(it) && self.is_real(it))
            || !self.tests_of_entry_points(1).is_empty()
    }

    fn tests_of_entry_points(&self, most: usize) -> Vec<RelPath> {
        let mut entries: Vec<_> = self.dependents().into_iter().filter(is_entry_point).collect();
        for next in 0..MOST_FOLLOWED {
            let Some(entry) = entries.get(next).cloned() else { break };
            let mentions = mentions(self.root, &entry);
            let about = self.files_about(&entry, &mentions).into_iter();
            let tests: Vec<_> = about.filter(|it| self.is_real(it)).take(most).collect();
            if !tests.is_empty() {
                return tests;
            }
            let mut further = users::of(self.root, &entry, &mentions);
            further.retain(|it| is_entry_point(it) && !files::is_test(it) && !entries.contains(it));
            entries.extend(further);
        }
        Vec::new()
    }

    fn is_real(&self, test: &RelPath) -> bool {
        language_of(test).is_some()
            && fs::read(test.under(self.root)).is_ok_and(|it| real_tests::is_in(test, &it))
    }

    /// The test files that may be about `file`, and `file` itself.
    fn files_about(&self, file: &RelPath, mentions: &Mentions) -> BTreeSet<RelPath> {
        let root = self.root;
        let name = module_name(file);
        let language = language_of(file);
        let is_about = |test: &RelPath| {
            // A package's entry point goes by the package's name, or by `..`.
            let is_package_entry = is_entry_point(file)
                && name == stem_and_ending(file).0
                && language_of(test) == language
                && test.is_within(&file.parent().parent());
            is_named_after(test, file)
                || is_package_entry
                || language.is_some_and(|it| it.tests_by_place(file, test))
        };
        let all = self.all.iter().filter(|path| files::is_test(path)).cloned();
        let by_name = listing::own_files(root, all).into_iter().filter(is_about);
        let by_text = mentions.keys().filter(|it| files::is_test(it));
        by_name.chain(by_text.chain([file]).cloned()).collect()
    }
}

/// As `test_cart.py` and `cart.spec.js` are after `cart`.
pub(super) fn is_named_after(test: &RelPath, file: &RelPath) -> bool {
    let bare = |word: &str| word.to_lowercase().replace(['.', '_', '-'], "");
    let subject = bare(stem_and_ending(test).0).replace("tests", "").replace("test", "");
    subject.replace("spec", "") == bare(module_name(file))
}

fn mentions(root: &Path, file: &RelPath) -> Mentions {
    users::mentions(root, &[module_name(file).to_owned()])
}

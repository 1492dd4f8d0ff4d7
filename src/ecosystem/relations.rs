//! Which files use a file, and which test it.

use std::{cell::OnceCell, collections::BTreeSet, path::Path};

use super::{
    files::{self, language_of},
    imports::{is_entry_point, module_name},
    memo::Question,
    real_tests,
    sources::Sources,
    users,
};
use crate::base::{RelPath, parallel, rel_path::stem_and_ending};

/// How many entry points are followed, in search of a module's tests.
const MOST_FOLLOWED: usize = 6;
/// Of one file's tests, once one of them is known to be real. A common name is in hundreds.
const MOST_PARSED_BYTES: usize = 16 << 10;

/// The tests of all of `changed`.
pub(crate) fn tests_of(root: &Path, changed: &[RelPath]) -> BTreeSet<RelPath> {
    let changed: Vec<_> = changed.iter().filter(|file| language_of(file).is_some()).collect();
    if changed.is_empty() {
        return BTreeSet::new();
    }
    of_each(&Sources::of(root), &changed, |it| it.tests()).into_iter().flatten().collect()
}

/// What `ask` makes of the relations of each of `files`. They share one search of the project.
pub(crate) fn of_each<T: Send>(
    sources: &Sources,
    files: &[&RelPath],
    ask: impl Fn(&Relations) -> T + Sync,
) -> Vec<T> {
    let names: Vec<_> = files.iter().map(|file| module_name(file).to_owned()).collect();
    sources.search_for(&names);
    parallel::filter_map(files, 1, |file| Some(ask(&Relations::of(sources, file))))
}

pub struct Relations<'a> {
    sources: &'a Sources<'a>,
    pub(crate) file: &'a RelPath,
    users: OnceCell<BTreeSet<RelPath>>,
}

impl<'a> Relations<'a> {
    pub fn of(sources: &'a Sources<'a>, file: &'a RelPath) -> Self {
        Self { sources, file, users: OnceCell::new() }
    }

    fn users(&self) -> impl Iterator<Item = &RelPath> {
        self.users.get_or_init(|| users::of(self.sources, self.file)).iter()
    }

    /// The files that import it, or that use its names where another passes them on. Tests aside.
    pub fn dependents(&self) -> Vec<RelPath> {
        self.users().filter(|it| !files::is_test(it)).cloned().collect()
    }

    /// The files with a test that can fail and that is about it: by its name, its place, its text,
    /// or a name of it that is passed on. Failing that, those that test an entry point that uses it.
    pub fn tests(&self) -> Vec<RelPath> {
        let mut own = self.files_about(self.file);
        own.extend(self.users().filter(|it| files::is_test(it)));
        let mut tests = real_among(self.sources, own);
        if tests.is_empty() {
            self.any_entry_point(|entry| {
                tests = real_among(self.sources, self.files_about(entry));
                !tests.is_empty()
            });
        }
        tests
    }

    /// Whether [`Self::tests`] would find any. It reads no further than the first.
    pub fn has_test(&self) -> bool {
        let is_tested =
            |file: &RelPath| self.files_about(file).iter().any(|it| is_real(self.sources, it));
        is_tested(self.file)
            || self.users().any(|it| files::is_test(it) && is_real(self.sources, it))
            || self.any_entry_point(is_tested)
    }

    /// Tries the entry points that use the file, and then those that use them.
    fn any_entry_point(&self, mut is_it: impl FnMut(&RelPath) -> bool) -> bool {
        let mut entries: Vec<_> = self.dependents().into_iter().filter(is_entry_point).collect();
        for next in 0..MOST_FOLLOWED {
            let Some(entry) = entries.get(next) else { break };
            if is_it(entry) {
                return true;
            }
            let mut further = users::of(self.sources, entry);
            further.retain(|it| is_entry_point(it) && !files::is_test(it) && !entries.contains(it));
            entries.extend(further);
        }
        false
    }

    /// The test files that may be about `file`, and `file` itself.
    fn files_about<'f>(&'f self, file: &'f RelPath) -> BTreeSet<&'f RelPath> {
        let name = module_name(file);
        let language = language_of(file);
        let bare_name = bare(name);
        // A package's entry point goes by the package's name, or by `..`.
        let is_package_entry = is_entry_point(file) && name == stem_and_ending(file).0;
        let package = file.parent().parent();
        let is_about = |test: &&RelPath| {
            subject_of(test) == bare_name
                || is_package_entry && test.is_within(&package) && language_of(test) == language
                || language.is_some_and(|it| it.tests_by_place(file, test))
        };
        let by_name = self.sources.tests().iter().filter(is_about);
        let mentioning = self.sources.with_any(&[name.to_owned()]);
        let by_text = mentioning.into_iter().map(|it| &it.path).filter(|it| files::is_test(it));
        by_name.chain(by_text).chain([file]).collect()
    }
}

/// In the order of their paths. Empty only if none is real, but a large one may go by its looks.
fn real_among(sources: &Sources, files: BTreeSet<&RelPath>) -> Vec<RelPath> {
    let mut sized: Vec<_> = files.into_iter().map(|it| (sources.text_at(it).len(), it)).collect();
    sized.sort();
    let mut real = Vec::new();
    let mut bytes = 0;
    for (size, file) in sized {
        bytes += size;
        let counts = if real.is_empty() || bytes <= MOST_PARSED_BYTES || !files::is_test(file) {
            is_real(sources, file)
        } else {
            files::is_named_for_tests(file) || real_tests::asserts(&sources.text_at(file))
        };
        real.extend(counts.then(|| file.clone()));
    }
    real.sort();
    real
}

fn is_real(sources: &Sources, test: &RelPath) -> bool {
    if language_of(test).is_none() {
        return false;
    }
    let text = sources.text_at(test);
    let parse = || real_tests::is_in(test, text.as_bytes());
    sources.memo.answer(&Question::HasRealTest, test, &text, parse)
}

/// As `test_cart.py` and `cart.spec.js` are after `cart`.
pub(super) fn is_named_after(test: &RelPath, file: &RelPath) -> bool {
    subject_of(test) == bare(module_name(file))
}

/// What a test file is named after: `userstore` for `user_store.test.js`.
fn subject_of(test: &RelPath) -> String {
    bare(stem_and_ending(test).0).replace("tests", "").replace("test", "").replace("spec", "")
}

fn bare(name: &str) -> String {
    name.to_lowercase().replace(['.', '_', '-'], "")
}

//! Which files use a file, and which test it.

use std::{collections::BTreeSet, fs, path::Path, thread};

use super::{
    RelPath,
    git::Git,
    language::{Language, stem_and_ending},
    test_cases, test_files,
    words::is_listed,
    worktree,
};

/// Stems that stand for their folder.
const ENTRY_POINTS: &str = "mod index __init__ lib main";

/// The word by which other files name this one.
fn module_name(file: &RelPath) -> &str {
    let (stem, _) = stem_and_ending(file);
    let folder = file.rsplit('/').nth(1).filter(|folder| *folder != "src");
    folder.filter(|_| is_listed(ENTRY_POINTS, stem)).unwrap_or(stem)
}

/// Each line in the project that holds `word`, with its file.
fn mentions(root: &Path, word: &str) -> Vec<(RelPath, String)> {
    let Some(git) = Git::within(root) else {
        let lines_of = |file: RelPath| {
            let text = fs::read_to_string(file.under(root)).unwrap_or_default();
            let has_word = |line: &&str| {
                line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).any(|it| it == word)
            };
            text.lines()
                .filter(has_word)
                .map(|line| (file.clone(), line.to_owned()))
                .collect::<Vec<_>>()
        };
        let files = worktree::own_files(root, worktree::few(root).unwrap_or_default());
        return files
            .into_iter()
            .filter(|file| Language::of(file).is_some())
            .flat_map(lines_of)
            .collect();
    };
    let search = [
        "--no-literal-pathspecs",
        "grep",
        "--untracked",
        "--no-color",
        "--no-line-number",
        "--no-column",
        "-zIwF",
        "-e",
        word,
        "--",
        ":(exclude).piton",
    ];
    let found = git.run(&search).unwrap_or_default();
    let entry = |line: &str| {
        line.split_once('\0').and_then(|(file, text)| Some((RelPath::new(file)?, text.to_owned())))
    };
    found.lines().filter_map(entry).collect()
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
        let list = || Git::within(root).map_or_else(|| worktree::few(root), |git| git.files().ok());
        thread::scope(|scope| {
            let (all, mentions) = (scope.spawn(list), mentions(root, module_name(file)));
            Self { root, file, mentions, all: all.join().ok().flatten().unwrap_or_default() }
        })
    }

    /// The files that import it, tests aside.
    pub fn dependents(&self) -> Vec<RelPath> {
        let (file, name) = (self.file, module_name(self.file));
        let Some(language) = Language::of(file) else { return Vec::new() };
        let uses = |line: &str| match language {
            Language::Rust => language.is_import(line) || line.contains(&format!("{name}::")),
            // A bare name would be a package.
            Language::JavaScript => language.is_import(line) && line.contains(&format!("/{name}")),
            _ => language.is_import(line),
        };
        let users = self.mentions.iter().filter(|(other, line)| {
            other != file
                && Language::of(other) == Some(language)
                && !test_files::is_test(other)
                && uses(line)
        });
        users.map(|(other, _)| other.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The files with a test that can fail and that is about it: by its name, its place or its text.
    pub fn tests(&self) -> Vec<RelPath> {
        let Self { root, file, .. } = *self;
        let (name, language) = (module_name(file), Language::of(file));
        let is_crate_root = language == Some(Language::Rust) && is_listed("lib main", name);
        let is_about = |test: &RelPath| {
            let bare = |word: &str| word.to_lowercase().replace(['.', '_', '-'], "");
            let subject = bare(stem_and_ending(test).0)
                .replace("tests", "")
                .replace("test", "")
                .replace("spec", "");
            subject == bare(name)
                || language == Some(Language::Go) && test.parent() == file.parent()
                || is_crate_root && test.is_within(&file.parent().parent())
        };
        let all = self.all.iter().filter(|path| test_files::is_test(path)).cloned().collect();
        let by_name = worktree::own_files(root, all).into_iter().filter(is_about);
        let by_text =
            self.mentions.iter().map(|(other, _)| other).filter(|it| test_files::is_test(it));
        let tests: BTreeSet<_> = by_name.chain(by_text.chain([file]).cloned()).collect();
        let is_real = |test: &RelPath| {
            Language::of(test).is_some()
                && fs::read(test.under(root)).is_ok_and(|it| test_cases::has_real_test(test, &it))
        };
        tests.into_iter().filter(is_real).collect()
    }
}

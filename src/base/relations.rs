//! Which files use a file, and which test it.

use std::{collections::BTreeSet, fs, path::Path};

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
        "grep",
        "--untracked",
        "--no-color",
        "--no-line-number",
        "--no-column",
        "-zIwF",
        "-e",
        word,
    ];
    let found = git.run(&search).unwrap_or_default();
    let entry = |line: &str| {
        line.split_once('\0').and_then(|(file, text)| Some((RelPath::new(file)?, text.to_owned())))
    };
    found.lines().filter_map(entry).collect()
}

/// The files that import `file`, tests aside.
pub fn dependents(root: &Path, file: &RelPath) -> Vec<RelPath> {
    let (Some(language), name) = (Language::of(file), module_name(file)) else { return Vec::new() };
    let uses = |line: &str| match language {
        Language::Rust => language.is_import(line) || line.contains(&format!("{name}::")),
        // A bare name would be a package.
        Language::JavaScript => language.is_import(line) && line.contains(&format!("/{name}")),
        _ => language.is_import(line),
    };
    let users = mentions(root, name).into_iter().filter(|(other, line)| {
        other != file
            && Language::of(other) == Some(language)
            && !test_files::is_test(other)
            && uses(line)
    });
    users.map(|(other, _)| other).collect::<BTreeSet<_>>().into_iter().collect()
}

/// The files with a test that can fail and that is about `file`: by its name, its place or its
/// text.
pub fn tests_of(root: &Path, file: &RelPath) -> Vec<RelPath> {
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
    let all = Git::within(root).map_or_else(|| worktree::few(root), |git| git.files().ok());
    let mut tests = BTreeSet::from_iter(worktree::own_files(root, all.unwrap_or_default()));
    tests.retain(|test| test_files::is_test(test) && is_about(test));
    tests.extend(
        mentions(root, name)
            .into_iter()
            .map(|(other, _)| other)
            .filter(|it| test_files::is_test(it)),
    );
    tests.insert(file.clone());
    let is_real = |test: &RelPath| {
        Language::of(test).is_some()
            && fs::read(test.under(root)).is_ok_and(|it| test_cases::has_real_test(test, &it))
    };
    tests.into_iter().filter(is_real).collect()
}

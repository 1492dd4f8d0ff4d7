//! A search of a whole folder is refused only when it would print a line of a secret file.

use std::path::{Path, PathBuf};

use regex_lite::RegexBuilder;

use crate::{
    base::{git::Git, pattern, secret, shell::Call, words::is_listed},
    snapshot::secret_files,
};

/// This runs before every search. The values of files further down are masked afterwards.
const MOST_ENTRIES: usize = 600;
const GREPS: &str = "grep egrep fgrep zgrep rg ag ack";
/// Their options that take a value.
#[rustfmt::skip]
const VALUED: [&str; 12] = [
    "-e", "-g", "-t", "-A", "-B", "-C", "-m", "--glob", "--type", "--include", "--exclude", "--exclude-dir",
];

pub(super) fn prints_no_lines(call: &Call) -> bool {
    is_listed(GREPS, call.program())
        && call.has(&["-q", "-l", "-c", "--quiet", "--count", "--files", "--files-with-matches"])
}

/// A host's search tool, which skips ignored files unless `glob` names them.
pub(super) fn by_tool(dir: &Path, glob: Option<&str>, wanted: Option<&str>) -> Option<String> {
    let is_searched = |file: &PathBuf| match glob {
        // Claude's tool takes a list.
        Some(glob) => glob.split([',', ' ']).chain([glob]).any(|it| names(it, file)),
        None => !is_ignored(file),
    };
    let file = secret_files::under(dir, MOST_ENTRIES)
        .into_iter()
        .filter(|file| wanted.is_some_and(|it| holds(file, it)))
        .filter(is_searched)
        .find(|file| secret::at(file).is_some())?;
    Some(refusal(
        &file,
        "Search a narrower folder, or give a glob for the kind of file that you want.",
    ))
}

pub(super) fn by_command(call: &Call) -> Option<String> {
    let is_ripgrep = call.program() == "rg";
    let recurses = is_ripgrep || call.has(&["-r", "-R", "--recursive"]);
    if !is_listed(GREPS, call.program()) || !recurses || prints_no_lines(call) {
        return None;
    }
    let mut operands = call.operands(&VALUED);
    let mut wanted = call.values(&["-e", "--regexp"]);
    if wanted.is_empty() && !operands.is_empty() {
        wanted.push(operands.remove(0).clone());
    }
    let dirs = if operands.is_empty() { vec![call.cwd.clone()] } else { call.paths(operands) };
    let matches =
        |file: &PathBuf| call.has(&["-v"]) || wanted.iter().any(|word| holds(file, &word.text));
    let mut candidates = dirs.iter().flat_map(|dir| secret_files::under(dir, MOST_ENTRIES));
    let file = candidates
        .find(|it| matches(it) && is_searched_by(call, it) && secret::at(it).is_some())?;
    let name = file.file_name()?.to_string_lossy();
    let option = if is_ripgrep { format!("-g '!{name}'") } else { format!("--exclude='{name}'") };
    Some(refusal(&file, &format!("Add {option}.")))
}

fn is_searched_by(call: &Call, file: &Path) -> bool {
    let globs = call.values(&["--include", "-g", "--glob"]);
    let (negated, included): (Vec<_>, Vec<_>) =
        globs.iter().map(|it| it.text.as_str()).partition(|it| it.starts_with('!'));
    let is_excluded = call.values(&["--exclude"]).iter().any(|it| names(&it.text, file))
        || negated.iter().any(|it| names(&it[1..], file));
    if is_excluded {
        false
    } else if included.is_empty() {
        call.program() != "rg" || !is_passed_over_by_ripgrep(call, file)
    } else {
        included.iter().any(|glob| names(glob, file))
    }
}

fn is_passed_over_by_ripgrep(call: &Call, file: &Path) -> bool {
    let is_hidden = file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !call.values(&["-t", "--type"]).is_empty()
        || is_hidden && !call.has(&["--hidden", "-uu", "-uuu"])
        || !call.has(&["-u", "--no-ignore"]) && is_ignored(file)
}

fn refusal(file: &Path, instead: &str) -> String {
    format!("this search would print lines of {}, which holds secrets. {instead}", file.display())
}

fn names(glob: &str, file: &Path) -> bool {
    let name = glob.rsplit('/').next().unwrap_or(glob);
    file.file_name().is_some_and(|it| pattern::matches(name, &it.to_string_lossy()))
}

fn is_ignored(file: &Path) -> bool {
    let Some(git) = Git::enclosing(file) else { return false };
    let ignores = |dir: &Path| {
        let (rules, _) = ignore::gitignore::Gitignore::new(dir.join(".gitignore"));
        rules.matched_path_or_any_parents(file, false).is_ignore()
    };
    file.ancestors().skip(1).take_while(|dir| dir.starts_with(&git.root)).any(ignores)
}

/// Whether the pattern matches in any dialect of grep, or as plain text.
fn holds(file: &Path, wanted: &str) -> bool {
    let text = secret::head(file);
    let matches = |pattern: &str| {
        RegexBuilder::new(pattern)
            .case_insensitive(true)
            .multi_line(true)
            .build()
            .is_ok_and(|it| it.is_match(&text))
    };
    text.contains(wanted)
        || matches(wanted)
        || wanted.contains("\\|") && matches(&wanted.replace("\\|", "|"))
}

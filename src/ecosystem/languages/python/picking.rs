//! A Python project's test command, cut down to some of its tests.

use super::runners::PYTEST;
use crate::{
    base::{
        RelPath, pattern,
        shell::Call,
        words::{self, quote},
    },
    ecosystem::{
        Folder,
        pick::{self, Pick},
        steps,
    },
};

const PYTEST_SETTINGS: &str = "pytest.ini .pytest.ini pytest.toml pyproject.toml tox.ini setup.cfg conftest.py tests/conftest.py";

pub(super) fn narrowed(folder: &Folder, command: &str, picks: &[Pick]) -> Option<String> {
    if command.contains(" -m unittest") {
        let names = |it: &Pick| {
            if it.tests.is_empty() {
                vec![it.stem().to_owned()]
            } else {
                Vec::from_iter(it.tests.clone())
            }
        };
        let options = picks.iter().flat_map(names).map(|it| format!("-k {}", quote(&it)));
        return words::command_with(&format!("{command} -v"), options);
    }
    if !command.contains("pytest") {
        return None;
    }
    let command = match pick::names(picks, pick::is_identifier) {
        Some(names) if !command.contains(" -k") => {
            format!("{command} -k {}", quote(&names.join(" or ")))
        }
        _ => command.to_owned(),
    };
    folder.command_on(&command, pick::files(picks))
}

/// The text of all the files in which pytest may find its settings.
pub(super) fn pytest_settings(folder: &Folder) -> String {
    PYTEST_SETTINGS.split(' ').map(|name| folder.text(name) + "\n").collect()
}

/// Whether pytest looks into a file of this name, unless it is told otherwise.
pub(super) fn is_collected(name: &str) -> bool {
    name.starts_with("test_") || name.ends_with("_test.py")
}

pub(super) fn leaves_out(folder: &Folder, call: &Call, file: &RelPath) -> bool {
    if steps::arguments(call, PYTEST).is_none() {
        return false;
    }
    let Some(inside) = file.inside(&folder.dir) else { return true };
    let settings = format!("{}\n{}", call.line(), pytest_settings(folder));
    let roots = values(&settings, "testpaths");
    let is_outside =
        !roots.is_empty() && !roots.iter().any(|it| *it == "." || pattern::covers(it, inside));
    // Some of these start from the top, and some from any folder.
    let tails =
        || [inside].into_iter().chain(inside.match_indices('/').map(|it| &inside[it.0 + 1..]));
    let is_ignored = ["--ignore", "norecursedirs", "collect_ignore"]
        .into_iter()
        .flat_map(|key| values(&settings, key))
        .any(|place| tails().any(|tail| pattern::covers(place, tail)));
    is_outside || is_ignored || !is_collected(file.name()) && !settings.contains("python_files")
}

/// The words after each `key`, up to the next line that is not indented.
fn values<'s>(settings: &'s str, key: &str) -> Vec<&'s str> {
    let mut values = Vec::new();
    for after in settings.split(key).skip(1) {
        let mut lines = after.lines();
        let first = lines.next();
        let own = first.into_iter().chain(lines.take_while(|it| it.starts_with([' ', '\t'])));
        let words = own.flat_map(|line| line.split([' ', '\t', '=', ',', '"', '\'', '[', ']']));
        values.extend(words.map(|it| it.trim_start_matches("./").trim_end_matches('/')));
    }
    values.retain(|it| !it.is_empty());
    values
}

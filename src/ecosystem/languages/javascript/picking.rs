//! A JavaScript project's test command, cut down to some of its tests.

use crate::{
    base::{shell::Call, words::quote},
    ecosystem::{
        Folder,
        pick::{self, Pick},
        steps,
    },
};

/// Node's options that take the next word.
const LOADERS: [&str; 6] =
    ["--import", "--require", "-r", "--loader", "--env-file", "--test-reporter"];

pub(super) fn narrowed(folder: &Folder, command: &str, picks: &[Pick]) -> Option<String> {
    let steps = steps::of(command, &folder.path());
    let leaves = steps::leaves(&steps);
    let last = leaves.last()?;
    let starts = |runner: &[&str]| steps::arguments(last, runner).is_some();
    if leaves.len() == 1 && last.program() == "node" && starts(&["node --test"]) {
        return folder.command_on(&without_files(last), pick::files(picks));
    }
    // More arguments go to the script's last step.
    if leaves.len() > 1 && !steps::starts_runner(last) {
        return None;
    }
    let program = if command.starts_with("npm") { format!("{command} --") } else { command.into() };
    let command = folder.command_on(&program, pick::files(picks))?;
    let option = if starts(&["jest", "vitest"]) && !last.has(&["-t", "--testNamePattern"]) {
        "-t"
    } else if starts(&["mocha"]) && !last.has(&["-g", "--grep", "-f", "--fgrep"]) {
        "-g"
    } else {
        return Some(command);
    };
    // A title with one of these is filled in when it runs.
    let Some(titles) = pick::names(picks, |title| !title.contains(['%', '$', '\\', '`'])) else {
        return Some(command);
    };
    let titles: Vec<_> = titles.into_iter().map(regex_lite::escape).collect();
    Some(format!("{command} {option} {}", quote(&format!("({})", titles.join("|")))))
}

/// Its own list of files would run as well.
fn without_files(node: &Call) -> String {
    let words: Vec<_> = node.args().iter().map(|it| &*it.text).collect();
    let is_option =
        |at: &usize| words[*at].starts_with('-') || *at > 0 && LOADERS.contains(&words[at - 1]);
    (0..words.len())
        .filter(is_option)
        .fold("node".into(), |line, at| format!("{line} {}", quote(words[at])))
}

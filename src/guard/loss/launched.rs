//! The calls that a package runner, a container or a remote shell is asked to start.
//!
//! Nobody can list which options of all these programs take a value. So every word where the
//! command could start is tried, and a wrong guess names no program that a guard knows.

use std::collections::BTreeSet;

use super::mounts::Mounts;
use crate::{
    base::{
        shell::{self, Call, TooComplex, Word},
        words::is_listed,
    },
    ecosystem::steps,
};

/// Spelt like the languages' own launchers.
const HERE: [&str; 4] =
    ["doppler|op|infisical|railway|dotenvx|devbox run", "direnv exec _", "mise|asdf exec|x", "wsl"];
const ELSEWHERE: [&str; 7] = [
    "docker|podman|nerdctl|docker-compose|podman-compose exec|run _",
    "kubectl|oc exec|run|rsh _",
    "ssh _",
    "vagrant|fly|flyctl ssh",
    "fly|flyctl console",
    "heroku run",
    "sail|ddev|lando",
];
/// A package's script or a recipe is read only if its name has one of these, so that running the
/// tests or a build opens no file.
const OMINOUS: &str = "db database reset drop wipe destroy nuke fresh purge flush down teardown";
const MOST_DEPTH: usize = 4;
const MOST_CALLS: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Here,
    /// Its paths are not the project's to judge.
    Elsewhere,
}

/// The program, without a version or a launcher's ending: `prisma@6`, `python3.12`, `npm.cmd`.
pub(super) fn name_of(call: &Call) -> &str {
    let name = call.program().split('@').next().unwrap_or_default();
    let name = name.trim_end_matches(".cmd").trim_end_matches(".bat");
    name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.')
}

/// Whether `word` is one of the choices in `a|b`.
pub(super) fn is_one_of(choices: &str, word: &str) -> bool {
    choices.split('|').any(|it| it.eq_ignore_ascii_case(word))
}

pub(super) fn by(call: &Call) -> Result<Vec<(Call, Place)>, TooComplex> {
    let mut found = Vec::new();
    gather(call, Place::Here, 0, &mut found)?;
    for (inner, _) in &mut found {
        inner.needs.clone_from(&call.needs);
    }
    Ok(found)
}

fn gather(
    call: &Call,
    place: Place,
    depth: usize,
    found: &mut Vec<(Call, Place)>,
) -> Result<(), TooComplex> {
    if depth == MOST_DEPTH || found.len() > MOST_CALLS {
        return Ok(());
    }
    let here = steps::launchers().chain(HERE).map(|form| (form, place));
    let mut inner = Vec::new();
    for (form, place) in here.chain(ELSEWHERE.map(|form| (form, Place::Elsewhere))) {
        for command in commands(call, form) {
            inner.extend(shell::unfold(command)?.into_iter().map(|it| (it, place)));
        }
    }
    if place == Place::Here {
        let mounted = inner.iter().filter_map(|(it, _)| Mounts::of(call)?.on_host(it));
        let mounted: Vec<_> = mounted.map(|it| (it, Place::Here)).collect();
        inner.extend(mounted);
        // The files that a project's own script removes are its to remove.
        inner.extend(scripted(call)?.into_iter().map(|it| (it, Place::Elsewhere)));
    }
    for (call, place) in inner {
        gather(&call, place, depth + 1, found)?;
        found.push((call, place));
    }
    Ok(())
}

fn scripted(call: &Call) -> Result<Vec<Call>, TooComplex> {
    let is_ominous =
        |word: &Word| word.text.split([':', '-', '_']).any(|it| is_listed(OMINOUS, it));
    if call.args().iter().take(3).any(is_ominous)
        && let Some(script) = steps::script_of(call)
    {
        return shell::read(&script.body, script.file.parent().unwrap_or(&script.file));
    }
    Ok(Vec::new())
}

/// Each command that `call` may start, if it has the `form` of a launcher.
fn commands(call: &Call, form: &str) -> Vec<Call> {
    let mut parts = form.split(' ');
    if !parts.next().is_some_and(|programs| is_one_of(programs, name_of(call))) {
        return Vec::new();
    }
    let mut rest = call.args();
    let mut operands = 0;
    let mut excluded = "";
    let takes_scripts = !form.ends_with("FILE");
    for part in parts.filter(|part| *part != "FILE") {
        if part == "_" {
            operands += 1;
        } else if let Some(programs) = part.strip_prefix('!') {
            excluded = programs;
        } else {
            let Some(at) = rest.iter().position(|word| is_one_of(part, &word.text)) else {
                return Vec::new();
            };
            rest = &rest[at + 1..];
        }
    }
    let command = |at: usize| {
        let own = call.beside("", call.words[1..call.words.len() - rest.len() + at].to_vec());
        let folder = own.values(&["-C", "--dir", "--cwd", "--directory"]).pop();
        let cwd = own.paths(&folder).pop().unwrap_or_else(|| call.cwd.clone());
        let words = if rest[at].text.contains(char::is_whitespace) && takes_scripts {
            vec![Word::literal("eval"), Word::spaced(&rest[at..])]
        } else {
            [&own.values(&["--entrypoint"]), &rest[at..]].concat()
        };
        Call { words, cwd, outputs: Vec::new(), ..call.clone() }
    };
    let mut starts = starts(rest, operands);
    starts.retain(|at| !is_one_of(excluded, &rest[*at].text));
    starts.into_iter().map(command).collect()
}

/// Where a command may start in `words`, after options and so many `operands`.
fn starts(words: &[Word], operands: usize) -> Vec<usize> {
    let is_option = |word: &Word| word.text.starts_with('-');
    let is_variable = |word: &Word| word.text.split(' ').next().is_some_and(|it| it.contains('='));
    // For each way to read the words so far, how many operands it has met.
    let mut readings = BTreeSet::from([0]);
    let mut starts = Vec::new();
    for (at, _) in words.iter().enumerate().filter(|it| !is_option(it.1) && !is_variable(it.1)) {
        if readings.contains(&operands) {
            starts.push(at);
        }
        let before = at.checked_sub(1).map(|it| &words[it]);
        let may_be_value =
            before.is_some_and(|it| is_option(it) && !is_variable(it) && it.text != "--");
        let as_operand = readings.iter().map(|met| met + 1).filter(|met| *met <= operands);
        let mut next: BTreeSet<_> = as_operand.collect();
        if may_be_value {
            next.append(&mut readings);
        }
        readings = next;
    }
    starts
}

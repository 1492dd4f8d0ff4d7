//! What a command really runs, once its package scripts and recipes are spelt out.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::{Folder, all, files};
use crate::base::{
    RelPath,
    shell::{self, Call},
    words::is_listed,
};

/// Scripts that call scripts are followed this far.
const MOST_DEPTH: usize = 4;
const MOST_STEPS: usize = 200;
const FILTERS: &str = "tail head cat tee grep rg sed awk wc sort cut less";
/// They prepare for a run or remark on it.
const ASIDES: &str = "cd pushd popd source . export set unset echo printf true exit clear";
/// Arguments that change how a run looks or how soon it stops, and not which tests count.
const COSMETIC: &str = "-- -q -qq -v -vv -vvv -s -x -ra -rA -rf --quiet --verbose --silent --no-header \
                        --no-color --no-fail-fast --no-coverage --nocapture --run run --ci -race \
                        --runInBand --locked --offline -B . ./ tests tests/ test/";
const COSMETIC_STARTS: [&str; 6] =
    ["--tb=", "--color", "--reporter=", "-count=", "--maxfail=", "--watch"];

/// Programs whose first operand is a script.
const INTERPRETERS: &str = "sh bash zsh dash source . node ruby perl php tsx deno";

/// A package's script, or a recipe.
pub struct Script {
    /// The file that declares it.
    pub file: PathBuf,
    /// As shell code, to run in that file's folder.
    pub body: String,
}

pub(crate) fn script_of(call: &Call) -> Option<Script> {
    all().find_map(|language| language.script(call))
}

/// The ways in which the languages' tools start another program, as in [`super::Profile::launchers`].
pub(crate) fn launchers() -> impl Iterator<Item = &'static str> {
    all().flat_map(|language| language.profile().launchers).copied()
}

/// Each call in `line`, and after one that runs a script, that script's calls.
pub fn of(line: &str, dir: &Path) -> Vec<Call> {
    let mut steps = Vec::new();
    spell_out(shell::read(line, dir).unwrap_or_default(), 0, &mut steps);
    steps
}

/// The scripts, recipe files and test files that `command` names.
pub(crate) fn scripts(root: &Path, command: &str) -> BTreeSet<RelPath> {
    let inside = |path: PathBuf| if path.is_file() { RelPath::between(root, &path) } else { None };
    let mut found = BTreeSet::new();
    for call in &of(command, root) {
        let program = call.program();
        let operands = call.operands(&[]);
        let runs_script = is_listed(INTERPRETERS, program) || program.starts_with("python");
        let own = call.words.first().filter(|word| word.text.contains('/'));
        let script = if runs_script { operands.first().copied() } else { None };
        let named = call
            .paths(own.into_iter().chain(script))
            .into_iter()
            .chain(script_of(call).map(|it| it.file));
        found.extend(named.filter_map(inside).filter(|it| !files::is_filled_by_tools(root, it)));
        // pytest adds a test's name to its file with `::`.
        let tests = operands
            .iter()
            .filter_map(|word| word.text.split("::").next())
            .map(|it| call.cwd.join(it));
        found.extend(
            tests
                .chain(call.paths(operands.iter().copied()))
                .filter_map(inside)
                .filter(|path| files::is_test(path)),
        );
    }
    found
}

fn spell_out(calls: Vec<Call>, depth: usize, steps: &mut Vec<Call>) {
    for call in calls {
        let has_room = depth < MOST_DEPTH && steps.len() < MOST_STEPS;
        let script = if has_room { script_of(&call) } else { None };
        steps.push(call);
        if let Some(Script { file, body }) = script {
            let calls = shell::read(&body, file.parent().unwrap_or(&file)).unwrap_or_default();
            spell_out(calls, depth + 1, steps);
        }
    }
}

/// The words after one of `starts`, if `call` holds it, also behind a launcher such as `uv run`.
pub(crate) fn arguments<'c>(call: &'c Call, starts: &[&str]) -> Option<Vec<&'c str>> {
    let words = || call.words.iter().map(|word| &*word.text);
    if call.only_reads() || words().take(3).any(|it| is_listed("install add show uninstall", it)) {
        return None;
    }
    starts.iter().find_map(|start| {
        let mut rest = words();
        let mut wanted = start.split(' ');
        wanted
            .all(|it| rest.any(|word| word.rsplit('/').next() == Some(it)))
            .then(|| rest.collect())
    })
}

/// The runner that `call` starts, by its first spelling, and its arguments.
pub(super) fn runner_in(call: &Call) -> Option<(&'static str, Vec<&str>)> {
    let mut runners = all().flat_map(|language| language.profile().runners);
    runners.find_map(|runner| Some((*runner.starts.first()?, arguments(call, runner.starts)?)))
}

pub(crate) fn starts_runner(call: &Call) -> bool {
    runner_in(call).is_some()
}

/// Whether `line` starts a known runner, itself or in a script file that it names.
pub(crate) fn may_start_runner(root: &Path, line: &str) -> bool {
    let starts_one = |code: &str| of(code, root).iter().any(starts_runner);
    let texts = scripts(root, line).into_iter().map(|file| Folder::at(root).text(&file));
    starts_one(line) || texts.into_iter().any(|text| starts_one(&text))
}

pub(crate) fn is_filter(call: &Call) -> bool {
    is_listed(FILTERS, call.program()) && (call.program() == "tee" || call.changes().is_empty())
}

/// The calls that do more than set up a shell or trim its output.
pub(crate) fn work(calls: &[Call]) -> impl Iterator<Item = &Call> {
    calls.iter().filter(|call| {
        !call.words.is_empty() && !is_filter(call) && !is_listed(ASIDES, call.program())
    })
}

/// Those of them that are no script's name.
pub(crate) fn leaves(steps: &[Call]) -> Vec<&Call> {
    work(steps).filter(|call| script_of(call).is_none()).collect()
}

/// Whether `calls` may be a run of some project's tests or quality scripts. It reads no file.
pub(crate) fn may_test(calls: &[Call]) -> bool {
    let names_tests = |call: &Call| {
        call.words.iter().take(4).any(|word| {
            ["test", "check", "type", "a11y", "arch"].iter().any(|it| word.text.contains(it))
                || is_listed("t tsc mypy", &word.text)
        })
    };
    work(calls)
        .last()
        .is_some_and(|call| !call.only_reads() && (names_tests(call) || starts_runner(call)))
}

/// Whether `typed` ends in a run of all that `wanted` runs, however it is spelt.
pub(crate) fn is_same_run(typed: &[Call], wanted: &[Call]) -> bool {
    let typed: Vec<_> = work(typed).collect();
    let wanted: Vec<_> = work(wanted).collect();
    let mut pairs = typed.iter().rev().zip(wanted.iter().rev());
    (1..=typed.len()).contains(&wanted.len()) && pairs.all(|(a, b)| essence(a) == essence(b))
}

/// The folder and the telling words of each thing that a call comes down to.
fn essence(call: &Call) -> Vec<(PathBuf, Vec<String>)> {
    let is_telling = |word: &&str| {
        !COSMETIC.split(' ').any(|it| it == *word)
            && !COSMETIC_STARTS.iter().any(|start| word.starts_with(start))
    };
    let mut steps = Vec::new();
    spell_out(vec![call.clone()], 0, &mut steps);
    let leaves = leaves(&steps);
    // A script's lint and build steps are not its tests.
    let has_runner = leaves.iter().any(|call| starts_runner(call));
    let words_of = |call: &Call| {
        let words = match runner_in(call) {
            Some((runner, arguments)) => [vec![runner], arguments].concat(),
            None if has_runner => return None,
            None => {
                let words = call.words.iter().map(|word| word.text.trim_start_matches("./"));
                words.skip_while(|word| is_listed("sh bash", word)).collect()
            }
        };
        Some((call.cwd.clone(), words.into_iter().filter(is_telling).map(str::to_owned).collect()))
    };
    leaves.into_iter().filter_map(words_of).collect()
}

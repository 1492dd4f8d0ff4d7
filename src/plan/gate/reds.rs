//! A red run proves something only about the tests and scripts that it ran with. The journal has
//! those under `probe`.

use std::{collections::BTreeSet, path::Path};

use crate::{
    base::{
        RelPath,
        blob::{self, BlobId, Hashes},
        rel_path::stem_and_ending,
        words::has_word,
    },
    checks::run::Run,
    ecosystem::{
        files,
        identity::own_name,
        outcome::{Failure, Outcome, Source},
        real_tests,
        report::STEP,
        steps::scripts,
        syntax,
    },
    plan::{Plan, fold::Red, intent::Task, work::Work},
    state::{Workspace, event::Stamp},
};

/// Ends the key for the tests inside a source file.
const INLINE: &str = "#tests";

/// Ends the name of a file or package whose tests never started.
const UNLOADED: &str = " (did not load)";
/// Of the tests that failed in one run, so many are recorded.
const MOST_FAILED: usize = 50;

/// The scripts that `command` names, and the tests among `touched`.
pub(super) fn take(root: &Path, command: &str, touched: &BTreeSet<RelPath>) -> Hashes {
    let inline = |path: &RelPath| {
        files::language_of(path).filter(|it| it.profile().has_inline_tests)?;
        Some(RelPath::known(&format!("{path}{INLINE}"))).filter(|key| hash(root, key).is_some())
    };
    let tests = touched
        .iter()
        .filter_map(|path| if files::is_test(path) { Some(path.clone()) } else { inline(path) });
    tests.chain(scripts(root, command)).map(|key| (key.clone(), hash(root, &key))).collect()
}

/// Takes out of `probe` the files of other tests than those that `failed`. What those files hold
/// has no bearing on the red, unless its own files use them.
pub(super) fn narrow(probe: &mut Hashes, root: &Path, command: &str, failed: &[String]) {
    let text = |key: &RelPath| {
        let bytes = blob::content(&root.join(key.trim_end_matches(INLINE))).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    };
    let named = scripts(root, command);
    let is_of_tests = |key: &RelPath| {
        key.ends_with(INLINE)
            || files::is_named_for_tests(key)
            || real_tests::is_in(key, text(key).as_bytes())
    };
    // The identity names the file, or else the file names the test.
    let homes = |id: &String| {
        let among = |fits: &dyn Fn(&RelPath) -> bool| {
            Some(probe.keys().filter(|it| fits(it)).collect::<Vec<_>>()).filter(|it| !it.is_empty())
        };
        let has_name = |key: &RelPath| has_word(&text(key), own_name(id));
        among(&|key| is_of_tests(key) && has_word(id, stem_and_ending(key).0))
            .or_else(|| among(&|key| named.contains(key) && has_name(key)))
            .or_else(|| among(&has_name))
    };
    let homes: Option<Vec<_>> = failed.iter().map(homes).collect();
    // A glob names the files of other tests too.
    let scripts = named.iter().filter(|it| {
        failed.is_empty() || !files::is_test(it) || !is_of_tests(it) || text(it).starts_with("#!")
    });
    let own: Vec<_> = homes.iter().flatten().flatten().copied().chain(scripts).cloned().collect();
    let texts: Vec<_> = own.iter().map(text).collect();
    let is_placed = match failed {
        // A script that names no test may find them for itself.
        [] => {
            own.iter().any(|it| files::is_test(it))
                && !command.contains('*')
                && !texts.iter().any(|it| it.contains("/*") || has_word(it, "find"))
        }
        _ => homes.is_some(),
    };
    probe.retain(|key, _| {
        let is_used = || texts.iter().any(|text| has_word(text, stem_and_ending(key).0));
        !is_placed || own.contains(key) || !is_of_tests(key) || !key.ends_with(INLINE) && is_used()
    });
}

fn hash(root: &Path, key: &RelPath) -> Option<BlobId> {
    let Some(path) = key.strip_suffix(INLINE) else { return BlobId::of_file(&key.under(root)) };
    let content = blob::content(&root.join(path))?;
    let source = syntax::Source::parse_if_tested_inline(path, &content)?;
    Some(BlobId::of(source.inline_text().as_bytes()))
}

impl Red {
    /// How a red run's failures are recorded.
    pub(super) fn names(space: &Workspace, run: &Run) -> Vec<String> {
        let name = |(id, failure): (&String, &Failure)| match failure.source {
            Source::Test => Some(space.for_record(id)),
            Source::Unloaded => Some(space.for_record(id) + UNLOADED),
            Source::Stray | Source::Output => None,
        };
        run.tests.failures.iter().filter_map(name).take(MOST_FAILED).collect()
    }

    /// The tests that failed in it, and that did not run and pass in `green`.
    pub(in crate::plan) fn unanswered_by(&self, space: &Workspace, green: &Run) -> Vec<&str> {
        let failed = self.failed.iter().map(String::as_str);
        let (unloaded, mut tests): (Vec<_>, Vec<_>) =
            failed.clone().partition(|id| id.ends_with(UNLOADED));
        let count = green.tests.counts.map_or(0, |it| it.passed as usize);
        if green.tests.passed.len() < count.max(1) {
            // This runner names only what fails, so the numbers have to do.
            let distinct = tests.into_iter().map(without_variant).collect::<BTreeSet<_>>().len();
            let is_short = self.tests.is_some_and(|then| {
                count < then.passed as usize + distinct.max(unloaded.len().min(1))
            });
            return if is_short { failed.collect() } else { Vec::new() };
        }
        let passed: BTreeSet<_> =
            green.tests.passed.iter().map(|id| space.for_record(id)).collect();
        if tests.is_empty() {
            // The gate may pick no test from some of these files.
            let is_in = |file: &&str| {
                let rest =
                    passed.iter().filter_map(|id| id.strip_prefix(file.trim_end_matches(UNLOADED)));
                rest.into_iter()
                    .any(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
            };
            return if unloaded.iter().any(is_in) { Vec::new() } else { unloaded };
        }
        tests.retain(|id| !passed.contains(*id) && !passed.contains(without_variant(id)));
        tests
    }
}

/// Without what a runner adds to the name for each way in which one test failed.
fn without_variant(id: &str) -> &str {
    let id =
        id.rsplit_once(" #").filter(|(_, nth)| nth.parse::<u32>().is_ok()).map_or(id, |it| it.0);
    let is_dotted = !id.contains(STEP)
        && id.split(' ').next().is_some_and(|it| it.contains('.') && !it.contains('['));
    if is_dotted { id.split(' ').next().unwrap_or(id) } else { id }
}

/// The red runs of the task's gate with its tests and scripts as they are now, true ones first.
pub(in crate::plan) fn of(plan: &Plan, task: &Task, work: &Work) -> Vec<Red> {
    let Some((id, gate)) = plan.intent.gate_of(task) else { return Vec::new() };
    let root = plan.space.root.dir();
    let command = Stamp::of(&gate.run);
    let holds = |red: &Red| {
        let mut needed = take(
            root,
            &gate.run,
            &work.scope.files.iter().chain(red.probe.keys()).cloned().collect(),
        );
        narrow(&mut needed, root, &gate.run, &red.failed);
        needed.keys().all(|key| red.probe.contains_key(key))
            && red.probe.iter().all(|(key, then)| hash(root, key) == *then)
    };
    let mut reds = plan.state().gates.get(id).map(|it| it.reds.clone()).unwrap_or_default();
    reds.retain(|red| red.command == command && holds(red));
    reds.sort_by_key(|red| red.outcome == Outcome::Red);
    reds.reverse();
    reds
}

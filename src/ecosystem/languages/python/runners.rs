//! What pytest and unittest say of a run.

use crate::ecosystem::{
    junit,
    outcome::Counts,
    report::{Evidence, Reading, Runner, Status, number_after, number_before, tally},
    steps,
};

pub(super) const PYTEST: &[&str] = &["pytest", "py.test"];
pub(super) const UNITTEST: &[&str] =
    &["-m unittest", "manage.py test", "django test", "django-admin test", "runtests.py"];
pub(super) const ALL: &[Runner] =
    &[Runner { starts: PYTEST, read: pytest }, Runner { starts: UNITTEST, read: unittest }];

fn pytest(evidence: &Evidence) -> Option<Reading> {
    let printed = pytest_text(evidence);
    let has_begun = evidence.output.contains("= test session starts =");
    // Another runner's tests may call pytest, and mean it to fail.
    let is_ours = printed.ends > 0 || has_begun || evidence.starts(PYTEST);
    let leaves = steps::leaves(evidence.steps);
    let is_one_run = matches!(leaves[..], [only] if steps::arguments(only, PYTEST).is_some());
    // Each of several runs writes over the report of the one before.
    let is_usable = is_ours && (printed.ends < 2 || is_one_run);
    let report = if is_usable { junit::read(&evidence.reports("pytest", ".xml")) } else { None };
    let mut reading = match report {
        Some(mut report) => {
            for (_, status) in &mut report.cases {
                if *status == Status::Failed("collection failure".into()) {
                    *status = Status::Unloaded(String::new());
                }
            }
            report
        }
        None => printed,
    };
    let has_log = !evidence.reports("pytest", ".began").is_empty();
    let has_report = !evidence.reports("pytest", ".xml").is_empty();
    let is_stop = |line: &str| {
        line.starts_with('!')
            && ["stopping after", "Interrupted", "Exit:"].iter().any(|it| line.contains(it))
    };
    reading.is_cut_short |= reading.ends == 0 && (has_begun || has_log && !has_report)
        || reading.ends > 0 && evidence.output.lines().rev().take(6).any(is_stop);
    reading.if_it_ran()
}

fn pytest_text(evidence: &Evidence) -> Reading {
    let mut reading = Reading::default();
    for (line, _) in evidence.lines() {
        // Logs have lines that start with ERROR too, and no file of tests after it.
        let listed = line.strip_prefix("FAILED ").or_else(|| line.strip_prefix("ERROR "));
        let (node, message) =
            listed.map(|it| it.split_once(" - ").unwrap_or((it, ""))).unwrap_or_default();
        let (file, test) = node.split_once("::").unwrap_or((node, ""));
        if let Some(module) = file.strip_suffix(".py").filter(|it| !it.contains(':')) {
            // As the report spells it.
            let (names, parameters) = test.split_at(test.find('[').unwrap_or(test.len()));
            let id =
                format!("{}.{}{parameters}", module.replace('/', "."), names.replace("::", "."));
            match id.strip_suffix('.') {
                Some(module) => {
                    reading.cases.push((module.to_owned(), Status::Unloaded(String::new())));
                }
                None => reading.fail(id, message),
            }
        } else if let Some(counts) = pytest_summary(line) {
            reading.end(counts);
        }
    }
    reading
}

fn pytest_summary(line: &str) -> Option<Counts> {
    const LABELS: [&str; 8] =
        ["passed", "failed", "error", "errors", "skipped", "deselected", "xfailed", "xpassed"];
    let (summary, time) = line.trim_matches(['=', ' ']).rsplit_once(" in ")?;
    let is_time = time.split_once('s').is_some_and(|(seconds, _)| seconds.parse::<f32>().is_ok());
    let is_tally =
        summary.starts_with(|c: char| c.is_ascii_digit()) && number_before(summary, &LABELS) > 0;
    (is_time && (is_tally || summary == "no tests ran")).then(|| tally(summary))
}

fn unittest(evidence: &Evidence) -> Option<Reading> {
    let mut reading = Reading::default();
    let mut previous = "";
    for (line, after) in evidence.lines() {
        let heading = ["FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: "]
            .iter()
            .find_map(|it| line.strip_prefix(it));
        if let Some(test) = heading
            && previous.starts_with("==========")
        {
            let block = after
                .lines()
                .take_while(|it| !it.starts_with("==========") && !it.starts_with("Ran "));
            let mut errors = block.skip_while(|it| !it.starts_with("Traceback")).skip(1);
            let message = errors.find(|it| !it.starts_with(' ')).unwrap_or_default();
            match test.split_once(" (unittest.loader._FailedTest") {
                Some((module, _)) => {
                    reading.cases.push((module.to_owned(), Status::Unloaded(message.to_owned())));
                }
                None if test.starts_with("setUp") || test.starts_with("tearDown") => {
                    reading.stray(test, message);
                }
                None => reading.fail(unittest_id(test), message),
            }
        } else if let Some(test) = line.strip_suffix(" ... ok") {
            // A test's first line of documentation comes between its name and its result.
            let named =
                [test, previous].into_iter().find(|it| it.ends_with(')') && it.contains(" ("));
            reading.cases.extend(named.map(|test| (unittest_id(test), Status::Passed)));
        } else if line.starts_with("Ran ") && previous.starts_with("----------") {
            let verdict = after
                .trim_start()
                .lines()
                .next()
                .unwrap_or_default()
                .replace("expected failures", "");
            let failed = number_after(&verdict, &["failures", "errors", "successes"]);
            let all = number_before(line, &["test", "tests"]);
            reading.end(Counts::of_all(all, failed, number_after(&verdict, &["skipped"])));
        }
        if !line.is_empty() {
            previous = line;
        }
    }
    reading.is_presumed =
        reading.ends == 0 && evidence.starts(&UNITTEST[..4]) && evidence.is_unfiltered();
    reading.is_cut_short = reading.is_presumed
        || reading.counts.failed > 0 && evidence.starts(&["--failfast", "unittest -f"]);
    reading.if_it_ran()
}

/// From `name (module.Class.name) (subtest)`, where older versions leave out the second name.
fn unittest_id(test: &str) -> String {
    let Some((name, (class, subtest))) =
        test.split_once(" (").and_then(|(name, rest)| Some((name, rest.split_once(')')?)))
    else {
        return test.to_owned();
    };
    format!("{}.{name}{subtest}", class.strip_suffix(&format!(".{name}")).unwrap_or(class))
}

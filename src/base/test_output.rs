//! What a test run's output and exit status say.

use std::{fmt, time::Duration};

use serde::{Deserialize, Serialize};

use super::process::{End, Finished};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Green,
    Red,
    /// Red only because something did not build or import, so no assertion was seen to fail.
    WeakRed,
    NoTests,
    TimedOut,
    /// The program is missing, or was killed.
    Broken,
}

/// Skipped tests do not count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub passed: u32,
    pub failed: u32,
}

/// Reads one line of one runner's output. The second argument is the output after it.
type Reader = fn(&str, &str) -> Option<Counts>;
const READERS: [Reader; 7] = [cargo, pytest, unittest, go, jest, vitest, node];

const NOT_RUNNABLE: &[&str] = &[
    "Missing script:",
    "error: no such command:",
    ": No module named ",
    "No rule to make target",
    "ERR_PNPM_NO_SCRIPT",
    "could not determine executable to run",
    "] Error 127",
    "error Command \"",
];

const NOT_BUILT: &[&str] = &[
    "error: could not compile",
    "[build failed]",
    "[setup failed]",
    "ImportError",
    "ModuleNotFoundError",
    "SyntaxError",
    "AttributeError: module ",
    "NameError: ",
    " is not a function",
    "error during collection",
    "errors during collection",
    "Cannot find module",
    "ERR_MODULE_NOT_FOUND",
    "Test suite failed to run",
    "Failed to load url",
    "Failed Suites",
    "error TS",
];

const ASSERTED: &[&str] = &["AssertionError", "--- FAIL:", "panicked at", "expect(received)"];

pub fn judge(run: &Finished) -> (Outcome, Option<Counts>) {
    let counts = counts(&run.output);
    let has = |marks: &[&str]| marks.iter().any(|mark| run.output.contains(mark));
    let outcome = match run.end {
        End::TimedOut => Outcome::TimedOut,
        // From a shell: not executable, not found, and ended by SIGINT, SIGKILL or SIGTERM.
        End::Killed | End::Exited(126 | 127 | 130 | 137 | 143) => Outcome::Broken,
        End::Exited(0) => match counts {
            // A pipe or `|| true` hides the runner's status, but not its count.
            Some(Counts { failed: 1.., .. }) => Outcome::Red,
            Some(Counts { passed: 0, .. }) => Outcome::NoTests,
            _ => Outcome::Green,
        },
        End::Exited(_)
            if counts.is_none() && has(NOT_RUNNABLE) && !has(&["Error: No module named"]) =>
        {
            Outcome::Broken
        }
        End::Exited(_) if has(NOT_BUILT) && !has(ASSERTED) => Outcome::WeakRed,
        End::Exited(_) if counts == Some(Counts::default()) => Outcome::NoTests,
        End::Exited(_) => Outcome::Red,
    };
    (outcome, counts)
}

/// The sum of every summary in `output`. `None` if no known runner wrote one.
fn counts(output: &str) -> Option<Counts> {
    let mut total = None::<Counts>;
    let mut rest = output;
    while !rest.is_empty() {
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        // After `go test -v` has listed a package's tests, its `ok` line would count again.
        let repeats = line == "PASS" && after.starts_with("ok  \t");
        rest = if repeats { after.split_once('\n').map_or("", |(_, rest)| rest) } else { after };
        if let Some(counts) = READERS.iter().find_map(|read| read(line.trim_end(), after)) {
            let sum = total.get_or_insert_default();
            sum.passed = sum.passed.saturating_add(counts.passed);
            sum.failed = sum.failed.saturating_add(counts.failed);
        }
    }
    total
}

/// The sum of the numbers that stand before any of `labels`.
fn number_before(line: &str, labels: &[&str]) -> u32 {
    let words: Vec<_> =
        line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let pairs = words.windows(2).filter(|pair| labels.contains(&pair[1]));
    pairs.filter_map(|pair| pair[0].parse().ok()).fold(0, u32::saturating_add)
}

fn tally(line: &str) -> Counts {
    Counts {
        passed: number_before(line, &["passed", "xfailed", "xpassed"]),
        failed: number_before(line, &["failed", "error", "errors"]),
    }
}

fn cargo(line: &str, _: &str) -> Option<Counts> {
    let is_nextest = line.trim_start().starts_with("Summary [") && line.contains(" run: ");
    (line.starts_with("test result: ") || is_nextest).then(|| tally(line))
}

fn pytest(line: &str, _: &str) -> Option<Counts> {
    const LABELS: [&str; 8] =
        ["passed", "failed", "error", "errors", "skipped", "deselected", "xfailed", "xpassed"];
    let (summary, time) = line.trim_matches(['=', ' ']).rsplit_once(" in ")?;
    let is_time = time.split_once('s').is_some_and(|(seconds, _)| seconds.parse::<f32>().is_ok());
    let is_tally =
        summary.starts_with(|c: char| c.is_ascii_digit()) && number_before(summary, &LABELS) > 0;
    (is_time && (is_tally || summary == "no tests ran")).then(|| tally(summary))
}

fn unittest(line: &str, after: &str) -> Option<Counts> {
    let (ran, unit) = line.strip_prefix("Ran ")?.split_once(' ')?;
    let ran: u32 = ran
        .parse()
        .ok()
        .filter(|_| unit.starts_with("test in ") || unit.starts_with("tests in "))?;
    let verdict = after.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let count = |key: &str| {
        let mut parts = verdict.split(['(', ',', ')']);
        parts.find_map(|part| part.trim().strip_prefix(key)?.parse().ok()).unwrap_or(0_u32)
    };
    let failed = count("failures=").saturating_add(count("errors="));
    Some(Counts { passed: ran.saturating_sub(failed).saturating_sub(count("skipped=")), failed })
}

/// Without `-v`, Go says only that a package passed. That counts as one test.
fn go(line: &str, _: &str) -> Option<Counts> {
    let counts = |passed, failed| Some(Counts { passed, failed });
    match line {
        "testing: warning: no tests to run" => counts(0, 0),
        _ if line.starts_with("--- PASS: ") => counts(1, 0),
        _ if line.starts_with("--- FAIL: ") => counts(0, 1),
        _ if line.starts_with("--- SKIP: ") || line.ends_with("\t[no test files]") => counts(0, 0),
        _ if line.starts_with("ok  \t") => {
            counts(u32::from(!line.contains("[no tests to run]")), 0)
        }
        _ => None,
    }
}

fn jest(line: &str, _: &str) -> Option<Counts> {
    let is_summary = line.starts_with("Tests: ") && line.ends_with(" total");
    (is_summary || line.starts_with("No tests found")).then(|| tally(line))
}

fn vitest(line: &str, _: &str) -> Option<Counts> {
    (line.trim_start().starts_with("Tests  ") || line.starts_with("No test files found"))
        .then(|| tally(line))
}

fn node(line: &str, _: &str) -> Option<Counts> {
    let (label, number) = line.strip_prefix(['#', 'ℹ'])?.trim_start().split_once(' ')?;
    match (label, number.trim().parse().ok()?) {
        ("pass", passed) => Some(Counts { passed, failed: 0 }),
        ("fail", failed) => Some(Counts { passed: 0, failed }),
        _ => None,
    }
}

impl Outcome {
    pub fn word(self) -> &'static str {
        match self {
            Self::Green => "green",
            Self::Red | Self::WeakRed => "red",
            Self::NoTests | Self::TimedOut | Self::Broken => "void",
        }
    }

    pub fn is_red(self) -> bool {
        matches!(self, Self::Red | Self::WeakRed)
    }
}

/// An outcome with its figures, as in `green (3 passed, 0 failed, 0.2 s)`.
pub fn describe(outcome: Outcome, tests: Option<Counts>, took: Duration) -> String {
    let tests = tests.map_or_else(String::new, |tests| format!("{tests}, "));
    format!("{outcome} ({tests}{:.1} s)", took.as_secs_f64())
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Green => "green",
            Self::Red => "red",
            Self::WeakRed => "red (weak: it did not build or import)",
            Self::NoTests => "void: zero tests ran",
            Self::TimedOut => "void: it timed out",
            Self::Broken => "void: its program is missing or was killed",
        })
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed, {} failed", self.passed, self.failed)
    }
}

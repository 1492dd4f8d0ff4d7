//! What a run's exit status, output and reports add up to.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::Path,
    time::Duration,
};

use serde::{Deserialize, Serialize};

use super::{
    Profile, all,
    report::{Evidence, Reading, Status, number_before},
    steps,
};
use crate::base::{process::End, redact, shell::Call, words};

const MOST_COMPLAINTS: usize = 2000;

/// Journals store this.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Green,
    Red,
    /// Red only because something did not build or import, so no assertion was seen to fail.
    WeakRed,
    NoTests,
    TimedOut,
    /// The program is missing, or ended before its tests did.
    Broken,
}

/// Skipped tests do not count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub passed: u32,
    pub failed: u32,
}

/// How much a run says about the tests that it does not name as failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reach {
    Whole,
    /// All tests ran, and their failure kept the command from its later steps.
    WholeTests,
    CutShort,
    /// No known runner spoke.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    Test,
    /// A file or package whose tests never started.
    Unloaded,
    Stray,
    /// A line of output, from a command that named no test.
    Output,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub source: Source,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judged {
    pub outcome: Outcome,
    pub counts: Option<Counts>,
    pub reach: Reach,
    /// By identity.
    pub failures: BTreeMap<String, Failure>,
    /// Empty if the runner names only what fails. Too many to keep with the rest.
    #[serde(skip)]
    pub passed: BTreeSet<String>,
    #[serde(default)]
    pub skipped: BTreeSet<String>,
}

/// `top` is the folder whose path identities must not hold, so that a copy gives the same ones.
pub fn judge(end: End, evidence: &Evidence, top: &Path) -> Judged {
    let untangled = all().find_map(|language| language.untangled(evidence.output));
    let evidence =
        Evidence { output: untangled.as_deref().unwrap_or(evidence.output), ..*evidence };
    let reading = read(&evidence);
    let outcome = outcome(end, reading.as_ref(), &evidence);
    let mut judged = Judged {
        outcome,
        counts: reading.as_ref().filter(|it| it.ends > 0).map(|it| it.counts),
        reach: reading.as_ref().map_or(Reach::Unknown, |it| reach(end, it, &evidence)),
        failures: BTreeMap::new(),
        passed: BTreeSet::new(),
        skipped: BTreeSet::new(),
    };
    let inside = format!("{}/", top.display());
    let top = top.to_string_lossy();
    let plain = |text: &str| words::cut(&text.replace(&inside, "").replace(&*top, "."), 300);
    let mut failures = Failures::default();
    for (id, status) in reading.into_iter().flat_map(|it| it.cases) {
        let id = plain(&id);
        match status {
            Status::Passed => {
                judged.passed.insert(redact::secrets(&id));
            }
            Status::Skipped => {
                judged.skipped.insert(redact::secrets(&id));
            }
            Status::Failed(message) => failures.add(&id, Source::Test, &plain(&message)),
            Status::Stray(message) => failures.add(&id, Source::Stray, &plain(&message)),
            Status::Unloaded(message) => failures.add(&id, Source::Unloaded, &plain(&message)),
        }
    }
    let named = failures.by_id.len();
    let counted = judged.counts.map_or(0, |it| it.failed as usize);
    if named < counted {
        judged.reach = Reach::CutShort;
    }
    if outcome.is_red() && named < counted.max(1) {
        for line in complaints(evidence.output) {
            // Line numbers and times change without meaning anything.
            let id: String = plain(line).chars().filter(|c| !c.is_ascii_digit()).collect();
            failures.add(&words::one_line(&id), Source::Output, "");
        }
        if failures.by_id.is_empty() {
            failures.add("its exit status", Source::Output, "");
        }
    }
    Judged { failures: failures.by_id, ..judged }
}

/// Those that share an identity are numbered.
#[derive(Default)]
struct Failures {
    by_id: BTreeMap<String, Failure>,
    repeats: BTreeMap<String, usize>,
}

impl Failures {
    fn add(&mut self, id: &str, source: Source, message: &str) {
        let id = redact::secrets(id);
        let nth = self.repeats.entry(id.clone()).or_default();
        *nth += 1;
        let id = if *nth > 1 { format!("{id} #{nth}") } else { id };
        self.by_id.insert(id, Failure { source, message: redact::secrets(message) });
    }
}

/// A script can start any runner. Where all is known to be runners, what looks like another one's
/// summary is something that a test printed.
fn read(evidence: &Evidence) -> Option<Reading> {
    let leaves = steps::leaves(evidence.steps);
    let is_known = !leaves.is_empty() && leaves.iter().all(|call| steps::starts_runner(call));
    let runners = all().flat_map(|language| language.profile().runners);
    let mut readings: Vec<_> =
        runners.filter_map(|it| Some((evidence.starts(it.starts), (it.read)(evidence)?))).collect();
    if readings.iter().any(|(_, reading)| !reading.is_presumed) {
        readings.retain(|(_, reading)| !reading.is_presumed);
    }
    if is_known && readings.iter().any(|(is_named, _)| *is_named) {
        readings.retain(|(is_named, _)| *is_named);
    }
    readings.into_iter().map(|(_, reading)| reading).reduce(|mut sum, reading| {
        sum.cases.extend(reading.cases);
        sum.counts.add(reading.counts);
        sum.ends += reading.ends;
        sum.is_cut_short |= reading.is_cut_short;
        sum
    })
}

/// Whether a failure's message says that something did not build or import.
pub(crate) fn is_unbuilt(message: &str) -> bool {
    says(message, |it| it.unbuilt)
}

fn says(output: &str, marks: fn(&Profile) -> &'static [&'static str]) -> bool {
    all().flat_map(|language| marks(language.profile())).any(|mark| output.contains(mark))
}

fn outcome(end: End, reading: Option<&Reading>, evidence: &Evidence) -> Outcome {
    let output = evidence.output;
    // Some tools pass on the shell's complaint, and not its exit status.
    let is_not_found = |call: &Call| {
        ["not found", "command not found"]
            .iter()
            .any(|it| output.contains(&format!(" {}: {it}", call.program())))
    };
    let says = |marks: fn(&Profile) -> _| says(output, marks);
    let counts = reading.filter(|it| it.ends > 0).map(|it| it.counts);
    let has_failed = reading.is_some_and(|it| {
        it.counts.failed > 0
            || it.cases.iter().any(|it| matches!(it.1, Status::Unloaded(_) | Status::Stray(_)))
    });
    match end {
        End::TimedOut => Outcome::TimedOut,
        End::Killed | End::Flooded => Outcome::Broken,
        // From a shell: not executable, not found, and ended by SIGINT, SIGKILL or SIGTERM.
        End::Exited(126 | 127 | 130 | 137 | 143) if !has_failed => Outcome::Broken,
        // A pipe or `|| true` hides the runner's status, but not its count.
        End::Exited(0) if !has_failed => match counts {
            _ if reading.is_some_and(|it| it.is_cut_short) => Outcome::Broken,
            Some(Counts { passed: 0, .. }) => Outcome::NoTests,
            _ => Outcome::Green,
        },
        End::Exited(_)
            if counts.is_none()
                && (says(|it| it.missing) || evidence.steps.iter().any(is_not_found))
                && !output.contains("Error: No module named") =>
        {
            Outcome::Broken
        }
        End::Exited(_) if says(|it| it.unbuilt) && !says(|it| it.asserted) => Outcome::WeakRed,
        End::Exited(_) if counts == Some(Counts::default()) && !has_failed => Outcome::NoTests,
        End::Exited(_) => Outcome::Red,
    }
}

fn reach(end: End, reading: &Reading, evidence: &Evidence) -> Reach {
    let work = steps::leaves(evidence.steps);
    let runs = work.iter().filter(|call| steps::starts_runner(call)).count();
    match end {
        _ if reading.is_cut_short => Reach::CutShort,
        End::Exited(0) => Reach::Whole,
        End::Exited(_) if reading.ends < runs || says(evidence.output, |it| it.stopped) => {
            Reach::CutShort
        }
        End::Exited(_) if runs > 0 && work.last().is_some_and(|it| !steps::starts_runner(it)) => {
            Reach::WholeTests
        }
        End::Exited(_) => Reach::Whole,
        End::TimedOut | End::Killed | End::Flooded => Reach::CutShort,
    }
}

/// The lines in which a compiler or a script says what is wrong.
fn complaints(output: &str) -> impl Iterator<Item = &str> {
    const PASSING: [&str; 9] =
        ["npm ", "✓", "✔", "ok ", "test ", "=== ", "--- PASS", "# Subtest", "PASS"];
    const SUMS: [&str; 5] = ["error", "errors", "problem", "problems", "previous"];
    let complains = |line: &&str| {
        let lower = line.to_lowercase();
        let is_located = line.split(':').skip(1).take(2).any(|it| it.parse::<u32>().is_ok())
            && !line.starts_with("at ")
            && line.contains(": ");
        (is_located || ["error", "fail", "not ok"].iter().any(|word| lower.contains(word)))
            && !PASSING.iter().any(|start| line.starts_with(start))
            // A sum changes its wording with its number.
            && (is_located || number_before(line, &SUMS) == 0)
    };
    output.lines().map(str::trim).filter(complains).take(MOST_COMPLAINTS)
}

impl Judged {
    /// Whether every test that is meant to run has run.
    pub fn is_whole(&self) -> bool {
        self.reach != Reach::CutShort && self.failures.values().all(|it| it.source == Source::Test)
    }

    pub fn failed_tests(&self) -> impl Iterator<Item = &str> {
        self.failures.iter().filter(|it| it.1.source == Source::Test).map(|it| &**it.0)
    }
}

impl Counts {
    pub fn all(self) -> u32 {
        self.passed.saturating_add(self.failed)
    }

    pub fn add(&mut self, more: Self) {
        self.passed = self.passed.saturating_add(more.passed);
        self.failed = self.failed.saturating_add(more.failed);
    }

    /// For a summary that gives the total.
    pub fn of_all(all: u32, failed: u32, skipped: u32) -> Self {
        Self { passed: all.saturating_sub(failed).saturating_sub(skipped), failed }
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
pub(crate) fn describe(outcome: Outcome, tests: Option<Counts>, took: Option<Duration>) -> String {
    let figures =
        [tests.map(|it| it.to_string()), took.map(|it| format!("{:.1} s", it.as_secs_f64()))];
    match figures.into_iter().flatten().collect::<Vec<_>>().join(", ") {
        figures if figures.is_empty() => outcome.to_string(),
        figures => format!("{outcome} ({figures})"),
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Green => "green",
            Self::Red => "red",
            Self::WeakRed => "red (on missing or unbuilt code)",
            Self::NoTests => "void: zero tests ran",
            Self::TimedOut => "void: it timed out",
            Self::Broken => "void: its program is missing or did not reach its end",
        })
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed, {} failed", self.passed, self.failed)
    }
}

//! What a test runner says of a run, in terms that are the same for all of them.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{
    files::{self, Filling},
    mismatch,
    outcome::Counts,
};
use crate::base::{fs::names_in, log, shell::Call};

/// Between the parts of a test's identity: its file or package, its groups, its name.
pub(crate) const STEP: &str = " › ";

pub struct Runner {
    /// The ways to start it, each as words that a call holds in this order.
    pub starts: &'static [&'static str],
    /// `None` if nothing shows that it ran.
    pub read: fn(&Evidence) -> Option<Reading>,
}

/// What a run left behind.
pub struct Evidence<'a> {
    pub output: &'a str,
    /// The command, with its scripts and recipes spelt out.
    pub steps: &'a [Call],
    /// `None` for a run that somebody else started.
    pub files: Option<Files<'a>>,
}

#[derive(Clone, Copy)]
pub struct Files<'a> {
    /// The folder that runners were asked to report into.
    pub reports: &'a Path,
    /// The project that it ran in.
    pub root: &'a Path,
    pub began: SystemTime,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Passed,
    Skipped,
    /// With its first message.
    Failed(String),
    /// A file or package whose tests never started. Their identities would begin with its own.
    Unloaded(String),
    /// A failure of no single test: in a hook, say, or a crash.
    Stray(String),
}

#[derive(Debug, Default)]
pub struct Reading {
    /// By identity. Some runners name only the tests that fail.
    pub cases: Vec<(String, Status)>,
    pub counts: Counts,
    /// How many times the runner came to its summary.
    pub ends: usize,
    /// It left out tests: at a failure, or because its process ended.
    pub is_cut_short: bool,
    /// Only the command says that it ran. It may have handed over to another runner.
    pub is_presumed: bool,
}

impl Reading {
    /// For a runner that began, and never came to its summary.
    pub fn cut_short() -> Self {
        Self { is_cut_short: true, ..Self::default() }
    }

    /// Names a test, and counts it.
    pub fn count(&mut self, id: String, status: Status) {
        match status {
            Status::Passed => self.counts.add(Counts { passed: 1, failed: 0 }),
            Status::Failed(_) | Status::Unloaded(_) | Status::Stray(_) => {
                self.counts.add(Counts { passed: 0, failed: 1 });
            }
            Status::Skipped => {}
        }
        self.cases.push((id, status));
    }

    /// Takes in a summary line's figures.
    pub fn end(&mut self, counts: Counts) {
        self.counts.add(counts);
        self.ends += 1;
    }

    pub fn fail(&mut self, id: impl Into<String>, message: &str) {
        self.cases.push((id.into(), Status::Failed(mismatch::headline(message))));
    }

    pub fn stray(&mut self, id: impl Into<String>, message: &str) {
        self.cases.push((id.into(), Status::Stray(first_line(message).to_owned())));
    }

    pub fn if_it_ran(self) -> Option<Self> {
        (self.ends > 0 || self.is_cut_short).then_some(self)
    }
}

impl Evidence<'_> {
    /// Each line, with the output after it.
    pub fn lines(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut rest = self.output;
        std::iter::from_fn(move || {
            if rest.is_empty() {
                return None;
            }
            let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
            rest = after;
            Some((line.trim_end(), after))
        })
    }

    /// Whether the command is known to start one of these.
    pub fn starts(&self, starts: &[&str]) -> bool {
        self.steps.iter().any(|call| super::steps::arguments(call, starts).is_some())
    }

    /// Whether all that the command printed is in the output.
    pub fn is_unfiltered(&self) -> bool {
        let hides = |call: &Call| {
            call.outputs.iter().chain(&call.appends).any(|it| !it.text.starts_with("/dev/fd/"))
                || super::steps::is_filter(call)
        };
        !self.steps.iter().any(hides)
    }

    /// The texts of the reports whose names start and end so.
    pub fn reports(&self, start: &str, end: &str) -> Vec<String> {
        let Some(Files { reports, .. }) = self.files else { return Vec::new() };
        let mut names = names_in(reports).unwrap_or_default();
        names.retain(|name| name.starts_with(start) && name.ends_with(end));
        names.iter().filter_map(|name| read(&reports.join(name))).collect()
    }

    /// The texts of the files with `ending` that the run wrote below any folder named `folder`.
    pub fn reports_in_project(&self, folder: &str, ending: &str) -> Vec<String> {
        let Some(Files { root, began, .. }) = self.files else { return Vec::new() };
        let mut walk = ignore::WalkBuilder::new(root);
        walk.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp).filter_entry(
            |entry| {
                !["src", "classes"].iter().any(|name| entry.file_name() == *name)
                    && files::filling_of(entry.path()).is_none_or(|it| it == Filling::Build)
            },
        );
        let is_report = |path: &PathBuf| {
            path.to_string_lossy().ends_with(ending)
                && path.strip_prefix(root).is_ok_and(|it| it.iter().any(|name| name == folder))
                && path.metadata().and_then(|it| it.modified()).is_ok_and(|time| time >= began)
        };
        let paths = walk.build().flatten().map(|entry| entry.into_path()).filter(is_report);
        paths.filter_map(|path| read(&path)).collect()
    }
}

fn read(path: &Path) -> Option<String> {
    log::ok("read a report", fs::read(path)).map(|it| String::from_utf8_lossy(&it).into_owned())
}

pub(crate) fn first_line(text: &str) -> &str {
    text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default()
}

fn words(line: &str) -> Vec<&str> {
    line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

/// The sum of the numbers that stand before any of `labels`.
pub(crate) fn number_before(line: &str, labels: &[&str]) -> u32 {
    let words = words(line);
    let pairs = words.windows(2).filter(|pair| labels.contains(&pair[1]));
    pairs.filter_map(|pair| pair[0].parse().ok()).fold(0, u32::saturating_add)
}

/// The sum of the numbers that stand after any of `labels`.
pub(crate) fn number_after(line: &str, labels: &[&str]) -> u32 {
    let words = words(line);
    let pairs = words.windows(2).filter(|pair| labels.contains(&pair[0]));
    pairs.filter_map(|pair| pair[1].parse().ok()).fold(0, u32::saturating_add)
}

/// For summaries such as `1 failed, 2 passed`.
pub(crate) fn tally(line: &str) -> Counts {
    Counts {
        passed: number_before(line, &["passed", "xfailed", "xpassed"]),
        failed: number_before(line, &["failed", "error", "errors"]),
    }
}

/// What follows the number in a line such as `  1) name`.
pub(crate) fn numbered(line: &str) -> Option<&str> {
    let (number, rest) = line.trim_start().split_once(") ")?;
    number.parse::<u32>().ok().map(|_| rest)
}

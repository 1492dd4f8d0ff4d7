//! The one record of a run, whoever started it.

use std::{
    path::Path,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

use crate::{
    base::{
        process::{self, End, Finished},
        words,
    },
    ecosystem::{
        self,
        outcome::{self, Failure, Judged, Outcome, Reach, Source},
        report::Evidence,
    },
    mask::Masker,
};

const TAIL_LINES: usize = 25;
const MOST_NAMED: usize = 5;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    pub tests: Judged,
    pub end: End,
    /// The end of its output, with the first failure.
    pub tail: String,
    /// `None` if somebody else started it.
    pub took: Option<Duration>,
    pub ended: SystemTime,
}

impl Run {
    /// `top` is the folder that test names and messages are given from.
    pub fn of(finished: &Finished, evidence: &Evidence, top: &Path) -> Self {
        let mut tests = outcome::judge(finished.end, evidence, top);
        // Failures may have been named in the part that was not read.
        if finished.output.len() as u64 > process::KEPT_BYTES * 9 / 10 && tests.outcome.is_red() {
            tests.reach = Reach::CutShort;
        }
        let marks: Vec<_> = ecosystem::all().flat_map(|it| it.profile().failing).copied().collect();
        Self {
            tests,
            end: finished.end,
            tail: finished.tail_from(&marks, TAIL_LINES),
            took: evidence.files.map(|_| finished.took),
            ended: SystemTime::now(),
        }
    }

    /// A run is stored, and quoted to a model.
    pub fn masked(mut self, masker: &Masker) -> Self {
        masker.mask_in_place(&mut self.tail);
        let mask = |(mut id, mut failure): (String, Failure)| {
            masker.mask_in_place(&mut id);
            masker.mask_in_place(&mut failure.message);
            (id, failure)
        };
        self.tests.failures = self.tests.failures.into_iter().map(mask).collect();
        let mask_id = |mut id: String| {
            masker.mask_in_place(&mut id);
            id
        };
        self.tests.passed = self.tests.passed.into_iter().map(mask_id).collect();
        self
    }

    pub fn outcome(&self) -> Outcome {
        self.tests.outcome
    }

    pub fn is_flood(&self) -> bool {
        self.end == End::Flooded
    }

    pub fn began(&self) -> SystemTime {
        self.ended - self.took.unwrap_or_default()
    }

    /// As in `green (3 passed, 0 failed, 0.2 s)`.
    pub fn describe(&self) -> String {
        match self.end {
            End::Flooded => {
                format!("void: it was ended for printing over {} MB", process::MOST_BYTES >> 20)
            }
            _ => outcome::describe(self.outcome(), self.tests.counts, self.took),
        }
    }

    pub fn summary(&self, line: &str) -> String {
        format!("`{}` is {}", words::clip(line, 160), self.describe())
    }

    /// The `failed_tests`, and then the tail.
    pub fn account(&self, chosen: impl Fn(&str) -> bool) -> String {
        [self.failed_tests(chosen), vec![self.tail.clone()]].concat().join("\n")
    }

    /// The first few of those that are `chosen`, each in a line with its message.
    pub fn failed_tests(&self, chosen: impl Fn(&str) -> bool) -> Vec<String> {
        let is_named =
            |(id, failure): &(&String, &Failure)| failure.source != Source::Output && chosen(id);
        let named: Vec<_> = self.tests.failures.iter().filter(is_named).collect();
        let lines = named.iter().take(MOST_NAMED).map(|(id, Failure { message, .. })| {
            words::clip(format!("✗ {id}: {message}").trim_end_matches([':', ' ']), 300)
        });
        let mut lines: Vec<_> = lines.collect();
        if named.len() > MOST_NAMED {
            lines.push(format!("✗ and {} more", named.len() - MOST_NAMED));
        }
        lines
    }
}

//! Whose doing it is that a run on a branch is not green.

use std::collections::BTreeSet;

use super::{Cause, Line, known::Known};
use crate::{
    base::{RelPath, words},
    checks::{
        change::Change,
        compare::{Age, Comparison, Past},
        findings::{Finding, Findings, Kind, Tried},
    },
    ecosystem::{
        files,
        outcome::{Outcome, Source},
        roles::Role,
        suites::{Purpose, Suite},
    },
};

/// Each takes a search, and GitHub shows no more annotations of a step.
const MOST_PLACED: usize = 10;

pub(super) struct Failures<'a> {
    pub change: &'a Change<'a>,
    /// Every suite that the branch has.
    pub present: &'a [Suite],
    pub comparison: Comparison<'a>,
    pub findings: Findings,
}

impl Failures<'_> {
    /// For each run, in order.
    pub(super) fn weigh(&mut self, tried: &Tried) -> Line {
        let mut line = Line::of(tried);
        if tried.run.outcome() != Outcome::Green {
            line.cause = Some(self.cause_of(tried));
        }
        self.comparison.note(&tried.command, &tried.run);
        line
    }

    fn cause_of(&mut self, tried: &Tried) -> Cause {
        let Tried { suite, command, run } = tried;
        let has_run_tests = run.tests.counts.is_some_and(|it| it.all() > 0);
        if !has_run_tests && !self.present.contains(suite) {
            self.findings.list.push(self.gone(suite));
            return Cause::Gone;
        }
        let why = match self.comparison.age(command, run, &mut Past::default()) {
            Age::New(ids) => {
                self.findings.list.extend(self.broken(tried, &ids));
                return Cause::New;
            }
            Age::Doubtful(why) => format!("The base gives the same, but {why}"),
            Age::Unknown(why) => format!("It could not be compared with the base: {why}"),
            Age::Old => {
                if let Some(why) = self.doubt(tried) {
                    format!("The base gives the same, but {why}")
                } else {
                    self.findings.list.push(old(tried));
                    return Cause::Old;
                }
            }
        };
        self.findings.unchecked.push(format!("{}. {why}", state(tried)));
        Cause::Unknown
    }

    /// Why the same result on the base says nothing for the branch.
    fn doubt(&self, Tried { suite, run, .. }: &Tried) -> Option<String> {
        let has_passed_some = run.tests.counts.is_some_and(|it| it.passed > 0);
        let is_telling = match run.outcome() {
            Outcome::Red => true,
            Outcome::WeakRed => has_passed_some || suite.purpose == Purpose::Quality,
            _ => false,
        };
        if !is_telling {
            return Some("no test was seen to run".into());
        }
        let bears = |file: &&RelPath| {
            files::settings_of(file).is_some()
                && (file.is_within(&suite.dir) || suite.dir.is_within(&file.parent()))
        };
        let settings = self.change.edits.iter().map(|it| &it.file).find(bears)?;
        Some(format!("{settings} has changed, and the base ran with the branch's packages"))
    }

    fn gone(&self, suite: &Suite) -> Finding {
        let line = suite.line();
        let text = format!("`{line}` checks the base, and the branch has no such command");
        let finding = Finding::new(Kind::Gone, text).about(&line);
        if !suite.dir.under(self.change.root.dir()).is_dir() {
            return finding.into_note();
        }
        let edits = self.change.edits.iter().filter(|it| it.before.is_some());
        let named = edits.clone().find(|it| words::has_word(&line, &it.file));
        let mut settings = edits.filter(|it| it.role == Role::Settings);
        match named.or_else(|| settings.find(|it| it.file.parent() == suite.dir)) {
            Some(edit) => finding.at(&edit.file, None),
            None => finding,
        }
    }

    fn broken(&self, tried: &Tried, ids: &BTreeSet<String>) -> Vec<Finding> {
        let failures = tried.run.tests.failures.iter();
        let named = failures.filter(|(id, it)| ids.contains(*id) && it.source != Source::Output);
        let mut findings = Vec::new();
        for (id, failure) in named {
            let text = format!("`{id}` fails: {}", failure.message);
            let finding = Finding::new(Kind::Broken, text.trim_end_matches([':', ' ']).into());
            let is_placed = findings.len() < MOST_PLACED;
            let test = if is_placed { Known::find(self.change.root.dir(), id) } else { None };
            findings.push(match test {
                Some(test) => finding.about(&test.name).at(&test.file, Some(test.line)),
                None => finding.about(id),
            });
        }
        if findings.is_empty() {
            let text = format!("{}, in a way that it is not on the base", state(tried));
            findings.push(Finding::new(Kind::Broken, text));
        }
        findings
    }
}

fn state(tried: &Tried) -> String {
    format!("`{}` is {}", words::clip(tried.command.line(), 160), tried.run.outcome())
}

fn old(tried: &Tried) -> Finding {
    let failures = tried.run.tests.failures.iter().filter(|it| it.1.source != Source::Output);
    let named: Vec<_> = failures.map(|(id, _)| format!("`{id}`")).collect();
    let text = match &named[..] {
        [] => format!("{} on the base too", state(tried)),
        named => format!("{} failed on the base too", words::some_of(named, 5)),
    };
    Finding::new(Kind::Broken, text).into_note()
}

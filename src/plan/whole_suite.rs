//! The project's own tests, which closing a plan runs beside the gates.

use std::time::{Duration, Instant};

use super::{
    Plan,
    fact::{Looked, SuiteRun},
    gate::{self, Watcher},
};
use crate::{
    base::{Result, words},
    checks::{
        compare::{Age, Comparison, Past},
        executor::{Job, Place},
        findings::{Finding, Findings, Kind, Tried},
        run::Run,
        suites,
    },
    ecosystem::{
        outcome::Outcome,
        suites::{Purpose, Suite},
    },
    snapshot::baseline::Start,
};

/// What they showed.
#[derive(Default)]
pub(super) struct WholeSuite {
    pub tried: Vec<Tried>,
    pub findings: Findings,
    /// The runs with failures that are new. No answer lifts those.
    pub broken: Vec<Looked>,
    /// An account of each of them.
    pub accounts: Vec<String>,
}

pub(super) fn commands(plan: &Plan) -> Vec<Suite> {
    let all = suites::for_everything(plan.space).unwrap_or_default();
    all.into_iter().filter(|suite| suite.purpose == Purpose::Tests).collect()
}

impl WholeSuite {
    pub(super) fn run(plan: &Plan, start: Option<&Start>, watcher: Watcher) -> Result<Self> {
        const DAY: u64 = 24 * 3600;
        let root = &plan.space.root;
        let approved = plan.approved_commands()?;
        let timeout = Duration::from_secs(plan.space.config.plans.gate_timeout.min(DAY));
        let mut whole = Self::default();
        for suite in commands(plan) {
            let line = suite.line();
            let Some(command) = approved.vouch_for(&line) else {
                let why = format!("the whole suite, since `{line}` is not approved here");
                whole.findings.unchecked.push(why);
                continue;
            };
            let job = Job {
                progress: &|took, last| watcher(&line, took, last),
                ..Job::quiet(&command, Place::Live(root), timeout)
            };
            let run = gate::green_already(plan, &line).map_or_else(|| job.run(), Ok)?;
            plan.present.forget();
            if run.outcome() != Outcome::Green {
                let age = start.map_or(Age::Old, |start| {
                    let deadline = Instant::now() + timeout * 4;
                    let mut comparison = Comparison::new(root, start, timeout, deadline);
                    comparison.age(&command, &run, &mut Past::default())
                });
                whole.add_failure(plan, &line, &run, age);
            }
            whole.tried.push(Tried { suite, command, run });
        }
        Ok(whole)
    }

    fn add_failure(&mut self, plan: &Plan, line: &str, run: &Run, age: Age) {
        let summary = run.summary(line);
        let finding =
            |more: &str| Finding::new(Kind::Broken, format!("{summary}{more}")).about("suite");
        match age {
            Age::Old => self.findings.list.push(finding(", as it was before the plan").into_note()),
            Age::Doubtful(why) | Age::Unknown(why) => {
                let doubt = format!(", and whether that is new is not known: {why}");
                self.findings.list.push(finding(&doubt));
            }
            Age::New(tests) => {
                let names = words::some_of(&tests.iter().collect::<Vec<_>>(), 3);
                let finding = finding(&format!(" since the plan began. {names}"));
                let text = plan.space.for_record(&finding.saying());
                self.broken.push(Looked { text, is_open: true, ..Looked::default() });
                self.accounts.push(format!(
                    "The whole suite has new failures, which have to be mended. {summary}:\n{}",
                    run.account(|id| tests.contains(id))
                ));
            }
        }
    }

    pub(super) fn for_record(&self, plan: &Plan) -> Vec<SuiteRun> {
        let record = |Tried { command, run, .. }: &Tried| SuiteRun {
            command: plan.space.for_record(command.line()),
            outcome: run.outcome(),
            tests: run.tests.counts,
        };
        self.tried.iter().map(record).collect()
    }
}

//! Closing a plan: every gate, the project's whole suite, the findings and the verdicts.

use std::time::{Duration, Instant};

use super::{
    Plan,
    approval::Answer,
    fact::{ApprovedBy, Examination, Fact, Looked, Request, SuiteRun},
    fold::{Life, Progress},
    gate::{Ran, Reuse, Watcher},
    id::GateId,
    intent::Task,
    scrutiny::Answers,
};
use crate::{
    base::{Error, Result, blob, words},
    checks::{
        compare::{Age, Comparison, Past},
        executor::{Job, Place},
        findings::{Finding, Findings, Kind, Tried},
        suites,
    },
    ecosystem::{
        outcome::Outcome,
        suites::{Purpose, Suite},
    },
    host,
    snapshot::baseline::Start,
    state::event::Stamp,
};

/// How an attempt to close a plan ended.
pub(crate) enum Ending {
    Answered(Answer),
    /// With the runs that were not green.
    GatesFailed(Vec<Ran>),
    /// With the findings, and what to do about them.
    Unanswered(String),
}

/// What the project's own suite showed.
#[derive(Default)]
struct Whole {
    tried: Vec<Tried>,
    findings: Findings,
    /// An account of each run with failures that are new. No answer lifts those.
    broken: Vec<(Looked, String)>,
}

impl Plan<'_> {
    /// If all is green and no finding is open, asks the user.
    pub(crate) fn close(&mut self, answers: &Answers, watcher: Watcher) -> Result<Ending> {
        if let Some(answer) = self.already_over(Life::Closed)? {
            return Ok(Ending::Answered(answer));
        }
        self.take_up()?;
        self.require_finished_tasks()?;
        let runs = self.run_gates(&self.binding_gates(), Reuse::Green, watcher)?;
        let failed: Vec<_> =
            runs.iter().filter(|it| it.outcome() != Outcome::Green).cloned().collect();
        if !failed.is_empty() {
            return Ok(Ending::GatesFailed(failed));
        }
        let start = self.beginning()?;
        let whole = self.run_whole_suite(start.as_ref(), watcher)?;
        let suites = whole.tried.iter().map(|it| self.suite_run(it)).collect();
        let mut findings = whole.findings;
        if let Some(start) = &start {
            findings.add(self.findings_of_plan(start, &runs, whole.tried, watcher)?);
        }
        let scrutiny = self.scrutinise(findings, answers, &[])?;
        let (broken, accounts): (Vec<_>, Vec<_>) = whole.broken.into_iter().unzip();
        let examination = Examination {
            code: self.code_stamp()?,
            suites,
            looked: [broken, scrutiny.looked.clone()].concat(),
            unplanned: start.iter().flat_map(|it| self.unplanned(it)).collect(),
        };
        if self.last_examination()?.as_ref() != Some(&examination) {
            self.record(Fact::Examined(examination))?;
        }
        if !accounts.is_empty() || scrutiny.is_open() {
            let parts = accounts.into_iter().chain(scrutiny.is_open().then(|| scrutiny.account()));
            return Ok(Ending::Unanswered(parts.collect::<Vec<_>>().join("\n")));
        }
        let request = Request::Close { work: self.work_stamp(), looked: Vec::new() };
        let answer = if self.verdicts()?.iter().any(|(_, it)| it.needs_acceptance()) {
            // Nobody accepts that in advance, or without having seen it.
            self.submit(request, None)
        } else if self.may_close_itself() {
            self.submit(request, Some(ApprovedBy::InAdvance))
        } else {
            self.ask(request)
        };
        answer.map(Ending::Answered)
    }

    fn require_finished_tasks(&self) -> Result<()> {
        let (id, open): (_, Vec<_>) = (&self.id, self.open_tasks().map(|task| &task.id).collect());
        let refuse = |what: &str| {
            Err(Error::refused(format!("plan {id} has {what}")).help(format!("piton next {id}")))
        };
        if self.intent.tasks.is_empty() {
            return refuse("no tasks");
        }
        if !open.is_empty() {
            return refuse(&format!("open tasks: {}", words::some_of(&open, 8)));
        }
        let mut done = self.intent.tasks.iter().filter(|task| self.is_done(task));
        match done.find_map(|task| self.objection(task)) {
            Some(objection) => {
                Err(Error::refused(objection).help(format!("piton plan propose {id}")))
            }
            None => Ok(()),
        }
    }

    fn is_done(&self, task: &Task) -> bool {
        matches!(self.progress(&task.id), Progress::Done { .. })
    }

    /// The commands that run all of the project's tests.
    pub(super) fn whole_suite(&self) -> Vec<Suite> {
        let all = suites::for_everything(self.space).unwrap_or_default();
        all.into_iter().filter(|suite| suite.purpose == Purpose::Tests).collect()
    }

    fn run_whole_suite(&self, start: Option<&Start>, watcher: Watcher) -> Result<Whole> {
        const DAY: u64 = 24 * 3600;
        let (root, approved, mut whole) =
            (&self.space.root, self.approved_commands()?, Whole::default());
        let timeout = Duration::from_secs(self.space.config.plans.gate_timeout.min(DAY));
        for suite in self.whole_suite() {
            let line = suite.line();
            let Some(command) = approved.vouch_for(&line) else {
                whole
                    .findings
                    .unchecked
                    .push(format!("the whole suite, since `{line}` is not approved here"));
                continue;
            };
            let job = Job {
                progress: &|took, last| watcher(&line, took, last),
                ..Job::quiet(&command, Place::Live(root), timeout)
            };
            let run = self.green_already(&line).map_or_else(|| job.run(), Ok)?;
            if run.outcome() != Outcome::Green {
                let age = match start {
                    Some(start) => {
                        Comparison::new(root, start, timeout, Instant::now() + timeout * 4).age(
                            &command,
                            &run,
                            &mut Past::default(),
                        )
                    }
                    None => Age::Old,
                };
                let summary = run.summary(&line);
                let finding = |more: &str| {
                    Finding::new(Kind::Broken, format!("{summary}{more}")).about("suite")
                };
                match age {
                    Age::Old => {
                        whole.findings.list.push(finding(", as it was before the plan").as_note());
                    }
                    Age::Doubtful(why) | Age::Unknown(why) => {
                        whole.findings.list.push(finding(&format!(
                            ", and whether that is new is not known: {why}"
                        )));
                    }
                    Age::New(tests) => {
                        let names = words::some_of(&Vec::from_iter(&tests), 3);
                        let text = self.space.for_record(
                            &finding(&format!(" since the plan began. {names}")).saying(),
                        );
                        let account = run.account(|id| tests.contains(id));
                        let account = format!(
                            "The whole suite has new failures, which have to be mended. {summary}:\n{account}"
                        );
                        whole
                            .broken
                            .push((Looked { text, is_open: true, ..Looked::default() }, account));
                    }
                }
            }
            whole.tried.push(Tried { suite, command, run });
        }
        Ok(whole)
    }

    fn suite_run(&self, Tried { command, run, .. }: &Tried) -> SuiteRun {
        SuiteRun {
            command: self.space.for_record(command.line()),
            outcome: run.outcome(),
            tests: run.tests.counts,
        }
    }

    /// A dropped or removed task is something that the user has not seen.
    fn may_close_itself(&self) -> bool {
        self.intent.closes_itself
            && self.removed_tasks().is_empty()
            && self
                .intent
                .tasks
                .iter()
                .all(|task| self.is_done(task) && self.objection(task).is_none())
    }

    /// For right after a task has closed. `None` unless the plan was to close with it.
    pub(crate) fn close_if_agreed(&mut self, watcher: Watcher) -> Result<Option<Ending>> {
        // A worktree's copy of the plan is not the one to close.
        let is_due = self.may_close_itself() && !host::in_engine_session();
        is_due.then(|| self.close(&Answers::new(), watcher)).transpose()
    }

    /// Every gate, except those whose tasks were all dropped or closed over its head.
    pub(super) fn binding_gates(&self) -> Vec<GateId> {
        let is_binding = |id: &&GateId| {
            let mut tasks =
                self.intent.tasks.iter().filter(|task| task.gate.as_ref() == Some(id)).peekable();
            tasks.peek().is_none() || tasks.any(|task| self.progress(&task.id).rests_on_gate())
        };
        self.intent.gates.keys().filter(is_binding).cloned().collect()
    }

    /// Changes with the plan, with any task's progress, with a verdict, and with the work.
    pub(super) fn work_stamp(&self) -> Stamp {
        let (state, recorded) =
            (self.state(), blob::hash_all(self.space.root.dir(), self.recorded_files()));
        Stamp::of(&(&self.intent, &state.tasks, &state.verdicts, recorded, self.code_stamp().ok()))
    }
}

//! The findings of a task or a whole plan, and the answers that the agent gives to them.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use super::{
    Plan,
    checklist::is_in_words,
    fact::{Fact, Looked, Request},
    fold::Progress,
    gate::{Ran, Watcher},
    intent::{Proof, Task},
    work::{Moment, Work},
};
use crate::{
    base::{Error, RelPath, Result, words},
    checks::findings::{self, Depth, Finding, Findings, Inquiry, Kind, Tried},
    ecosystem::{
        roles::{self, Role},
        suites::{Purpose, Suite},
    },
    snapshot::{baseline::Start, tree::Tree},
};

/// By the name of a condition, a test, a function or a file.
pub type Answers = BTreeMap<String, String>;

pub struct Scrutiny {
    /// With those that are answered as notes.
    pub findings: Findings,
    /// For the journal.
    pub looked: Vec<Looked>,
}

impl Plan<'_> {
    /// `ran` is the green run of its gate, if it has one.
    pub(super) fn findings_of_task(
        &self,
        task: &Task,
        work: &Work,
        ran: Option<&Ran>,
        watcher: Watcher,
    ) -> Result<Findings> {
        let is_anothers = |file: &RelPath| {
            roles::of(file) == Role::Code
                && !task.covers(file)
                && self.intent.tasks.iter().any(|it| it.covers(file))
        };
        let is_own = |file: &RelPath| task.files.is_empty() || !is_anothers(file);
        let witnessed = self.start_at(Moment::Red(&task.id), &is_own)?;
        let mut findings = self.inquire(
            &work.start(&is_own),
            witnessed.as_ref(),
            ran.into_iter(),
            Depth::Throws,
            watcher,
        )?;
        for finding in findings.list.iter_mut().filter(|it| it.kind == Kind::NotHeld) {
            finding.is_note |= task.proof != Proof::Red;
        }
        Ok(findings)
    }

    /// For all that the tasks have touched, and all that is uncommitted. `runs` are the gates' runs.
    pub(super) fn findings_of_plan(&self, runs: &[Ran], watcher: Watcher) -> Result<Findings> {
        let (events, _) = self.history()?;
        let started = events.iter().find_map(|event| match &event.fact {
            Fact::Started { task, .. } => self.task(task).ok(),
            _ => None,
        });
        let Some(first) = started.or(self.intent.tasks.first()) else {
            return Ok(Findings::default());
        };
        let mut touched =
            BTreeSet::from_iter(Tree::take_whole(&self.space.root)?.dirty.into_keys());
        for task in &self.intent.tasks {
            if let Progress::Done { files, .. } = self.progress(&task.id) {
                touched.extend(files.keys().cloned());
            }
        }
        let is_own = |file: &RelPath| touched.contains(file);
        let witnessed = self.start_at(Moment::LastClosing, &is_own)?;
        self.inquire(
            &self.work(first)?.start(&is_own),
            witnessed.as_ref(),
            runs.iter(),
            Depth::Unprobed,
            watcher,
        )
    }

    /// What the text alone shows since the commit `base`.
    pub(super) fn findings_since(&self, base: &str) -> Result<Findings> {
        let start = self.start_from(Tree::at(Some(base.to_owned())), &|_| true)?;
        self.inquire(&start, None, [].into_iter(), Depth::Unprobed, &|_, _, _| {})
    }

    fn inquire<'r>(
        &self,
        start: &Start,
        witnessed: Option<&Start>,
        runs: impl Iterator<Item = &'r Ran>,
        depth: Depth,
        watcher: Watcher,
    ) -> Result<Findings> {
        const DAY: u64 = 24 * 3600;
        let (mut tried, mut seconds) = (Vec::new(), self.space.config.plans.gate_timeout);
        for ran in runs {
            let gate = self.gate(&ran.gates[0])?;
            let (suite, command) =
                (Suite::at_root(Purpose::Tests, &gate.run), self.require_trust(&gate.run)?);
            tried.push(Tried { suite, command, run: ran.run.clone() });
            seconds = seconds.max(gate.timeout.unwrap_or_default());
        }
        let mut findings = findings::of(&Inquiry {
            space: self.space,
            start,
            witnessed,
            red_runs: &[],
            tried: &tried,
            depth: if tried.is_empty() { Depth::Unprobed } else { depth },
            deadline: Instant::now() + Duration::from_secs(seconds.min(DAY)),
            progress: watcher,
        });
        // Whether a file needs a test is for its task's gate to say.
        findings.list.retain(|it| it.kind != Kind::Untested);
        Ok(findings)
    }

    /// Each answered finding and note that a closing has recorded, oldest first and once.
    pub(super) fn looked_at(&self) -> Result<Vec<Looked>> {
        let (events, _) = self.history()?;
        let mut all: Vec<Looked> = Vec::new();
        for event in events {
            let looked = match event.fact {
                Fact::Done { closing, .. } => closing.looked,
                Fact::Requested { request: Request::Close { looked, .. } } => looked,
                _ => continue,
            };
            all.retain(|old| !looked.iter().any(|it| it.text == old.text));
            all.extend(looked);
        }
        Ok(all)
    }

    /// Refuses an answer that is to nothing. `conditions` are the other things that may be answered.
    pub(super) fn scrutinise(
        &self,
        mut findings: Findings,
        answers: &Answers,
        conditions: &[&str],
    ) -> Result<Scrutiny> {
        let is_stray = |name: &&String| {
            !conditions.contains(&name.as_str())
                && !findings.list.iter().any(|it| it.is_about(name))
        };
        if let Some(name) = answers.keys().find(is_stray) {
            let known = Vec::from_iter(
                conditions.iter().copied().chain(findings.open().map(Finding::subject)),
            );
            return Err(nothing_to_answer(name, &known));
        }
        let (earlier, mut looked) = (self.looked_at()?, Vec::new());
        for finding in &mut findings.list {
            let text = self.space.for_record(&words::clip(&finding.saying(), 400));
            let given = answers.iter().find(|(name, it)| finding.is_about(name) && is_in_words(it));
            let given = given.map(|(_, it)| self.space.for_record(it));
            let answer =
                given.or_else(|| earlier.iter().find(|it| it.text == text)?.answer.clone());
            if answer.is_some() || finding.is_note {
                finding.is_note = true;
                looked.push(Looked { text, place: finding.place(), answer });
            }
        }
        let unchecked =
            findings.unchecked.iter().map(|why| format!("Not checked: {}", words::clip(why, 400)));
        looked.extend(unchecked.map(|text| Looked {
            text: self.space.for_record(&text),
            place: None,
            answer: None,
        }));
        Ok(Scrutiny { findings, looked })
    }
}

pub(super) fn nothing_to_answer(name: &str, known: &[&str]) -> Error {
    let asked = if known.is_empty() {
        "leave it out".into()
    } else {
        format!("it asks: {}", known.join(", "))
    };
    Error::unusable(format!("there is no condition or finding `{name}`")).help(words::suggest(
        name,
        known.iter().copied(),
        &asked,
    ))
}

impl Scrutiny {
    pub fn is_open(&self) -> bool {
        self.findings.open().next().is_some()
    }

    /// The findings, and how to answer those that are open.
    pub fn account(&self) -> String {
        let name = |finding: &Finding| match (finding.subject(), &finding.file) {
            (name, Some(file)) if name.contains('=') => file.to_string(),
            (name, _) => name.to_owned(),
        };
        let names = BTreeSet::from_iter(self.findings.open().map(name));
        let options = Vec::from_iter(
            names.iter().take(5).map(|it| format!("--answer {}=\"...\"", words::quote(it))),
        );
        match self.findings.look_here() {
            list if options.is_empty() => list,
            list => format!(
                "{list}\nMend each ✗. If one is meant, say why, by its name or its file: {}",
                options.join(" ")
            ),
        }
    }
}

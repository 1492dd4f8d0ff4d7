//! The findings of a task or a whole plan, and the answers that the agent gives to them.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use super::{
    Plan,
    checklist::is_in_words,
    fact::Looked,
    gate::{self, Ran, Watcher},
    intent::{Proof, Task},
    moments::Moment,
    work::Work,
};
use crate::{
    base::{Error, RelPath, Result, words},
    checks::findings::{self, Depth, Finding, Findings, Inquiry, Kind, Skips, Tried},
    ecosystem::{
        roles::{self, Role},
        suites::{Purpose, Suite},
    },
    snapshot::baseline::Start,
};

/// By the name of a condition, a test, a function or a file.
pub(crate) type Answers = BTreeMap<String, String>;

pub(crate) struct Scrutiny {
    /// With those that are answered as notes.
    pub findings: Findings,
    /// For the journal. A task closes only once none is open.
    pub looked: Vec<Looked>,
}

/// `ran` is the green run of its gate, if it has one.
pub(super) fn findings_of_task(
    plan: &Plan,
    task: &Task,
    work: &Work,
    ran: Option<&Ran>,
    watcher: Watcher,
) -> Result<Findings> {
    let is_anothers = |file: &RelPath| {
        roles::of(file) == Role::Code
            && !task.covers(file)
            && plan.intent.tasks.iter().any(|it| it.covers(file))
    };
    let is_own = |file: &RelPath| task.files.is_empty() || !is_anothers(file);
    let witnessed = Moment::Red(&task.id).as_start(plan, &is_own)?;
    let mut findings = inquire(
        plan,
        &work.start(&is_own),
        witnessed.as_ref(),
        &as_tried(plan, ran.into_iter())?,
        Depth::Throws,
        watcher,
    );
    for finding in findings.list.iter_mut().filter(|it| it.kind == Kind::NotHeld) {
        finding.is_note |= task.proof != Proof::Red;
    }
    Ok(findings)
}

/// For all of the plan's work since `start`. `runs` are the gates', and `suites` the project's own.
pub(super) fn findings_of_plan(
    plan: &Plan,
    start: &Start,
    runs: &[Ran],
    mut suites: Vec<Tried>,
    watcher: Watcher,
) -> Result<Findings> {
    let witnessed =
        Moment::LastClosing.as_start(plan, &|file| start.originals.contains_key(file))?;
    let mut gates = as_tried(plan, runs.iter())?;
    gates.retain(|gate| suites.iter().all(|it| it.command != gate.command));
    suites.extend(gates);
    Ok(inquire(plan, start, witnessed.as_ref(), &suites, Depth::Unprobed, watcher))
}

/// What the text alone shows.
pub(super) fn findings_since(plan: &Plan, start: &Start) -> Findings {
    inquire(plan, start, None, &[], Depth::Unprobed, &|_, _, _| {})
}

fn as_tried<'r>(plan: &Plan, runs: impl Iterator<Item = &'r Ran>) -> Result<Vec<Tried>> {
    let tried = |ran: &Ran| {
        let line = &plan.gate(&ran.gates[0])?.run;
        Ok(Tried {
            suite: Suite::at_root(Purpose::Tests, line),
            command: gate::require_approval(plan, line)?,
            run: ran.run.clone(),
        })
    };
    runs.map(tried).collect()
}

fn inquire(
    plan: &Plan,
    start: &Start,
    witnessed: Option<&Start>,
    tried: &[Tried],
    depth: Depth,
    watcher: Watcher,
) -> Findings {
    const DAY: u64 = 24 * 3600;
    let gates = plan
        .intent
        .gates
        .values()
        .filter(|gate| tried.iter().any(|it| it.command.line() == gate.run));
    let seconds =
        gates.filter_map(|gate| gate.timeout).fold(plan.space.config.plans.gate_timeout, u64::max);
    let mut findings = findings::of(&Inquiry {
        space: plan.space,
        start,
        witnessed,
        red_runs: &[],
        tried,
        depth: if tried.is_empty() { Depth::Unprobed } else { depth },
        // A task has only its narrow gate, and the plan's closing has the whole suite.
        skips: if depth == Depth::Unprobed { Skips::Compared } else { Skips::Unasked },
        deadline: Instant::now() + Duration::from_secs(seconds.min(DAY)),
        progress: watcher,
    });
    // Whether a file needs a test is for its task's gate to say.
    findings.list.retain(|it| it.kind != Kind::Untested);
    findings
}

/// Refuses an answer that is to nothing. `conditions` are the other things that may be answered.
pub(super) fn scrutinise(
    plan: &Plan,
    mut findings: Findings,
    answers: &Answers,
    conditions: &[&str],
) -> Result<Scrutiny> {
    let is_stray = |name: &&String| {
        !conditions.contains(&name.as_str()) && !findings.list.iter().any(|it| it.is_about(name))
    };
    if let Some(name) = answers.keys().find(is_stray) {
        let known: Vec<_> =
            conditions.iter().copied().chain(findings.open().map(Finding::subject)).collect();
        return Err(nothing_to_answer(name, &known));
    }
    let earlier = &plan.state().looked;
    let mut looked = Vec::new();
    for finding in &mut findings.list {
        let text = as_looked(plan, finding, None).text;
        let given = answers.iter().find(|(name, it)| finding.is_about(name) && is_in_words(it));
        let given = given.map(|(_, it)| plan.space.for_record(it));
        let answer = given.or_else(|| earlier.iter().find(|it| it.text == text)?.answer.clone());
        finding.is_note |= answer.is_some();
        looked.push(as_looked(plan, finding, answer));
    }
    let unchecked =
        findings.unchecked.iter().map(|why| format!("Not checked: {}", words::clip(why, 400)));
    looked.extend(
        unchecked.map(|text| Looked { text: plan.space.for_record(&text), ..Looked::default() }),
    );
    Ok(Scrutiny { findings, looked })
}

pub(super) fn as_looked(plan: &Plan, finding: &Finding, answer: Option<String>) -> Looked {
    let text = plan.space.for_record(&words::clip(&finding.saying(), 400));
    Looked { text, place: finding.place(), answer, is_open: !finding.is_note }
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
    pub(crate) fn is_open(&self) -> bool {
        self.findings.open().next().is_some()
    }

    /// The findings, and how to answer those that are open.
    pub(crate) fn account(&self) -> String {
        let name = |finding: &Finding| match (finding.subject(), &finding.file) {
            (name, Some(file)) if name.contains('=') => file.to_string(),
            (name, _) => name.to_owned(),
        };
        let names: BTreeSet<_> = self.findings.open().map(name).collect();
        let options = names
            .iter()
            .take(5)
            .map(|it| format!("--answer {}=\"...\"", words::quote(it)))
            .collect::<Vec<_>>();
        match self.findings.look_here() {
            list if options.is_empty() => list,
            list => format!(
                "{list}\nMend each ✗. If one is meant, say why, by its name or its file: {}",
                options.join(" ")
            ),
        }
    }
}

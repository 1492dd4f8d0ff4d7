//! A plan as Markdown for a pull request.

use super::graph::graph;
use crate::{
    base::{
        Result,
        markdown::{self, code, plain},
        redact, words,
    },
    ecosystem::outcome::Outcome,
    plan::{
        Plan,
        fact::{Basis, Closing, Fact, Place, Run, Word},
        fold::Progress,
        intent::{Proof, Task, Track},
        prose::Section,
        status::Status,
    },
    state::event::Event,
};

/// The most runs listed for one task.
const MOST_RUNS: usize = 12;

impl Plan<'_> {
    /// `base` is the branch that the work will be merged into.
    pub fn review(&self, base: Option<&str>) -> Result<String> {
        let (board, (events, _)) = (self.board(), self.history()?);
        let (done, all) = board.score();
        let mut parts = vec![format!(
            "# {}\n\nPlan `{}` is {}: {done} of {all} tasks done.",
            plain(&self.intent.title),
            self.id,
            self.state().life
        )];
        let fork = self.fork(base)?;
        parts.extend(self.look_here(fork.as_ref().map(|it| &*it.1))?);
        parts.extend(Section::ALL.iter().filter_map(|&it| {
            Some(format!("## {}\n\n{}", it.heading(), words::printable(self.prose.get(it)?)))
        }));
        parts.push(format!("## Tasks\n\n{}", graph(&board)));
        parts
            .extend(board.0.iter().map(|&(task, status)| self.task_section(task, status, &events)));
        let notes: Vec<_> = events
            .iter()
            .filter_map(|event| event.fact.words())
            .filter(|(kind, _)| ["decided", "learned"].contains(kind))
            .collect();
        if !notes.is_empty() {
            let lines: Vec<_> =
                notes.iter().map(|(kind, text)| format!("- {kind}: {}", plain(text))).collect();
            parts.push(format!("## Decisions and learnings\n\n{}", lines.join("\n")));
        }
        parts.push(self.changes_since(fork)?);
        Ok(redact::secrets(&parts.join("\n\n")))
    }

    fn task_section(&self, task: &Task, status: Status, events: &[Event<Fact>]) -> String {
        let mut lines =
            vec![format!("### {}: {} ({status})\n", plain(&task.id), plain(&task.title))];
        let closed = events.iter().rev().find_map(|event| match &event.fact {
            Fact::Done { closing, by }
                if closing.task == task.id && !self.progress(&task.id).is_open() =>
            {
                Some((closing, *by))
            }
            _ => None,
        });
        let runs = runs_of(task, closed.map(|(closing, _)| closing), events);
        if let Some((_, gate)) = self.intent.gate_of(task) {
            lines.push(format!("- Gate: {}", code(&gate.run)));
            lines.extend(gate.blind.iter().map(|text| format!("- Blind to: {}", plain(text))));
        }
        lines.extend(task.acceptance.iter().map(|text| format!("- Acceptance: {}", plain(text))));
        if self.intent.track == Track::Tdd && task.proof == Proof::Red {
            lines.push(format!("- TDD: {}", tdd_compliance(task, &runs)));
        }
        if let Progress::Blocked { why, .. } | Progress::Dropped { why } = self.progress(&task.id) {
            lines.push(format!("- Why: {}", plain(why)));
        }
        if let Some((closing, by)) = closed {
            match (&closing.basis, by) {
                (Basis::Override { why }, _) => {
                    lines.push(format!("- **Closed without evidence**: {}", plain(why)))
                }
                (Basis::Owner, Some(Word::Typed | Word::Terminal)) => {
                    lines.push("- Accepted by the owner".into())
                }
                _ => {}
            }
            lines.extend(closing.held.iter().map(|text| format!("- Probes: {}", plain(text))));
            lines.extend(closing.waived.then(|| "- Closed with approvals off".to_owned()));
            // A task that was reopened has been closed more than once.
            let what = |event: &Event<Fact>| match &event.fact {
                Fact::Done { closing, .. } if closing.task == task.id => {
                    closing.what.as_deref().map(plain)
                }
                _ => None,
            };
            lines.extend(events.iter().filter_map(what).map(|text| format!("- What: {text}")));
            lines.extend(
                closing
                    .answers
                    .iter()
                    .map(|(name, text)| format!("- {}: {}", plain(name), plain(text))),
            );
        }
        if !runs.is_empty() {
            let row = |(n, run): (usize, &&Run)| {
                let place = if run.place == Place::Live {
                    "the project"
                } else {
                    "scratch copy, work undone"
                };
                let tests = run.tests.map_or_else(String::new, |tests| tests.to_string());
                vec![
                    (n + 1).to_string(),
                    run.outcome.to_string(),
                    place.into(),
                    tests,
                    format!("{:.1} s", run.milliseconds as f64 / 1e3),
                ]
            };
            // The first runs show the red, and the last the green.
            let shown = runs
                .iter()
                .enumerate()
                .filter(|(n, _)| *n < MOST_RUNS / 2 || n + MOST_RUNS / 2 >= runs.len());
            let head = ["Run", "Result", "Ran in", "Tests", "Time"].map(str::to_owned).to_vec();
            lines.push(format!(
                "\n{}",
                markdown::table(&[head].into_iter().chain(shown.map(row)).collect::<Vec<_>>())
                    .trim_end()
            ));
        }
        lines.join("\n")
    }
}

/// The runs made while the task was in progress, and those that its closing rests on.
fn runs_of<'e>(task: &Task, closing: Option<&Closing>, events: &'e [Event<Fact>]) -> Vec<&'e Run> {
    let cited = match closing.map(|closing| &closing.basis) {
        Some(Basis::Gate { green, red, .. }) => [Some(green), red.as_ref()],
        _ => [None, None],
    };
    let run = |event: &'e Event<Fact>| match &event.fact {
        Fact::Ran(run)
            if run.code.contains_key(&task.id)
                || run.refreshed.contains_key(&task.id)
                || cited.contains(&Some(&event.id)) =>
        {
            Some(run)
        }
        _ => None,
    };
    events.iter().filter_map(run).collect()
}

/// From the recorded runs alone.
fn tdd_compliance(task: &Task, runs: &[&Run]) -> &'static str {
    let live: Vec<_> = runs.iter().filter(|run| run.place == Place::Live).collect();
    let red = live.iter().position(|run| run.outcome.is_red());
    let greens: Vec<_> = live[red.unwrap_or(0)..]
        .iter()
        .filter(|run| run.outcome == Outcome::Green)
        .filter_map(|run| run.code.get(&task.id))
        .collect();
    match (red, &greens[..]) {
        (None, _) if live.is_empty() => "not begun",
        (None, _) => "**not followed**: no red run came before the code",
        (Some(_), []) => "red, not yet green",
        (Some(_), [first, rest @ ..]) if rest.iter().any(|code| code != first) => {
            "followed: red, green, refactor"
        }
        (Some(_), _) => "followed: red, green; no refactor was recorded",
    }
}

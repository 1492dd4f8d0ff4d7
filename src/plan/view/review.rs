//! A plan as Markdown: for a pull request, and as the record of a closed one.

use super::{graph::graph, judges};
use crate::{
    base::{
        Result,
        markdown::{self, code, plain, prose},
        redact, words,
    },
    ecosystem::outcome::{self, Outcome},
    plan::{
        Plan,
        concerns::{self, Concern, Kind},
        evidence::{self, Evidence},
        fact::{Basis, Run},
        fold::Progress,
        intent::{Proof, Track},
        prose::Section,
        span, spent,
        status::Status,
        verdict,
    },
};

const MOST_CONCERNS: usize = 40;

/// `base` is the branch that the work will be merged into.
pub(crate) fn of(plan: &Plan, base: Option<&str>) -> Result<String> {
    let fork = judges::fork_point(plan, base)?;
    document(plan, fork.as_ref().map(|it| &*it.1), Some(judges::changes_since(plan, fork.clone())?))
}

/// What stays true of it on any branch.
pub(in crate::plan) fn record_text(plan: &Plan) -> Result<String> {
    document(plan, None, None).map(|text| text + "\n")
}

fn document(plan: &Plan, fork: Option<&str>, judges: Option<String>) -> Result<String> {
    let board = plan.board();
    let events = plan.history()?.events;
    let evidence = evidence::of(plan, &events);
    let mut parts =
        vec![format!("# {}", plain(&plan.intent.title)), look_here(&concerns::of(plan, fork)?)];
    let id = &plan.id;
    let life = plan.state().life;
    parts.push(format!("Plan `{id}` is {life}: {}.", board.tally()));
    let head = ["Task", "Red test", "Its failure", "How that red was obtained", "Green"]
        .map(str::to_owned);
    let rows = evidence.iter().zip(&board.tasks).map(|(it, (_, status))| row(it, *status));
    parts.push(
        markdown::table(&[head.to_vec()].into_iter().chain(rows).collect::<Vec<_>>())
            .trim_end()
            .to_owned(),
    );
    parts.push(format!("{} Verdicts: {}.", suite_line_with(plan, code)?, verdict::line(plan)?));
    parts.extend(spent::line(plan));

    parts.push("<details><summary>The plan and its notes</summary>".to_owned());
    for section in Section::ALL {
        let text = plan.prose.get(section).filter(|text| *text != plan.intent.title);
        parts.extend(
            text.map(|text| format!("### {}\n\n{}", section.heading(), without_html(text))),
        );
    }
    if plan.intent.tasks.iter().any(|task| !task.after.is_empty()) {
        parts.push(graph(&board));
    }
    let notes = events.iter().filter_map(|event| event.fact.words());
    let notes = notes.filter(|(kind, _)| ["decided", "learned"].contains(kind));
    let notes = notes.map(|(kind, text)| format!("- {kind}: {}", plain(&text)));
    let lines = evidence.iter().map(|it| task_notes(plan, it)).chain(notes).chain(judges);
    parts.push(lines.collect::<Vec<_>>().join("\n"));
    parts.push("</details>".to_owned());
    parts.retain(|part| !part.is_empty());
    Ok(redact::secrets(&parts.join("\n\n")))
}

/// How the whole suite last ran.
pub(crate) fn suite_line(plan: &Plan) -> Result<String> {
    suite_line_with(plan, |command| format!("`{command}`"))
}

fn suite_line_with(plan: &Plan, code: fn(&str) -> String) -> Result<String> {
    let runs = span::last_examination(plan)?.map(|it| it.suites).unwrap_or_default();
    let runs: Vec<_> = runs
        .iter()
        .map(|it| {
            format!("{} was {}", code(&it.command), outcome::describe(it.outcome, it.tests, None))
        })
        .collect();
    let suite = if runs.is_empty() { "not run".to_owned() } else { runs.join(", ") };
    Ok(format!("The whole suite: {suite}."))
}

fn task_notes(plan: &Plan, it: &Evidence) -> String {
    let task = it.task;
    let mut notes = Vec::new();
    notes.extend(it.told.iter().map(|text| plain(text)));
    if let Some((_, gate)) = plan.intent.gate_of(task) {
        notes.push(format!("Gate: {}", code(&gate.run)));
        notes.extend(gate.blind.iter().map(|text| format!("Blind to: {}", plain(text))));
    }
    notes.extend(task.acceptance.iter().map(|text| format!("Acceptance: {}", plain(text))));
    if plan.intent.track == Track::Tdd && task.proof == Proof::Red {
        notes.push(format!("TDD: {}", it.tdd_compliance()));
    }
    notes.extend(spent::on_task(plan, &task.id).map(|spent| format!("Took: {spent}")));
    if let Progress::Blocked { why, .. } = plan.progress(&task.id) {
        notes.push(format!("Blocked: {}", plain(why)));
    }
    if let Some(closing) = it.closing {
        notes.extend(closing.held.iter().map(|text| format!("Probes: {}", plain(text))));
        notes.extend(closing.waived.then(|| "Closed with approvals off".to_owned()));
        notes.extend(
            closing.answers.iter().map(|(name, text)| format!("{}: {}", plain(name), plain(text))),
        );
    }
    format!("- **{}**: {}", plain(&task.id), notes.join(" · "))
}

/// The author's Markdown, which must not end the fold that it stands in or hide what follows.
fn without_html(text: &str) -> String {
    let mut fence = None;
    let mut line = |line: &str| {
        let marks = ["```", "~~~"].into_iter().find(|it| line.trim_start().starts_with(it));
        let was_code = fence.is_some();
        if marks.is_some() && (!was_code || marks == fence) {
            fence = if was_code { None } else { marks };
        }
        let outside_code = |(n, piece): (usize, &str)| {
            if n % 2 == 0 || line.matches('`').count() % 2 == 1 {
                piece.replace('<', "&lt;")
            } else {
                piece.to_owned()
            }
        };
        if was_code {
            line.to_owned()
        } else {
            let deeper = if line.starts_with("### ") { "#" } else { "" };
            deeper.to_owned()
                + &line.split('`').enumerate().map(outside_code).collect::<Vec<_>>().join("`")
        }
    };
    let lines: Vec<_> = words::printable(text).lines().map(&mut line).collect();
    lines.into_iter().chain(fence.map(str::to_owned)).collect::<Vec<_>>().join("\n")
}

fn look_here(concerns: &[Concern]) -> String {
    let line = |Concern { kind, text, place, answer }: &Concern| {
        let place = place.as_ref().map(|it| format!(" ({})", code(it))).unwrap_or_default();
        let answer = match answer {
            Some(answer) => format!(". **The agent's answer:** {}", plain(answer)),
            None if *kind == Kind::Unanswered => ". **Not answered.**".to_owned(),
            None => String::new(),
        };
        format!("- {}{place}{answer}", prose(text))
    };
    let mut lines = Vec::new();
    // Many of one kind do not push another kind out of sight.
    for same in concerns.chunk_by(|a, b| a.kind == b.kind) {
        lines.extend(same.iter().take(MOST_CONCERNS).map(line));
        lines.extend(
            same.len()
                .checked_sub(MOST_CONCERNS + 1)
                .map(|more| format!("- and {} more", more + 1)),
        );
    }
    format!(
        "## Look here\n\n{}",
        if lines.is_empty() { "Nothing.".to_owned() } else { lines.join("\n") }
    )
}

fn row(it: &Evidence, status: Status) -> Vec<String> {
    let mark = if status == Status::Done { String::new() } else { format!(" ({status})") };
    let test = it.red.and_then(|run| {
        let more = run.failed.len().checked_sub(2).map(|n| format!(" and {} more", n + 1));
        Some(code(&words::clip(run.failed.first()?, 100)) + &more.unwrap_or_default())
    });
    let describe = |run: &Run| outcome::describe(Outcome::Green, run.tests, None);
    let by_user = it
        .closing
        .filter(|it| !matches!(it.basis, Basis::Gate { .. }))
        .map(|_| "the user's approval".to_owned());
    vec![
        format!("{}: {}{mark}", plain(&it.task.id), plain(&it.task.title)),
        test.unwrap_or_default(),
        it.red.and_then(|run| run.failure.as_deref()).map(code).unwrap_or_default(),
        it.how_red_was_obtained().to_owned(),
        it.green.map(describe).or(by_user).unwrap_or_default(),
    ]
}

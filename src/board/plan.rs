//! One plan's sheet: what to look at first, then what was planned, then what happened.

use super::{
    changes::{self, Allowance},
    graph,
    page::Sheet,
    pen::{self, Pen},
    prose, task, timeline,
};
use crate::{
    base::{Result, words},
    ecosystem::outcome::Outcome,
    plan::{
        Plan,
        concerns::{self, Concern, Kind},
        evidence,
        fact::{Fact, SuiteRun},
        fold::Life,
        span, spent,
        status::{Board, Status},
        verdict::{self, Checker, Standing},
        view::next,
    },
    state::{event::Event, journal::Contents},
};

/// Of one kind. The rest are folded, so that they push no other kind out of sight.
const CONCERNS_IN_SIGHT: usize = 5;
/// Of prose, in bytes. More would push the work out of sight.
const PROSE_IN_SIGHT: usize = 2500;

pub(super) fn sheet(
    pen: &Pen,
    plan: &Plan,
    anchor: &str,
    allowance: &mut Allowance,
) -> Result<Sheet> {
    let board = plan.board();
    let Contents { events, damaged } = plan.history()?;
    let concerns = concerns::of(plan, None)?;
    let evidence = evidence::of(plan, &events);
    let changes = changes::of_tasks(pen, plan, &evidence, allowance)?;
    let cards = evidence.iter().zip(&board.tasks).zip(&changes).map(
        |((evidence, (_, status)), changes)| {
            task::Card { pen, plan, evidence, status: *status, changes, concerns: &concerns }
                .render(anchor)
        },
    );
    let damage = (!damaged.is_empty()).then(|| {
        let events = words::count(damaged.len(), "event");
        format!(
            "<p class=\"alarm\">{events} cannot be read. <code>piton validate</code> says more.</p>"
        )
    });
    let body = [
        standing(pen, plan, &board),
        pen::section("Look here", &(damage.unwrap_or_default() + &look_here(pen, &concerns))),
        pen::section("Independent checks", &checks(pen, plan)?),
        pen::section("The plan", &text(pen, plan)),
        pen::section("Task graph", &graph::render(pen, &board, anchor)),
        pen::section("Red and green", &timeline::render(pen, &events)),
        pen::section("Tasks", &cards.collect::<String>()),
        pen::section("Notes", &notes(pen, &events)),
    ];
    let weighty = concerns.iter().filter(|it| it.kind < Kind::Note).count() + damaged.len();
    let flag = (weighty > 0).then(|| {
        pen::pill(
            concerns.first().map_or("bad", |it| label(it.kind).0),
            format!("{weighty} to look at"),
        )
    });
    Ok(Sheet {
        anchor: anchor.to_owned(),
        title: pen.text(&plan.intent.title),
        glance: format!(
            "{}{}{}{}",
            stage(plan),
            flag.unwrap_or_default(),
            board.tally(),
            bar(&board)
        ),
        body: body.concat(),
    })
}

fn stage(plan: &Plan) -> String {
    match plan.state().life {
        Life::Active => pen::pill("doing", plan.phase()),
        Life::Paused => pen::pill("warn", Life::Paused),
        life => pen::pill("plain", life),
    }
}

fn standing(pen: &Pen, plan: &Plan, board: &Board) -> String {
    let touched =
        plan.state().touched_at.map(|at| format!("<span>last event {}</span>", pen::time(at)));
    let stage = stage(plan);
    let id = pen.code(&plan.id);
    let tally = board.tally();
    let mut html = format!(
        "<p class=\"standing\">{stage}{id}<span>{tally}</span>{}</p>",
        touched.unwrap_or_default()
    );
    html.extend(spent::line(plan).map(|line| format!("<p class=\"quiet\">{line}</p>")));
    if !plan.state().life.is_over() {
        let next = next::of(plan, board);
        let command = next.command.map(|it| pen.code(&it)).unwrap_or_default();
        html +=
            &format!("<p class=\"next\"><b>Next:</b> {} {command}</p>", pen.sentence(&next.say));
    }
    html
}

/// Each status as its share of the tasks that count.
fn bar(board: &Board) -> String {
    let all = board.score.all.max(1) as f64;
    let mut start = 0.0;
    let parts = [Status::Done, Status::Stale, Status::Doing, Status::Blocked].map(|status| {
        let width = board.with(status).count() as f64 * 100.0 / all;
        let part = format!(
            "<rect class=\"{status}\" x=\"{start:.1}%\" width=\"{width:.1}%\" height=\"100%\"/>"
        );
        start += width;
        part
    });
    format!("<svg class=\"bar\" aria-hidden=\"true\">{}</svg>", parts.concat())
}

/// Its tone, and its name.
fn label(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Verdict => ("bad", "verdict"),
        Kind::Unanswered => ("bad", "not answered"),
        Kind::Answered => ("warn", "answered"),
        Kind::Unplanned => ("warn", "unplanned"),
        Kind::Override => ("warn", "override"),
        Kind::Dropped => ("warn", "dropped"),
        Kind::Amended => ("warn", "amended"),
        Kind::Note => ("plain", "note"),
        Kind::NotVerified => ("plain", "not verified"),
    }
}

/// `concerns` are in the order of their kinds.
pub(super) fn concern_list(pen: &Pen, concerns: &[Concern]) -> String {
    let item = |it: &Concern| {
        let (tone, name) = label(it.kind);
        let text = pen.sentence(&it.text);
        let place =
            it.place.iter().map(|it| format!(" <span class=\"place\">{}</span>", pen.text(it)));
        let answer = it.answer.iter().map(|it| {
            format!("<p class=\"answer\"><b>The agent's answer:</b> {}</p>", pen.text(it))
        });
        format!(
            "{}<div>{text}{}</div>",
            pen::pill(tone, name),
            place.chain(answer).collect::<String>()
        )
    };
    let of_kind = |same: &[Concern]| {
        let (first, rest) = same.split_at(same.len().min(CONCERNS_IN_SIGHT));
        let [shown, folded] = [first, rest].map(|it| pen::list("concerns", it.iter().map(item)));
        shown + &pen::fold(&format!("{} more of this kind", rest.len()), &folded)
    };
    concerns.chunk_by(|a, b| a.kind == b.kind).map(of_kind).collect()
}

fn look_here(pen: &Pen, concerns: &[Concern]) -> String {
    match concerns.first() {
        None => "<p class=\"look good\">Nothing.</p>".to_owned(),
        Some(first) => {
            format!(
                "<div class=\"look {}\">{}</div>",
                label(first.kind).0,
                concern_list(pen, concerns)
            )
        }
    }
}

fn checks(pen: &Pen, plan: &Plan) -> Result<String> {
    let tile = |tone: &str, name: &str, word: &str, more: &str| {
        format!("<li class=\"{tone}\"><span>{name}</span><b>{word}</b>{more}</li>")
    };
    let suite = |run: &SuiteRun| {
        let tone = if run.outcome == Outcome::Green { "good" } else { "bad" };
        let counts = run.tests.map(|it| format!(": {it}")).unwrap_or_default();
        let more = format!("<p>{}{counts}</p>", pen.code(&run.command));
        tile(tone, "whole suite", run.outcome.word(), &more)
    };
    let verdict = |(by, standing): (Checker, Standing)| {
        let tone = match standing {
            Standing::Passed => "good",
            Standing::Failed => "bad",
            Standing::Stale => "warn",
            Standing::NotVerified => "plain",
        };
        let said =
            plan.state().verdicts.get(&by).map(|it| format!("<p>{}</p>", pen.text(&it.said)));
        tile(tone, &by.to_string(), &standing.to_string(), &said.unwrap_or_default())
    };
    let mut tiles: String =
        span::last_examination(plan)?.iter().flat_map(|it| &it.suites).map(suite).collect();
    if tiles.is_empty() {
        tiles = tile("plain", "whole suite", "not run", "");
    }
    tiles.extend(verdict::latest(plan)?.into_iter().map(verdict));
    Ok(format!("<ul class=\"checks\">{tiles}</ul>"))
}

fn text(pen: &Pen, plan: &Plan) -> String {
    let html = prose::render(pen, &plan.prose.whole, &[&plan.intent.title, &plan.id]);
    if plan.prose.whole.len() <= PROSE_IN_SIGHT {
        return html;
    }
    let length = words::count(plan.prose.whole.split_whitespace().count(), "word");
    pen::fold(&format!("Read it ({length})"), &html)
}

fn notes(pen: &Pen, events: &[Event<Fact>]) -> String {
    let said = events.iter().filter_map(|event| event.fact.words());
    let kept =
        said.filter(|(kind, _)| ["decided", "learned", "reopened", "abandoned"].contains(kind));
    let item = |(kind, text): (&str, String)| {
        format!("{}<div>{}</div>", pen::pill("plain", kind), pen.text(&text))
    };
    pen::list("concerns", kept.map(item))
}

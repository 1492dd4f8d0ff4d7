//! A plan's runs in their order, with a lane for each task. They are spaced evenly, since by the
//! clock one night's rest would squeeze them all together.

use std::time::Duration;

use jiff::Timestamp;

use super::pen::{self, Pen};
use crate::{
    base::words,
    ecosystem::outcome::{self, Outcome},
    plan::fact::{Fact, Place, Run},
    state::event::Event,
};

/// Each differs from the others in shape too.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Red,
    RedInCopy,
    Green,
    Other,
}

impl Mark {
    const ALL: [Self; 4] = [Self::Red, Self::RedInCopy, Self::Green, Self::Other];

    fn of(run: &Run) -> Self {
        match run.place {
            Place::Live if run.outcome == Outcome::Green => Self::Green,
            Place::Live if run.outcome.is_red() => Self::Red,
            Place::Scratch if run.outcome.is_red() => Self::RedInCopy,
            _ => Self::Other,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Red => "red",
            Self::RedInCopy => "red in a copy",
            Self::Green => "green",
            Self::Other => "proves nothing",
        }
    }

    fn shape(self) -> &'static str {
        match self {
            Self::Red => "<path class=\"bad\" d=\"M0-7L7 0 0 7-7 0z\"/>",
            Self::RedInCopy => "<path class=\"bad hollow\" d=\"M0-6L6 0 0 6-6 0z\"/>",
            Self::Green => "<circle class=\"good\" r=\"6\"/>",
            Self::Other => "<path class=\"plain hollow\" d=\"M-4-4h8v8h-8z\"/>",
        }
    }
}

#[derive(Clone, Copy)]
struct Point<'e> {
    /// Across the lane.
    percent: f64,
    at: Timestamp,
    run: &'e Run,
}

pub(super) fn describe(run: &Run) -> String {
    let place = if run.place == Place::Scratch { ", in a copy" } else { "" };
    outcome::describe(run.outcome, run.tests, Some(Duration::from_millis(run.milliseconds))) + place
}

pub(super) fn render(pen: &Pen, events: &[Event<Fact>]) -> String {
    let runs = events.iter().filter_map(|event| match &event.fact {
        Fact::Ran(run) => Some((event.at, run)),
        _ => None,
    });
    let runs: Vec<_> = runs.collect();
    let (Some(first), Some(last)) = (runs.first(), runs.last()) else { return String::new() };
    let mut lanes: Vec<(String, Vec<Point>)> = Vec::new();
    for (number, &(at, run)) in runs.iter().enumerate() {
        let point = Point { percent: (number as f64 + 0.5) * 100.0 / runs.len() as f64, at, run };
        for name in lanes_of(run) {
            match lanes.iter_mut().rfind(|lane| lane.0 == name) {
                Some((_, points)) => points.push(point),
                None => lanes.push((name, vec![point])),
            }
        }
    }
    let lanes: String = lanes.iter().map(|(name, points)| lane(pen, name, points)).collect();
    let used = Mark::ALL.into_iter().filter(|mark| runs.iter().any(|it| Mark::of(it.1) == *mark));
    let key = used.map(|it| {
        format!(
            "<span><svg viewBox=\"-8 -8 16 16\" aria-hidden=\"true\">{}</svg>{}</span>",
            it.shape(),
            it.name()
        )
    });
    let mut times = vec![pen::time(first.0), pen::time(last.0)];
    times.dedup();
    format!(
        "<div class=\"scroll lanes\" tabindex=\"0\" role=\"group\" aria-label=\"Runs\">{lanes}</div>\
         <p class=\"key\">{}<span>{}, {}</span></p>",
        key.collect::<String>(),
        words::count(runs.len(), "run"),
        times.join(" to "),
    )
}

/// The tasks that it was made for, or else its gate.
fn lanes_of(run: &Run) -> Vec<String> {
    let tasks: Vec<_> =
        run.code.keys().chain(run.refreshed.keys()).map(|it| it.to_string()).collect();
    if tasks.is_empty() { vec![format!("gate {}", run.gate)] } else { tasks }
}

fn lane(pen: &Pen, name: &str, points: &[Point]) -> String {
    let mut shapes = String::new();
    for (from, to) in points.iter().zip(&points[1..]) {
        let tone = if Mark::of(from.run) == Mark::Red { "bad" } else { "plain" };
        shapes += &format!(
            "<line class=\"{tone}\" x1=\"{:.2}%\" x2=\"{:.2}%\" y1=\"50%\" y2=\"50%\"/>",
            from.percent, to.percent
        );
    }
    for Point { percent, at, run } in points {
        let shape = Mark::of(run).shape();
        let time = pen::time(*at);
        let what = describe(run);
        shapes += &format!(
            "<svg x=\"{percent:.2}%\" y=\"50%\"><title>{time}: {what}</title>{shape}</svg>"
        );
    }
    let spoken = points.iter().map(|it| Mark::of(it.run).name()).collect::<Vec<_>>().join(", ");
    format!(
        "<div>{}<svg role=\"img\" aria-label=\"{spoken}\">{shapes}</svg></div>\n",
        pen.code(name)
    )
}

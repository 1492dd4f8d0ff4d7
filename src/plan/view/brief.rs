//! What a session must know to go on with the plans, in a bounded number of characters.

use super::next;
use crate::{
    base::{
        redact,
        words::{self, clip},
    },
    plan::{
        Plan,
        fold::Life,
        shelf::Shelf,
        status::{Board, Status},
    },
};

/// Whatever the size of the plans.
pub(crate) const MOST_CHARACTERS: usize = 1700;

impl Shelf<'_> {
    /// `None` when there is nothing to say.
    pub(crate) fn brief(&self) -> Option<String> {
        let mut lines = self.plans.first().map(essentials).unwrap_or_default();
        let broken = self.broken.iter().take(2);
        lines.extend(broken.map(|(id, error)| {
            format!("Piton plan {id} cannot be read: {}", clip(&error.brief(), 160))
        }));
        let others: Vec<_> = self
            .plans
            .iter()
            .skip(1)
            .map(|plan| format!("{} ({})", plan.id, plan.state().life))
            .collect();
        if !others.is_empty() {
            lines.push(clip(&format!("Other plans: {}", words::some_of(&others, 3)), 160));
        }
        lines.extend(self.plans.first().map(recollections).unwrap_or_default());
        // The most urgent lines come first, and one that does not fit is left out whole.
        let mut brief = String::new();
        for line in lines.iter().map(|line| redact::secrets(line)) {
            if brief.chars().count() + line.chars().count() < MOST_CHARACTERS {
                brief += &format!("{line}\n");
            }
        }
        Some(brief.trim_end().to_owned()).filter(|brief| !brief.is_empty())
    }

    pub(crate) fn subagent_note(&self) -> Option<String> {
        let id = &self.plans.first().filter(|plan| plan.state().life == Life::Active)?.id;
        Some(format!(
            "Piton plan {id} is under way: PLAN.md and plan.toml in .piton/plans/{id}/ say what was \
             asked. If you were given one of its tasks, `piton agent-brief {id} <task>` tells you \
             all about it. You report; the session that started you closes tasks."
        ))
    }
}

/// Where the plan stands, in one line.
pub(crate) fn headline(plan: &Plan, board: &Board) -> String {
    let stage = if plan.state().life == Life::Active {
        plan.phase().to_string()
    } else {
        plan.state().life.to_string()
    };
    format!("{}: {} ({stage}; {})", plan.id, clip(&plan.intent.title, 80), board.tally())
}

fn essentials(plan: &Plan) -> Vec<String> {
    let id = &plan.id;
    let board = plan.board();
    let mut lines = vec![format!("Piton plan {}", headline(plan, &board))];
    if let Some(rival) =
        plan.claims().current().filter(|claim| Some(&claim.session) != plan.space.caller.session())
    {
        lines.push(format!(
            "It is held by {}. Take it over only if the user asks: piton plan switch {id}",
            rival.describe()
        ));
    }
    lines.extend(plan.state().resume.iter().map(|text| format!("Resume: {}", clip(text, 240))));
    lines.push(next::of(plan, &board).to_string());
    for task in board.with(Status::Doing).take(2) {
        let files = if task.files.is_empty() {
            String::new()
        } else {
            format!(" [{}]", words::some_of(&task.files, 3))
        };
        lines.push(clip(
            &format!("In progress: {}: {}{files}", task.id, clip(&task.title, 80)),
            220,
        ));
    }
    if plan.damaged() > 0 {
        lines.push(format!(
            "{} cannot be read: piton validate",
            words::count(plan.damaged(), "event")
        ));
    }
    lines
}

/// The last entries and learnings, newest first and in turns.
fn recollections(plan: &Plan) -> Vec<String> {
    let latest = |texts: &[String], label: &str, n: usize| {
        texts.iter().rev().nth(n).map(|it| format!("{label}: {}", clip(it, 140)))
    };
    let state = plan.state();
    (0..3)
        .flat_map(|n| [latest(&state.entries, "Log", n), latest(&state.learnings, "Learned", n)])
        .flatten()
        .collect()
}

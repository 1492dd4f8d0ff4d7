//! The context package for a task, or for work that is only described.

use super::brief;
use crate::{
    base::Result,
    knowledge::{
        memory::{Book, Entry},
        package::{self, Package},
    },
    plan::{Plan, intent::Task, shelf::Shelf},
    state::Workspace,
};

const MOST_REMEMBERED: usize = 30;

/// `words` name a task, with or without its plan, or else describe the work.
pub(crate) fn package_for(space: &Workspace, words: &[String]) -> Result<Package> {
    let shelf = Shelf::load(space)?;
    let task = shelf.plans.iter().find_map(|plan| match words {
        [task] => plan.task(&task.parse().ok()?).ok(),
        [name, task] if *name == *plan.id => plan.task(&task.parse().ok()?).ok(),
        _ => None,
    });
    match task {
        Some(task) => package::assemble(space, &topic(task), &task.files, brief::decisions(space)?),
        None => package::assemble(space, &words.join(" "), &[], brief::decisions(space)?),
    }
}

/// The task's package and the project's memory, for an agent that gets the plan as well.
pub(crate) fn for_worker(plan: &Plan, task: &Task) -> Result<String> {
    let space = plan.space;
    let own = format!("plan {}", plan.id);
    let mut decisions = brief::decisions(space)?;
    decisions.retain(|it| it.source != own);
    let package = package::assemble(space, &topic(task), &task.files, decisions)?;
    let mut parts = package.sections();
    let memory = Book::Project.entries(space)?;
    let lines: Vec<_> = memory.iter().rev().take(MOST_REMEMBERED).map(Entry::line).collect();
    if !lines.is_empty() {
        parts.push(format!("Remember:\n{}", lines.join("\n")));
    }
    Ok(parts.join("\n\n"))
}

fn topic(task: &Task) -> String {
    format!("{} {}", task.title, task.acceptance.join(" "))
}

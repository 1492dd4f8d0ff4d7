//! The context package for a task, or for work that is only described.

use super::brief;
use crate::{
    base::{RelPath, Result},
    knowledge::package::{self, Package},
    plan::shelf::Shelf,
    state::Workspace,
};

/// `words` name a task, with or without its plan, or else describe the work.
pub fn package_for(space: &Workspace, words: &[String]) -> Result<Package> {
    let shelf = Shelf::load(space)?;
    let task = shelf.plans.iter().find_map(|plan| match words {
        [task] => plan.task(&task.parse().ok()?).ok(),
        [name, task] if *name == *plan.id => plan.task(&task.parse().ok()?).ok(),
        _ => None,
    });
    let topic = task.map_or_else(
        || words.join(" "),
        |task| format!("{} {}", task.title, task.acceptance.join(" ")),
    );
    package::assemble(
        space,
        &topic,
        task.map_or(&[] as &[RelPath], |task| &task.files),
        brief::decisions(space)?,
    )
}

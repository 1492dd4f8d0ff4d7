//! The model on which one of Piton's agents runs, where that is not the one that its file names.

use crate::{
    base::{log, words},
    host::{AgentCall, Engine},
    plan::{shelf::Shelf, view},
    state::Workspace,
};

/// The tool that starts an agent takes no model's full name.
const ALIASES: &str = "haiku sonnet opus";

pub(crate) fn choose(space: &Workspace, call: &AgentCall) -> Option<String> {
    if call.names_model {
        return None;
    }
    let agent = call.name.strip_prefix("piton:")?;
    let models = &space.config.models;
    let goes_by_effort = agent == "implementer" && models.efforts.contains_key(&Engine::USUAL);
    if goes_by_effort && let Some(model) = by_effort(space, call.prompt()) {
        return Some(model);
    }
    models.override_for(agent)
}

fn by_effort(space: &Workspace, prompt: &str) -> Option<String> {
    let shelf = log::ok("read the plans", Shelf::load(space))?;
    let task = shelf.plans.iter().find_map(|plan| view::task::task_named_in(plan, prompt))?;
    let model = space.config.models.for_effort(Engine::USUAL, task.effort.as_deref())?;
    words::is_listed(ALIASES, model).then(|| model.to_lowercase())
}

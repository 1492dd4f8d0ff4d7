//! What a session is told at its start, most urgent first, and the decisions that it is held to.

use crate::{
    base::Result,
    host::Host,
    knowledge::{
        brief::{Brief, Part},
        decisions::{self, Decision},
        docs::Docs,
        rules,
    },
    plan::{search, shelf::Shelf, status::Status},
    queue::{
        Queue,
        autopilot::{Autopilot, Phase},
    },
    snapshot::tree::Tree,
    state::Workspace,
};

/// The part that needs no git.
pub(crate) fn of_plans(space: &Workspace, shelf: &Shelf, note: Option<String>) -> Brief {
    let mut brief = Brief::default();
    let pilot = Autopilot::load(space);
    brief.add("plans", shelf.brief());
    brief.add("autopilot", (pilot.phase != Phase::Off).then(|| pilot.describe()));
    brief.add("compaction", note);
    brief
}

/// Returns whether it asks for missing docs.
pub(crate) fn add_project(
    brief: &mut Brief,
    space: &Workspace,
    shelf: &Shelf,
    docs: &Docs,
    tree: Option<&Tree>,
) -> Result<bool> {
    let head = tree.and_then(|tree| tree.head.as_deref());
    brief.add_fixed_files(space, head);
    brief.add_languages(space);
    brief.add("queue", Queue::open(space)?.brief());
    let tasks = shelf.plans.iter().take(1).flat_map(|plan| {
        let doing = plan.open_tasks().filter(|task| plan.status(task) == Status::Doing);
        doing.map(|task| &*task.title).chain([&*plan.intent.title])
    });
    let files = tree.iter().flat_map(|tree| tree.dirty.keys().take(20)).map(|file| &**file);
    brief.add_memory(space, &tasks.chain(files).collect::<Vec<_>>().join(" "))?;
    Ok(brief.add_docs(space, docs, head))
}

/// All that a session of Claude Code would be told now.
pub(crate) fn at_start(space: &Workspace) -> Result<Vec<Part>> {
    let shelf = Shelf::load(space)?;
    let docs = Docs::of(space.root.dir());
    let mut brief = of_plans(space, &shelf, None);
    add_project(&mut brief, space, &shelf, &docs, Tree::take(&space.root).ok().as_ref())?;
    let rules =
        rules::to_inject(Host::USUAL, &docs)?.map(|text| Part { name: "rules", text, left_out: 0 });
    Ok(rules.into_iter().chain(brief.parts).collect())
}

/// From the project's docs and from every plan, oldest first.
pub(crate) fn decisions(space: &Workspace) -> Result<Vec<Decision>> {
    let mut all = decisions::in_docs(space.root.dir(), &Docs::of(space.root.dir()));
    all.extend(
        search::decisions(space)?
            .into_iter()
            .map(|(plan, text)| Decision { source: format!("plan {plan}"), text }),
    );
    Ok(all)
}

//! All of a project's plans, and which one is meant when none is named.

use std::cell::LazyCell;

use super::{INTENT_FILE, Plan, archive, folder, id::PlanId, summary::Summary};
use crate::{
    base::{Error, Result, fs, git::Git, rel_path::stem_and_ending, words},
    state::{Workspace, local},
};

const FOCUS: &str = "focus.json";

/// The plans that have a folder.
pub(crate) fn live_ids(space: &Workspace) -> Result<Vec<PlanId>> {
    let ids = fs::names_in(&space.root.piton().join("plans"))?
        .into_iter()
        .filter_map(|name| name.parse().ok());
    Ok(ids.filter(|id| folder(space, id).join(INTENT_FILE).is_file()).collect())
}

/// Those and the archived ones.
pub(crate) fn all_ids(space: &Workspace) -> Result<Vec<PlanId>> {
    let mut ids = live_ids(space)?;
    ids.extend(archive::ids(space)?);
    ids.sort();
    ids.dedup();
    Ok(ids)
}

/// The plan that closed last, if git does not know its record yet.
pub(crate) fn uncommitted(space: &Workspace) -> Option<PlanId> {
    let git = Git::within(space.root.dir())?;
    let new = git.paths(&["ls-files", "-z", "--others", "--exclude-standard", ".piton/archive"]);
    let written = |file: &&String| git.root.join(file).metadata().and_then(|it| it.modified()).ok();
    let new = new.ok()?;
    let last = new.iter().filter(|file| stem_and_ending(file).1 == "json").max_by_key(written)?;
    last.rsplit('/').next()?.split('.').next()?.parse().ok()
}

pub(crate) fn unknown(space: &Workspace, id: &PlanId) -> Error {
    let ids = all_ids(space).unwrap_or_default();
    let help = words::suggest(id, ids.iter().map(|id| &**id), "piton plan list --all");
    Error::unusable(format!("there is no plan `{id}` in {}", space.root.dir().display())).help(help)
}

/// The plans that are not over. One that cannot be read does not hide the others.
#[derive(Default)]
pub(crate) struct Shelf<'a> {
    /// The one in focus first, then the most recently touched.
    pub plans: Vec<Plan<'a>>,
    pub broken: Vec<(PlanId, Error)>,
}

pub(crate) type LazyShelf<'a> = LazyCell<Shelf<'a>, Box<dyn FnOnce() -> Shelf<'a> + 'a>>;

impl<'a> Shelf<'a> {
    pub(crate) fn load(space: &'a Workspace) -> Result<Self> {
        let mut shelf = Self::default();
        for id in live_ids(space)? {
            match Plan::open(space, &id) {
                Ok(plan) if plan.state().life.is_over() => {}
                Ok(plan) => shelf.plans.push(plan),
                Err(error) => shelf.broken.push((id, error)),
            }
        }
        if shelf.plans.len() > 1 {
            let focus = focus(space);
            shelf.plans.sort_by_cached_key(|plan| Summary::of(plan).rank(space, focus.as_ref()));
        }
        Ok(shelf)
    }

    /// It is empty where [`Self::load`] fails.
    pub(crate) fn when_needed(space: &'a Workspace) -> LazyShelf<'a> {
        LazyCell::new(Box::new(|| Self::load(space).unwrap_or_default()))
    }
}

/// The plan `id`, or else the one in focus. `None` when no plan is under way.
pub(crate) fn pick<'a>(space: &'a Workspace, id: Option<&PlanId>) -> Result<Option<Plan<'a>>> {
    if let Some(id) = id {
        return Plan::open(space, id).map(Some);
    }
    let shelf = Shelf::load(space)?;
    match (shelf.plans.into_iter().next(), shelf.broken.into_iter().next()) {
        (None, Some((_, error))) => Err(error),
        (plan, _) => Ok(plan),
    }
}

pub(super) fn focus(space: &Workspace) -> Option<PlanId> {
    local::load(&space.root, FOCUS)
}

pub(super) fn focus_on(space: &Workspace, id: &PlanId) -> Result<()> {
    if focus(space).as_ref() == Some(id) { Ok(()) } else { local::save(&space.root, FOCUS, id) }
}

//! What the status line shows. Nothing is written.

use std::path::Path;

use crate::{
    base::{Finding, Result, git::Git, log, parallel, root::Root},
    checks::results::Standing,
    host::Glance,
    knowledge::servers,
    plan::{fold::Life, lookout::Lookout, shelf::Shelf, summary::Summary},
    queue::{
        Queue,
        autopilot::{Autopilot, Crew, Phase},
    },
    snapshot::tree::Tree,
    state::{Workspace, caller::Caller, session::Session, settings::Settings},
    statusline::{Facts, Mode, PlanScore, Trouble},
    stop::advice,
};

pub(crate) fn facts(glance: &Glance) -> Result<Facts> {
    let root = Root::find(glance.cwd.as_deref().unwrap_or(Path::new(".")))?.read_only();
    let Settings { config, faults, .. } = Settings::load(&root);
    let space = Workspace { root, config, caller: Caller::Agent(glance.session.clone()) };
    let ask_git = || log::ok("ask git", Git::within(space.root.dir())?.status());
    let (stored, status) = parallel::join(|| stored(&space), ask_git);
    let tree = || match &status {
        Some(status) => Some(Tree::of(&space.root, status)),
        None => Tree::take(&space.root).ok(),
    };
    let tests = Standing::of(&space.root, tree);
    let trouble = stored.trouble.or_else(|| trouble_around(glance, &faults));
    Ok(Facts { trouble, tests, git: status, ..stored })
}

/// `faults` are those of the settings.
fn trouble_around(glance: &Glance, faults: &[Finding]) -> Option<Trouble> {
    if faults.iter().any(Finding::is_error) {
        return Some(Trouble::BadConfig);
    }
    let session = Session::open(glance.session.as_ref()?);
    if glance.has_begun && !session.is_known() {
        return Some(Trouble::HooksSilent);
    }
    servers::any_down(&session).then_some(Trouble::ServerDown)
}

/// The facts that need no git.
fn stored(space: &Workspace) -> Facts {
    let lookout = Lookout::of(space, || Shelf::load(space)).unwrap_or_default();
    let queue = Queue::open(space).ok();
    let plan = lookout.first_plan(space);
    let is_damaged = plan.is_some_and(|plan| plan.is_damaged)
        || queue.as_ref().is_none_or(|it| !it.damaged().is_empty());
    let trouble = if lookout.has_broken {
        Some(Trouble::BadPlan)
    } else {
        is_damaged.then_some(Trouble::BadRecord)
    };
    let score = |Summary { id, score, .. }: &Summary| PlanScore {
        name: id.to_string(),
        done: score.done,
        tasks: score.all,
    };
    let questions = queue.as_ref().map_or(0, |queue| queue.questions().len());
    Facts {
        trouble,
        plan: plan.map(score),
        modes: modes(plan, &Autopilot::load(space)),
        questions,
        queued: queue.map_or(0, |queue| queue.open_items().len()) - questions,
        is_coupling_rising: advice::is_coupling_rising(space),
        version: space.config.statusline.version.then_some(env!("CARGO_PKG_VERSION")),
        ..Facts::default()
    }
}

fn modes(plan: Option<&Summary>, pilot: &Autopilot) -> Vec<Mode> {
    let mut modes = Vec::new();
    if plan.is_some_and(|plan| plan.life == Life::Paused) {
        modes.push(Mode::PlanPaused);
    }
    match pilot.phase {
        Phase::Running => modes.push(Mode::Autopilot),
        Phase::Paused => modes.push(Mode::AutopilotPaused),
        Phase::Off => return modes,
    }
    if pilot.crew == Crew::Subagents {
        modes.push(Mode::Agents);
    }
    modes
}

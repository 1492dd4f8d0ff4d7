//! What the status line shows. Nothing is written.

use std::path::Path;

use crate::{
    base::{Result, git::Git, root::Root},
    checks::results::Standing,
    host::Glance,
    knowledge::servers,
    plan::{fold::Life, shelf::Shelf},
    queue::{
        Queue,
        autopilot::{Autopilot, Crew, Phase},
    },
    snapshot::tree::Tree,
    state::{Workspace, caller::Caller, session::Session, settings::Settings},
    statusline::Facts,
    stop::advice,
};

pub(crate) fn facts(glance: &Glance) -> Result<Facts> {
    let root = Root::find(glance.cwd.as_deref().unwrap_or(Path::new(".")))?.read_only();
    let Settings { config, faults, .. } = Settings::load(&root);
    let space = Workspace { root, config, caller: Caller::Agent(glance.session.clone()) };
    let mut facts = std::thread::scope(|scope| {
        let status = scope.spawn(|| Git::within(space.root.dir())?.status().ok());
        let stored = stored(&space);
        Facts { git: status.join().ok().flatten(), ..stored }
    });
    let tree = || {
        facts.git.as_ref().map_or_else(
            || Tree::take(&space.root).ok(),
            |status| Some(Tree::of(&space.root, status)),
        )
    };
    facts.tests = Standing::of(&space.root, tree);
    let session = glance.session.as_ref().map(Session::open);
    let troubles = [
        (faults.iter().any(|fault| fault.is_error()), "bad config"),
        (session.as_ref().is_some_and(|it| glance.has_begun && !it.is_known()), "hooks silent"),
        (session.as_ref().is_some_and(servers::any_down), "MCP down"),
    ];
    facts.trouble = facts.trouble.or(troubles.into_iter().find(|it| it.0).map(|it| it.1));
    Ok(facts)
}

fn stored(space: &Workspace) -> Facts {
    let (shelf, queue, pilot) =
        (Shelf::load(space).unwrap_or_default(), Queue::open(space).ok(), Autopilot::load(space));
    let plan = shelf.plans.first();
    let modes = [
        (plan.is_some_and(|plan| plan.state().life == Life::Paused), "paused"),
        (pilot.phase == Phase::Running, "autopilot"),
        (pilot.phase == Phase::Paused, "autopilot paused"),
        (pilot.phase != Phase::Off && pilot.crew == Crew::Subagents, "agents"),
    ];
    let is_damaged = plan.is_some_and(|plan| plan.damaged() > 0)
        || queue.as_ref().is_none_or(|it| !it.damaged().is_empty());
    let questions = queue.as_ref().map_or(0, |queue| queue.questions().len());
    Facts {
        trouble: (!shelf.broken.is_empty())
            .then_some("bad plan")
            .or(is_damaged.then_some("bad record")),
        plan: plan.map(|plan| (plan.id.to_string(), plan.score().done, plan.score().all)),
        modes: modes.into_iter().filter(|it| it.0).map(|it| it.1).collect(),
        questions,
        queued: queue.map_or(0, |queue| queue.open_items().len()) - questions,
        is_coupling_rising: advice::is_coupling_rising(space),
        version: space.config.statusline.version.then_some(env!("CARGO_PKG_VERSION")),
        ..Facts::default()
    }
}

//! A session starts, resumes, or goes on after being cleared or compacted.

use std::time::SystemTime;

use super::{Scene, compaction};
use crate::{
    base::{Result, log, parallel, process},
    host::{Host, Start, Verdict},
    knowledge::{
        brief::{self, Brief},
        docs::Docs,
        rules, servers, warnings,
    },
    overview,
    plan::{
        fold::Life,
        shelf::{self, Shelf},
    },
    setup::path,
    snapshot::{self, baseline::Baseline, tree::Tree},
    state::{
        Workspace, cache,
        claim::{Claims, Grip},
    },
    workflow::secrets,
};

const WARNED: &str = "warned.json";

pub(super) fn handle(scene: &Scene, start: Start, verdict: &mut Verdict) -> Result<()> {
    let host = scene.event.host;
    let space = scene.workspace(verdict)?;
    secrets::filter_shell(scene.event, &space);
    let docs = Docs::of(space.root.dir());
    verdict.tell_model_all(rules::to_inject(host, &docs)?);
    verdict.tell_model_all(put_on_path(host)?);
    path::note_start(host);
    tidy_up(scene, &space, start)?;

    let time = SystemTime::now();
    let (tree, plans) = parallel::join(
        || Tree::take(&space.root),
        || -> Result<_> {
            let shelf = scene.shelf(&space, verdict)?;
            Ok((brief_of_plans(scene, &space, &shelf, start), shelf))
        },
    );
    let (mut brief, shelf) = plans?;
    let tree = log::ok("read the project", tree);
    // Whatever cannot be read, the rest is still told.
    let has_asked = overview::brief::add_project(&mut brief, &space, &shelf, &docs, tree.as_ref());
    verdict.tell_model_all(brief.into_texts());
    if let Some(tree) = tree
        && !goes_on(scene, &space, start)
    {
        Baseline::new(tree, time).save(&scene.session, &space.root)?;
    }
    if start == Start::Fresh {
        warn_of_new_traps(&space, verdict);
        if space.config.start.probe_servers {
            servers::start_probe(host, &scene.event.session, &scene.event.cwd);
        }
    }
    if has_asked? {
        brief::asked(&space);
    }
    Ok(())
}

/// Returns a hint for the model, if its shell will not find `piton`.
fn put_on_path(host: Host) -> Result<Option<String>> {
    let program = path::program()?;
    let profile = host.profile();
    // Where paths are guarded, the whole path would cost the user a prompt.
    let is_found = profile.guards_paths && process::which("piton").is_some()
        || profile.has_piton_on_path
        || host.client().shell_profile().is_some_and(|file| path::add(&program, &file).is_ok());
    Ok((!is_found).then(|| path::hint(&program)))
}

/// After what came before this start.
fn tidy_up(scene: &Scene, space: &Workspace, start: Start) -> Result<()> {
    match start {
        Start::Fresh => {
            scene.session.sweep();
            snapshot::sweep::when_due(&space.config.checkpoints);
        }
        Start::Cleared => {
            scene.session.forget_context();
            for id in &shelf::live_ids(space)? {
                Claims { space, plan: id }.inherit()?;
            }
        }
        Start::Compacted => scene.session.forget_context(),
        Start::Resumed => {}
    }
    Ok(())
}

fn brief_of_plans(scene: &Scene, space: &Workspace, shelf: &Shelf, start: Start) -> Brief {
    if let Some(plan) = shelf.plans.first().filter(|plan| plan.state().life == Life::Active) {
        // The brief names a rival, and is as useful where no claim can be written.
        log::ok("claim the plan", plan.claims().take(Grip::Briefed));
    }
    let note = if start == Start::Compacted { compaction::pointer(scene, space) } else { None };
    overview::brief::of_plans(space, shelf, note)
}

/// A session that goes on still answers for what it has changed.
fn goes_on(scene: &Scene, space: &Workspace, start: Start) -> bool {
    match start {
        Start::Compacted => true,
        Start::Resumed => Baseline::recorded(&scene.session, &space.root).is_some(),
        Start::Fresh | Start::Cleared => false,
    }
}

fn warn_of_new_traps(space: &Workspace, verdict: &mut Verdict) {
    let now = warnings::all(space.root.dir());
    let told: Vec<String> = cache::load(&space.root, WARNED).unwrap_or_default();
    if space.config.start.warnings {
        for warning in now.iter().filter(|it| !told.contains(it)) {
            verdict.tell_user(format!("Piton: {warning}"));
        }
    }
    if now != told {
        cache::save(&space.root, WARNED, &now);
    }
}

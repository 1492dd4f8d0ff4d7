//! A session starts, resumes, or goes on after being cleared or compacted.

use std::time::SystemTime;

use super::{Scene, compaction};
use crate::{
    base::{Result, log, process},
    host::{Start, Verdict},
    knowledge::{brief, docs::Docs, rules, servers, warnings},
    overview,
    plan::{fold::Life, shelf},
    setup::path,
    snapshot::{self, baseline::Baseline, tree::Tree},
    state::{
        cache,
        claim::{Claims, Grip},
    },
    workflow::secrets,
};

const WARNED: &str = "warned.json";

pub(super) fn handle(scene: &Scene, start: Start, verdict: &mut Verdict) -> Result<()> {
    let (host, space) = (scene.event.host, scene.workspace(verdict)?);
    secrets::filter_shell(scene.event, &space);
    let docs = Docs::of(space.root.dir());
    if let Some(rules) = rules::to_inject(host, &docs)? {
        verdict.tell_model(rules);
    }
    let program = path::program()?;
    // There, the whole path would cost the user a prompt.
    let is_found = host.profile().guards_paths && process::which("piton").is_some();
    if !is_found
        && !host.profile().has_piton_on_path
        && host.client().shell_profile().is_none_or(|file| path::add(&program, &file).is_err())
    {
        verdict.tell_model(path::hint(&program));
    }
    path::note_start(host);
    match start {
        Start::Fresh => {
            scene.session.sweep();
            snapshot::sweep::when_due(&space.config.checkpoints);
        }
        Start::Cleared | Start::Compacted => scene.session.forget_context(),
        Start::Resumed => {}
    }
    for id in shelf::live_ids(&space)?.iter().filter(|_| start == Start::Cleared) {
        Claims { space: &space, plan: id }.inherit()?;
    }

    let time = SystemTime::now();
    let (plans, tree) = Tree::take_during(&space.root, || -> Result<_> {
        let shelf = scene.shelf(&space, verdict)?;
        if let Some(plan) = shelf.plans.first().filter(|plan| plan.state().life == Life::Active) {
            // The brief names a rival, and is as useful where no claim can be written.
            let _ = plan.claims().take(Grip::Briefed);
        }
        let note = compaction::pointer(scene, &space).filter(|_| start == Start::Compacted);
        Ok((overview::brief::of_plans(&space, &shelf, note), shelf))
    });
    let ((mut brief, shelf), tree) = (plans?, log::ok("read the project", tree));
    // Whatever cannot be read, the rest is still told.
    let has_asked = overview::brief::add_project(&mut brief, &space, &shelf, &docs, tree.as_ref());
    brief.parts.into_iter().for_each(|part| verdict.tell_model(part.text));
    // A session that goes on still answers for what it has changed.
    let goes_on = matches!(start, Start::Compacted | Start::Resumed)
        && Baseline::recorded(&scene.session, &space.root).is_some();
    if let Some(tree) = tree.filter(|_| !goes_on && start != Start::Compacted) {
        Baseline::new(tree, time).save(&scene.session, &space.root)?;
    }
    if start == Start::Fresh {
        let (now, told) = (
            warnings::all(space.root.dir()),
            cache::load::<Vec<String>>(&space.root, WARNED).unwrap_or_default(),
        );
        now.iter()
            .filter(|it| space.config.start.warnings && !told.contains(it))
            .for_each(|it| verdict.tell_user(format!("Piton: {it}")));
        if now != told {
            cache::save(&space.root, WARNED, &now);
        }
        if space.config.start.probe_servers {
            servers::start_probe(host, &scene.event.session, &scene.event.cwd);
        }
    }
    has_asked.map(|has_asked| _ = has_asked.then(|| brief::asked(&space)))
}

//! When checkpoints are asked for and waited for, and the process that takes them.

use std::{path::Path, time::Instant};

use crate::{
    base::{Result, log, root::Root, shell::Call, words},
    guard::Action,
    host::{Event, Reach, Tool, Verdict},
    mask::Masker,
    snapshot::{
        checkpoint::{
            Listing, Taker,
            requests::{self, Cause, Request},
        },
        corner::Corner,
        secret_files::{self, Since},
    },
    state::{
        Workspace,
        acts::Act,
        session::{News, Session},
        settings::Settings,
    },
};

/// How a call could change files. `None` if it only reads.
fn cause_of(tool: &Tool, action: &Action) -> Option<Cause> {
    let edits_in_place = |call: &Call| {
        call.only_reads()
            || call.is_piton(&[])
            || ["sed", "perl"].contains(&call.program()) && call.has(&["-i", "--in-place"])
    };
    match tool {
        Tool::Shell(script) | Tool::PowerShell(script) => {
            let shown = words::cut(script, 1000);
            match &action.calls[..] {
                // It could not be read.
                [] => Some(Cause::Call(shown)),
                calls if calls.iter().all(Call::only_reads) => None,
                calls if calls.iter().all(edits_in_place) => Some(Cause::Edit(shown)),
                _ => Some(Cause::Call(shown)),
            }
        }
        Tool::Write { files, reach, .. } => {
            let names: Vec<_> = files.iter().filter_map(|it| it.file_name()?.to_str()).collect();
            Some(match reach {
                Reach::Part => Cause::Edit(format!("edit {}", words::some_of(&names, 3))),
                Reach::Whole => Cause::Call(format!("write {}", words::some_of(&names, 3))),
            })
        }
        Tool::Opaque { name, .. } => Some(Cause::Call(name.clone())),
        Tool::Read(_) | Tool::Search { .. } | Tool::Agent(_) | Tool::Other => None,
    }
}

fn ask(event: &Event, corner: &Corner, cause: Cause) {
    let request = Request { session: event.session.clone(), cwd: event.cwd.clone(), cause };
    log::ok("ask for a checkpoint", requests::ask(corner, &request));
}

/// For a hook that waits for the result.
fn ask_now(event: &Event, corner: &Corner) {
    ask(event, corner, Cause::Prompt);
    log::ok("start a checkpoint", requests::start(corner));
}

fn ask_for_later(event: &Event, space: &Workspace, cause: Cause, verdict: &mut Verdict) {
    let corner = Corner::of(&space.root);
    ask(event, &corner, cause);
    verdict.owes_checkpoint = Some(corner.top().to_owned());
}

/// A hook's last step. A fork holds the hook up for a third as long as starting a program would.
pub(crate) fn leave_to_taker(top: &Path) {
    let corner = Corner::at(top);
    // The host waits for whoever holds the hook's pipes, and may end the hook's group.
    #[cfg(unix)]
    if !requests::has_taker(&corner)
        && let Some(fork::Fork::Child) =
            log::ok("fork", fork::redirect_stdio().and_then(|()| fork::fork()))
    {
        log::ok("leave the hook's group", fork::setsid());
        log::ok("take a checkpoint", serve(top));
    }
    #[cfg(not(unix))]
    log::ok("start a checkpoint", requests::start(&corner));
}

/// The taker also looks for new secret files.
fn is_wanted(space: &Workspace) -> bool {
    space.config.checkpoints.keep || space.config.guard.secrets
}

pub(crate) fn at_prompt(event: &Event, space: &Workspace, verdict: &mut Verdict) {
    if is_wanted(space) {
        ask_for_later(event, space, Cause::Prompt, verdict);
    }
}

/// A call that could write waits until what it could lose is kept.
pub(crate) fn before(event: &Event, space: &Workspace, tool: &Tool, action: &Action) {
    if !space.config.checkpoints.keep || cause_of(tool, action).is_none() {
        return;
    }
    let corner = Corner::of(&space.root);
    let began = Instant::now();
    requests::wait(&corner, began);
    let named = action.changes.iter().map(|(path, _)| path.as_path());
    // What a deletion reaches is not always named, and the user may have saved it just now.
    if requests::is_behind(&corner, named) || requests::is_stale(&corner) && action.deletes() {
        ask_now(event, &corner);
        requests::wait(&corner, began);
    }
}

pub(crate) fn after(
    event: &Event,
    space: &Workspace,
    tool: &Tool,
    action: &Action,
    verdict: &mut Verdict,
) {
    if !is_wanted(space) {
        return;
    }
    let Some(mut cause) = cause_of(tool, action) else { return };
    if tool.script().is_some()
        && let Cause::Edit(shown) | Cause::Call(shown) = &mut cause
    {
        *shown = words::cut(&Masker::on_record(&space.root, shown), 300);
    }
    ask_for_later(event, space, cause, verdict);
}

/// So that what the turn's last call lost is known before the turn ends.
pub(crate) fn at_stop(event: &Event, space: &Workspace, session: &Session) {
    let corner = Corner::of(&space.root);
    if space.config.checkpoints.keep && session.acts().has_open_call() {
        session.record(&Act::Finished);
        ask_now(event, &corner);
    }
    requests::wait(&corner, Instant::now());
}

/// Takes the checkpoints that are owed for the project at `top`.
pub(crate) fn serve(top: &Path) -> Result<()> {
    let corner = Corner::at(top);
    let config = Settings::load(&Root::find(top)?).config;
    // A request that comes while the lock is held starts no taker, so look once more without it.
    while requests::is_owed(&corner) {
        let taker =
            Taker::new(&corner, &config.checkpoints).inspect_err(|_| requests::give_up(&corner))?;
        taker.serve(|requests| {
            let listing = if config.checkpoints.keep { take(&taker, requests) } else { None };
            if config.guard.secrets {
                let is_prompt = requests.iter().any(|it| it.cause == Cause::Prompt);
                let since = if is_prompt { Since::Prompt } else { Since::Call };
                secret_files::refresh(&corner, listing.as_ref(), since);
            }
        })?;
    }
    Ok(())
}

/// If it fails, the last session that asked is told, once.
fn take(taker: &Taker, requests: &[Request]) -> Option<Listing> {
    let error = match taker.take(requests, &[]) {
        Ok(listing) => return Some(listing),
        Err(error) => error,
    };
    let session = Session::open(&requests.last()?.session);
    let notice = format!("Piton keeps no checkpoints here: {}.", error.brief());
    if session.first_time(&notice) {
        session.post(&News::ForUser(notice));
    }
    None
}

//! Keeps secret values out of what a hook's host is about to send to its model.

use std::path::PathBuf;

use crate::{
    base::{Digest, log, secret::mark, words},
    host::{Event, Hold, Output, Verdict},
    mask::{self, Masker},
    setup::path,
    snapshot::corner::Corner,
    state::{
        Workspace,
        session::{News, Session},
    },
};

fn exposed(event: &Event) -> String {
    format!("exposed-{}", Digest::of(event.subagent.as_deref().unwrap_or_default()))
}

/// Masks a tool's output, and returns the names of the secrets that it held.
pub(crate) fn mask_output(
    event: &Event,
    space: &Workspace,
    named: &[PathBuf],
    output: &mut Output,
) -> Vec<String> {
    if !space.config.guard.secrets {
        return Vec::new();
    }
    let masker = Masker::learn(&Corner::of(&space.root), &event.cwd, named);
    output.texts().into_iter().flat_map(|text| masker.mask_in_place(text)).collect()
}

/// Has the host use `output`, from which the secrets `names` were taken.
pub(crate) fn hand_back(
    event: &Event,
    session: &Session,
    mut output: Output,
    mut names: Vec<String>,
    verdict: &mut Verdict,
) {
    // The shell's filter may have been first.
    let has_mark = output.texts().iter().any(|text| mark::all(text.as_bytes()).next().is_some());
    if has_mark && session.first_in_context(&format!("{:?} marks", event.subagent)) {
        verdict.tell_model(mask::NOTE);
    }
    if names.is_empty() {
        return;
    }
    names.sort();
    names.dedup();
    let names = words::some_of(&names, 4);
    match output.hold() {
        Hold::Later => {}
        Hold::Replace => verdict.replace_output(output),
        Hold::Halt => halt_later(event, session, &format!("the value of {names}")),
        Hold::None => session.post(&News::ForUser(format!(
            "Piton: a tool printed the value of {names}, and this host lets no hook remove it. \
             Replace that key."
        ))),
    }
}

/// Has the host use `output`, which is all that could be checked of a larger one.
pub(crate) fn hand_back_part(
    event: &Event,
    session: &Session,
    output: Output,
    verdict: &mut Verdict,
) {
    match output.hold() {
        Hold::Later => {}
        Hold::Replace => {
            verdict.tell_model(
                "Piton left out part of this output, which is too large or too deeply nested to \
                 check for secrets. Ask for a smaller part.",
            );
            verdict.replace_output(output);
        }
        Hold::Halt => halt_later(event, session, "too much to check for secrets"),
        Hold::None => session.post(&News::ForUser(
            "Piton: a tool printed too much to check for secrets, and this host lets no hook \
             shorten it."
                .into(),
        )),
    }
}

/// `printed` completes "a failed tool printed …".
fn halt_later(event: &Event, session: &Session, printed: &str) {
    log::ok("note a secret", session.save(&exposed(event), &printed));
}

pub(crate) fn halt_if_exposed(event: &Event, session: &Session, verdict: &mut Verdict) {
    if let Some(printed) = session.take::<String>(&exposed(event)) {
        verdict.halt(format!(
            "Piton stopped the turn: a failed tool printed {printed}, and no hook may change an \
             error. The model has not been sent it. Use /rewind or /clear first, since your next \
             prompt would send it."
        ));
    }
}

/// Piton's own words quote tests and linters.
pub(crate) fn mask_verdict(space: &Workspace, verdict: &mut Verdict) {
    if space.config.guard.secrets {
        let masker = Masker::of(&space.root);
        for text in verdict.for_model() {
            masker.mask_in_place(text);
        }
    }
}

/// Has the host's shell run each command under `piton mask`, where the host gives a way to.
pub(crate) fn filter_shell(event: &Event, space: &Workspace) {
    if !cfg!(unix) || !space.config.guard.secrets {
        return;
    }
    let Some(program) = log::ok("find the executable", std::env::current_exe()) else { return };
    let piton = words::quote(&program.to_string_lossy());
    for (file, lines) in event.host.client().shell_filter(event, &piton) {
        log::ok("filter the shell's output", path::add_lines(&file, &lines));
    }
}

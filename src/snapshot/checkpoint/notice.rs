//! Tells a session what its calls lost of other people's work, with the line that brings it back.

use std::{collections::BTreeSet, path::Path};

use super::{
    history::{Body, Entry, Loss},
    losses::Comparison,
    requests::{Cause, Request},
};
use crate::{
    base::{RelPath, fs, odd_names, words},
    snapshot::disk,
    state::session::{News, Session},
};

/// With more paths than this, the line names none, which stands for all that was lost.
const MOST_PATHS: usize = 20;

/// `before` is the id of the checkpoint before `entry`.
pub(super) fn send(comparison: &Comparison, entry: &Entry, before: u64, requests: &[Request]) {
    let top = comparison.top;
    let mut told = BTreeSet::new();
    for request in requests.iter().rev().filter(|it| told.insert(&it.session)) {
        let id = &request.session;
        let session = Session::open(&request.session);
        let call = requests.iter().rfind(|it| it.session == *id && it.cause != Cause::Prompt);
        // A call whose end the host did not report is still the session's.
        let acts = session.acts();
        let is_its_doing =
            |file: &RelPath| call.is_some() || acts.was_running_at(disk::time_of(&file.under(top)));
        let is_news = |kind: &str, file: &RelPath| {
            is_its_doing(file)
                && session.first_time(&format!("{kind} {}", file.under(top).display()))
        };
        let what = call.map_or_else(|| "a command".to_owned(), |it| format!("`{}`", it.label()));
        let tell = |text: String| {
            session.post(&News::ForUser(text.clone()));
            session.post(&News::ForModel(text));
        };
        let restore = |files: &[&RelPath]| line(top, &request.cwd, before, files);

        let mut lost = Vec::new();
        for (file, loss) in &entry.lost {
            let Some(kept) = comparison.before.get(file) else { continue };
            if kept.by.as_ref() != Some(id) && is_news("lost", file) {
                lost.push((file, *loss, &kept.body));
            }
        }
        if !lost.is_empty() {
            tell(of_losses(&what, &lost, restore));
        }
        for (file, existed) in comparison.marked(&entry.changed) {
            if is_news("marked", file) {
                let remedy = if existed {
                    format!("To bring it back: {}", restore(&[file]))
                } else {
                    "There is no copy from before, so the value has to be put in anew, or read from its variable.".to_owned()
                };
                tell(format!(
                    "Piton: {what} wrote a secret's mark into {file}, and a mark is not the value. {remedy}"
                ));
            }
        }
    }
}

fn of_losses(
    what: &str,
    lost: &[(&RelPath, Loss, &Body)],
    restore: impl Fn(&[&RelPath]) -> String,
) -> String {
    let deeds =
        [(Loss::Deleted, "deleted"), (Loss::Overwritten, "overwrote")].map(|(kind, verb)| {
            let files: Vec<_> = lost.iter().filter(|it| it.1 == kind).map(|it| it.0).collect();
            (!files.is_empty()).then(|| format!("{verb} {}", words::some_of(&files, 4)))
        });
    let deeds: Vec<_> = deeds.into_iter().flatten().collect();
    let mut text = format!(
        "Piton: {what} {}, with uncommitted work that this session did not write.",
        deeds.join(", and ")
    );
    let mut kept = Vec::new();
    let mut missing = Vec::new();
    for (file, _, body) in lost {
        match body {
            Body::Copy(_) => kept.push(*file),
            Body::NoCopy { why, .. } => missing.push(format!("{file} ({})", why.text())),
        }
    }
    if !missing.is_empty() {
        text += &format!(" There is no copy of {}.", words::some_of(&missing, 4));
    }
    if !kept.is_empty() {
        text += &format!(" If that was not meant, this brings it back: {}", restore(&kept));
    }
    text
}

/// The command that restores `files` from `cwd`. A folder that is gone stands for all that it held.
pub(crate) fn line(top: &Path, cwd: &Path, at: u64, files: &[&RelPath]) -> String {
    let outermost_gone = |file: &&'_ RelPath| {
        file.folders()
            .find(|dir| !top.join(odd_names::path(dir)).exists())
            .unwrap_or(file)
            .to_owned()
    };
    let paths: BTreeSet<_> = files.iter().map(outermost_gone).collect();
    if paths.len() > MOST_PATHS {
        return format!("piton restore --at {at}");
    }
    // The user's terminal need not be in the agent's folder.
    let shown = |path: String| {
        words::quote_path(&if cwd == top { path } else { fs::slashed(&top.join(path)) })
    };
    format!(
        "piton restore --at {at} {}",
        paths.into_iter().map(shown).collect::<Vec<_>>().join(" ")
    )
}

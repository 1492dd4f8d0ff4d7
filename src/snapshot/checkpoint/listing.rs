//! What `piton restore` lists.

use std::{collections::BTreeMap, path::Path};

use serde_json::{Value, json};

use super::{
    history::{Body, Entry, History, Kept, Loss, State},
    notice,
};
use crate::base::{RelPath, words};

/// Of the older checkpoints, only those with a loss are shown.
const MOST_SHOWN: usize = 20;

fn time_of(entry: &Entry) -> jiff::Timestamp {
    entry.at.try_into().unwrap_or_default()
}

fn uncopied(state: &State) -> BTreeMap<RelPath, &'static str> {
    let why = |(file, kept): (&RelPath, &Kept)| match kept.body {
        Body::NoCopy { why, .. } => Some((file.clone(), why.text())),
        Body::Copy(_) => None,
    };
    state.kept().filter_map(why).collect()
}

pub(crate) fn data(history: &History) -> Value {
    let entry = |entry: &Entry| {
        let changed: Vec<_> = entry.changed.kept().map(|it| it.0).collect();
        json!({ "id": entry.id, "at": time_of(entry), "after": entry.after, "changed": changed, "lost": entry.lost })
    };
    let missing = uncopied(&history.latest());
    json!({ "checkpoints": history.entries().iter().rev().map(entry).collect::<Vec<_>>(), "no_copy": missing })
}

pub(crate) fn text(history: &History, top: &Path, cwd: &Path) -> String {
    let entries = history.entries();
    if entries.is_empty() {
        return "Nothing is kept for this project. Checkpoints start with an agent's first prompt."
            .into();
    }
    let latest = history.latest();
    let missing: Vec<_> =
        uncopied(&latest).iter().map(|(file, why)| format!("{file} ({why})")).collect();
    let kept = words::count(latest.kept().count() - missing.len(), "uncommitted file");
    let mut lines = vec![format!(
        "Kept: {kept}, and {}. The latest come first, in UTC.",
        words::count(entries.len(), "checkpoint")
    )];
    if !missing.is_empty() {
        lines.push(format!("No copy: {}.", words::some_of(&missing, 6)));
    }
    let mut passed_over = 0;
    for (place, entry) in entries.iter().enumerate().rev() {
        if entries.len() - place > MOST_SHOWN && entry.lost.is_empty() {
            passed_over += 1;
            continue;
        }
        lines.push(format!(
            "\n{}  {}  after {}",
            entry.id,
            time_of(entry).strftime("%F %T"),
            entry.after
        ));
        let lost = |kind| entry.lost.iter().filter(|it| *it.1 == kind).map(|it| it.0).collect();
        let changed = entry
            .changed
            .kept()
            .filter(|it| it.1.has_copy() && !entry.lost.contains_key(it.0))
            .map(|it| it.0);
        let groups: [(_, Vec<_>); 3] = [
            ("kept", changed.collect()),
            ("deleted", lost(Loss::Deleted)),
            ("overwritten", lost(Loss::Overwritten)),
        ];
        for (word, files) in groups.iter().filter(|it| !it.1.is_empty()) {
            lines.push(format!("  {word}: {}", words::some_of(files, 8)));
        }
        if !entry.lost.is_empty()
            && let Some(before) = entries[..place].last()
        {
            let state = history.at(before.id);
            let files: Vec<_> =
                entry.lost.keys().filter(|it| state.get(it).is_some_and(Kept::has_copy)).collect();
            lines.push(if files.is_empty() {
                "  There is no copy.".to_owned()
            } else {
                format!("  {}", notice::line(top, cwd, before.id, &files))
            });
        }
    }
    if passed_over > 0 {
        lines.push(format!("\n--json has the other {passed_over}."));
    }
    lines.join("\n")
}

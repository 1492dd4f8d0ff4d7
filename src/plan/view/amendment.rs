//! A second approval shows only what changed. For that, what the user approved is kept as they saw it.

use std::collections::BTreeMap;

use crate::{
    base::{Result, log},
    plan::{Plan, home},
    state::local,
};

/// The text of each part of a proposal, by a name for it.
pub(super) type Parts = Vec<(String, String)>;

fn seen_file(plan: &Plan) -> String {
    format!("{}/approved.json", home(&plan.id))
}

/// Empty in a clone, where the user then sees each changed part whole.
pub(super) fn seen_before(plan: &Plan) -> BTreeMap<String, String> {
    if plan.state().approved.aim.is_none() {
        return BTreeMap::new();
    }
    local::load(&plan.space.root, &seen_file(plan)).unwrap_or_default()
}

pub(in crate::plan) fn note_seen(plan: &Plan, parts: Parts) {
    let mut seen = seen_before(plan);
    seen.extend(parts);
    let saved: Result<()> = local::save(&plan.space.root, &seen_file(plan), &seen);
    log::ok("keep what was approved", saved);
}

/// The first line of `new`, then the lines that only one of them has. A command of several lines is
/// shown whole.
pub(super) fn difference(old: &str, new: &str) -> String {
    let old = entries(old);
    let new = entries(new);
    let only = |these: &[String], those: &[String], label: &str| -> Vec<String> {
        let own = these.iter().filter(|it| !those.contains(it));
        own.map(|it| format!("  {label}  {}", it.trim_start())).collect()
    };
    let changes = [only(&old, &new, "was"), only(&new, &old, "now")].concat();
    if changes.is_empty() { new.join("\n") } else { [&new[..1], &changes].concat().join("\n") }
}

/// A card's lines, each with those that continue it.
fn entries(card: &str) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for line in card.lines().filter(|line| !line.trim().is_empty()) {
        match all.last_mut() {
            Some(last) if line.starts_with(super::sheet::MARGIN) => *last += &format!("\n{line}"),
            _ => all.push(line.to_owned()),
        }
    }
    all
}

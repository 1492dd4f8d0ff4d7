//! What is said once about an edited file.

use std::time::Instant;

use super::Tidier;
use crate::{
    base::{RelPath, words},
    ecosystem::{files, relations::Relations},
};

impl Tidier<'_> {
    pub(super) fn notes(&self, file: &RelPath, content: &str, origin: &str) -> Vec<String> {
        let (root, on) = (self.space.root.dir(), &self.space.config.edits);
        let is_first =
            |kind: &str| self.session.first_time(&format!("{kind} {}", file.under(root).display()));
        let (lines, mut notes) = (content.lines().count(), Vec::new());
        if on.size_lines > 0
            && lines > on.size_lines
            && origin.lines().count() <= on.size_lines
            && is_first("size")
        {
            notes.push(format!(
                "Piton: {file} has grown to {lines} lines, past the budget of {}. If it now has \
                 two jobs, split it.",
                on.size_lines
            ));
        }
        // A new file has no behaviour to pin, and nothing depends on it.
        if origin.is_empty()
            || !files::is_behaviour(file)
            || !(on.untested || on.dependents)
            || Instant::now() > self.deadline
            || !is_first("relations")
        {
            return notes;
        }
        let relations = Relations::of(root, file);
        if on.untested && !relations.has_test() {
            notes.push(format!(
                "Piton: {file} has no test. Pin its present behaviour with one before you change \
                 it further."
            ));
        }
        let users = on.dependents.then(|| {
            let by_name = || relations.dependents().iter().map(ToString::to_string).collect();
            let left = self.deadline.saturating_duration_since(Instant::now());
            files::language_of(file)
                .and_then(|it| it.users(root, file, left))
                .unwrap_or_else(by_name)
        });
        if let Some(users) = users.filter(|users: &Vec<String>| !users.is_empty()) {
            notes.push(format!(
                "Piton: {file} is used by {}.",
                words::clip(&words::some_of(&users, 8), 600)
            ));
        }
        notes
    }
}

//! What is said once about an edited file.

use std::time::Instant;

use super::Tidier;
use crate::{
    base::{RelPath, words},
    ecosystem::{files, relations::Relations, sources::Sources},
    state::parsed,
};

/// Each is said once for a file in a session.
#[derive(Clone, Copy)]
enum Subject {
    Size,
    Relations,
}

impl Tidier<'_> {
    pub(super) fn notes(&self, file: &RelPath, content: &str, origin: &str) -> Vec<String> {
        let mut notes = Vec::from_iter(self.on_size(file, content, origin));
        let on = &self.space.config.edits;
        // A new file has no behaviour to pin, and nothing depends on it.
        let is_due = !origin.is_empty()
            && files::is_behaviour(file)
            && (on.untested || on.dependents)
            && Instant::now() <= self.deadline;
        if is_due && self.is_first(Subject::Relations, file) {
            let root = &self.space.root;
            parsed::with_memo(root, Sources::of(root.dir()), |sources| {
                let relations = Relations::of(sources, file);
                notes.extend(self.on_tests(&relations));
                notes.extend(self.on_dependents(&relations));
            });
        }
        notes
    }

    fn is_first(&self, subject: Subject, file: &RelPath) -> bool {
        let subject = match subject {
            Subject::Size => "size",
            Subject::Relations => "relations",
        };
        let place = file.under(self.space.root.dir());
        self.session.first_time(&format!("{subject} {}", place.display()))
    }

    fn on_size(&self, file: &RelPath, content: &str, origin: &str) -> Option<String> {
        let budget = self.space.config.edits.size_lines;
        let lines = content.lines().count();
        let has_outgrown = budget > 0 && lines > budget && origin.lines().count() <= budget;
        (has_outgrown && self.is_first(Subject::Size, file)).then(|| {
            format!(
                "Piton: {file} has grown to {lines} lines, past the budget of {budget}. If it now \
                 has two jobs, split it."
            )
        })
    }

    fn on_tests(&self, relations: &Relations) -> Option<String> {
        (self.space.config.edits.untested && !relations.has_test()).then(|| {
            format!(
                "Piton: {} has no test. Pin its present behaviour with one before you change it \
                 further.",
                relations.file
            )
        })
    }

    fn on_dependents(&self, relations: &Relations) -> Option<String> {
        if !self.space.config.edits.dependents {
            return None;
        }
        let file = relations.file;
        let left = self.deadline.saturating_duration_since(Instant::now());
        let by_its_tools = files::language_of(file)?.users(self.space.root.dir(), file, left);
        let users = by_its_tools
            .unwrap_or_else(|| relations.dependents().iter().map(ToString::to_string).collect());
        let shown = words::clip(&words::some_of(&users, 8), 600);
        (!users.is_empty()).then(|| format!("Piton: {file} is used by {shown}."))
    }
}

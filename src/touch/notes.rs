//! What is said once about an edited file.

use std::{process::Command, time::Instant};

use super::Tidier;
use crate::{
    base::{
        RelPath,
        git::Git,
        language::{self, Language},
        process::{self, End},
        relations::Relations,
        words,
    },
    state::cache,
};

/// Each Go package's folder and import path, with what it imports.
type Packages = Vec<(String, String, Vec<String>)>;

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
            || !language::is_behaviour(file)
            || !(on.untested || on.dependents)
            || Instant::now() > self.deadline
            || !is_first("relations")
        {
            return notes;
        }
        let relations = Relations::of(root, file);
        if on.untested && relations.tests().is_empty() {
            notes.push(format!(
                "Piton: {file} has no test. Pin its present behaviour with one before you change \
                 it further."
            ));
        }
        let users = on.dependents.then(|| {
            let by_name = || relations.dependents().iter().map(ToString::to_string).collect();
            self.go_dependents(file).unwrap_or_else(by_name)
        });
        if let Some(users) = users.filter(|users: &Vec<String>| !users.is_empty()) {
            notes.push(format!(
                "Piton: {file} is used by {}.",
                words::clip(&words::some_of(&users, 8), 600)
            ));
        }
        notes
    }

    fn go_dependents(&self, file: &RelPath) -> Option<Vec<String>> {
        let root = &self.space.root;
        let place = (Language::of(file) == Some(Language::Go)).then(|| file.under(root.dir()))?;
        let module = place
            .ancestors()
            .take_while(|dir| dir.starts_with(root.dir()))
            .find(|dir| dir.join("go.mod").is_file())?;
        let key = format!(
            "{} {:?}",
            module.display(),
            Git::within(root.dir()).and_then(|git| git.head())
        );
        let dir = place.parent()?.to_str()?;
        let cached = cache::load::<(String, Packages)>(root, "go.json")
            .filter(|(then, all)| *then == key && all.iter().any(|it| it.0 == dir));
        let packages = cached.map(|(_, packages)| packages).or_else(|| {
            let mut list =
                Command::new(process::which("go").filter(|go| !go.starts_with(root.dir()))?);
            list.args([
                "list",
                "-e",
                "-f",
                "{{.Dir}}\t{{.ImportPath}}\t{{join .Imports \" \"}}",
                "./...",
            ]);
            list.current_dir(module).envs(process::NO_INSTALLS);
            let left = self.deadline.saturating_duration_since(Instant::now());
            let (output, _) = process::filter(list, "", left)
                .ok()
                .filter(|(_, run)| run.end == End::Exited(0))?;
            let package = |line: &str| {
                let mut fields = line.split('\t').map(str::to_owned);
                Some((
                    fields.next()?,
                    fields.next()?,
                    fields.next()?.split(' ').map(str::to_owned).collect(),
                ))
            };
            let packages: Packages = output.lines().filter_map(package).collect();
            cache::save(root, "go.json", &(&key, &packages));
            Some(packages)
        })?;
        let (_, own, _) = packages.iter().find(|package| package.0 == dir)?;
        Some(
            packages
                .iter()
                .filter(|package| package.2.contains(own))
                .map(|package| package.1.clone())
                .collect(),
        )
    }
}

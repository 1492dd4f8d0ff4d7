//! The part of a review that lists the changes to gates and tests.

use std::collections::BTreeMap;

use crate::{
    base::{
        Error, Result, Text,
        git::Git,
        markdown::{code, plain},
        toml_file,
    },
    ecosystem::files,
    plan::{INTENT_FILE, Plan, gate, intent::Intent},
};

impl Plan<'_> {
    /// What a reviewer should look at first: changes to whatever does the judging.
    pub(super) fn changes_since(&self, base: Option<&str>) -> Result<String> {
        let git = Git::within(self.space.root.dir());
        let names = base.map_or_else(
            || vec!["origin/HEAD", "origin/main", "origin/master", "main", "master"],
            |base| vec![base],
        );
        let fork = |name: &str| {
            let git = git.as_ref()?;
            Some(git.run(&["merge-base", "HEAD", &git.commit(name)?]).ok()?.trim().to_owned())
        };
        let (Some(git), Some((name, commit))) =
            (&git, names.iter().find_map(|name| Some((name, fork(name)?))))
        else {
            let unknown = |base| {
                Err(Error::unusable(format!("`{base}` shares no commit with this branch"))
                    .help("git branch --all"))
            };
            return base.map_or_else(
                || Ok("No base branch was found to compare gates and tests with.".to_owned()),
                unknown,
            );
        };
        let then = git
            .show(&commit, &self.file(INTENT_FILE))
            .and_then(|bytes| Text::decode("", &bytes).ok());
        let then = then
            .and_then(|text| toml_file::parse::<Intent>(&text).ok())
            .map_or_else(BTreeMap::new, |intent| intent.gates);
        let mut lines = Vec::new();
        for (id, gate) in &self.intent.gates {
            lines.extend(match then.get(id) {
                None => Some(format!("- Gate `{id}` is new: {}", code(&gate.run))),
                Some(old) if old.run != gate.run => Some(format!(
                    "- Gate `{id}` **changed** from {} to {}",
                    code(&old.run),
                    code(&gate.run)
                )),
                Some(_) => None,
            });
        }
        lines.extend(
            then.keys()
                .filter(|id| !self.intent.gates.contains_key(*id))
                .map(|id| format!("- Gate `{id}` was **removed**")),
        );
        let root = self.space.root.dir();
        let scripts: Vec<_> =
            self.intent.gates.values().flat_map(|gate| gate::scripts(root, &gate.run)).collect();
        for path in self
            .differing(Some(commit.clone()))?
            .iter()
            .filter(|path| files::is_test(path) || scripts.contains(path))
        {
            let how = match (git.show(&commit, path), path.under(root).exists()) {
                (None, _) => "is new",
                (_, true) => "**changed**",
                (_, false) => "was **deleted**",
            };
            lines.push(format!("- {} {how}", code(path)));
        }
        let body = if lines.is_empty() { "None.".to_owned() } else { lines.join("\n") };
        Ok(format!("## Gates and tests changed since {}\n\n{body}", plain(name)))
    }
}

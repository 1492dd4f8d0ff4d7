//! A key that is committed for tests is no secret, whatever its shape.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Mutex, PoisonError},
};

use crate::{
    base::{
        git::Git,
        log, process,
        secret::shapes::{self, Key},
    },
    snapshot::secret_files::is_fixture,
};

/// They narrow git's search to what may be a fixture.
const PATHS: [&str; 5] =
    [":(icase)*test*", ":(icase)*spec*", ":(icase)*fixture*", "*mock*", "*e2e*"];

pub(super) struct Fixtures {
    git: Option<Git>,
    /// For each telling part of a key, whether a fixture has it.
    answers: Mutex<HashMap<String, bool>>,
}

impl Fixtures {
    pub(super) fn of(top: &Path) -> Self {
        Self { git: Git::within(top), answers: Mutex::default() }
    }

    /// Those of `keys`, which were found in `text`, that no fixture has.
    pub(super) fn without<'t>(&self, mut keys: Vec<Key<'t>>, text: &[u8]) -> Vec<Key<'t>> {
        let Some(git) = &self.git else { return keys };
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let part = |key: &Key| telling_part(&text[key.range.clone()]);
        let new: Vec<_> = keys.iter().map(part).filter(|it| !answers.contains_key(it)).collect();
        if !new.is_empty() {
            let found = in_fixtures(git, &new);
            answers.extend(new.into_iter().map(|part| (part.clone(), found.contains(&part))));
        }
        keys.retain(|key| answers.get(&part(key)) != Some(&true));
        keys
    }
}

/// The key, or the last full line of a private one.
fn telling_part(key: &[u8]) -> String {
    let parts = key.split(|it| !shapes::is_in_key(*it) && !b"+/".contains(it));
    String::from_utf8_lossy(parts.max_by_key(|it| it.len()).unwrap_or(key)).into_owned()
}

/// The patterns go in on standard input, since other users can see a command's arguments.
fn in_fixtures(git: &Git, parts: &[String]) -> Vec<String> {
    let mut grep = git.command();
    grep.args(["--no-literal-pathspecs", "grep", "--no-color", "--no-line-number", "--no-column"]);
    grep.args(["-zIFo", "-f", "-", "HEAD", "--"]).args(PATHS);
    let output = process::input(&parts.join("\n")).and_then(|input| grep.stdin(input).output());
    let printed = log::ok("search the fixtures", output).map(|it| it.stdout).unwrap_or_default();
    let found = |line: &str| {
        let (file, part) = line.strip_prefix("HEAD:")?.split_once('\0')?;
        is_fixture(file).then(|| part.to_owned())
    };
    String::from_utf8_lossy(&printed).lines().filter_map(found).collect()
}

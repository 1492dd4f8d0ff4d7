//! A key that is committed for tests is no secret, whatever its shape.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
    sync::{Mutex, PoisonError},
    time::Duration,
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
/// A key that is not looked up, within these limits, is masked.
const MOST_KEYS: usize = 500;
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Fixtures {
    git: Option<Git>,
    searches: Mutex<Searches>,
}

#[derive(Default)]
struct Searches {
    /// For each telling part of a key, whether a fixture has it.
    answers: HashMap<String, bool>,
    took: Duration,
}

impl Fixtures {
    pub(super) fn of(top: &Path) -> Self {
        Self { git: Git::within(top), searches: Mutex::default() }
    }

    /// Those of `keys`, which were found in `text`, that no fixture has.
    pub(super) fn without<'t>(&self, mut keys: Vec<Key<'t>>, text: &[u8]) -> Vec<Key<'t>> {
        let Some(git) = &self.git else { return keys };
        let mut searches = self.searches.lock().unwrap_or_else(PoisonError::into_inner);
        let part = |key: &Key| telling_part(&text[key.range.clone()]);
        let room = MOST_KEYS.saturating_sub(searches.answers.len());
        let new = keys.iter().map(part).filter(|it| !searches.answers.contains_key(it));
        let new: HashSet<_> = new.collect();
        searches.look_up(git, new.into_iter().take(room).collect());
        keys.retain(|key| searches.answers.get(&part(key)) != Some(&true));
        keys
    }
}

impl Searches {
    /// The patterns go in on standard input, since other users can see a command's arguments.
    fn look_up(&mut self, git: &Git, parts: Vec<String>) {
        if parts.is_empty() || self.took >= PATIENCE {
            return;
        }
        let mut grep = git.command_for("grep");
        grep.args(["--no-literal-pathspecs", "grep", "-zIFo", "-f", "-", "HEAD", "--"]).args(PATHS);
        let search = process::filter(grep, &parts.join("\n"), PATIENCE.saturating_sub(self.took));
        let Some((printed, run)) = log::ok("search the fixtures", search) else { return };
        self.took += run.took;
        let found: HashSet<_> = printed.lines().filter_map(part_in_fixture).collect();
        for part in parts {
            let is_found = found.contains(&*part);
            self.answers.insert(part, is_found);
        }
    }
}

/// `line` is one of git's.
fn part_in_fixture(line: &str) -> Option<&str> {
    let (file, part) = line.strip_prefix("HEAD:")?.split_once('\0')?;
    is_fixture(file).then_some(part)
}

/// The key, or the last full line of a private one.
fn telling_part(key: &[u8]) -> String {
    let parts = key.split(|it| !shapes::is_in_key(*it) && !b"+/".contains(it));
    String::from_utf8_lossy(parts.max_by_key(|it| it.len()).unwrap_or(key)).into_owned()
}

//! Which files git's history shows were fixed again and again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::cache;
use crate::{
    base::{RelPath, git::Git, root::Root, words::is_listed},
    ecosystem::files,
};

const CACHE: &str = "fixes.json";
const COMMITS: &str = "-300";
const FIX_WORDS: &str = "fix fixes fixed fixing bug bugs bugfix hotfix regression revert";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fixed {
    pub file: RelPath,
    pub fixes: u32,
    pub commits: u32,
}

impl Fixed {
    pub(crate) fn is_fragile(&self) -> bool {
        self.fixes >= 2 && self.fixes * 3 >= self.commits
    }
}

/// The source files with a fix among the last 300 non-merge commits up to `head`, most fixed first.
pub(crate) fn most_fixed(root: &Root, head: Option<&str>) -> Vec<Fixed> {
    let Some((git, head)) = Git::within(root.dir()).zip(head) else { return Vec::new() };
    if let Some((_, fixed)) =
        cache::load::<(String, _)>(root, CACHE).filter(|(then, _)| then == head)
    {
        return fixed;
    }
    let options = ["--no-merges", "--no-renames", "--name-only", "--relative", "-z"];
    let log =
        git.run(&[&["log", COMMITS, "--format=%x01%s"], &options[..], &[head, "--"]].concat());
    let mut counts = BTreeMap::<&str, (u32, u32)>::new();
    for commit in log.as_deref().unwrap_or_default().split('\x01') {
        let mut parts = commit.split('\0');
        let subject = parts.next().unwrap_or_default();
        let has =
            |list| subject.split(|c: char| !c.is_alphanumeric()).any(|word| is_listed(list, word));
        let is_fix = has(FIX_WORDS) && !has("typo typos spelling formatting");
        for file in
            parts.map(|file| file.trim_start_matches('\n')).filter(|file| files::is_behaviour(file))
        {
            let (fixes, commits) = counts.entry(file).or_default();
            (*fixes, *commits) = (*fixes + u32::from(is_fix), *commits + 1);
        }
    }
    let entry =
        |(file, (fixes, commits))| Some(Fixed { file: RelPath::new(file)?, fixes, commits });
    let mut fixed: Vec<_> =
        counts.into_iter().filter_map(entry).filter(|it| it.fixes > 0).collect();
    fixed.sort_by_key(|it| std::cmp::Reverse(it.fixes));
    cache::save(root, CACHE, &(head, &fixed));
    fixed
}

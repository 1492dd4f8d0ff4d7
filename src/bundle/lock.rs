//! Files' SHA-256 sums, in the format that `sha256sum -c` reads.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::base::{Digest, Error, RelPath, Result, Text};

/// In the output folder.
pub(super) const APART: &str = "build-targets.lock";
pub(super) const IN_PLACE: &str = "packaging/in-place.lock";
/// For the marketplace files at a repository's root.
pub(super) const ROOT: &str = "packaging/marketplaces.lock";

pub(super) type Sums = BTreeMap<RelPath, Digest>;

#[derive(Debug, Default)]
pub(super) struct Lock {
    /// The plugin or marketplace that the files were made from, where others could take its place.
    pub owner: Option<String>,
    pub sums: Sums,
}

impl Lock {
    pub(super) fn print(&self) -> String {
        let lines = print(&self.sums);
        match &self.owner {
            Some(owner) if !lines.is_empty() => format!("# {owner}\n{lines}"),
            _ => lines,
        }
    }

    pub(super) fn parse(text: &Text) -> Result<Self> {
        let head = text.content.strip_prefix("# ").and_then(|rest| rest.split_once('\n'));
        let lines = head.map_or(&*text.content, |(_, lines)| lines);
        let entry = |line: &str| {
            let (sum, path) = line.split_once("  ")?;
            Some((RelPath::new(path).filter(|path| !path.is_empty())?, sum.parse().ok()?))
        };
        let sums = lines.lines().map(entry).collect::<Option<_>>().ok_or_else(|| {
            let sound = lines.lines().take_while(|line| entry(line).is_some());
            let at = text.content.len() - lines.len() + sound.map(|it| it.len() + 1).sum::<usize>();
            Error::unusable(
                "the lock file is damaged, so it is not known which files are generated",
            )
            .at(text.locate(at..text.content.len()))
            .help("restore it from git, or build with `--force` to overwrite every output")
        })?;
        Ok(Self { owner: head.map(|(owner, _)| owner.to_owned()), sums })
    }
}

pub(super) fn print(sums: &Sums) -> String {
    sums.par_iter().map(|(path, sum)| format!("{sum}  {path}\n")).collect()
}

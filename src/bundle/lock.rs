//! Files' SHA-256 sums, in the format that `sha256sum -c` reads.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::base::{Digest, Error, RelPath, Result, Text};

pub type Sums = BTreeMap<RelPath, Digest>;

pub fn print(sums: &Sums) -> String {
    sums.par_iter().map(|(path, sum)| format!("{sum}  {path}\n")).collect()
}

pub fn parse(text: &Text) -> Result<Sums> {
    let entry = |line: &str| {
        let (sum, path) = line.split_once("  ")?;
        Some((RelPath::new(path).filter(|path| !path.is_empty())?, sum.parse().ok()?))
    };
    text.content.lines().map(entry).collect::<Option<_>>().ok_or_else(|| {
        let sound = text.content.lines().take_while(|line| entry(line).is_some());
        let at = sound.map(|line| line.len() + 1).sum();
        Error::unusable("the lock file is damaged, so it is not known which files are generated")
            .at(text.locate(at..text.content.len()))
            .help("restore it from git, or build with `--force` to overwrite every output")
    })
}

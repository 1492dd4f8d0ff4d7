//! One file that both the project and the worktree may have changed.

use std::{collections::HashSet, fs as disk};

use crate::{
    base::{RelPath, git::Git, log, root::PITON, scratch::Scratch, words::is_listed},
    snapshot::{
        store::Before,
        version::{Content, Form},
    },
};

/// Both sides add to the end of these, and neither means to replace the other's entry.
const LISTS: &str = "memory.md lessons.md";

pub(super) struct Conflict;

/// `None` is no file.
pub(super) fn merge(
    file: &RelPath,
    ours: Option<&Content>,
    base: Before,
    theirs: Option<&Content>,
) -> Result<Option<Content>, Conflict> {
    let base = match base {
        Before::Known(content) => Some(content),
        Before::Absent => None,
        Before::Unknown => return Err(Conflict),
    };
    if base.as_ref() == ours {
        return Ok(theirs.cloned());
    }
    if base.as_ref() == theirs {
        return Ok(ours.cloned());
    }
    let (ours, theirs) = ours.zip(theirs).ok_or(Conflict)?;
    if [ours.form, theirs.form].contains(&Form::Link) {
        return Err(Conflict);
    }
    let bytes = match &base {
        _ if file.parent().name() == PITON && is_listed(LISTS, file.name()) => {
            join_lists([&ours.bytes, base.as_ref().map_or(&[], |it| &it.bytes), &theirs.bytes])
        }
        Some(base) => merge_text([&ours.bytes, &base.bytes, &theirs.bytes], &[]),
        None => None,
    };
    let form = if base.is_some_and(|it| it.form == theirs.form) { ours.form } else { theirs.form };
    Ok(Some(Content::new(bytes.ok_or(Conflict)?, form)))
}

/// The lines of both, but for those that one side has removed.
fn join_lists(sides: [&[u8]; 3]) -> Option<Vec<u8>> {
    let [ours, base, theirs] = sides.map(|side| lines(side).map(<[u8]>::trim_ascii));
    let [ours, base, theirs]: [HashSet<_>; 3] = [ours, base, theirs].map(Iterator::collect);
    let is_kept = |line: &&[u8]| {
        let line = line.trim_ascii();
        line.is_empty() || !base.contains(line) || ours.contains(line) && theirs.contains(line)
    };
    // So it is after a merge that was interrupted.
    let has_all = theirs.difference(&base).all(|line| ours.contains(line));
    let joined = if has_all { sides[0].to_owned() } else { merge_text(sides, &["--union"])? };
    Some(lines(&joined).filter(is_kept).collect::<Vec<_>>().concat())
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|byte| *byte == b'\n')
}

/// Git's three-way merge. `None` on a conflict.
fn merge_text([ours, base, theirs]: [&[u8]; 3], options: &[&str]) -> Option<Vec<u8>> {
    let scratch = log::ok("merge a file", Scratch::new("piton-merge-"))?;
    let dir = scratch.dir();
    for (name, bytes) in [("ours", ours), ("base", base), ("theirs", theirs)] {
        log::ok("merge a file", disk::write(dir.join(name), bytes))?;
    }
    let merge = [&["merge-file", "--stdout", "--quiet"], options, &["ours", "base", "theirs"]];
    Git { root: dir.to_owned() }.bytes(&merge.concat()).ok()
}

//! `git status`, as data.

use super::{Result, git::Git};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Status {
    /// `None` before the first commit.
    pub head: Option<String>,
    /// `None` on a detached head.
    pub branch: Option<String>,
    pub ahead: u32,
    pub behind: u32,
    pub entries: Vec<Entry>,
    /// The positions of the entries whose whole change is in the index.
    pub staged: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Entry {
    /// From the folder that git ran in.
    pub path: String,
    pub kind: Kind,
    /// What the checked-out commit has there.
    pub committed: Option<Object>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Changed,
    Deleted,
    Untracked,
    Ignored,
}

/// An entry of a git tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Object {
    pub mode: u32,
    pub id: String,
}

impl Object {
    /// `None` for the zeros that stand for no entry.
    pub fn parse(mode: &str, id: &str) -> Option<Self> {
        let mode = u32::from_str_radix(mode, 8).ok().filter(|mode| *mode != 0)?;
        Some(Self { mode, id: id.to_owned() })
    }

    pub fn is_submodule(&self) -> bool {
        self.mode == 0o160_000
    }
}

impl Git {
    /// Of everything under this folder. A submodule is one entry, and so is an ignored folder.
    pub(crate) fn status(&self) -> Result<Status> {
        self.status_with(&[
            "--ignore-submodules=none",
            "--untracked-files=all",
            "--ignored=matching",
            "--",
            ".",
        ])
    }

    pub(crate) fn status_with(&self, more: &[&str]) -> Result<Status> {
        let options =
            ["status", "--porcelain=v2", "--branch", "-z", "--no-renames", "--ignore-submodules"];
        let top = Self::enclosing(&self.root).map(|git| git.root).unwrap_or_default();
        let within = super::RelPath::between(&top, &self.root).unwrap_or_default();
        let mut status = Status::default();
        for line in self.paths(&[&options, more].concat())? {
            let fields = line.splitn(if line.starts_with('u') { 11 } else { 9 }, ' ');
            let (path, kind, committed) = match fields.collect::<Vec<_>>()[..] {
                ["#", "branch.oid", id] if !id.starts_with('(') => {
                    status.head = Some(id.to_owned());
                    continue;
                }
                ["#", "branch.head", name] if name != "(detached)" => {
                    status.branch = Some(name.to_owned());
                    continue;
                }
                ["#", "branch.ab", ahead, behind] => {
                    [status.ahead, status.behind] =
                        [ahead, behind].map(|it| it[1..].parse().unwrap_or(0));
                    continue;
                }
                ["1", change, _, mode, _, _, id, _, path] => {
                    status.staged.extend(change.ends_with('.').then_some(status.entries.len()));
                    let kind = if change.contains('D') { Kind::Deleted } else { Kind::Changed };
                    (path, kind, Object::parse(mode, id))
                }
                ["u", _, _, _, mode, _, _, _, id, _, path] => {
                    (path, Kind::Changed, Object::parse(mode, id))
                }
                ["?", ..] => (&line[2..], Kind::Untracked, None),
                ["!", ..] => (&line[2..], Kind::Ignored, None),
                _ => continue,
            };
            let path = path.strip_prefix(&*within).unwrap_or(path).trim_matches('/').to_owned();
            status.entries.push(Entry { path, kind, committed });
        }
        Ok(status)
    }
}

//! `git status`, as data.

use super::{Result, git::Git};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Status {
    /// `None` before the first commit.
    pub head: Option<String>,
    /// `None` on a detached head.
    pub branch: Option<String>,
    pub ahead: u32,
    pub behind: u32,
    pub entries: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// From the folder that git ran in.
    pub path: String,
    pub kind: Kind,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    /// With the blob that the checked-out commit has.
    Changed(String),
    Deleted,
    Untracked,
    Ignored,
}

impl Git {
    /// Of everything under this folder. Submodules are projects of their own.
    pub fn status(&self) -> Result<Status> {
        self.status_with(&["--untracked-files=all", "--", "."])
    }

    pub fn status_with(&self, more: &[&str]) -> Result<Status> {
        let options =
            ["status", "--porcelain=v2", "--branch", "-z", "--no-renames", "--ignore-submodules"];
        let top = Self::enclosing(&self.root).map(|git| git.root).unwrap_or_default();
        let within = super::RelPath::between(&top, &self.root).unwrap_or_default();
        let mut status = Status::default();
        for line in self.paths(&[&options, more].concat())? {
            let fields = |n| line.splitn(n, ' ').collect::<Vec<_>>();
            let (path, kind) = match (line.as_bytes().first(), &fields(9)[..]) {
                (_, ["#", "branch.oid", id]) if !id.starts_with('(') => {
                    status.head = Some((*id).to_owned());
                    continue;
                }
                (_, ["#", "branch.head", name]) if *name != "(detached)" => {
                    status.branch = Some((*name).to_owned());
                    continue;
                }
                (_, ["#", "branch.ab", ahead, behind]) => {
                    [status.ahead, status.behind] =
                        [ahead, behind].map(|it| it[1..].parse().unwrap_or(0));
                    continue;
                }
                (_, ["1", change, .., path]) if change.contains('D') => (*path, Kind::Deleted),
                (_, ["1", .., committed, _, path]) => {
                    (*path, Kind::Changed((*committed).to_owned()))
                }
                (Some(b'u'), _) => {
                    (fields(11).pop().unwrap_or_default(), Kind::Changed(String::new()))
                }
                (Some(b'?'), _) => (&line[2..], Kind::Untracked),
                (Some(b'!'), _) => (&line[2..], Kind::Ignored),
                _ => continue,
            };
            let path = path.strip_prefix(&*within).unwrap_or(path).trim_matches('/').to_owned();
            status.entries.push(Entry { path, kind });
        }
        Ok(status)
    }
}

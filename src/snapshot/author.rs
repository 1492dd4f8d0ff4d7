//! Whether a session's present turn changed a file, or somebody else did.

use std::{path::Path, time::SystemTime};

use super::{baseline, disk};
use crate::{
    base::{RelPath, fs, root::Root},
    state::{
        acts::{Act, Acts},
        session::Session,
    },
};

pub(super) struct Turn<'a> {
    root: &'a Root,
    began: Option<SystemTime>,
    could_write: bool,
    own: Acts,
    /// Of the other sessions that have worked in this project meanwhile.
    others: Vec<Acts>,
}

impl<'a> Turn<'a> {
    pub(super) fn of(session: &Session, root: &'a Root) -> Self {
        let own = session.acts().since_last_stop();
        let began = session.turn_began();
        let since = began.or_else(|| session.acts().last_stop()).unwrap_or(SystemTime::UNIX_EPOCH);
        let others = session.others_at_work(since).filter(|it| it.has_for(root, baseline::NAME));
        Self {
            root,
            began,
            could_write: own.could_write() || session.fault().is_some(),
            others: others.map(|it| it.acts()).collect(),
            own,
        }
    }

    /// Whether a tool of the session's named the file.
    pub(super) fn edited(&self, file: &RelPath) -> bool {
        edits(&self.own, &file.under(self.root.dir())).next().is_some()
    }

    pub(super) fn wrote(&self, file: &RelPath) -> bool {
        let place = file.under(self.root.dir());
        let time = disk::time_of(&place);
        if self.edited(file) {
            return true;
        }
        let is_theirs = |other: &Acts| {
            // A tool reports its edit just after, and a command is announced before.
            edits(other, &place).any(|noted| noted >= time)
                || other.was_running_at(time) && !self.own.was_running_at(time)
        };
        self.could_write
            && self.began.is_none_or(|began| time >= began)
            && !self.own.was_closed_at(time)
            && !self.others.iter().any(is_theirs)
    }
}

fn edits(acts: &Acts, place: &Path) -> impl Iterator<Item = SystemTime> {
    acts.iter()
        .filter(move |(_, act)| matches!(act, Act::Edited(path) if fs::is_same_place(path, place)))
        .map(|it| it.0)
}

//! What a session has done since it last stopped.

use std::time::SystemTime;

use super::Debt;
use crate::{
    base::{RelPath, root::Root},
    checks::{results::Results, suites},
    ecosystem::files,
    host::{Event, Stop},
    snapshot::{disk, tree::Tree},
    state::{
        acts::{Act, Acts, Effect},
        session::Session,
    },
};

const MOST_PROJECTS: usize = 3;

/// One session's stop.
pub(crate) struct Turn<'a> {
    pub(super) event: &'a Event,
    pub session: &'a Session,
    pub acts: Acts,
    /// The agent was sent back, and the user has said nothing since.
    pub is_retry: bool,
}

impl<'a> Turn<'a> {
    pub(crate) fn new(event: &'a Event, session: &'a Session, stop: Stop) -> Self {
        let acts = session.acts();
        Self { event, session, is_retry: stop == Stop::Again || acts.is_retrying(), acts }
    }

    /// The submodules, worktrees and neighbours in which this turn edited files.
    pub(crate) fn other_projects(&self, own: &Root) -> Vec<Root> {
        let mut roots = Vec::new();
        for (_, act) in self.acts.iter().rev().take_while(|(_, act)| *act != Act::Stopped) {
            if let Act::Edited(path) = act
                && let Some(root) = Root::marked(path)
                && root != *own
                && !roots.contains(&root)
                && roots.len() < MOST_PROJECTS
            {
                roots.push(root);
            }
        }
        roots
    }

    /// Whether the agent has done something with `effect` since the last stop, for all that is known.
    pub(super) fn may_have(&self, effect: Effect) -> bool {
        self.session.turn_began().is_none() || self.acts.last_with(effect) > self.acts.last_stop()
    }

    /// The installed packages, and the ignored files that code names, which this turn has changed
    /// after `seen_at`. Git does not see those, so they are looked for only where they would outdate
    /// a result.
    pub(super) fn ignored_changes(
        &self,
        root: &Root,
        now: &Tree,
        seen_at: SystemTime,
        debt: &Debt,
    ) -> Vec<RelPath> {
        if !self.may_have(Effect::Files) {
            return Vec::new();
        }
        let last_run = match Results::load(root).last_end() {
            Some(ended) => ended,
            None if debt.took_agents_run => seen_at,
            None => return Vec::new(),
        };
        let began = self.session.turn_began();
        let time = last_run.max(seen_at).max(began.unwrap_or(seen_at))..SystemTime::now();
        let mut packages = Vec::new();
        let mut others = Vec::new();
        for path in now.ignored.iter().filter(|it| !files::is_inert(it)) {
            let place = path.under(root.dir());
            let is_edited = || {
                self.acts
                    .iter()
                    .any(|(_, act)| matches!(act, Act::Edited(it) if it.starts_with(&place)))
            };
            match disk::last_change(&place, &time) {
                Some(_) if disk::holds_packages(&place) => packages.push(path.clone()),
                // A server of the user's may be writing to its database.
                Some(at) if began.is_none() || self.acts.was_running_at(at) || is_edited() => {
                    others.push(path.clone());
                }
                _ => {}
            }
        }
        [packages, suites::named_in_code(root, others)].concat()
    }

    /// True once for each `key`. Where nothing can be remembered, the host's own count is the bound.
    pub(super) fn is_first(&self, root: &Root, key: &str) -> bool {
        self.session.first_time(&format!("{} {key}", root.dir().display()))
            || !self.is_retry && self.session.fault().is_some()
    }
}

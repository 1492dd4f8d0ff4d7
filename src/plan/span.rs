//! All that has changed while a plan ran, whichever task it was for.

use std::collections::BTreeSet;

use super::{
    Plan,
    fact::{Examination, Fact},
    fold::Progress,
    work::Moment,
};
use crate::{
    base::{RelPath, Result, blob, git::Git},
    ecosystem::{
        files,
        roles::{self, Role},
    },
    snapshot::{baseline::Start, tree::Tree},
    state::event::Stamp,
};

impl Plan<'_> {
    /// The files that finished tasks vouch for.
    pub(super) fn recorded_files(&self) -> BTreeSet<&RelPath> {
        let files = self.state().tasks.values().filter_map(|task| match &task.progress {
            Progress::Done { files, .. } => Some(files.keys()),
            _ => None,
        });
        files.flatten().collect()
    }

    /// Where the work began, for the files that were changed here: what a pull brought is not the
    /// plan's. `None` before any task has started.
    pub(crate) fn beginning(&self) -> Result<Option<Start>> {
        let begun = |id| self.task(id).ok().filter(|_| *self.progress(id) != Progress::Todo);
        let first = self.state().first_started.as_ref().and_then(begun);
        let Some(first) = first.or_else(|| self.state().tasks.keys().find_map(begun)) else {
            return Ok(None);
        };
        let (root, work) = (&self.space.root, self.work(first)?);
        let mut own = BTreeSet::from_iter(Tree::take_whole(root)?.dirty.into_keys());
        own.extend(self.recorded_files().into_iter().cloned());
        let base = work.start(&|_| false).head;
        own.extend(
            Git::within(root.dir())
                .zip(base.as_ref())
                .map(|(git, base)| committed_here(&git, base))
                .unwrap_or_default(),
        );
        let is_own = |file: &RelPath| own.contains(file);
        let approved = self.start_at(Moment::Approval, &is_own)?.filter(|it| it.head == base);
        Ok(Some(approved.unwrap_or_else(|| work.start(&is_own))))
    }

    /// Changes when any code, test or setting of the plan's work does. Once the plan is over, it
    /// stays as it was then.
    pub(super) fn code_stamp(&self) -> Result<Stamp> {
        if let Some(last) = self.last_examination()?.filter(|_| self.state().life.is_over()) {
            return Ok(last.code);
        }
        let mut changed = BTreeSet::from_iter(self.beginning()?.iter().flat_map(Start::files));
        // A run's own leavings, such as a report, are no work.
        changed.retain(|file| {
            let is_named = self.intent.tasks.iter().any(|task| task.covers(file));
            !files::is_inert(file)
                && (is_named || files::language_of(file).is_some() || roles::of(file) != Role::Code)
        });
        Ok(Stamp::of(&blob::hash_all(self.space.root.dir(), changed.iter())))
    }

    /// The changed files that no task named when it was approved. A task that names none may change
    /// any.
    pub(super) fn unplanned(&self, start: &Start) -> Vec<RelPath> {
        let mut tasks = self.intent.tasks.clone();
        for task in &mut tasks {
            if let Some(approved) = self.state().approved.tasks.get(&task.id) {
                task.files.clone_from(&approved.1);
            }
        }
        let is_planned = |file: &RelPath| {
            tasks.iter().any(|task| match self.progress(&task.id) {
                Progress::Dropped { .. } => false,
                _ if !task.files.is_empty() => task.covers(file),
                Progress::Done { files, .. } => files.contains_key(file),
                progress => *progress != Progress::Todo,
            })
        };
        start.files().into_iter().filter(|file| !is_planned(file)).collect()
    }

    /// From the latest attempt to close it.
    pub(crate) fn last_examination(&self) -> Result<Option<Examination>> {
        if !self.state().was_examined {
            return Ok(None);
        }
        Ok(self.history()?.0.into_iter().rev().find_map(|event| match event.fact {
            Fact::Examined(it) => Some(it),
            _ => None,
        }))
    }
}

/// The files in this user's own commits since `base`.
fn committed_here(git: &Git, base: &str) -> Vec<RelPath> {
    let identity = git.run(&["var", "GIT_AUTHOR_IDENT"]).unwrap_or_default();
    let address = identity.split(['<', '>']).nth(1).map(|it| format!("<{it}>")).unwrap_or_default();
    let (author, range) = (format!("--author={address}"), format!("{base}..HEAD"));
    let own = ["log", "--first-parent", "--no-merges", "--fixed-strings", &author];
    let names = ["--format=", "--name-only", "--no-renames", "--relative", "-z", &range, "--"];
    let paths = git.paths(&[&own[..], &names].concat()).unwrap_or_default();
    paths.iter().filter_map(|path| RelPath::listed(path.trim_start_matches('\n'))).collect()
}

//! What every event's file starts from: the event, its session and its project.

use std::path::{Path, PathBuf};

use crate::{
    base::{
        RelPath, Result, fs,
        root::Root,
        shell::{self, Call, Change, TooComplex},
    },
    host::{Event, Tool, Verdict},
    plan::{shelf::Shelf, watch::Trigger},
    state::{Workspace, caller::Caller, session::Session, settings::Settings},
};

pub struct Scene<'e> {
    pub event: &'e Event,
    pub session: Session,
}

/// A tool call, taken apart once for every feature that looks at it.
#[derive(Default)]
pub struct Action {
    pub calls: Vec<Call>,
    pub reads: Vec<PathBuf>,
    pub changes: Vec<(PathBuf, Change)>,
}

impl<'e> Scene<'e> {
    pub fn of(event: &'e Event) -> Self {
        Self { event, session: Session::open(&event.session) }
    }

    /// The project that the session is in.
    pub fn workspace(&self, verdict: &mut Verdict) -> Result<Workspace> {
        Ok(self.enter(Root::find(&self.event.cwd)?, verdict))
    }

    /// The project that `file` is in, which for a worktree or a submodule is not the session's.
    pub fn workspace_of(&self, file: Option<&Path>, verdict: &mut Verdict) -> Result<Workspace> {
        match file.and_then(Root::marked) {
            Some(root) => Ok(self.enter(root, verdict)),
            None => self.workspace(verdict),
        }
    }

    fn enter(&self, root: Root, verdict: &mut Verdict) -> Workspace {
        let Settings { config, faults, .. } = Settings::load(&root);
        for fault in faults {
            let effect =
                if fault.is_error() { " That file is ignored until it is mended." } else { "" };
            self.tell_once(
                verdict,
                format!("Piton: {}.{effect}", crate::base::Error::from(fault).brief()),
            );
        }
        Workspace { root, config, caller: Caller::Agent(Some(self.event.session.clone())) }
    }

    pub fn shelf<'w>(&self, space: &'w Workspace, verdict: &mut Verdict) -> Result<Shelf<'w>> {
        let shelf = Shelf::load(space)?;
        for (id, error) in &shelf.broken {
            self.tell_once(verdict, format!("Piton cannot read plan {id}: {}", error.brief()));
        }
        Ok(shelf)
    }

    pub fn tell_once(&self, verdict: &mut Verdict, notice: String) {
        if self.session.first_time(&notice) {
            verdict.tell_person(notice);
        }
    }

    /// Tells the model `text`, unless its present context already holds it. A subagent has its own.
    pub fn remind(&self, verdict: &mut Verdict, text: String) {
        if self.session.first_in_context(&format!("{:?} {text}", self.event.subagent)) {
            verdict.tell_model(text);
        }
    }

    pub fn action(&self, tool: &Tool) -> std::result::Result<Action, TooComplex> {
        let absolute = |files: &[PathBuf]| {
            files.iter().map(|file| fs::tidy(&self.event.cwd.join(file))).collect::<Vec<_>>()
        };
        Ok(match tool {
            Tool::Read(files) => Action { reads: absolute(files), ..Action::default() },
            Tool::Write { files, .. } => Action {
                changes: absolute(files).into_iter().map(|file| (file, Change::Write)).collect(),
                ..Action::default()
            },
            Tool::Shell(script) => {
                let calls = shell::read(script, &self.event.cwd)?;
                Action {
                    changes: calls.iter().flat_map(Call::changes).collect(),
                    calls,
                    ..Action::default()
                }
            }
            Tool::Search { .. } | Tool::Other => Action::default(),
        })
    }

    /// Hands over the plans' rules that `action` meets.
    pub fn give_rules(
        &self,
        space: &Workspace,
        shelf: &Shelf,
        action: &Action,
        verdict: &mut Verdict,
    ) {
        if shelf.plans.iter().all(|plan| plan.intent.rules.is_empty()) {
            return;
        }
        let named = action
            .calls
            .iter()
            .flat_map(|call| call.paths(call.operands(&[])))
            .filter(|path| path.is_file());
        let files = action
            .reads
            .iter()
            .cloned()
            .chain(action.changes.iter().map(|(path, _)| path.clone()))
            .chain(named);
        let files: Vec<RelPath> = files.filter_map(|path| space.root.relative(&path)).collect();
        let triggers: Vec<_> = files
            .iter()
            .map(Trigger::File)
            .chain(action.calls.iter().map(Trigger::Command))
            .collect();
        shelf.rules_for(&triggers).into_iter().for_each(|rule| self.remind(verdict, rule));
    }
}

impl Action {
    /// The file that decides which project a file tool works in. A command works in the session's.
    pub fn subject(&self) -> Option<&Path> {
        let file = self.reads.first().or(self.changes.first().map(|(path, _)| path));
        file.map(PathBuf::as_path).filter(|_| self.calls.is_empty())
    }
}

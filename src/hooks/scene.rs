//! What every event's file starts from: the event, its session and its project.

use std::{
    path::{Path, PathBuf},
    time::Instant,
};

use crate::{
    base::{
        Error, RelPath, Result, fs,
        root::Root,
        shell::{self, Change, TooComplex},
        words,
    },
    guard::Action,
    host::{Event, Moment, Tool, Verdict, intake::Missing},
    knowledge::rules::{self, Signal},
    mask::Masker,
    plan::{lookout::Lookout, shelf::Shelf, watch::Trigger},
    snapshot::checkpoint::Authorship,
    state::{
        Workspace,
        acts::{Act, Effect},
        caller::Caller,
        session::{News, Session},
        settings::Settings,
    },
};

/// Of the files that one call changes.
const MOST_ANNOUNCED: usize = 20;

pub(super) struct Scene<'e> {
    pub event: &'e Event,
    pub session: Session,
    /// What of the payload was too large to be read.
    pub missing: Missing,
    pub began: Instant,
}

impl<'e> Scene<'e> {
    pub(super) fn of(event: &'e Event, missing: Missing) -> Self {
        Self { event, session: Session::open(&event.session), missing, began: Instant::now() }
    }

    pub(super) fn workspace(&self, verdict: &mut Verdict) -> Result<Workspace> {
        Ok(self.enter(self.root()?, verdict))
    }

    /// The project that the session is in. A folder that cannot be followed must not stop the
    /// guards.
    pub(super) fn root(&self) -> Result<Root> {
        let cwd = &self.event.cwd;
        match cwd.ancestors().find_map(|dir| Root::find(dir).ok()) {
            Some(root) => Ok(as_allowed(root)),
            None => Root::find(cwd).map(as_allowed),
        }
    }

    /// The project that `file` is in, which for a worktree or a submodule is not the session's.
    pub(super) fn workspace_of(
        &self,
        file: Option<&Path>,
        verdict: &mut Verdict,
    ) -> Result<Workspace> {
        match file.and_then(Root::marked) {
            Some(root) => Ok(self.enter(root, verdict)),
            None => self.workspace(verdict),
        }
    }

    pub(super) fn enter(&self, root: Root, verdict: &mut Verdict) -> Workspace {
        let root = as_allowed(root);
        let Settings { config, faults, .. } = Settings::load(&root);
        for fault in faults {
            let effect =
                if fault.is_error() { " That file is ignored until it is mended." } else { "" };
            self.session
                .tell_once(verdict, format!("Piton: {}.{effect}", Error::from(fault).brief()));
        }
        Workspace { root, config, caller: Caller::Agent(Some(self.event.session.clone())) }
    }

    pub(super) fn shelf<'w>(
        &self,
        space: &'w Workspace,
        verdict: &mut Verdict,
    ) -> Result<Shelf<'w>> {
        let shelf = Shelf::load(space)?;
        for (id, error) in &shelf.broken {
            self.session
                .tell_once(verdict, format!("Piton cannot read plan {id}: {}", error.brief()));
        }
        Ok(shelf)
    }

    pub(super) fn lookout(&self, space: &Workspace, verdict: &mut Verdict) -> Result<Lookout> {
        Lookout::of(space, || self.shelf(space, verdict))
    }

    /// Tells the model `text`, unless its present context already holds it. A subagent has its own.
    pub(super) fn remind(&self, verdict: &mut Verdict, text: String) {
        if self.session.first_in_context(&format!("{:?} {text}", self.event.subagent)) {
            verdict.tell_model(text);
        }
    }

    /// Passes on what the checkpoints have left for this session. Each part waits for a hook that
    /// reaches its reader.
    pub(super) fn tell_news(&self, verdict: &mut Verdict) {
        let host = self.event.host;
        let moment = &self.event.moment;
        for news in self.session.take_news() {
            match news {
                News::ForUser(_) if !host.reaches_user(moment) => self.session.post(&news),
                News::ForUser(text) => verdict.tell_user(text),
                News::ForModel(_) if !host.reaches_model(moment) => self.session.post(&news),
                News::ForModel(text) if matches!(moment, Moment::Stop(_)) => {
                    verdict.deny(format!("{text}\nMend that, or tell the user why not."));
                }
                News::ForModel(text) => verdict.tell_model(text),
            }
        }
    }

    /// Piton's rules for the situation `signal`, the first time that this context meets it.
    pub(super) fn rules_on(&self, signal: Signal) -> Vec<String> {
        let is_first = self.session.first_in_context(&format!(
            "{:?} signal {}",
            self.event.subagent,
            signal.name()
        ));
        if is_first { rules::on_signal(self.event.host, signal) } else { Vec::new() }
    }

    pub(super) fn action(&self, tool: &Tool) -> std::result::Result<Action, TooComplex> {
        let absolute = |files: &[PathBuf]| {
            files.iter().map(|file| fs::tidy(&self.event.cwd.join(file))).collect::<Vec<_>>()
        };
        Ok(match tool {
            Tool::Read(files) => Action { reads: absolute(files), ..Action::default() },
            Tool::Write { files, removed, .. } => {
                let changes = files.iter().map(|file| {
                    if removed.contains(file) { Change::Remove } else { Change::Write }
                });
                Action {
                    changes: absolute(files).into_iter().zip(changes).collect(),
                    ..Action::default()
                }
            }
            Tool::Shell(script) => Action::of_calls(shell::read(script, &self.event.cwd)?)?,
            Tool::PowerShell(script) => {
                Action::of_calls(shell::read_powershell(script, &self.event.cwd)?)?
            }
            Tool::Search { .. } | Tool::Agent(_) | Tool::Opaque { .. } | Tool::Other => {
                Action::default()
            }
        })
    }

    /// Notes what a tool that is about to run could do. `action` is `None` if it could not be read.
    pub(super) fn announce(&self, space: &Workspace, tool: &Tool, action: Option<&Action>) {
        let changes = action.iter().flat_map(|it| &it.changes).take(MOST_ANNOUNCED);
        for (path, _) in changes.clone().filter(|(_, change)| *change == Change::Write) {
            Authorship::note_age(&self.session, path);
        }
        match tool {
            Tool::Shell(script) | Tool::PowerShell(script) => {
                for (path, _) in changes {
                    self.session.record(&Act::Edited(path.clone()));
                }
                let effect = action.map_or(Effect::Any, |it| Effect::of(&it.calls));
                // More is masked than is kept, or the start of a key would get through.
                let masked = Masker::on_record(&space.root, &words::cut(script, 20_000));
                let script = words::cut(&masked, 1000);
                self.session.record(&Act::Ran { script, cwd: self.event.cwd.clone(), effect });
            }
            Tool::Write { .. } => self.session.record(&Act::Editing),
            Tool::Opaque { .. } => self.session.record(&Act::Used),
            // A subagent's own tools are announced.
            Tool::Read(_) | Tool::Search { .. } | Tool::Agent(_) | Tool::Other => {}
        }
    }

    /// Hands over the plans' rules that `action` meets.
    pub(super) fn give_rules(
        &self,
        space: &Workspace,
        lookout: &Lookout,
        action: &Action,
        verdict: &mut Verdict,
    ) {
        if action.calls.iter().any(|call| call.is_piton(&["plan", "new"])) {
            verdict.tell_model_all(self.rules_on(Signal::Planning));
        }
        if !lookout.has_rules() {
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
        for rule in lookout.rules_for(&triggers) {
            self.remind(verdict, rule);
        }
    }
}

fn as_allowed(root: Root) -> Root {
    if crate::host::in_read_only_session() { root.read_only() } else { root }
}

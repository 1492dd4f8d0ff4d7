//! What each host's module provides.

use std::{
    env,
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde_json::{Map, Value};

use super::{
    Event, Heard, Moment, Permissions, Place, Printed, Verdict,
    ability::Abilities,
    capability::{self, Column},
    engine::Headless,
    path_in,
    payload::first,
};
use crate::base::{Result, file_edit::Edit};

/// What is fixed about a host.
pub struct Profile {
    /// As its maker writes it.
    pub title: &'static str,
    pub(super) bundle: Column,
    /// Its folder, from the user's home.
    pub home: &'static str,
    /// Names another folder in its place.
    pub(super) home_variable: Option<&'static str>,
    /// The files in that folder that may hold a secret.
    pub credentials: &'static [&'static str],
    /// Set in its agent's shell, to the session's id.
    pub(super) session_variables: &'static [&'static str],
    /// Further variables that mark its agent's shell.
    pub(super) agent_markers: &'static [&'static str],
    /// Variables that mark its hooks.
    pub(super) hook_markers: &'static [&'static str],
    pub compaction: Compaction,
    pub abilities: Abilities,
    /// What the user types to approve.
    pub(super) approval: &'static str,
    /// How the names of Piton's agents start, if a bare name is the user's own agent.
    pub agent_prefix: &'static str,
    /// Whether it asks before a command that names a path outside the project.
    pub guards_paths: bool,
    /// What to do when no hook fires.
    pub remedy: &'static str,
    /// Whether the plugin itself puts `piton` on its agent's PATH.
    pub has_piton_on_path: bool,
    /// For a host that is an engine too.
    pub(super) headless: Option<&'static Headless>,
}

impl Profile {
    pub(super) const PLAIN: Self = Self {
        title: "",
        bundle: capability::AGENTS_MD,
        home: "",
        home_variable: None,
        credentials: &[],
        session_variables: &[],
        agent_markers: &[],
        hook_markers: &[],
        compaction: Compaction::StartsAnew,
        abilities: &[],
        approval: "piton approve",
        agent_prefix: "",
        guards_paths: false,
        remedy: "enable the plugin and its hooks, then start a new session",
        has_piton_on_path: false,
        headless: None,
    };

    pub(super) fn agent_variables(&self) -> impl Iterator<Item = &'static str> {
        self.agent_markers.iter().chain(self.session_variables).copied()
    }
}

/// How Piton learns that the model's context was compacted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compaction {
    /// The hook for a session's start fires again.
    StartsAnew,
    /// A hook fires before it, and none after.
    Announced,
    /// The transcript gains this text.
    Recorded(&'static str),
}

/// What `piton setup` was asked for.
pub struct Setup<'a> {
    /// The `piton` that survives plugin updates.
    pub shim: &'a Path,
    /// The project that it was run in.
    pub project: &'a Path,
    pub status_line: StatusLine,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StatusLine {
    KeepTheirs,
    Replace,
}

/// A change to one of a host's files. `piton uninstall` takes it back.
pub struct SetupEdit {
    pub file: PathBuf,
    pub what: &'static str,
    pub edit: Edit,
}

#[derive(Default)]
pub struct SetupEdits {
    pub list: Vec<SetupEdit>,
    /// What the user should know of what was left alone.
    pub notes: Vec<String>,
}

impl SetupEdits {
    pub(super) fn add(&mut self, file: PathBuf, what: &'static str, edit: Edit) {
        self.list.push(SetupEdit { file, what, edit });
    }
}

/// One host: how its hooks speak, and where it keeps its settings.
pub trait Client: Sync {
    fn profile(&self) -> &'static Profile;

    /// What the payload of the event `name` tells. `None` for events that Piton has no use for.
    fn moment(&self, name: &str, payload: &Value) -> Option<Moment>;

    /// The folder that the payload's relative paths start from.
    fn cwd<'p>(&self, payload: &'p Value) -> Option<&'p str> {
        first(payload, &["/cwd"])
    }

    fn session<'p>(&self, payload: &'p Value) -> Option<&'p str> {
        first(payload, &["/session_id"])
    }

    fn subagent<'p>(&self, payload: &'p Value) -> Option<&'p str> {
        first(payload, &["/agent_id"])
    }

    fn permissions(&self, _payload: &Value) -> Permissions {
        Permissions::NotOurs
    }

    fn heard(&self, _name: &str, _payload: &Value) -> Option<Heard> {
        None
    }

    /// What the payload after a shell command says of its result.
    fn printed<'p>(&self, _payload: &'p Value) -> Option<Printed<'p>> {
        None
    }

    /// The same from its `transcript`, for the last run of `script` that ended after `since`.
    fn recorded_run(
        &self,
        _transcript: &Path,
        _script: &str,
        _since: SystemTime,
    ) -> Option<Printed<'static>> {
        None
    }

    /// Where the payload of the event `name` has what a tool gave back.
    fn output(&self, _name: &str, _payload: &Value) -> Option<Place> {
        None
    }

    /// Scripts that the host's shell reads before a command, each with the lines that would make it
    /// run that command under `piton mask`. `piton` is quoted. Only for an event at which to add them.
    fn shell_filter(&self, _event: &Event, _piton: &str) -> Vec<(PathBuf, String)> {
        Vec::new()
    }

    /// The answer to the event `name`. Null is silence.
    fn answer(&self, name: &str, verdict: &Verdict) -> Value;

    /// A line to print before the answer.
    fn aside(&self, _verdict: &Verdict) -> Option<Value> {
        None
    }

    /// Whether the model gets what a hook says at this moment.
    fn reaches_model(&self, moment: &Moment) -> bool {
        !matches!(moment, Moment::BeforeTool(_))
    }

    fn reaches_user(&self, _moment: &Moment) -> bool {
        true
    }

    /// A shell script that the host runs before each of the agent's commands, if it offers one.
    fn shell_profile(&self) -> Option<PathBuf> {
        None
    }

    fn home(&self) -> PathBuf {
        let Profile { home, home_variable, .. } = self.profile();
        home_variable
            .and_then(path_in)
            .unwrap_or_else(|| env::home_dir().unwrap_or_default().join(home))
    }

    /// The user's own file that lists MCP servers or approves them.
    fn server_file(&self) -> Option<PathBuf> {
        None
    }

    /// The settings of each server that the user has approved, by its name. `file` is the server
    /// file, and `cwd` is where the host was started.
    fn servers(&self, _file: &Path, _project: &Path, _cwd: &Path) -> Map<String, Value> {
        Map::new()
    }

    /// What a plugin cannot carry into this host.
    fn setup(&self, _asked: &Setup) -> Result<SetupEdits> {
        Ok(SetupEdits::default())
    }

    /// Of Piton's plugin, for the doctor.
    fn installed_version(&self) -> Option<String> {
        None
    }

    /// What keeps the installed plugin from working, each with its remedy.
    fn faults(&self) -> Vec<String> {
        Vec::new()
    }

    /// When the last session began that should have fired Piton's hooks, for the doctor.
    fn last_session(&self) -> Option<SystemTime> {
        None
    }
}

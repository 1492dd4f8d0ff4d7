//! The commands that the user lets Piton run in one repository.
//!
//! Approvals live in the user's own folder, one file per command, so a clone never arrives with them. A
//! command that the user saw only in the host's plan dialog is lent to that one plan.

use std::{
    collections::BTreeSet,
    fs as disk,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use serde_json::json;

use super::{
    caller::Caller,
    config::{Approvals, Config},
};
use crate::{
    base::{
        Digest, Error, Result, Text,
        fs::{self, Mode},
        git::Git,
        root::{self, Root},
        words,
    },
    ecosystem::{pick::Pick, suites::Suite},
    host::{self, SessionId},
};

/// What the user names, in place of a plan, to approve the commands that wait.
pub(crate) const SUBJECT: &str = "checks";

#[derive(Debug)]
pub(crate) struct ApprovedCommands {
    dir: PathBuf,
    approvals: Approvals,
    /// To the plan that this is for.
    lent: BTreeSet<String>,
}

/// A command that may be run. The executor takes nothing else.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Approved(String);

impl Approved {
    /// A user who asks for a check at their terminal could as well run its commands by hand.
    pub(crate) fn asked_for_by(caller: &Caller, command: &str) -> Option<Self> {
        (*caller == Caller::User).then(|| Self(command.to_owned()))
    }

    /// If this is the command of `suite`: the part of it that runs `picks`.
    pub(crate) fn narrowed(&self, suite: &Suite, project: &Path, picks: &[Pick]) -> Option<Self> {
        (suite.line() == self.0).then(|| suite.narrowed(project, picks))?.map(Self)
    }

    pub(crate) fn line(&self) -> &str {
        &self.0
    }
}

impl ApprovedCommands {
    pub(crate) fn of(root: &Root, config: &Config) -> Result<Self> {
        // Worktrees share their repository's approvals. The time keeps them from passing to another
        // repository that is later cloned to the same place.
        let git = Git::enclosing(root.dir());
        let home = git.as_ref().map_or_else(|| root.dir().to_owned(), Git::common_dir);
        let within = git.and_then(|git| Some(root.dir().strip_prefix(git.root).ok()?.to_owned()));
        let created = disk::metadata(&home).and_then(|it| it.created()).ok();
        let created =
            created.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        let identity = format!(
            "{}\n{}\n{}",
            home.display(),
            within.unwrap_or_default().display(),
            created.as_nanos()
        );
        let dir = root::config_dir()?.join("trust").join(Digest::of(identity).to_string());
        Ok(Self { dir, approvals: config.approvals, lent: BTreeSet::new() })
    }

    fn file(&self, command: &str) -> PathBuf {
        self.dir.join(Digest::of(command).to_string())
    }

    pub(crate) fn allows(&self, command: &str) -> bool {
        self.approvals == Approvals::Off
            || self.lent.contains(command)
            || self.file(command).is_file()
    }

    pub(crate) fn vouch_for(&self, command: &str) -> Option<Approved> {
        self.allows(command).then(|| Approved(command.to_owned()))
    }

    /// Only with the user's approval.
    pub(crate) fn grant(&self, command: &str) -> Result<()> {
        fs::write(&self.file(command), command.as_bytes(), Mode::Plain)
    }

    fn loans(&self, plan: &str) -> PathBuf {
        self.dir.with_extension("lent").join(plan)
    }

    /// Only with the user's approval.
    pub(crate) fn lend(&self, plan: &str, command: &str) -> Result<()> {
        let file = self.loans(plan).join(Digest::of(command).to_string());
        fs::write(&file, command.as_bytes(), Mode::Plain)
    }

    /// Also allows those of `commands` that were lent to `plan`.
    pub(crate) fn with_lent<'c>(self, plan: &str, commands: impl Iterator<Item = &'c str>) -> Self {
        let names = fs::names_in(&self.loans(plan)).unwrap_or_default();
        let is_lent = |it: &&str| !names.is_empty() && names.contains(&Digest::of(it).to_string());
        Self { lent: commands.filter(is_lent).map(str::to_owned).collect(), ..self }
    }

    pub(crate) fn lent(&self) -> &BTreeSet<String> {
        &self.lent
    }

    pub(crate) fn end_loans(&self, plan: &str) -> Result<()> {
        remove_folder(&self.loans(plan))
    }

    fn acceptance(&self, session: &SessionId) -> PathBuf {
        self.dir.with_extension("accepted").join(session.to_string())
    }

    /// Only when the user has accepted `text` in the host's dialog.
    pub(crate) fn note_accepted(&self, session: &SessionId, text: &Text) -> Result<()> {
        fs::write(&self.acceptance(session), digest(text).as_bytes(), Mode::Plain)
    }

    pub(crate) fn has_accepted(&self, session: &SessionId) -> bool {
        self.acceptance(session).exists()
    }

    pub(crate) fn forget_accepted(&self, session: &SessionId) -> Result<()> {
        fs::remove(&self.acceptance(session))
    }

    /// Whether `text` is what the user last accepted in `session`. It is true only once.
    pub(crate) fn take_accepted(&self, session: &SessionId, text: &Text) -> Result<bool> {
        let note = self.acceptance(session);
        if fs::read_if_exists(&note)? != Some(digest(text).into_bytes()) {
            return Ok(false);
        }
        match disk::remove_file(&note) {
            Err(error) if fs::is_absent(&error) => Ok(false),
            other => other.map(|()| true).map_err(Error::io("remove", &note)),
        }
    }

    /// Puts `commands` before the user, with any that already wait, and returns what to show
    /// them.
    pub(crate) fn ask(&self, commands: &[String]) -> String {
        let mut waiting = self.waiting();
        waiting.extend(commands.iter().cloned());
        // In a sandbox this fails, and the next hook asks again.
        let _ = fs::write(
            &self.dir.with_extension("asked"),
            json!(waiting).to_string().as_bytes(),
            Mode::Plain,
        );
        format!(
            "To let Piton run {} at each stop in this repository, type: {}",
            listed(&waiting),
            host::how_to_approve(SUBJECT)
        )
    }

    /// The commands that the user was last shown.
    pub(crate) fn waiting(&self) -> BTreeSet<String> {
        let asked = disk::read(self.dir.with_extension("asked")).unwrap_or_default();
        let mut waiting: BTreeSet<String> = serde_json::from_slice(&asked).unwrap_or_default();
        waiting.retain(|command| !self.allows(command));
        waiting
    }

    /// Only with the user's approval. Returns what it covered.
    pub(crate) fn grant_waiting(&self) -> Result<String> {
        let waiting = self.waiting();
        waiting.iter().try_for_each(|command| self.grant(command))?;
        let _ = disk::remove_file(self.dir.with_extension("asked"));
        Ok(format!(
            "Piton may now run {} in this repository. `piton trust --revoke` takes that back.",
            listed(&waiting)
        ))
    }

    pub(crate) fn commands(&self) -> Result<Vec<String>> {
        let read = |name: &String| disk::read_to_string(self.dir.join(name)).ok();
        let mut commands: Vec<_> = fs::names_in(&self.dir)?.iter().filter_map(read).collect();
        commands.sort();
        Ok(commands)
    }

    pub(crate) fn revoke_all(&self) -> Result<()> {
        let beside = ["lent", "accepted"].map(|ending| self.dir.with_extension(ending));
        beside.iter().chain([&self.dir]).try_for_each(|dir| remove_folder(dir))
    }
}

fn remove_folder(dir: &Path) -> Result<()> {
    if dir.exists() { disk::remove_dir_all(dir).map_err(Error::io("remove", dir)) } else { Ok(()) }
}

fn digest(text: &Text) -> String {
    Digest::of(text.content.trim()).to_string()
}

pub(crate) fn listed(commands: &BTreeSet<String>) -> String {
    commands
        .iter()
        .map(|command| format!("`{}`", words::printable(command)))
        .collect::<Vec<_>>()
        .join(", ")
}

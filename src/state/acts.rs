//! What a session has done, in order.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

use crate::base::{fs, shell::Call, words::is_listed};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Act {
    /// A file tool is about to run.
    Editing,
    Edited(PathBuf),
    /// A shell command is about to run.
    Ran {
        script: String,
        cwd: PathBuf,
        effect: Effect,
    },
    /// A tool whose effects are not known is about to run.
    Used,
    /// A shell command, or a tool of unknown effects, has ended.
    Finished,
    Prompted,
    SentBack,
    Stopped,
    /// The user left, and may resume.
    Closed,
}

/// The most that a shell command can have done.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Effect {
    None,
    /// To the project's files, where it shows.
    Files,
    /// Also to what is installed or running.
    Any,
}

impl Effect {
    pub(crate) fn of(calls: &[Call]) -> Self {
        let effect = |call: &Call| match call.program() {
            _ if call.only_reads() => Self::None,
            _ if call.is_piton(&[]) => Self::Files,
            program if is_listed("git gh", program) => Self::Files,
            _ => Self::Any,
        };
        calls.iter().map(effect).max().unwrap_or(Self::None)
    }
}

impl Act {
    fn effect(&self) -> Effect {
        match self {
            Self::Ran { effect, .. } => *effect,
            Self::Editing | Self::Edited(_) => Effect::Files,
            Self::Used => Effect::Any,
            _ => Effect::None,
        }
    }
}

/// Oldest first.
#[derive(Debug, Default)]
pub(crate) struct Acts(pub(super) Vec<(SystemTime, Act)>);

impl Acts {
    pub(crate) fn iter(&self) -> std::slice::Iter<'_, (SystemTime, Act)> {
        self.0.iter()
    }

    fn last(&self, is_it: impl Fn(&Act) -> bool) -> Option<&(SystemTime, Act)> {
        self.iter().rfind(|(_, act)| is_it(act))
    }

    /// When a stop last looked at the project.
    pub(crate) fn last_stop(&self) -> Option<SystemTime> {
        self.last(|act| matches!(act, Act::Stopped | Act::SentBack)).map(|it| it.0)
    }

    pub(crate) fn since_last_stop(mut self) -> Self {
        let stop = self.last_stop();
        self.0.retain(|(at, _)| Some(*at) > stop);
        self
    }

    /// When the session last did something with at least this effect.
    pub(crate) fn last_with(&self, effect: Effect) -> Option<SystemTime> {
        self.last(|act| act.effect() >= effect).map(|it| it.0)
    }

    /// Without a prompt among them, hooks have not seen all that happened.
    pub(crate) fn could_write(&self) -> bool {
        self.last(|act| *act == Act::Prompted).is_none() || self.last_with(Effect::Files).is_some()
    }

    pub(crate) fn has_edited_this_turn(&self) -> bool {
        self.last(|act| matches!(act, Act::Edited(_) | Act::Stopped))
            .is_some_and(|it| it.1 != Act::Stopped)
    }

    /// The agent was sent back, and the user has said nothing since.
    pub(crate) fn is_retrying(&self) -> bool {
        self.last(|act| matches!(act, Act::Prompted | Act::SentBack))
            .is_some_and(|it| it.1 == Act::SentBack)
    }

    fn before(&self, time: SystemTime) -> impl Iterator<Item = &Act> {
        self.iter().rev().filter(move |(at, _)| *at <= time).map(|(_, act)| act)
    }

    /// Whether a command that can write was under way. A file's time can be a tick behind ours.
    pub(crate) fn was_running_at(&self, time: SystemTime) -> bool {
        let is_command = |act: &Act| !matches!(act, Act::Editing | Act::Edited(_));
        let just_after =
            self.iter().filter(|(at, _)| (time..time + fs::TICK).contains(at)).map(|it| &it.1);
        let last = self.before(time).find(|act| is_command(act));
        just_after.chain(last).any(|act| is_command(act) && act.effect() > Effect::None)
    }

    /// Whether a call of the session's is known to have written `place` at `time`: it began before,
    /// and was seen to end. A call that was refused, or that goes on in the background, never ends.
    pub(crate) fn wrote(&self, place: &Path, time: SystemTime) -> bool {
        let is_edit_of =
            |act: &Act| matches!(act, Act::Edited(path) if fs::is_same_place(path, place));
        let mut is_running = false;
        let mut is_editing = false;
        for (at, act) in self.iter() {
            // A file's time can be a tick behind ours.
            let has_begun = *at < time + fs::TICK;
            match act {
                Act::Editing => is_editing |= has_begun,
                Act::Edited(_) if *at >= time && is_editing && is_edit_of(act) => return true,
                Act::Edited(_) => is_editing &= *at >= time,
                Act::Finished | Act::Stopped if *at >= time => return is_running,
                Act::Ran { .. } | Act::Used if has_begun && *at >= time => {
                    is_running |= act.effect() > Effect::None;
                }
                _ if *at >= time => return false,
                Act::Ran { .. } | Act::Used => is_running = act.effect() > Effect::None,
                _ => (is_running, is_editing) = (false, false),
            }
        }
        false
    }

    /// Whether the last call that could write was never seen to end.
    pub(crate) fn has_open_call(&self) -> bool {
        let is_bound = |act: &Act| match act {
            Act::Ran { .. } | Act::Used => act.effect() > Effect::None,
            _ => matches!(act, Act::Finished | Act::Stopped | Act::SentBack),
        };
        self.last(is_bound).is_some_and(|(_, act)| act.effect() > Effect::None)
    }

    pub(crate) fn was_closed_at(&self, time: SystemTime) -> bool {
        self.before(time).next() == Some(&Act::Closed)
    }
}

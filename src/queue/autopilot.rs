//! Autopilot: at stop, the agent is handed the next piece of work, until none is left or none
//! moves.

use serde::{Deserialize, Serialize};

use super::{Kind, Queue};
use crate::{
    base::{Error, Result, words},
    host::{SessionId, in_engine_session},
    state::{Workspace, local},
};

const FILE: &str = "autopilot.json";
/// Stops in a row with nothing changed, after which it ends.
const MOST_IDLE: u32 = 2;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Phase {
    #[default]
    Off,
    Running,
    Paused,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Crew {
    /// The session does the work itself.
    #[default]
    Session,
    Subagents,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Autopilot {
    pub phase: Phase,
    pub crew: Crew,
    pub turns: u32,
    pub most_turns: u32,
    /// The session that it drives. Without one, the first that stops takes it.
    session: Option<SessionId>,
    progress: Progress,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Progress {
    /// How things stood at the last stop.
    state: String,
    /// For how many stops they have.
    idle_stops: u32,
}

/// What a stop does next.
pub(crate) enum Course {
    Continue(String),
    /// With the reason, for the user.
    End(String),
}

impl Autopilot {
    /// A repository could bring the file along, so it counts only where it was written.
    pub(crate) fn load(space: &Workspace) -> Self {
        let saved = local::load::<(String, Self)>(&space.root, FILE);
        saved.filter(|(place, _)| *place == local::birthplace(&space.root)).unwrap_or_default().1
    }

    fn save(&self, space: &Workspace) -> Result<()> {
        local::prepare(&space.root, FILE)?;
        local::save(&space.root, FILE, &(local::birthplace(&space.root), self))
    }

    pub(crate) fn start(space: &Workspace, crew: Crew, most_turns: Option<u32>) -> Result<Self> {
        let most_turns = most_turns.unwrap_or(space.config.autopilot.turns);
        let session = space.caller.session().cloned();
        let started = Self { phase: Phase::Running, crew, most_turns, session, ..Self::default() };
        started.save(space)?;
        Ok(started)
    }

    /// Resuming hands it to the caller's session.
    pub(crate) fn switch(mut self, space: &Workspace, phase: Phase) -> Result<Self> {
        if self.phase == Phase::Off {
            return if phase == Phase::Off {
                Ok(self)
            } else {
                Err(Error::refused("autopilot is off").help("piton autopilot start"))
            };
        }
        self.phase = phase;
        self.session = space.caller.session().cloned();
        self.progress = Progress::default();
        self.save(space)?;
        Ok(self)
    }

    pub(crate) fn drives(&self, space: &Workspace) -> bool {
        self.phase == Phase::Running
            && !in_engine_session()
            && self.session.as_ref().is_none_or(|it| Some(it) == space.caller.session())
    }

    /// `/clear` gives the same user a new session.
    pub(crate) fn let_go(mut self, space: &Workspace, phase: Phase) -> Result<()> {
        if !self.drives(space) || self.session.is_none() {
            return Ok(());
        }
        self.phase = phase;
        self.session = None;
        self.save(space)
    }

    /// `step` is what the plan in focus has for an agent to do. `state` changes whenever work
    /// moves.
    pub(crate) fn steer(
        mut self,
        space: &Workspace,
        queue: &Queue,
        step: Option<String>,
        state: &str,
    ) -> Result<Course> {
        let work = step.or_else(|| {
            queue.ready().first().map(|item| {
                let id = &item.id;
                let described = queue.describe(item);
                format!(
                    "Next item {described}\nWhen it is done and checked: piton queue done {id} \
                     --what \"...\"\nIf it needs the user: piton queue park {id} --why \"<the \
                     question>\""
                )
            })
        });
        let closed = queue
            .items()
            .iter()
            .filter(|item| item.end.is_some() || item.kind == Kind::Question)
            .count();
        let state = format!("{state} {closed} {work:?}");
        let idle_stops =
            if self.progress.state == state { self.progress.idle_stops + 1 } else { 0 };
        self.progress = Progress { state, idle_stops };
        self.session = space.caller.session().cloned();
        let waiting = match queue.questions().len() {
            0 => String::new(),
            n => format!(" {} for you: piton queue list", words::count(n, "question")),
        };
        let course = match work {
            None => Course::End(format!("nothing more is ready.{waiting}")),
            Some(_) if idle_stops >= MOST_IDLE => {
                Course::End(format!("the last turns made no progress.{waiting}"))
            }
            Some(_) if self.turns >= self.most_turns => Course::End(format!(
                "it reached its cap of {}.{waiting}",
                words::count(self.most_turns as usize, "turn")
            )),
            Some(work) => {
                self.turns += 1;
                let crew = match self.crew {
                    Crew::Session => "",
                    Crew::Subagents => {
                        "\nHand the work to a subagent (piton:implementer), wait for its report, \
                         check it, and close it yourself."
                    }
                };
                Course::Continue(format!(
                    "Piton autopilot, turn {} of {}. {work}{crew}",
                    self.turns, self.most_turns
                ))
            }
        };
        if matches!(course, Course::End(_)) {
            self.phase = Phase::Off;
        }
        self.save(space)?;
        Ok(course)
    }

    pub(crate) fn describe(&self) -> String {
        let crew = if self.crew == Crew::Subagents { " in agent mode" } else { "" };
        let turns = format!("{} of {} turns used", self.turns, self.most_turns);
        match self.phase {
            Phase::Off => "Autopilot is off.".into(),
            Phase::Running => {
                format!("Autopilot is on{crew}, {turns}. It goes on each time the agent stops.")
            }
            Phase::Paused => format!(
                "Autopilot is paused{crew}, {turns}. If the user wants it to go on: piton \
                 autopilot resume"
            ),
        }
    }
}

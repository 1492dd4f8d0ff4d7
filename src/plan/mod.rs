//! Plans: intent is edited, facts are appended, status is derived.

pub(crate) mod approval;
mod archive;
pub(crate) mod checklist;
pub(crate) mod closing;
pub(crate) mod concerns;
mod context;
pub(crate) mod ending;
pub(crate) mod evidence;
pub(crate) mod fact;
pub(crate) mod fold;
pub(crate) mod gate;
pub(crate) mod id;
pub(crate) mod import;
pub(crate) mod intent;
pub(crate) mod lifecycle;
pub(crate) mod lookout;
mod mistakes;
mod moments;
pub(crate) mod prose;
mod questions;
pub(crate) mod scaffold;
mod scope;
pub(crate) mod scrutiny;
pub(crate) mod search;
pub(crate) mod shelf;
pub(crate) mod span;
pub(crate) mod spent;
pub(crate) mod status;
pub(crate) mod summary;
pub(crate) mod task;
pub(crate) mod terms;
pub(crate) mod validate;
pub(crate) mod verdict;
pub(crate) mod view;
pub(crate) mod watch;
mod whole_suite;
pub(crate) mod work;
pub(crate) mod worktrees;

use std::path::PathBuf;

pub(crate) use closing::Closed;

use crate::{
    base::{Digest, Error, Result, Text, spelling, words},
    mask::Masker,
    snapshot::present::Present,
    state::{
        Workspace,
        approved::ApprovedCommands,
        claim::{Claims, Grip},
        event::Stamp,
        journal::{Contents, Folded, Journal},
        local,
    },
};
use fact::Fact;
use fold::{Life, Progress, State};
use id::{GateId, PlanId, TaskId};
use intent::{Gate, Intent, Task};
use prose::Prose;

const INTENT_FILE: &str = "plan.toml";
const PROSE_FILE: &str = "PLAN.md";

pub(crate) struct Plan<'a> {
    pub space: &'a Workspace,
    pub id: PlanId,
    pub intent: Intent,
    pub prose: Prose,
    pub present: Present<'a>,
    folded: Folded<State>,
}

fn home(id: &PlanId) -> String {
    format!("plans/{id}")
}

fn folder(space: &Workspace, id: &PlanId) -> PathBuf {
    space.root.piton().join(home(id))
}

fn journal(space: &Workspace, id: &PlanId) -> Journal<State> {
    Journal::new(&space.root, home(id))
}

impl<'a> Plan<'a> {
    /// From its folder, or else from the archive.
    pub(crate) fn open(space: &'a Workspace, id: &PlanId) -> Result<Self> {
        let dir = folder(space, id);
        let Some(text) = Text::read(&dir.join(INTENT_FILE))? else {
            return archive::open(space, id)?.ok_or_else(|| shelf::unknown(space, id));
        };
        let names = spelling::all(&dir, PROSE_FILE)?;
        let texts = names.iter().filter_map(|name| Text::read(&dir.join(name)).transpose());
        let prose = Prose::parse(&texts.collect::<Result<Vec<_>>>()?)?;
        let intent = cached_intent(space, id, &text)?;
        Ok(Self::of(space, id, intent, prose, journal(space, id).read()?))
    }

    fn of(
        space: &'a Workspace,
        id: &PlanId,
        intent: Intent,
        prose: Prose,
        folded: Folded<State>,
    ) -> Self {
        Self { space, id: id.clone(), intent, prose, present: Present::of(&space.root), folded }
    }

    pub(crate) fn state(&self) -> &State {
        &self.folded.state
    }

    /// Every event, read from the disk.
    pub(crate) fn history(&self) -> Result<Contents<Fact>> {
        archive::with_journal(self.space, &self.id)
    }

    pub(crate) fn damaged(&self) -> usize {
        self.folded.damaged.len()
    }

    /// Appends to the journal, and returns the event's id.
    fn record(&mut self, fact: Fact) -> Result<Stamp> {
        self.refuse_if_over()?;
        let journal = journal(self.space, &self.id);
        let mut writer = journal.writer(std::mem::take(&mut self.folded))?;
        if writer.folded.state.life.is_over()
            || !folder(self.space, &self.id).join(INTENT_FILE).exists()
        {
            return Err(Error::refused(format!("plan {} has just been closed", self.id)));
        }
        let event = writer.append(fact)?;
        self.folded = writer.folded;
        Ok(event.id)
    }

    fn refuse_if_over(&self) -> Result<()> {
        let id = &self.id;
        let life = self.state().life;
        if life.is_over() {
            Err(Error::refused(format!("plan {id} is {life}"))
                .help(format!("piton plan reopen {id} execute")))
        } else {
            Ok(())
        }
    }

    /// For steps that move the work on: the plan must be active, and no other session's.
    fn take_up(&self) -> Result<()> {
        self.refuse_if_over()?;
        let id = &self.id;
        if self.state().life == Life::Paused {
            return Err(Error::refused(format!("plan {id} is paused"))
                .help(format!("piton plan resume {id}")));
        }
        match self.claims().take(Grip::Working)? {
            Some(rival) => {
                Err(Error::refused(format!("plan {id} is held by {}", rival.describe())).help(
                    format!(
                        "if the user wants this session to take it over: piton plan switch {id}"
                    ),
                ))
            }
            None => shelf::focus_on(self.space, id),
        }
    }

    /// For this plan's commands. What was approved for it alone counts only as a gate, and only while
    /// it is under way.
    pub(crate) fn approved_commands(&self) -> Result<ApprovedCommands> {
        let commands = self.space.approved_commands()?;
        if self.state().life.is_over() {
            return Ok(commands);
        }
        Ok(commands.with_lent(&self.id, self.intent.gates.values().map(|gate| gate.run.as_str())))
    }

    /// Text that a program or an agent gave, made fit to be committed.
    fn masked(&self, text: &str) -> String {
        let mut text = text.to_owned();
        Masker::of(&self.space.root).mask_in_place(&mut text);
        self.space.for_record(&text)
    }

    pub(crate) fn claims(&self) -> Claims<'_> {
        Claims { space: self.space, plan: &self.id }
    }

    pub(crate) fn task(&self, id: &TaskId) -> Result<&Task> {
        let known = self.intent.tasks.iter().map(|task| &*task.id);
        self.intent
            .tasks
            .iter()
            .find(|task| task.id == *id)
            .ok_or_else(|| self.no_such("task", id, known))
    }

    pub(crate) fn gate(&self, id: &GateId) -> Result<&Gate> {
        self.intent
            .gates
            .get(id)
            .ok_or_else(|| self.no_such("gate", id, self.intent.gates.keys().map(|id| &**id)))
    }

    fn no_such<'n>(&self, kind: &str, name: &str, known: impl Iterator<Item = &'n str>) -> Error {
        let known: Vec<_> = known.collect();
        let all = format!("its {kind}s are: {}", words::some_of(&known, 12));
        Error::unusable(format!("plan {} has no {kind} `{name}`", self.id))
            .help(words::suggest(name, known, &all))
    }

    pub(crate) fn progress(&self, task: &TaskId) -> &Progress {
        self.state().tasks.get(task).map_or(&Progress::Todo, |task| &task.progress)
    }

    /// A file in the plan's folder, from the project's root.
    fn file(&self, name: &str) -> String {
        format!(".piton/{}/{name}", home(&self.id))
    }
}

/// Reading TOML is most of what a hook would spend on a large plan.
fn cached_intent(space: &Workspace, id: &PlanId, text: &Text) -> Result<Intent> {
    const WORTH_CACHING: usize = 4000;
    if text.content.len() < WORTH_CACHING {
        return mistakes::parse(text);
    }
    let identity = local::identity(&folder(space, id).join(INTENT_FILE));
    let name = format!("{}/intent.json", home(id));
    let key = format!("{identity:?} {}", Digest::of(&text.content));
    if let Some((_, intent)) =
        local::load::<(String, Intent)>(&space.root, &name).filter(|cached| cached.0 == key)
    {
        return Ok(intent);
    }
    let intent = mistakes::parse(text)?;
    let _ = local::save(&space.root, &name, &(key, &intent));
    Ok(intent)
}

//! `piton queue` and `piton autopilot`.

use clap::Subcommand;
use serde_json::json;

use super::{
    args::{Format, text},
    next_step::and_next,
};
use crate::{
    base::{Result, words},
    cli::output::{Exit, name_of, say, warn},
    plan::{id::PlanId, intent::Track, scaffold},
    queue::{
        End, Item, ItemId, Kind, Queue, Traits,
        autopilot::{Autopilot, Crew, Phase},
    },
    state::Workspace,
};

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Add work for later. No plan is disturbed.
    Add {
        /// The work or the question, in a line.
        #[arg(value_parser = text)]
        title: String,
        /// It is a question that the user has to answer.
        #[arg(long)]
        question: bool,
        #[command(flatten)]
        traits: Traits,
    },
    /// List the open items, most urgent first.
    List {
        /// Closed ones too.
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Show the item to do next.
    Next(Format),
    /// Set an item's size or priority, or make it wait for another.
    Set {
        /// The item's id, or its start.
        item: ItemId,
        #[command(flatten)]
        traits: Traits,
    },
    /// Close an item, or answer a question.
    Done {
        /// The item's id, or its start.
        item: ItemId,
        /// What was done, or the user's answer.
        #[arg(long, value_parser = text)]
        what: Option<String>,
    },
    /// Give an item up.
    Drop {
        /// The item's id, or its start.
        item: ItemId,
        /// The reason, for the record.
        #[arg(long, value_parser = text)]
        why: Option<String>,
    },
    /// Make an item wait for the user's answer to a question.
    Park {
        /// The item's id, or its start.
        item: ItemId,
        /// The question.
        #[arg(long, value_parser = text)]
        why: String,
    },
    /// Turn an item into a new plan.
    Promote {
        /// The item's id, or its start.
        item: ItemId,
        /// A name for the plan.
        plan: PlanId,
        /// How much the plan asks for on its way.
        #[arg(long, value_enum, default_value_t)]
        track: Track,
    },
}

#[derive(Debug, Subcommand)]
pub(super) enum Pilot {
    /// Each time the agent stops, hand it the next task or item that is ready.
    Start {
        /// Have subagents do the work.
        #[arg(long)]
        agents: bool,
        /// End after this many turns [default: the setting autopilot.turns]
        #[arg(long)]
        turns: Option<u32>,
    },
    /// Pause it until it is resumed, in this session or a later one.
    Pause,
    /// Go on, in this session.
    Resume,
    /// End it.
    Stop,
    /// Say whether it is on.
    Status(Format),
}

pub(super) fn run(space: &Workspace, command: Command) -> Result<Exit> {
    let mut queue = Queue::open(space)?;
    for it in queue.damaged() {
        warn(format!("warning: .piton/queue/journal/{} is passed over: {}", it.file, it.why));
    }
    say(match command {
        Command::Add { title, question, traits } => {
            let kind = if question { Kind::Question } else { Kind::Work };
            format!("Queued as {}.", queue.add(&title, kind, traits)?)
        }
        Command::List { all, format } => {
            let mut items = queue.open_items();
            if all {
                items.extend(queue.items().iter().filter(|item| item.end.is_some()));
            }
            return Ok(format.show(|| json!({ "items": items }), || table(&queue, &items)));
        }
        Command::Next(format) => {
            let next = queue.ready().first().copied();
            return Ok(format.show(
                || json!({ "item": next }),
                || next.map_or_else(|| "No item is ready.".into(), |it| queue.describe(it)),
            ));
        }
        Command::Set { item, traits } => {
            queue.change(&item, traits)?;
            "Set.".to_owned()
        }
        Command::Done { item, what } => {
            queue.close(&item, End::Done(what))?;
            "Done.".to_owned()
        }
        Command::Drop { item, why } => {
            queue.close(&item, End::Dropped(why))?;
            "Dropped.".to_owned()
        }
        Command::Park { item, why } => {
            format!("Parked until the user answers {}.", queue.park(&item, &why)?)
        }
        Command::Promote { item, plan, track } => {
            let made = scaffold::new(space, &plan, Some(&queue.open_item(&item)?.title), track)?;
            queue.close(&item, End::Promoted(plan.to_string()))?;
            return Ok(and_next(&made, format!("Made .piton/plans/{plan}/.")));
        }
    });
    Ok(Exit::Fine)
}

pub(super) fn table(queue: &Queue, items: &[&Item]) -> String {
    let row = |item: &&Item| {
        let state = match (&item.end, &queue.waits_for(item)[..]) {
            (Some(End::Done(_)), _) => "done".to_owned(),
            (Some(End::Dropped(_)), _) => "dropped".to_owned(),
            (Some(End::Promoted(plan)), _) => format!("plan {plan}"),
            _ if item.kind == Kind::Question => "question".to_owned(),
            (None, []) => "ready".to_owned(),
            (None, others) => format!("after {}", words::some_of(others, 2)),
        };
        [
            item.id.to_string(),
            state,
            name_of(item.priority),
            name_of(item.size),
            words::clip(&item.title, 120),
        ]
    };
    if items.is_empty() {
        "The queue is empty.".into()
    } else {
        words::columns(&items.iter().map(row).collect::<Vec<_>>())
    }
}

pub(super) fn pilot(space: &Workspace, command: Pilot) -> Result<Exit> {
    let pilot = Autopilot::load(space);
    let pilot = match command {
        Pilot::Start { agents, turns } => {
            Autopilot::start(space, if agents { Crew::Subagents } else { Crew::Session }, turns)?
        }
        Pilot::Pause => pilot.switch(space, Phase::Paused)?,
        Pilot::Resume => pilot.switch(space, Phase::Running)?,
        Pilot::Stop => pilot.switch(space, Phase::Off)?,
        Pilot::Status(format) => {
            let data = || {
                json!({
                    "state": pilot.phase,
                    "crew": pilot.crew,
                    "turns": pilot.turns,
                    "cap": pilot.most_turns,
                })
            };
            return Ok(format.show(data, || pilot.describe()));
        }
    };
    say(pilot.describe());
    Ok(Exit::Fine)
}

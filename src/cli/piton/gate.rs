//! `piton gate`.

use clap::{Args, Subcommand};
use serde_json::json;

use super::{
    args::Format,
    next_step::and_next,
    progress::{finishing, watching},
};
use crate::{
    base::{Error, Result, words},
    cli::output::{Exit, say},
    ecosystem::outcome::Outcome,
    plan::{
        Plan,
        gate::{self, Ran, Verified, verify},
        id::{GateId, PlanId},
    },
    state::Workspace,
};

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// List a plan's gates with their last result.
    List {
        /// The plan's name.
        plan: PlanId,
        #[command(flatten)]
        format: Format,
    },
    /// Run a gate and record the result. Exits 0 only if it passes.
    Run(Which),
    /// Show, in a copy of the project, that a gate fails without the work.
    Verify(Which),
}

#[derive(Debug, Args)]
pub(super) struct Which {
    /// The plan's name.
    plan: PlanId,
    /// The gate's name, such as g1.
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    gate: Option<GateId>,
    /// Every gate of the plan.
    #[arg(long)]
    all: bool,
}

impl Which {
    fn open(self, space: &Workspace) -> Result<(Plan<'_>, Vec<GateId>)> {
        let plan = Plan::open(space, &self.plan)?;
        if plan.intent.gates.is_empty() {
            return Err(Error::refused(format!("plan {} has no gates", plan.id))
                .help(format!("piton next {}", plan.id)));
        }
        let gates = match self.gate {
            Some(gate) => vec![gate],
            None => plan.intent.gates.keys().cloned().collect(),
        };
        Ok((plan, gates))
    }
}

pub(super) fn run(space: &Workspace, command: Command) -> Result<Exit> {
    match command {
        Command::List { plan, format } => {
            let plan = Plan::open(space, &plan)?;
            let gates = || {
                plan.intent.gates.iter().map(|(id, gate)| (id, gate, gate::last_outcome(&plan, id)))
            };
            let data = gates().map(|(id, gate, last)| {
                json!({
                    "id": id,
                    "run": gate.run,
                    "asks": gate.asks,
                    "blind": gate.blind,
                    "last": last,
                })
            });
            let rows = gates().map(|(id, gate, last)| {
                [
                    id.to_string(),
                    last.map_or("not run", Outcome::word).into(),
                    words::clip(&gate.run, 200),
                ]
            });
            Ok(format.show(
                || json!({ "gates": data.collect::<Vec<_>>() }),
                || words::columns(&rows.collect::<Vec<_>>()),
            ))
        }
        Command::Run(which) => {
            let (mut plan, gates) = which.open(space)?;
            let show = if gates.iter().all(|it| gate::wants_red(&plan, it)) {
                Ran::in_short
            } else {
                Ran::to_string
            };
            let runs = finishing(|it| it.run_gates(&mut plan, &gates))?;
            and_next(&plan, runs.iter().map(show).collect::<Vec<_>>().join("\n"));
            Ok(Exit::fine_if(runs.iter().all(|run| run.outcome() == Outcome::Green)))
        }
        Command::Verify(which) => {
            let (mut plan, gates) = which.open(space)?;
            let mut all_proven = true;
            for gate in &gates {
                let verified = watching(|watcher| verify::gate(&mut plan, gate, watcher))?;
                say(format!("Gate {gate}: {verified}"));
                all_proven &= matches!(verified, Verified::Proven(..));
            }
            Ok(Exit::fine_if(all_proven))
        }
    }
}

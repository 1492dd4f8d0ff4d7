//! `piton approve` and `piton trust`.

use std::collections::BTreeMap;

use clap::Args;
use serde_json::json;

use super::{args::Format, next_step::answered};
use crate::{
    base::{Error, Result},
    cli::output::{Exit, say},
    host,
    plan::{
        Plan,
        approval::{self, Answer, Given},
        fact::ApprovedBy,
        id::PlanId,
        shelf::Shelf,
    },
    state::{Workspace, caller::Caller},
};

#[derive(Debug, Args)]
pub(super) struct Approve {
    /// A plan's name, or `checks` for the project's own commands [default: the one that waits]
    plan: Option<PlanId>,
}

#[derive(Debug, Args)]
pub(super) struct Trust {
    /// Take back your approval of all of them.
    #[arg(long)]
    revoke: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) fn approve(space: &Workspace, args: &Approve) -> Result<Exit> {
    if space.caller != Caller::User {
        let phrase = host::how_to_approve(args.plan.as_deref().unwrap_or_default());
        return Err(Error::refused("only the user can approve, and this is not their terminal")
            .help(format!("ask them to type: {phrase}")));
    }
    match approval::give(space, args.plan.as_ref(), ApprovedBy::Terminal)? {
        Given { plan: Some(id), shown } => {
            Ok(answered(&Plan::open(space, &id)?, Answer::Granted(shown)))
        }
        Given { plan: None, shown } => {
            say(shown);
            Ok(Exit::Fine)
        }
    }
}

pub(super) fn trust(space: &Workspace, args: &Trust) -> Result<Exit> {
    let approved = space.approved_commands()?;
    if args.revoke {
        approved.revoke_all()?;
    }
    let commands = approved.commands()?;
    let mut for_plans = BTreeMap::new();
    let mut lines = commands.clone();
    for plan in Shelf::load(space)?.plans {
        let lent = plan.approved_commands()?.lent().clone();
        lines.extend(
            lent.iter().map(|it| format!("{it}  (as a gate of plan {}, until it closes)", plan.id)),
        );
        if !lent.is_empty() {
            for_plans.insert(plan.id, lent);
        }
    }
    let text =
        || if lines.is_empty() { "No command is approved here.".into() } else { lines.join("\n") };
    Ok(args.format.show(|| json!({ "commands": commands, "plans": for_plans }), text))
}

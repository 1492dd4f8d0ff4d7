//! The little that every tool call and the status line need to know of the plans, kept so that none
//! has to be read.

use serde::{Deserialize, Serialize};

use super::{
    INTENT_FILE, PROSE_FILE,
    fold::Life,
    folder,
    id::PlanId,
    intent::Rule,
    shelf::{self, Shelf},
    summary::Summary,
    terms,
    watch::Trigger,
};
use crate::{
    base::{Result, fs, redact, spelling},
    state::{Workspace, claim::Claims, local},
};

const FILE: &str = "lookout.json";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Lookout {
    plans: Vec<Summary>,
    /// Whether some plan cannot be read.
    pub has_broken: bool,
    /// Of the active plans.
    rules: Vec<(PlanId, Rule)>,
    /// Whether some task's files may not be edited now.
    pub bars_edits: bool,
}

impl Lookout {
    /// `load` is called only if the plans have changed.
    pub(crate) fn of<'a>(
        space: &'a Workspace,
        load: impl FnOnce() -> Result<Shelf<'a>>,
    ) -> Result<Self> {
        let ids = shelf::live_ids(space)?;
        if ids.is_empty() {
            return Ok(Self::default());
        }
        let mut edited = Vec::new();
        for dir in ids.iter().map(|id| folder(space, id)) {
            edited.extend(spelling::all(&dir, PROSE_FILE)?.iter().map(|name| dir.join(name)));
            edited.push(dir.join(INTENT_FILE));
        }
        let journals = ids.iter().map(|id| folder(space, id).join("journal"));
        let identities: Vec<_> =
            edited.iter().cloned().chain(journals).map(|part| local::identity(&part)).collect();
        let key = format!("{:?} {ids:?} {identities:?}", space.config.approvals);
        if let Some((_, lookout)) =
            local::load::<(String, Self)>(&space.root, FILE).filter(|it| it.0 == key)
        {
            return Ok(lookout);
        }
        let shelf = load()?;
        let active = shelf.plans.iter().filter(|plan| plan.state().life == Life::Active);
        let lookout = Self {
            plans: shelf.plans.iter().map(Summary::of).collect(),
            has_broken: !shelf.broken.is_empty(),
            rules: active
                .flat_map(|plan| {
                    plan.intent.rules.iter().map(|rule| (plan.id.clone(), rule.clone()))
                })
                .collect(),
            bars_edits: shelf.plans.iter().any(|plan| {
                let mut open = plan.open_tasks();
                plan.state().life == Life::Paused
                    || open.any(|task| terms::objection(plan, task).is_some())
            }),
        };
        let is_settled = edited.iter().all(|file| fs::is_older(file, fs::SETTLES_IN));
        if is_settled && !lookout.has_broken && !lookout.plans.iter().any(|it| it.is_damaged) {
            let _ = local::save(&space.root, FILE, &(key, &lookout));
        }
        Ok(lookout)
    }

    pub(crate) fn has_plans(&self) -> bool {
        !self.plans.is_empty()
    }

    /// The one that a [`Shelf`] has first.
    pub(crate) fn first_plan(&self, space: &Workspace) -> Option<&Summary> {
        if self.plans.len() <= 1 {
            return self.plans.first();
        }
        let focus = shelf::focus(space);
        self.plans.iter().min_by_key(|plan| (plan.rank(space, focus.as_ref()), &plan.id))
    }

    pub(crate) fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    /// The text of each rule that one of `triggers` meets.
    pub(crate) fn rules_for(&self, triggers: &[Trigger]) -> Vec<String> {
        let met = self
            .rules
            .iter()
            .filter(|(_, rule)| triggers.iter().any(|trigger| rule.meets(trigger)));
        met.map(|(plan, rule)| {
            format!("Rule of plan {plan}: {}", redact::secrets(rule.text.trim()))
        })
        .collect()
    }

    /// Keeps the caller's claims from lapsing.
    pub(crate) fn renew_claims(&self, space: &Workspace) -> Result<()> {
        self.plans.iter().try_for_each(|plan| Claims { space, plan: &plan.id }.renew())
    }
}

//! How a plan stands, in a few facts, and the order in which plans come.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Plan, fold::Life, id::PlanId, status::Score};
use crate::state::{Workspace, claim::Claims};

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub id: PlanId,
    pub life: Life,
    pub score: Score,
    pub is_damaged: bool,
    touched_at: Option<Timestamp>,
}

impl Summary {
    pub(super) fn of(plan: &Plan) -> Self {
        Self {
            id: plan.id.clone(),
            life: plan.state().life,
            score: plan.score(),
            is_damaged: plan.damaged() > 0,
            touched_at: plan.state().touched_at,
        }
    }

    /// The lowest comes first: an active plan, the caller's own, the one in `focus`, the latest.
    pub(super) fn rank(&self, space: &Workspace, focus: Option<&PlanId>) -> impl Ord + use<> {
        let grip = Claims { space, plan: &self.id }.own().map(|claim| claim.grip);
        Reverse((self.life == Life::Active, grip, Some(&self.id) == focus, self.touched_at))
    }
}

//! Which session holds a plan. A claim is local, and lapses when its session goes quiet.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Workspace, local};
use crate::{
    base::Result,
    host::{SessionId, in_engine_session},
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Claim {
    pub session: SessionId,
    pub grip: Grip,
    /// Its session was cleared, and is about to go on under a new id.
    pub passing: bool,
    pub seen: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Grip {
    /// Its session was briefed on the plan. Any session that starts to work takes it over.
    Briefed,
    Working,
}

/// The claim on one plan, as the calling session sees it.
pub(crate) struct Claims<'a> {
    pub space: &'a Workspace,
    pub plan: &'a str,
}

impl Claims<'_> {
    fn file(&self) -> String {
        format!("plans/{}/claim.json", self.plan)
    }

    pub(crate) fn current(&self) -> Option<Claim> {
        let lifetime = self.space.config.plans.claim_minutes.saturating_mul(60);
        local::load(&self.space.root, &self.file())
            .filter(|claim: &Claim| claim.idle().as_secs() < lifetime && !in_engine_session())
    }

    pub(crate) fn own(&self) -> Option<Claim> {
        self.current().filter(|claim| Some(&claim.session) == self.space.caller.session())
    }

    /// Takes or renews the claim, unless another session has as firm a grip. Returns that rival.
    /// A caller with no session neither holds nor meets one.
    pub(crate) fn take(&self, grip: Grip) -> Result<Option<Claim>> {
        let Some(session) = self.space.caller.session() else { return Ok(None) };
        if in_engine_session() {
            return Ok(None);
        }
        let lock = local::open(&self.space.root, &format!("plans/{}/claim.lock", self.plan))?;
        let _ = lock.lock();
        match self.current() {
            Some(own) if own.session == *session => self.seize(grip.max(own.grip)),
            Some(rival) if rival.grip >= grip => return Ok(Some(rival)),
            _ => self.seize(grip),
        }
        .map(|()| None)
    }

    /// Takes the claim from whoever has it.
    pub(crate) fn seize(&self, grip: Grip) -> Result<()> {
        let Some(session) = self.space.caller.session().cloned() else {
            self.release();
            return Ok(());
        };
        local::save(
            &self.space.root,
            &self.file(),
            &Claim { session, grip, passing: false, seen: Timestamp::now() },
        )
    }

    pub(crate) fn pass_on(&self) -> Result<()> {
        self.own().map_or(Ok(()), |own| {
            local::save(&self.space.root, &self.file(), &Claim { passing: true, ..own })
        })
    }

    /// Takes over the claim that a cleared session passed on.
    pub(crate) fn inherit(&self) -> Result<()> {
        self.current().filter(|claim| claim.passing).map_or(Ok(()), |claim| self.seize(claim.grip))
    }

    pub(crate) fn renew(&self) -> Result<()> {
        self.own().filter(Claim::is_due).map_or(Ok(()), |claim| self.take(claim.grip).map(drop))
    }

    pub(crate) fn release(&self) {
        let _ = std::fs::remove_file(local::path(&self.space.root, &self.file()));
    }
}

impl Claim {
    fn idle(&self) -> Duration {
        Timestamp::now().duration_since(self.seen).unsigned_abs()
    }

    /// Whether it is old enough to be worth a write.
    pub(crate) fn is_due(&self) -> bool {
        self.idle() > Duration::from_secs(30)
    }

    pub(crate) fn describe(&self) -> String {
        format!("session {} (last active {} min ago)", self.session, self.idle().as_secs() / 60)
    }
}

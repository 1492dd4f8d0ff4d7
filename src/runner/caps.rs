//! The most that one run may take.

use std::time::Duration;

use crate::{
    base::{Error, Result, words},
    host::Engine,
    plan::spent::Spent,
};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Caps {
    pub tasks: Option<usize>,
    pub dollars: Option<f64>,
    pub tokens: Option<u64>,
    pub time: Option<Duration>,
}

impl Caps {
    /// A cap that could never be reached is not accepted.
    pub(super) fn check(&self, engine: Engine) -> Result<()> {
        if (self.dollars.is_some() || self.tokens.is_some()) && !engine.counts_tokens() {
            return Err(Error::unusable(format!(
                "{engine} reports neither tokens nor money, so that cap could not hold"
            ))
            .help("use --max-time"));
        }
        if self.dollars.is_some() && !engine.counts_money() {
            return Err(Error::unusable(format!(
                "{engine} reports tokens and no money, so --max-dollars could not hold"
            ))
            .help("use --max-tokens or --max-time"));
        }
        Ok(())
    }

    /// Which one leaves no room for another session, in words. `unaccounted` are dollars that may
    /// have been spent too.
    pub(super) fn reached(&self, took: Duration, spent: Spent, unaccounted: f64) -> Option<String> {
        let dollars = spent.dollars().unwrap_or_default() + unaccounted;
        let reached = [
            self.time.filter(|most| took >= *most).map(words::span),
            self.dollars.filter(|most| dollars >= *most).map(|most| format!("${most:.2}")),
            self.tokens.filter(|most| spent.tokens >= Some(*most)).map(|it| format!("{it} tokens")),
        ];
        reached.into_iter().flatten().next().map(|cap| format!("The cap of {cap} is reached"))
    }

    /// The dollars for one of `places` sessions that could start now, when others may yet spend
    /// those that are `promised`.
    pub(super) fn share(&self, spent: Spent, promised: f64, places: usize) -> Option<f64> {
        Some((self.dollars? - spent.dollars().unwrap_or_default() - promised) / places as f64)
    }
}

//! What the sessions of `piton run` took, in time and money.

use std::{fmt, iter::Sum, ops::Add, time::Duration};

use serde::{Deserialize, Serialize};

use super::{Plan, fact::Fact, id::TaskId};
use crate::base::{Result, words};

/// In whole numbers, since an event is named by its exact content.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spent {
    pub milliseconds: u64,
    /// Each as far as the client reported it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub microdollars: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
}

impl Spent {
    pub fn new(took: Duration, dollars: Option<f64>, tokens: Option<u64>) -> Self {
        Self {
            milliseconds: took.as_millis().try_into().unwrap_or(u64::MAX),
            microdollars: dollars.map(|it| (it * 1e6 + 0.5) as u64),
            tokens,
        }
    }

    pub fn dollars(self) -> Option<f64> {
        self.microdollars.map(|it| it as f64 / 1e6)
    }

    /// Money where the client names it, and else tokens.
    pub fn cost(self) -> Option<String> {
        let money = self.dollars().map(|it| format!("${it:.2}"));
        money.or_else(|| self.tokens.map(|it| format!("{it} tokens")))
    }
}

impl Add for Spent {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let both =
            |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(u64::saturating_add);
        Self {
            milliseconds: self.milliseconds.saturating_add(other.milliseconds),
            microdollars: both(self.microdollars, other.microdollars),
            tokens: both(self.tokens, other.tokens),
        }
    }
}

impl Sum for Spent {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Add::add)
    }
}

impl fmt::Display for Spent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&words::span(Duration::from_millis(self.milliseconds)))?;
        self.cost().map_or(Ok(()), |cost| write!(f, ", {cost}"))
    }
}

pub(crate) fn note_session(
    plan: &mut Plan,
    task: &TaskId,
    engine: &str,
    spent: Spent,
) -> Result<()> {
    plan.record(Fact::Worked { task: task.clone(), engine: engine.to_owned(), spent }).map(drop)
}

/// `None` if `piton run` gave it no session.
pub(crate) fn on_task(plan: &Plan, task: &TaskId) -> Option<Spent> {
    plan.state().spent.get(task).copied()
}

/// Of all tasks, as a sentence.
pub(crate) fn line(plan: &Plan) -> Option<String> {
    let all = &plan.state().spent;
    (!all.is_empty())
        .then(|| format!("Its sessions took {}.", all.values().copied().sum::<Spent>()))
}

//! How a run ended, for the terminal and for the user's notification command.

use std::{env, time::Duration};

use crate::{
    base::{
        Error, Result,
        process::{self, End},
        words,
    },
    plan::{Plan, id::TaskId, spent::Spent},
};

#[derive(Debug, Default)]
pub(crate) struct Summary {
    pub done: Vec<TaskId>,
    pub parked: Vec<TaskId>,
    /// Done, and left without the commit that was asked for.
    pub uncommitted: Vec<TaskId>,
    pub sessions: usize,
    pub spent: Spent,
    pub took: Duration,
    pub stop: Option<Stop>,
}

/// Why a run ended while it had work left.
#[derive(Debug)]
pub(crate) enum Stop {
    Interrupted,
    /// With which one, as a sentence.
    Cap(String),
    Fault(Error),
}

impl Summary {
    /// `plan` is `None` if it can no longer be read.
    pub(crate) fn text(&self, plan: Option<&Plan>) -> String {
        let mut lines = vec![format!(
            "{} done, {} parked, in {}{}. It took {}.",
            words::count(self.done.len(), "task"),
            self.parked.len(),
            words::count(self.sessions, "session"),
            self.spent.cost().map(|it| format!(", {it}")).unwrap_or_default(),
            words::span(self.took)
        )];
        let open = plan.iter().flat_map(|it| it.open_tasks()).map(|task| task.id.clone());
        let open: Vec<_> = open.filter(|id| !self.parked.contains(id)).collect();
        for (label, tasks) in
            [("Parked", &self.parked), ("Not committed", &self.uncommitted), ("Still open", &open)]
        {
            if !tasks.is_empty() {
                lines.push(format!("{label}: {}.", words::some_of(tasks, 12)));
            }
        }
        lines.extend(self.stop.as_ref().map(|stop| match stop {
            Stop::Interrupted => "Interrupted. The same command goes on from here.".to_owned(),
            Stop::Cap(which) => format!("{which}. The same command goes on from here."),
            Stop::Fault(error) => format!("Stopped: {}", error.brief()),
        }));
        words::printable(&lines.join("\n"))
    }
}

/// Runs the user's own `line`, outside the project, whose files it must not pick up.
pub(crate) fn notify(line: &str, plan: &str, summary: &str) -> Result<()> {
    let mut command = process::shell(line);
    command.current_dir(env::home_dir().unwrap_or_else(|| "/".into()));
    command.env("PITON_PLAN", plan).env("PITON_SUMMARY", summary);
    let (_, finished) = process::filter(command, &format!("{summary}\n"), Duration::from_mins(1))
        .map_err(Error::io("run", "engines.notify".as_ref()))?;
    match finished.end {
        End::Exited(0) => Ok(()),
        End::TimedOut => Err(Error::refused("`engines.notify` did not end within a minute")),
        _ => Err(Error::refused(format!("`engines.notify` failed: {}", finished.tail(3)))),
    }
}

//! Before any trust, all that Piton knows of the tests is what the agent's own runs of them show.

use std::{
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::Work;
use crate::{
    base::{
        fs, log,
        process::{End, Finished, without_colours},
        shell::{self, Call},
        words,
    },
    checks::{run::Run, suites},
    ecosystem::{outcome::Outcome, report::Evidence, steps, suites::Suite},
    host::{Event, Printed},
    state::{
        Workspace,
        acts::{Act, Effect},
        session::Session,
    },
};

const RUNS: &str = "own-runs.jsonl";

/// The agent's last plain run of a suite.
#[derive(Debug)]
pub enum OwnRun {
    Never,
    /// Code has changed since. With its result, if that could be read.
    Outdated(Option<Run>),
    /// The host did not pass on its result, or a pipe hid it.
    Unread,
    Current(Run),
}

#[derive(Serialize, Deserialize)]
struct Seen {
    script: String,
    cwd: PathBuf,
    ended: SystemTime,
    run: Option<Run>,
}

/// A command of the agent's has ended. This is on the hot path.
pub fn note(space: &Workspace, session: &Session, script: &str, calls: &[Call], event: &Event) {
    let on = &space.config.stop;
    let is_set = |command: &String| !command.is_empty() && script.contains(command);
    if !on.check || !(steps::may_test(calls) || on.quality.iter().chain([&on.test]).any(is_set)) {
        return;
    }
    let run =
        event.printed.as_ref().and_then(|printed| read(script, calls, printed, space.root.dir()));
    let (script, cwd) = (script.to_owned(), event.cwd.clone());
    session.append(RUNS, &Seen { script, cwd, ended: SystemTime::now(), run });
}

fn read(script: &str, calls: &[Call], printed: &Printed, root: &Path) -> Option<Run> {
    let output = without_colours(&printed.output);
    let judge = |exit| {
        let finished =
            Finished { end: End::Exited(exit), output: output.clone(), took: Duration::ZERO };
        Run::of(&finished, &Evidence { output: &output, steps: calls, files: None }, root)
    };
    let has_the_last_word = steps::work(calls).last() == calls.last() && !script.contains("||");
    if let Some(exit) = printed.exit.filter(|_| has_the_last_word) {
        return Some(judge(exit));
    }
    // Only a runner's own summary, or a compiler's complaint, can stand in for the exit status.
    Some(judge(0))
        .filter(|run| run.tests.counts.is_some())
        .or_else(|| Some(judge(1)).filter(|run| run.outcome() == Outcome::WeakRed))
}

impl Work<'_> {
    pub(super) fn own_run_of(&self, suite: &Suite) -> OwnRun {
        let (session, acts, root) = (self.turn.session, &self.turn.acts, self.space.root.dir());
        let wanted = shell::read(&suite.line(), root).unwrap_or_default();
        let is_it = |script: &str, cwd: &Path| {
            let cwd = fs::resolve(cwd).unwrap_or_else(|_| cwd.to_owned());
            shell::read(script, &cwd).is_ok_and(|typed| steps::is_same_run(&typed, &wanted))
        };
        let seen =
            session.appended::<Seen>(RUNS).into_iter().rfind(|it| is_it(&it.script, &it.cwd));
        // On a host that does not say when a command ends, its start has to do.
        let started = acts.iter().rev().take(200).find_map(|(at, act)| match act {
            Act::Ran { script, cwd, .. } if is_it(script, cwd) => Some(*at),
            _ => None,
        });
        let (ended, run) = match (seen, started) {
            (Some(seen), started) if started <= Some(seen.ended) => (seen.ended, seen.run),
            (_, Some(started)) => (started, None),
            _ => return OwnRun::Never,
        };
        let has_acted = acts.last_with(Effect::Files).is_some_and(|at| at > ended);
        let limit = if has_acted { ended - fs::TICK } else { ended };
        log::debug(|| {
            format!(
                "the agent's run of `{}`: {:?}",
                words::clip(&suite.line(), 80),
                run.as_ref().map(Run::outcome)
            )
        });
        match run.map(|run| suites::as_meant(suite, run)) {
            run if self.changed_at > Some(limit) => OwnRun::Outdated(run),
            Some(run) => OwnRun::Current(run),
            None => OwnRun::Unread,
        }
    }
}

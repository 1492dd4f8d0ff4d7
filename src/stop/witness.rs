//! The agent's own runs of the tests. Before any approval, they are all that Piton knows of them.

use std::{
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::{Work, reds};
use crate::{
    base::{
        Digest, fs, log,
        process::{End, Finished, without_colours},
        shell::{self, Call},
        words,
    },
    checks::{run::Run, suites},
    ecosystem::{outcome::Outcome, report::Evidence, steps, suites::Suite},
    host::Printed,
    mask::Masker,
    state::{
        Workspace,
        acts::{Act, Effect},
        session::Session,
    },
};

const RUNS: &str = "own-runs.jsonl";
/// Of the end of an output. Claude and Codex pass on less.
const MOST_BYTES: usize = 48 << 10;

/// The agent's last plain run of a suite.
#[derive(Debug)]
pub(crate) enum OwnRun {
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
    /// `None` if the host did not pass on the result.
    result: Option<Ending>,
}

#[derive(Serialize, Deserialize)]
struct Ending {
    exit: Option<i32>,
}

impl Seen {
    /// The session's file with the last output of this script.
    fn output_name(&self) -> String {
        format!("printed-{}", Digest::of(format!("{} {}", self.cwd.display(), self.script)))
    }

    fn run(&self, session: &Session, root: &Path) -> Option<Run> {
        let (exit, calls) =
            (self.result.as_ref()?.exit, shell::read(&self.script, &self.cwd).ok()?);
        let output = session.text(&self.output_name())?.into();
        read(&self.script, &calls, &Printed { output, exit }, root)
    }
}

/// A command of the agent's has ended. This is on the hot path, so the output of a green run is read
/// only at a stop that needs it.
pub(crate) fn note(
    space: &Workspace,
    session: &Session,
    script: &str,
    calls: &[Call],
    cwd: &Path,
    printed: Option<Printed>,
) {
    let on = &space.config.stop;
    let is_set = |command: &String| !command.is_empty() && script.contains(command);
    if !on.check || !(steps::may_test(calls) || on.quality.iter().chain([&on.test]).any(is_set)) {
        return;
    }
    let (script, cwd) = (Masker::on_record(&space.root, script), cwd.to_owned());
    let mut seen = Seen { script, cwd, ended: SystemTime::now(), result: None };
    seen.result = printed.and_then(|Printed { output, exit }| {
        let end = &output[output.ceil_char_boundary(output.len().saturating_sub(MOST_BYTES))..];
        log::ok("keep a run's output", session.put_text(&seen.output_name(), end))
            .map(|()| Ending { exit })
    });
    session.append(RUNS, &seen);
    let is_green = seen.result.as_ref().is_some_and(|it| it.exit == Some(0))
        && has_the_last_word(&seen.script, calls);
    if on.weakened
        && !is_green
        && let Some(run) = seen.run(session, space.root.dir())
    {
        log::ok("note a red run", reds::note(session, &space.root, &run));
    }
}

/// Whether the script's exit status is that of its tests.
fn has_the_last_word(script: &str, calls: &[Call]) -> bool {
    steps::work(calls).last() == calls.last() && !script.contains("||")
}

fn read(script: &str, calls: &[Call], printed: &Printed, root: &Path) -> Option<Run> {
    let output = without_colours(&printed.output);
    let judge = |exit| {
        let finished =
            Finished { end: End::Exited(exit), output: output.clone(), took: Duration::ZERO };
        Run::of(&finished, &Evidence { output: &output, steps: calls, files: None }, root)
    };
    if let Some(exit) = printed.exit.filter(|_| has_the_last_word(script, calls)) {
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
            (Some(seen), started) if started <= Some(seen.ended) => {
                (seen.ended, seen.run(session, root))
            }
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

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
/// How far back the start of a run is looked for.
const MOST_ACTS: usize = 200;

/// The agent's last run of all of a suite's tests.
#[derive(Debug)]
pub(super) enum OwnRun {
    Never,
    /// Code has changed since. With its result, if that could be read.
    Outdated(Option<Run>),
    /// The host did not pass on its result, or a pipe hid it.
    Unread,
    Current(Run),
}

/// A command of the agent's that has ended, and may have run tests.
#[derive(Serialize, Deserialize)]
pub(super) struct Seen {
    pub script: String,
    cwd: PathBuf,
    pub ended: SystemTime,
    /// `None` if the host did not pass on the result.
    result: Option<Ending>,
}

#[derive(Serialize, Deserialize)]
struct Ending {
    exit: Option<i32>,
    /// All that the host passed on was kept.
    #[serde(default)]
    is_whole: bool,
}

/// Oldest first.
pub(super) fn seen(session: &Session) -> Vec<Seen> {
    session.appended(RUNS)
}

impl Seen {
    /// The session's file with the last output of this script.
    fn output_name(&self) -> String {
        format!("printed-{}", Digest::of(format!("{} {}", self.cwd.display(), self.script)))
    }

    fn keep(&self, session: &Session, Printed { output, exit }: &Printed) -> Option<Ending> {
        let start = output.ceil_char_boundary(output.len().saturating_sub(MOST_BYTES));
        log::ok("keep a run's output", session.put_text(&self.output_name(), &output[start..]))?;
        Some(Ending { exit: *exit, is_whole: start == 0 })
    }

    fn output(&self, session: &Session) -> Option<Printed<'static>> {
        let exit = self.result.as_ref()?.exit;
        Some(Printed { output: session.text(&self.output_name())?.into(), exit })
    }

    pub(super) fn whole_output(&self, session: &Session) -> Option<Printed<'static>> {
        if self.result.as_ref()?.is_whole { self.output(session) } else { None }
    }

    fn run(&self, session: &Session, root: &Path) -> Option<Run> {
        let printed = self.output(session)?;
        let calls = shell::read(&self.script, &self.cwd).ok()?;
        let output = without_colours(&printed.output);
        let judge = |exit| {
            let finished =
                Finished { end: End::Exited(exit), output: output.clone(), took: Duration::ZERO };
            Run::of(&finished, &Evidence { output: &output, steps: &calls, files: None }, root)
        };
        if let Some(exit) = printed.exit
            && has_the_last_word(&self.script, &calls)
        {
            return Some(judge(exit));
        }
        // Only a runner's own summary, or a compiler's complaint, can stand in for the exit status.
        let by_summary = judge(0);
        if by_summary.tests.counts.is_some() {
            return Some(by_summary);
        }
        Some(judge(1)).filter(|run| run.outcome() == Outcome::WeakRed)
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
    let mut seen = Seen {
        script: Masker::on_record(&space.root, script),
        cwd: cwd.to_owned(),
        ended: SystemTime::now(),
        result: None,
    };
    seen.result = printed.and_then(|it| seen.keep(session, &it));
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

impl Work<'_> {
    /// When the agent last started all of the suite's tests, and the last such run that ended.
    fn last_run_of(&self, suite: &Suite) -> (Option<SystemTime>, Option<Seen>) {
        let wanted = shell::read(&suite.line(), self.space.root.dir()).unwrap_or_default();
        let is_it = |script: &str, cwd: &Path| {
            let cwd = fs::resolve(cwd).unwrap_or_else(|_| cwd.to_owned());
            shell::read(script, &cwd).is_ok_and(|typed| steps::is_same_run(&typed, &wanted))
        };
        let started = self.turn.acts.iter().rev().take(MOST_ACTS).find_map(|(at, act)| match act {
            Act::Ran { script, cwd, .. } if is_it(script, cwd) => Some(*at),
            _ => None,
        });
        (started, seen(self.turn.session).into_iter().rfind(|it| is_it(&it.script, &it.cwd)))
    }

    /// At most, since the user may have been asked first.
    pub(super) fn time_of_own_run(&self, suite: &Suite) -> Option<Duration> {
        let (Some(started), Some(seen)) = self.last_run_of(suite) else { return None };
        let run = seen.run(self.turn.session, self.space.root.dir())?;
        if run.tests.is_whole() { seen.ended.duration_since(started).ok() } else { None }
    }

    pub(super) fn own_run_of(&self, suite: &Suite) -> OwnRun {
        let (ended, run) = match self.last_run_of(suite) {
            (started, Some(seen)) if started <= Some(seen.ended) => {
                (seen.ended, seen.run(self.turn.session, self.space.root.dir()))
            }
            // On a host that does not say when a command ends, its start has to do.
            (Some(started), _) => (started, None),
            (None, _) => return OwnRun::Never,
        };
        let has_acted = self.turn.acts.last_with(Effect::Files).is_some_and(|at| at > ended);
        let limit = if has_acted { ended - fs::TICK } else { ended };
        let outcome = run.as_ref().map(Run::outcome);
        log::debug(|| format!("the agent's run of `{}`: {outcome:?}", suite.line()));
        match run.map(|run| suites::as_meant(suite, run)) {
            run if self.changed_at > Some(limit) => OwnRun::Outdated(run),
            Some(run) => OwnRun::Current(run),
            None => OwnRun::Unread,
        }
    }
}

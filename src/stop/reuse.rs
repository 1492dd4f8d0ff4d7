//! When the agent's own run of a suite stands in for Piton's.
//!
//! It has to be plain, so that its exit status is the suite's, and to be heard of whole. And nothing
//! that it could depend on may have changed since it began.

use std::{ops::Range, path::Path, time::SystemTime};

use super::{
    Work,
    witness::{self, Seen},
};
use crate::{
    base::{
        RelPath, blob, log,
        process::{End, Finished, without_colours},
        shell,
        words::{has_word, is_listed},
    },
    checks::{run::Run, stillness, suites},
    ecosystem::{
        files,
        outcome::{Outcome, Reach},
        report::Evidence,
        roles::{self, Role},
        spelling, steps,
        suites::{Purpose, Suite},
    },
    host::Printed,
    mask::Masker,
    snapshot::disk,
    state::acts::{Act, Effect},
};

/// Some hosts keep one shell, in which these last from one command to the next.
const LASTING: &str = "export declare alias unset source .";

/// Why the agent's run does not stand in, for the debug log.
type Refusal = &'static str;

impl Work<'_> {
    /// `all` are the suites of this stop, whose runs do not disturb each other.
    pub(super) fn agents_run(&self, suite: &Suite, all: &[Suite]) -> Option<Run> {
        let run = self.try_agents_run(suite, all);
        log::debug(|| {
            let fate = run.as_ref().map_or_else(|why| *why, |_| "it stands in");
            format!("the agent's run of `{}`: {fate}", suite.line())
        });
        run.ok()
    }

    fn try_agents_run(&self, suite: &Suite, all: &[Suite]) -> Result<Run, Refusal> {
        let (seen, time) = self.last_plain_run(suite).ok_or("this turn has no plain one")?;
        // What becomes of a test under other settings shows only in a report that names each test.
        if self.space.config.stop.weakened && self.bearing.iter().any(|it| self.alters_checks(it)) {
            return Err("the checks' settings have changed");
        }
        if !self.ran_alone_since(time.start, all) || self.has_altered_its_shell() {
            return Err("another command may have changed its result");
        }
        let printed = self.whole_result(&seen, &time).ok_or("its result is unknown or cut")?;
        let run = self.judge(suite, &printed, &time).ok_or("it did not reach its end")?;
        let root = &self.space.root;
        if self.changed_at >= Some(time.end) || !stillness::since_agents_run(root, &time) {
            return Err("something has changed since it began");
        }
        Ok(run.masked(&Masker::of(root)))
    }

    fn alters_checks(&self, file: &RelPath) -> bool {
        if !roles::is_partly_checks(file) {
            return roles::of(file) == Role::Settings || roles::is_loaded_unasked(file);
        }
        let root = &self.space.root;
        let before = self.baseline.start.original(root, file);
        let now = blob::content(&file.under(root.dir())).unwrap_or_default();
        roles::with_old_checks(file, before.bytes().unwrap_or_default(), &now, &|_| true).is_some()
    }

    fn is_plain_run(&self, script: &str, cwd: &Path, suite: &Suite) -> bool {
        spelling::is_plain_run(script, cwd, &suite.line(), self.space.root.dir())
    }

    /// With the time in which it ran, at the widest.
    fn last_plain_run(&self, suite: &Suite) -> Option<(Seen, Range<SystemTime>)> {
        let acts = self.turn.acts.iter().rev();
        let turn = acts.take_while(|(_, act)| !matches!(act, Act::Stopped | Act::Closed));
        let mut starts = turn.filter_map(|(at, act)| match act {
            Act::Ran { script, cwd, .. } => Some((*at, script, cwd)),
            _ => None,
        });
        let (last_start, script, _) =
            starts.find(|(_, script, cwd)| self.is_plain_run(script, cwd, suite))?;
        let mut ends = witness::seen(self.turn.session);
        ends.retain(|it| it.script == *script);
        let seen = ends.pop().filter(|it| it.ended > last_start)?;
        // Of several calls that overlap, it is not known which one ended last.
        let earlier_end = ends.last().map(|it| it.ended);
        if earlier_end > Some(last_start) {
            return None;
        }
        let overlapping =
            starts.filter(|(at, other, _)| *other == script && Some(*at) > earlier_end);
        let began = overlapping.last().map_or(last_start, |(at, ..)| at);
        let time = began..seen.ended;
        Some((seen, time))
    }

    /// An install or a started server changes a result and no file of the project.
    fn ran_alone_since(&self, began: SystemTime, all: &[Suite]) -> bool {
        let top = disk::top_of(&self.space.root);
        let is_unsurveyed =
            |path: &Path| !path.starts_with(&top) && !files::is_inert(&path.to_string_lossy());
        let mut running = 0_usize;
        for (_, act) in self.turn.acts.iter().filter(|(at, _)| *at >= began) {
            match act {
                Act::Used => return false,
                Act::Edited(path) if is_unsurveyed(path) => return false,
                Act::Ran { script, cwd, effect } => {
                    let is_a_suite = || all.iter().any(|it| self.is_plain_run(script, cwd, it));
                    if *effect == Effect::Any && !is_a_suite() {
                        return false;
                    }
                    running += 1;
                }
                // A call that began earlier was still under way.
                Act::Finished if running == 0 => return false,
                Act::Finished => running -= 1,
                _ => {}
            }
        }
        true
    }

    fn has_altered_its_shell(&self) -> bool {
        let alters = |call: &shell::Call| {
            let activates = call.args().iter().any(|it| it.text.ends_with("/activate"));
            is_listed(LASTING, call.program()) && !activates
        };
        self.turn.acts.iter().any(|(_, act)| match act {
            Act::Ran { script, cwd, .. } if LASTING.split(' ').any(|it| has_word(script, it)) => {
                shell::read(script, cwd).is_ok_and(|calls| calls.iter().any(alters))
            }
            _ => false,
        })
    }

    fn whole_result(&self, seen: &Seen, time: &Range<SystemTime>) -> Option<Printed<'static>> {
        let told = seen.whole_output(self.turn.session).filter(|it| it.exit.is_some());
        let printed = told.or_else(|| self.turn.event.recorded_run(&seen.script, time.start))?;
        (!printed.is_cut()).then_some(printed)
    }

    /// `None` unless it is green or red, and all of its tests have run.
    fn judge(&self, suite: &Suite, printed: &Printed, time: &Range<SystemTime>) -> Option<Run> {
        let root = &self.space.root;
        let steps = steps::of(&suite.line(), root.dir());
        let took = time.end.duration_since(time.start).ok()?;
        let output = without_colours(&printed.output);
        let finished = Finished { end: End::Exited(printed.exit?), output, took };
        let evidence = Evidence { output: &finished.output, steps: &steps, files: None };
        let mut run = suites::as_meant(suite, Run::of(&finished, &evidence, &disk::top_of(root)));
        run.took = Some(took);
        run.ended = time.end;
        // Output names tests in other ways than a report does, if at all. Where findings need the
        // names, they get them from a run in the copy.
        run.tests.passed.clear();

        let tests = &run.tests;
        let is_complete = match run.outcome() {
            // A runner that exits early says nothing, and only its report would show that.
            Outcome::Green if tests.counts.is_none() && suite.purpose == Purpose::Tests => {
                !steps::may_start_runner(root.dir(), &suite.line())
            }
            Outcome::Green => tests.reach != Reach::CutShort,
            Outcome::Red => tests.counts.is_some() && tests.is_whole(),
            _ => false,
        };
        is_complete.then_some(run)
    }
}

//! A report in words: sending the agent back a bounded number of times, and telling the user.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Checked, Report, State, Work, witness::OwnRun};
use crate::{
    base::{Result, words},
    checks::{
        compare::Age,
        findings::{Findings, Kind},
        results::Standing,
        run::Run,
    },
    ecosystem::{
        outcome::{Outcome, Reach},
        suites::Purpose,
    },
    host::Verdict,
};

const MEMORY: &str = "blocks";

#[derive(Debug, Default, Serialize, Deserialize)]
struct Memory {
    /// Since the last stop that found nothing wrong.
    blocks: u32,
    /// What was still wrong when the blocks ran out.
    conceded: BTreeSet<String>,
}

/// Something that sends the agent back until it is mended, or the blocks run out.
struct Fault {
    /// What tells it from other faults.
    keys: BTreeSet<String>,
    headline: String,
    detail: String,
}

struct Reply<'a> {
    work: &'a Work<'a>,
    verdict: &'a mut Verdict,
    faults: Vec<Fault>,
    /// The commands that the agent is to run itself.
    to_run: Vec<&'a str>,
}

impl Work<'_> {
    pub(crate) fn reply(&self, report: &Report, verdict: &mut Verdict) -> Result<()> {
        let mut reply = Reply { work: self, verdict, faults: Vec::new(), to_run: Vec::new() };
        for checked in report.checked() {
            reply.on_suite(checked);
        }
        reply.on_findings(&report.findings);
        if report.suites.is_some() && !report.has_tests() {
            reply.tell_once(
                "no tests",
                "Piton found no test command, so the tests were not checked. To name one: piton \
                 config stop.test \"<command>\""
                    .into(),
            );
        }
        reply.send_back();
        reply.hand_over();
        self.turn.session.ask_for_approval(self.space, report.unapproved(), verdict)?;
        if report.standing() == Some(Standing::Green) {
            let green = report.checked().iter().filter_map(|it| match &it.state {
                State::Green(run) => Some(it.summary(run)),
                _ => None,
            });
            verdict.tell_user(format!("Piton ✓ {}.", green.collect::<Vec<_>>().join("; ")));
            self.advise(report.survey.as_ref(), verdict)?;
        }
        Ok(())
    }
}

impl<'a> Reply<'a> {
    fn is_first(&self, key: &str) -> bool {
        self.work.turn.is_first(&self.work.space.root, key)
    }

    fn tell_once(&mut self, key: &str, notice: String) {
        if self.is_first(key) {
            self.verdict.tell_user(notice);
        }
    }

    /// Whether one of the failures of `run` is new to the agent.
    fn has_news(&self, line: &str, run: &Run) -> bool {
        let keys = run.tests.failures.keys().cloned().chain([run.outcome().to_string()]);
        // Each is asked about, so that none is news again.
        keys.filter(|key| self.is_first(&format!("sent back {line} {key}"))).count() > 0
    }

    fn on_suite(&mut self, checked: &'a Checked) {
        let line = &checked.line;
        match &checked.state {
            State::Green(_) => {}
            State::NotGreen(run, Age::New(new)) => {
                self.blame(line, run, new.clone(), checked.summary(run));
            }
            // A missing program is no fault of the agent's until that is shown.
            State::NotGreen(run, Age::Unknown(why)) if run.outcome().is_red() || run.is_flood() => {
                let headline =
                    format!("{}, and its failures count as new, because {why}", run.summary(line));
                self.blame(line, run, run.tests.failures.keys().cloned().collect(), headline);
            }
            State::NotGreen(run, Age::Doubtful(why)) => self.doubt(line, run, why),
            State::NotGreen(run, Age::Old | Age::Unknown(_)) => {
                self.tell_once(&format!("{} {line}", run.outcome()), without_fault(checked, run));
            }
            State::TooSlow => {
                let seconds = self.work.space.config.stop.seconds;
                let notice = format!(
                    "Piton: `{line}` does not fit into {seconds} s, so it was not checked. Where it \
                     can, Piton runs only the tests of what changed; `piton check` runs all."
                );
                self.tell_once(&format!("slow {line}"), notice);
            }
            State::NotStarted(why) => {
                self.tell_once(
                    why,
                    format!("Piton could not start `{line}`, so it was not checked: {why}."),
                );
                self.ask_to_run(line);
            }
            State::Unapproved(own) => self.on_own_run(line, own),
        }
    }

    fn blame(&mut self, line: &str, run: &Run, mut keys: BTreeSet<String>, headline: String) {
        let detail = run.account(|id| keys.contains(id));
        keys.insert(line.to_owned());
        self.faults.push(Fault { keys, headline, detail });
    }

    fn doubt(&mut self, line: &str, run: &Run, why: &str) {
        let text = format!(
            "{}. It was so before too, but that does not clear the change: {why}.",
            run.summary(line)
        );
        if self.has_news(line, run) {
            self.verdict.deny(format!(
                "Piton: {text}\n{}\n\nFind out whether your change broke anything. Mend that, and say what is left.",
                run.account(|_| true)
            ));
        } else {
            self.tell_once(&format!("doubt {line} {why}"), format!("Piton: not checked. {text}"));
        }
    }

    fn on_own_run(&mut self, line: &'a str, own: &OwnRun) {
        let run = match own {
            OwnRun::Current(run) => Some(run),
            OwnRun::Outdated(run) => run.as_ref().filter(|it| it.outcome().is_red()),
            OwnRun::Never | OwnRun::Unread => None,
        };
        let is_outdated = matches!(own, OwnRun::Outdated(_));
        let when = if is_outdated { ", and code has changed since" } else { "" };
        let is_unrun = matches!(own, OwnRun::Never | OwnRun::Outdated(_));
        let stands = match run {
            Some(run) if run.outcome() != Outcome::Green && self.has_news(line, run) => {
                return self.verdict.deny(format!(
                    "Piton: your last run of {}{when}.\n{}\n\nMend the cause, weaken no test, and run it \
                     again. If it cannot be mended, say so plainly.",
                    run.summary(line),
                    run.account(|_| true)
                ));
            }
            _ if is_unrun && self.ask_to_run(line) => return,
            Some(run) => format!("the agent's last run of {}{when}", run.summary(line)),
            None if is_unrun => {
                format!("`{line}` has not been run on these changes, so they are not checked")
            }
            None => format!(
                "the agent ran `{line}`, and its result could not be read, so it is not checked"
            ),
        };
        let sign = if run.is_some_and(|it| it.outcome().is_red()) { " ✗" } else { ":" };
        // Each run is reported, and the lack of one once.
        let key = format!("stands {line} {:?}", run.map(|it| it.ended));
        self.tell_once(&key, format!("Piton{sign} {stands}."));
    }

    /// False if the agent has been asked before.
    fn ask_to_run(&mut self, line: &'a str) -> bool {
        let is_first = self.is_first(&format!("handed {line}"));
        if is_first {
            self.to_run.push(line);
        }
        is_first
    }

    fn hand_over(&mut self) {
        if !self.to_run.is_empty() {
            let lines: String =
                self.to_run.iter().map(|line| format!("\n  {}", words::printable(line))).collect();
            self.verdict.deny(format!(
                "Piton: you changed code. Before you stop, run this in {}, and mend what your \
                 change broke:{lines}",
                self.work.space.root.dir().display(),
            ));
        }
    }

    fn on_findings(&mut self, findings: &Findings) {
        let (untested, list): (Vec<_>, Vec<_>) =
            findings.list.iter().cloned().partition(|it| it.kind == Kind::Untested);
        self.faults.extend(untested.into_iter().map(|finding| Fault {
            keys: [format!("untested {}", finding.subject())].into(),
            headline: finding.text,
            detail: "Write one that fails without your change. A test without an assertion does not count.".into(),
        }));
        let all = Findings { list, ..findings.clone() };
        let may_send_back = self.work.space.config.stop.blocks > 0;
        let news =
            all.open().filter(|it| may_send_back && self.is_first(&it.key())).cloned().collect();
        let news = Findings { list: news, ..Findings::default() };
        if !news.list.is_empty() {
            self.verdict.deny(format!(
                "Piton: {}\n\nMend the code, and put back what was taken from the checks. If this is meant, \
                 leave it and tell the user why. They will see this list.",
                news.look_here()
            ));
        } else if all.open().next().is_some() || !all.unchecked.is_empty() {
            self.verdict.tell_user(format!("Piton gives no tick. {}", all.look_here()));
        } else if !all.list.is_empty() {
            self.tell_once(&all.look_here(), format!("Piton: {}", all.look_here()));
        }
    }

    fn send_back(&mut self) {
        let turn = self.work.turn;
        let root = &self.work.space.root;
        let most = self.work.space.config.stop.blocks;
        let mut memory: Memory = turn.session.load_for(root, MEMORY).unwrap_or_default();
        let keys: BTreeSet<_> =
            self.faults.iter().flat_map(|fault| fault.keys.iter().cloned()).collect();
        let is_due = memory.blocks < most && !keys.is_subset(&memory.conceded);
        if self.faults.is_empty() {
            memory = Memory::default();
        } else if is_due {
            memory.blocks += 1;
        } else {
            memory.blocks = 0;
            memory.conceded.extend(keys);
        }
        // A count that cannot be kept would send the agent back for ever.
        let count = match turn.session.save_for(root, MEMORY, &memory) {
            Ok(()) => Some(format!("{} of {most}", memory.blocks)),
            Err(_) if turn.is_retry => None,
            Err(error) => Some(format!("only once, since Piton {}", error.brief())),
        };
        if is_due && let Some(count) = count {
            let described: Vec<_> =
                self.faults.iter().map(|it| format!("{}.\n{}", it.headline, it.detail)).collect();
            self.verdict.deny(format!(
                "Piton: {}\n\nMend the cause, and weaken no test. If it cannot be mended, say so \
                 plainly. ({count})",
                described.join("\n\n"),
            ));
        } else if !self.faults.is_empty() {
            let headlines: Vec<_> = self.faults.iter().map(|it| it.headline.as_str()).collect();
            self.verdict.tell_user(format!(
                "Piton ✗ still red, and the work is not done: {}.",
                headlines.join("; ")
            ));
        }
    }
}

/// For the user, on a run that is not green and that the agent is not to blame for.
fn without_fault(Checked { line, purpose, .. }: &Checked, run: &Run) -> String {
    let as_before = format!("Piton: `{line}` is red, as it was before this session.");
    match (run.outcome(), run.tests.reach) {
        (Outcome::NoTests, _) => format!("Piton: `{line}` ran no tests, so it was not checked."),
        (Outcome::Broken, Reach::CutShort) => {
            format!("Piton: {}, so it was not checked.", run.summary(line))
        }
        (Outcome::Broken, _) => format!(
            "Piton cannot run `{line}`, so it was not checked: {} Install what it needs, or set `stop.test`.",
            words::clip(&run.tail, 200)
        ),
        (_, Reach::WholeTests) => format!(
            "{as_before} No test's failure is new, and the steps after the tests were not checked."
        ),
        (_, Reach::Unknown) if *purpose == Purpose::Tests => {
            format!("{as_before} It names no single tests, so the change was not checked.")
        }
        _ => format!("{as_before} No failure is new."),
    }
}

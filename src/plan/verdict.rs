//! What the agents that check a plan or its work came to, in their own last words.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Plan, fact::Fact, fold::Life, shelf::Shelf, span, terms};
use crate::{
    base::{Result, words},
    state::{Workspace, event::Stamp},
};

const PASSING: &str = "pass passed passes sound ready clear approve approved";
const FAILING: &str = "fail failed fails failure revise needs faults not but reject rejected";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Checker {
    Challenger,
    Verifier,
    Reviewer,
    Security,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Judgment {
    pub by: Checker,
    pub passed: bool,
    /// Its verdict, and the start of its reasons.
    pub said: String,
    /// The code that it saw. For the challenger, the plan.
    pub about: Stamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Standing {
    Passed,
    Failed,
    /// It passed something that has changed since.
    Stale,
    NotVerified,
}

impl Checker {
    pub const ALL: [Self; 4] = [Self::Challenger, Self::Verifier, Self::Reviewer, Self::Security];

    /// Piton's agent of this name, with or without the plugin's prefix.
    pub fn named(agent: &str) -> Option<Self> {
        let name =
            agent.strip_prefix("piton").map_or(agent, |it| it.trim_start_matches([':', '-', '_']));
        Self::ALL.into_iter().find(|it| it.to_string() == name)
    }
}

impl Standing {
    pub(crate) fn needs_acceptance(self) -> bool {
        matches!(self, Self::Failed | Self::Stale)
    }
}

/// Whether `message` passes, and its words from the verdict on. `None` if it gives no verdict.
fn read(message: &str) -> Option<(bool, String)> {
    let bare = |line: &str| {
        line.replace(['*', '`', '#', '_'], "").trim_start_matches(['-', '>', ' ']).trim().to_owned()
    };
    let lines: Vec<_> = message.lines().map(bare).filter(|line| !line.is_empty()).collect();
    let after_label = |line: &String| {
        let at = line
            .to_ascii_lowercase()
            .find("verdict")
            .filter(|&at| line[..at].split(' ').count() <= 2)?;
        Some(line[at + "verdict".len()..].trim_start_matches([':', ' ']).to_owned())
    };
    let labelled = lines.iter().enumerate().find_map(|(at, line)| Some((at, after_label(line)?)));
    let said: Vec<_> = match &labelled {
        Some((at, rest)) => {
            [rest].into_iter().filter(|it| !it.is_empty()).chain(&lines[at + 1..]).collect()
        }
        None => lines.iter().collect(),
    };
    // The words of its first sentence.
    let sentence = said.first()?.split(['.', ':', ';', '(', '—']).next()?;
    let terms: Vec<_> =
        sentence.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty()).collect();
    let passes = words::is_listed(PASSING, terms.first()?);
    let is_verdict =
        labelled.is_some() || terms.len() == 1 && (passes || words::is_listed(FAILING, terms[0]));
    let passed = passes && !terms.iter().any(|it| words::is_listed(FAILING, it));
    is_verdict.then(|| (passed, words::some_of(&said, usize::MAX)))
}

/// For the plan in focus, from the last `message` of the agent `by`. Returns whether there was a plan
/// and a verdict.
pub(crate) fn record(space: &Workspace, by: Checker, message: &str) -> Result<bool> {
    let plan = Shelf::load(space)?.plans.into_iter().find(|it| it.state().life == Life::Active);
    let Some((mut plan, (passed, said))) = plan.zip(read(message)) else { return Ok(false) };
    let about =
        if by == Checker::Challenger { terms::stamp(&plan) } else { span::code_stamp(&plan)? };
    let said = words::clip(&plan.masked(&words::cut(&said, 2000)), 240);
    plan.record(Fact::Judged(Judgment { by, passed, said, about })).map(|_| true)
}

/// Each checker's latest.
pub(crate) fn latest(plan: &Plan) -> Result<Vec<(Checker, Standing)>> {
    let latest = &plan.state().verdicts;
    let code = latest
        .keys()
        .any(|by| *by != Checker::Challenger)
        .then(|| span::code_stamp(plan))
        .transpose()?;
    let standing = |by: Checker| {
        let now = if by == Checker::Challenger { Some(terms::stamp(plan)) } else { code.clone() };
        match latest.get(&by) {
            None => Standing::NotVerified,
            Some(it) if !it.passed => Standing::Failed,
            Some(it) if Some(&it.about) != now.as_ref() => Standing::Stale,
            Some(_) => Standing::Passed,
        }
    };
    Ok(Checker::ALL.map(|by| (by, standing(by))).into())
}

/// As in `verifier passed, reviewer not verified`.
pub(crate) fn line(plan: &Plan) -> Result<String> {
    let each = latest(plan)?.into_iter().map(|(by, standing)| format!("{by} {standing}"));
    Ok(each.collect::<Vec<_>>().join(", "))
}

impl fmt::Display for Checker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["challenger", "verifier", "reviewer", "security"][*self as usize])
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["passed", "failed", "stale", "not verified"][*self as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn only_a_plain_pass_passes() {
        let cases = [
            ("VERDICT: pass\nCRITERIA: one does not FAIL", Some(true)),
            ("I looked.\n\n**Verdict:** Ready. It does not break.", Some(true)),
            ("## Final verdict\r\n\r\nclear", Some(true)),
            ("VERDICT: needs changes", Some(false)),
            ("VERDICT: pass, or fail", Some(false)),
            ("VERDICT: not ready", Some(false)),
            ("Verdict: hard to say", Some(false)),
            ("FAIL\nThe total is wrong.", Some(false)),
            ("Ready to begin once you tell me the criteria.", None),
            ("", None),
        ];
        for (message, passed) in cases {
            assert_eq!(read(message).map(|it| it.0), passed, "{message}");
        }
    }
}

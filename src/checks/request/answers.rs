//! The trailers with which a commit says why a finding is meant.

use crate::checks::findings::{Finding, Kind};

pub(crate) const TRAILER: &str = "Piton-Answer";

/// Makes a note of each finding that one of the commit `messages` answers. A broken test has
/// to be mended.
pub(super) fn apply(messages: &[String], findings: &mut [Finding]) {
    let answers: Vec<_> = messages.iter().flat_map(|it| trailers(it)).collect();
    for finding in findings.iter_mut().filter(|it| !it.is_note && it.kind != Kind::Broken) {
        if let Some(why) = answers.iter().find_map(|answer| reason(answer, finding)) {
            finding.text += &format!(". Answered: {}", why.trim_end_matches('.'));
            finding.is_note = true;
        }
    }
}

/// Git reads only the last paragraph, and a squash or a later signature moves a trailer out of it.
fn trailers(message: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut lines = message.lines().peekable();
    while let Some(line) = lines.next() {
        let Some(mut value) = value_of(line).map(str::to_owned) else { continue };
        let goes_on = |next: &&str| {
            next.starts_with([' ', '\t']) && !next.trim().is_empty() && value_of(next).is_none()
        };
        while let Some(next) = lines.next_if(goes_on) {
            value += &format!(" {}", next.trim());
        }
        found.push(value);
    }
    found
}

fn value_of(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(':')?;
    key.trim().eq_ignore_ascii_case(TRAILER).then(|| value.trim())
}

/// A subject can hold colons too, so each is tried as the one that ends it, the last first.
fn reason<'a>(answer: &'a str, finding: &Finding) -> Option<&'a str> {
    let ends = answer.rmatch_indices(": ").map(|(at, _)| at);
    let mut readings = ends.map(|at| (answer[..at].trim(), answer[at + 1..].trim()));
    let is_about = |subject: &str| {
        let bare = subject.trim_matches(['`', '"', '\'']).trim_start_matches("./");
        finding.is_about(subject) || finding.is_about(bare)
    };
    let (_, why) = readings.find(|(subject, _)| is_about(subject))?;
    (why.contains(char::is_alphanumeric) && why != "<why>").then_some(why)
}

//! What a command printed, fit to be shown.

use super::Finished;
use crate::base::{redact, words};

pub fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| {
        piece.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |(_, rest)| rest)
    });
    [first].into_iter().chain(rest).collect::<String>().replace("\r\n", "\n").replace('\r', "\n")
}

impl Finished {
    /// Like [`Finished::tail`], but with the first line that starts with one of `marks`, if later
    /// ones have pushed that out.
    pub fn tail_from(&self, marks: &[&str], lines: usize) -> String {
        let tail = self.tail(lines);
        let mut all = self.output.lines();
        match all.position(|line| marks.iter().any(|mark| line.trim_start().starts_with(mark))) {
            Some(at) if all.filter(|line| !line.trim().is_empty()).count() >= lines => {
                let head = self.output.lines().take(at + lines / 2).collect::<Vec<_>>().join("\n");
                format!(
                    "{}\n…\n{}",
                    Self { output: head, ..*self }.tail(lines * 2 / 3),
                    self.tail(lines / 3)
                )
            }
            _ if self.output.lines().filter(|line| !line.trim().is_empty()).count() > lines => {
                format!("…\n{tail}")
            }
            _ => tail,
        }
    }

    /// The last lines, fit to be shown to a model.
    pub fn tail(&self, lines: usize) -> String {
        let all: Vec<_> = self.output.lines().filter(|line| !line.trim().is_empty()).collect();
        // Redact more than is shown, or the end of a long key would get through.
        let window: Vec<_> = all[all.len().saturating_sub(lines + 80)..]
            .iter()
            .map(|it| words::cut(it, 4000))
            .collect();
        let clean = redact::secrets(&window.join("\n"));
        let clean: Vec<_> =
            clean.lines().map(|line| words::cut(&words::printable(line), 240)).collect();
        clean[clean.len().saturating_sub(lines)..].join("\n")
    }
}

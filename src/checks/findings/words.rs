//! Findings as plain text, for a user or a model.

use super::{Finding, Findings, Kind};
use crate::base::words;

const MOST_LINES: usize = 12;
const MOST_UNCHECKED: usize = 4;
const MOST_CHARACTERS: usize = 400;

impl Finding {
    pub fn label(&self) -> String {
        if self.is_note { "Note".into() } else { self.kind.to_string() }
    }
}

impl Findings {
    /// The open findings and then the notes, what was not checked, and what the probes came to.
    /// Empty if there is none of these.
    pub(crate) fn look_here(&self) -> String {
        self.within(MOST_LINES, MOST_UNCHECKED)
    }

    /// The same with every finding, for a reader who has asked for them.
    pub(crate) fn in_full(&self) -> String {
        self.within(usize::MAX, usize::MAX)
    }

    pub(crate) fn in_order(&self) -> Vec<&Finding> {
        let mut sorted: Vec<_> = self.list.iter().collect();
        sorted.sort_by_key(|it| (it.is_note, it.kind));
        sorted
    }

    fn within(&self, most: usize, most_unchecked: usize) -> String {
        let found = self.in_order().into_iter().map(|it| {
            let mark = match it.kind {
                _ if it.is_note => '-',
                Kind::NotHeld => '!',
                _ => '✗',
            };
            let place = it.place().map(|place| format!(" ({})", words::clip(&place, 200)));
            let text = words::clip(&it.text, MOST_CHARACTERS);
            format!("{mark} {}: {text}{}", it.label(), place.unwrap_or_default())
        });
        let unchecked = self.unchecked.iter();
        let unchecked =
            unchecked.map(|why| format!("? Not checked: {}", words::clip(why, MOST_CHARACTERS)));
        let lines = [first(found.collect(), most), first(unchecked.collect(), most_unchecked)];
        let lines = words::indent(&lines.concat().join("\n"), "  ");
        let block = (!lines.is_empty()).then(|| format!("Look here:\n{lines}"));
        let held = self.held.map(|it| it.to_string());
        block.into_iter().chain(held).collect::<Vec<_>>().join("\n")
    }
}

fn first(mut lines: Vec<String>, most: usize) -> Vec<String> {
    let more = lines.len().saturating_sub(most);
    lines.truncate(most);
    lines.extend((more > 0).then(|| format!("and {more} more, which `piton check` lists")));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{base::RelPath, checks::probes::Held};

    #[test]
    fn open_findings_come_first_and_each_takes_one_line() {
        let gone = Finding::new(Kind::Gone, "`a`\nis gone".into());
        let faked = Finding::new(Kind::Faked, "`b` is a stub".into());
        let findings = Findings {
            list: vec![gone.into_note(), faked.at(&RelPath::known("b.py"), Some(3))],
            unchecked: vec!["there was no time".into()],
            held: Some(Held { places: 1, held: 1, ..Held::default() }),
        };
        assert_eq!(
            findings.look_here(),
            "Look here:\n  ✗ Faked: `b` is a stub (b.py:3)\n  - Note: `a` is gone\n  \
             ? Not checked: there was no time\n1 of 1 changed place is held by a test"
        );
        assert_eq!(Findings::default().look_here(), "");
    }

    #[test]
    fn many_long_findings_are_cut() {
        let list = vec![Finding::new(Kind::Gone, "x".repeat(5000)); 100];
        let findings = Findings { list, ..Findings::default() };
        let text = findings.look_here();
        assert!(text.len() < 5200 && text.ends_with("and 88 more, which `piton check` lists"));
        assert_eq!(findings.in_full().lines().count(), 101);
    }
}

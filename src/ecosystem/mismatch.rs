//! The two values of an assertion that failed, as the assertion libraries print them.

use super::report::first_line;
use crate::base::words;

/// The labels of the value that the code gave, and of the one that the test wanted.
const LABELS: [(&str, &str); 5] = [
    ("Received:", "Expected:"),
    ("actual:", "expected:"),
    ("actual  :", "expected:"),
    ("Actual:", "Expected:"),
    ("got:", "expected:"),
];
/// What stands before the first value, between the two, and whether the first is the wanted one.
const FORMS: [(&str, &str, Order); 14] = [
    ("(got ", ", want ", Order::GotFirst),
    ("got ", ", want ", Order::GotFirst),
    ("got ", " want ", Order::GotFirst),
    (" = ", ", want ", Order::GotFirst),
    (" = ", "; want ", Order::GotFirst),
    ("expected:<", "> but was:<", Order::WantedFirst),
    ("expected ", ", got ", Order::WantedFirst),
    ("want ", ", got ", Order::WantedFirst),
    ("expected ", " to be ", Order::GotFirst),
    ("expected ", " to equal ", Order::GotFirst),
    ("expected ", " to deeply equal ", Order::GotFirst),
    ("failed (", " != ", Order::Either),
    ("assert ", " == ", Order::Either),
    ("AssertionError: ", " != ", Order::Either),
];
/// How the account of the next failure starts.
const NEXT: [&str; 6] = ["---- ", "● ", "not ok ", "✖ ", "FAIL ", "--- "];
const MOST_LINES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Order {
    GotFirst,
    WantedFirst,
    /// As the test's author wrote them, which is mostly with the wanted one last.
    Either,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Mismatch<'m> {
    pub wanted: &'m str,
    pub got: &'m str,
}

/// The first line of a failure's account, with the values that its next lines give.
pub(crate) fn headline(account: &str) -> String {
    let first = first_line(account);
    let lines = account.trim_start().lines().map(str::trim);
    let is_own = |(n, line): &(usize, &str)| *n == 0 || !NEXT.iter().any(|it| line.starts_with(it));
    let lines: Vec<_> =
        lines.enumerate().take(MOST_LINES).take_while(is_own).map(|it| it.1).collect();
    let labelled = |label: &str| {
        let at = lines.iter().position(|line| line.starts_with(label))?;
        // In YAML a long value starts on the next line.
        let value = lines[at][label.len()..].trim();
        if value.starts_with('|') {
            lines.get(at + 1).copied()
        } else {
            Some(value).filter(|it| !it.is_empty())
        }
    };
    let by_labels = LABELS.iter().find_map(|(got, wanted)| labelled(got).zip(labelled(wanted)));
    let by_sign = || lines.iter().skip(1).take(2).find_map(|line| line.split_once(" !== "));
    let is_label =
        LABELS.iter().any(|(got, wanted)| first.starts_with(got) || first.starts_with(wanted));
    match (by_labels.or_else(by_sign), labelled("left:").zip(labelled("right:"))) {
        (Some((got, wanted)), _) if is_label => format!("failed (got {got}, want {wanted})"),
        (Some((got, wanted)), _) => {
            format!("{} (got {got}, want {wanted})", first.trim_end_matches(':'))
        }
        (_, Some((left, right))) if !first.contains("!=") => format!("{first} ({left} != {right})"),
        _ => first.to_owned(),
    }
}

/// Whether a test failed at a check of its own, and not because something threw.
pub(crate) fn is_assertion(message: &str) -> bool {
    let start = words::cut(message, 60).to_lowercase();
    ["assert", "expect", "did not raise", "want", "got "]
        .iter()
        .any(|it| words::has_word(&start, it) || start.starts_with(it))
        || start.contains("assertionerror")
        || Mismatch::read(message, &|_| false).is_some()
}

impl<'m> Mismatch<'m> {
    /// `is_written` tells whether a value stands in the test's own text.
    pub(crate) fn read(message: &'m str, is_written: &dyn Fn(&str) -> bool) -> Option<Self> {
        let found = FORMS.iter().find_map(|(before, between, order)| {
            let (first, second) = message.split_once(before)?.1.split_once(between)?;
            let second = match before.chars().last() {
                _ if before.contains('(') => second.strip_suffix(')')?,
                Some('<') => second.strip_suffix('>')?,
                _ => second.split(" // ").next()?,
            };
            let is_turned = *order == Order::WantedFirst
                || *order == Order::Either && is_written(first) && !is_written(second);
            let (got, wanted) = if is_turned { (second, first) } else { (first, second) };
            Some(Self { wanted, got })
        });
        found.filter(|it| it.wanted != it.got)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_library_gives_both_values() {
        for account in [
            "assert 3 == 5\n + where 3 = total()",
            "assert 5 == 3",
            "AssertionError: 3 != 5",
            "assertion `left == right` failed\n  left: 3\n right: 5",
            "assertion `left == right` failed\n  left: 5\n right: 3",
            "Error: expect(received).toBe(expected) // Object.is equality\n\nExpected: 5\nReceived: 3",
            "AssertionError: expected 3 to be 5 // Object.is equality",
            "Expected values to be strictly equal:\n\n3 !== 5\n",
            "Total() = 3, want 5",
            "expected 5, got 3",
            "expected:<5> but was:<3>",
        ] {
            let message = headline(account);
            let found = Mismatch::read(&message, &|it| it == "5");
            assert_eq!(found, Some(Mismatch { wanted: "5", got: "3" }), "{account}");
        }
        assert_eq!(headline("boom\n---- next stdout ----\n left: 1\n right: 2"), "boom");
    }
}

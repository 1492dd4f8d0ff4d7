//! Two texts as the lines that differ, with remarks under the lines that they are about.

use std::time::{Duration, Instant};

use similar::{Algorithm, Change, ChangeTag};

use super::pen::{self, Pen};
use crate::base::words;

const CONTEXT: usize = 3;
/// Of one file. Lines with a remark are shown beyond it too.
const MOST_ROWS: usize = 400;
const MOST_COLUMNS: usize = 400;
/// After it, the diff is still right, and may be longer than it need be.
const PATIENCE: Duration = Duration::from_millis(200);

/// Each with its line in the new text.
pub(super) type Remarks<'r> = Vec<(usize, &'r str)>;

pub(super) struct Diff {
    pub added: usize,
    pub removed: usize,
    /// How many lines `html` shows.
    pub rows: usize,
    pub html: String,
}

pub(super) fn between(pen: &Pen, old: &str, new: &str, remarks: &Remarks) -> Diff {
    // Whole, since a secret can begin on a line that is not shown.
    let texts = [old, new].map(|it| pen.without_secrets(it.trim_start_matches('\u{feff}')));
    let [old, new] = texts.each_ref().map(|it| it.lines().collect::<Vec<_>>());
    let deadline = Some(Instant::now() + PATIENCE);
    let steps = similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline);
    let lines: Vec<Change<&str>> =
        steps.iter().flat_map(|it| it.iter_changes(&old, &new)).collect();
    let remarks_on = |line: &Change<&str>| {
        let number = line.new_index().map(|it| it + 1);
        remarks.iter().filter(move |it| Some(it.0) == number).map(|it| it.1)
    };
    let is_remarked = |line: &Change<&str>| remarks_on(line).next().is_some();
    let is_change = |line: &Change<&str>| line.tag() != ChangeTag::Equal;

    let mut html = String::new();
    let mut rows = 0;
    let mut left_out = 0;
    let mut next = 0;
    for (at, line) in lines.iter().enumerate() {
        let near = &lines[at.saturating_sub(CONTEXT)..lines.len().min(at + CONTEXT + 1)];
        if !(near.iter().any(is_remarked) || rows < MOST_ROWS && near.iter().any(is_change)) {
            left_out += usize::from(is_change(line));
            continue;
        }
        if at > next && rows > 0 {
            html += "<tr class=\"gap\"><td colspan=\"4\">⋯</td></tr>";
        }
        html += &row(line, if is_remarked(line) { " loose" } else { "" });
        html.extend(remarks_on(line).map(|it| {
            format!(
                "<tr class=\"remark\"><td colspan=\"3\"></td><td>{}</td></tr>",
                pen.sentence(it)
            )
        }));
        rows += 1;
        next = at + 1;
    }
    if left_out > 0 {
        let more = words::count(left_out, "more changed line");
        html += &format!("<tr class=\"gap\"><td colspan=\"4\">Not shown: {more}</td></tr>");
    }
    let count = |tag| lines.iter().filter(|it| it.tag() == tag).count();
    let html = format!("<table class=\"diff\">{html}</table>");
    Diff { added: count(ChangeTag::Insert), removed: count(ChangeTag::Delete), rows, html }
}

fn row(line: &Change<&str>, more_classes: &str) -> String {
    let (class, sign) = match line.tag() {
        ChangeTag::Equal => ("same", ""),
        ChangeTag::Delete => ("del", "−"),
        ChangeTag::Insert => ("add", "+"),
    };
    let [old, new] = [line.old_index(), line.new_index()]
        .map(|it| it.map(|at| (at + 1).to_string()).unwrap_or_default());
    let text = pen::escape(&words::cut(line.value(), MOST_COLUMNS));
    format!(
        "<tr class=\"{class}{more_classes}\"><td>{old}</td><td>{new}</td><td>{sign}</td><td>{text}</td></tr>\n"
    )
}

//! What a linter says of a file that it did not say before.

use std::collections::BTreeSet;

use super::Tidier;
use crate::{
    base::{
        RelPath, process, redact,
        words::{self, tally},
    },
    ecosystem::tools::{Found, Remark, Subject},
};

const MOST_FINDINGS: usize = 12;

impl Tidier<'_> {
    /// A message with the remarks that are new, and that this session has not been told.
    pub(super) fn lint(
        &self,
        found: &Found,
        file: &RelPath,
        content: &str,
        origin: &str,
    ) -> Option<String> {
        let linter = found.tool.lint?;
        let path = file.under(self.space.root.dir());
        let remarks_on = |text: &str| -> Option<Vec<Remark>> {
            let (output, run) = self.run(found, linter.arguments, text)?;
            let output = format!("{}\n{}", process::without_colours(&output), run.output);
            let distinct = BTreeSet::from_iter((linter.read)(&output, &path.to_string_lossy()));
            Some(distinct.into_iter().collect())
        };
        let now = remarks_on(content).filter(|it| !it.is_empty())?;
        let can_read_origin = linter.subject == Subject::Input && !origin.is_empty();
        let then = if can_read_origin { remarks_on(origin) } else { None };
        let is_untold = |Remark { line, message }: &Remark| {
            let text = content.lines().nth(line.wrapping_sub(1)).unwrap_or_default();
            self.session.first_time(&format!("{} {message} {}", path.display(), text.trim()))
        };
        let show = |Remark { line, message }| {
            format!("{file}:{line}: {}", words::clip(&redact::secrets(&message), 200))
        };
        let new = new_among(now, then, content, origin).into_iter().filter(is_untold);
        let shown: Vec<_> = new.take(MOST_FINDINGS).map(show).collect();
        (!shown.is_empty())
            .then(|| format!("Piton: new findings of {}:\n{}", found.tool.name, shown.join("\n")))
    }
}

/// Those of `now` that `then` does not account for. Without `then`, those on changed lines.
fn new_among(
    mut now: Vec<Remark>,
    then: Option<Vec<Remark>>,
    text: &str,
    origin: &str,
) -> Vec<Remark> {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let old_lines = tally(origin.lines().map(str::trim));
    let new_lines = tally(lines.iter().copied());
    let is_on_old_line = |remark: &Remark| {
        let line = lines.get(remark.line.wrapping_sub(1));
        line.is_some_and(|line| new_lines.get(line) <= old_lines.get(line))
    };
    let Some(then) = then else {
        now.retain(|remark| !is_on_old_line(remark));
        return now;
    };
    let mut known = tally(then.iter().map(kind_of));
    now.sort_by_key(|remark| !is_on_old_line(remark));
    now.retain(|remark| match known.get_mut(&kind_of(remark)) {
        Some(left) if *left > 0 => {
            *left -= 1;
            false
        }
        _ => true,
    });
    now.sort();
    now
}

/// Its message without numbers. Line numbers and lengths move.
fn kind_of(remark: &Remark) -> String {
    let words = remark.message.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| word.parse::<u64>().is_err()).collect::<Vec<_>>().join(" ")
}

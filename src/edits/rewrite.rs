//! Fixing and formatting a file, without losing code or touching what was there before.

use super::{Tidier, When};
use crate::{
    base::{
        RelPath, Result, Text,
        process::End,
        swap::{self, Swap},
        text,
        words::{self, Tally},
    },
    ecosystem::tools::Found,
};

impl Tidier<'_> {
    /// What `tools` make of a file that holds `saved`, with LF line ends.
    pub(super) fn rewritten(
        &self,
        tools: &[Found],
        saved: &str,
        origin: &str,
        when: When,
    ) -> String {
        let on = &self.space.config.edits;
        let mut content = Text::new("", saved).content;
        if on.fix && when != When::AfterEdit {
            for tool in tools {
                content = self.fixed(tool, &content, origin).unwrap_or(content);
            }
        }
        if on.format
            && let Some(tool) = tools.iter().find(|it| it.format.is_some())
        {
            content = self.formatted(tool, &content, origin).unwrap_or(content);
        }
        content
    }

    /// Gives the file `content`, unless it no longer holds `saved`.
    pub(super) fn put(&mut self, file: &RelPath, saved: &str, content: &str) -> Result<Swap> {
        if content == Text::new("", saved).content {
            return Ok(Swap::Done);
        }
        let place = file.under(self.space.root.dir());
        let swap = swap::text(&place, Some(saved), &text::saved_like(saved, content))?;
        if swap == Swap::Done {
            self.report.rewritten.push(file.clone());
        }
        Ok(swap)
    }

    fn fixed(&self, found: &Found, content: &str, origin: &str) -> Option<String> {
        let linter = found.tool.lint?;
        let fix = |text: &str| {
            let (output, _) = self.run(found, found.tool.fix?, text)?;
            (linter.fixed)(output).filter(|it| !it.is_empty())
        };
        let fixed = fix(content).filter(|it| it != content && keeps_code(content, it))?;
        // Whatever the file had before is not this session's to rewrite.
        let was_clean = fix(origin).is_none_or(|it| it == origin);
        was_clean.then_some(fixed)
    }

    fn formatted(&self, found: &Found, content: &str, origin: &str) -> Option<String> {
        let format = |text: &str| {
            let (output, run) = self.run(found, found.format?, text)?;
            (run.end == End::Exited(0)).then(|| Text::new("", &output).content)
        };
        let formatted = format(content).filter(|it| it != content && keeps_names(content, it))?;
        let was_formatted =
            origin.trim().is_empty() || format(origin).is_some_and(|it| it == origin);
        was_formatted.then_some(formatted)
    }
}

/// Whether every name in `before` is still in `after`. Formatters merge imports, and drop none.
fn keeps_names(before: &str, after: &str) -> bool {
    let kept = names(after);
    names(before).keys().all(|name| kept.contains_key(name))
}

/// Whether no name occurs less often in `after`.
fn keeps_code(before: &str, after: &str) -> bool {
    let kept = names(after);
    let may_go = |name: &str| ["let", "var"].contains(&name);
    names(before).iter().all(|(name, count)| may_go(name) || kept.get(name) >= Some(count))
}

/// Single letters are left out: they are also string prefixes and the like, which formatters drop.
fn names(text: &str) -> Tally<String> {
    let all = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    let is_name = |word: &&str| word.len() > 1 && word.starts_with(|c: char| !c.is_ascii_digit());
    words::tally(all.filter(is_name).map(str::to_lowercase))
}

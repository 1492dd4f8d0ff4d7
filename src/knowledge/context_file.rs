//! Rules as the text of an AGENTS.md, a GEMINI.md or a Cursor rule.

use std::ops::Range;

use serde_json::json;

use super::rules::{self, Rule, Tier};
use crate::base::{Error, Result, frontmatter, json};

/// Where the rules that are not always on stand, for the model to read when they apply.
pub(crate) struct Shelf<'a> {
    pub folder: &'a str,
    pub file_name: &'a dyn Fn(&Rule) -> String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Index {
    Complete,
    /// One line for the folder, because a line per rule would not fit.
    Folder,
}

/// The always-on rules in full and an index of the others, in at most `room` bytes.
pub(crate) fn text(
    rules: &[&Rule],
    shelf: &Shelf,
    file: &str,
    room: Option<usize>,
) -> Result<(String, Index)> {
    let always = rules::always_on(rules.iter().copied());
    let line = |rule: &&Rule| {
        format!("- `{}/{}`: {}\n", shelf.folder, (shelf.file_name)(rule), rule.summary())
    };
    let lines: String = rules.iter().filter(|rule| rule.tier != Tier::Always).map(line).collect();
    let complete = format!("Read each of these rules when it applies:\n\n{lines}");
    let folder = format!(
        "More rules are in `{}/`, and each starts by saying when it applies. Before you change a \
         file, search there for rules that cover its path.\n",
        shelf.folder
    );
    let with = |index: String| {
        let always = always.as_ref().map(|text| format!("{text}\n"));
        always
            .into_iter()
            .chain((!lines.is_empty()).then_some(index))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let complete = with(complete);
    let folder = with(folder);
    match room {
        Some(room) if complete.len() > room && folder.len() > room => {
            let need = complete.len().min(folder.len());
            Err(Error::refused(format!(
                "the always-on rules take {need} bytes, and {file} has room for {room}: the host \
                 would cut the rest"
            ))
            .help("give some rules `paths` or `tier: request`, or shorten the file"))
        }
        Some(room) if complete.len() > room => Ok((folder, Index::Folder)),
        _ => Ok((complete, Index::Complete)),
    }
}

/// A Cursor `.mdc` file.
pub(crate) fn cursor_rule(rule: &Rule) -> String {
    let fields = json!({ "description": rule.summary(), "alwaysApply": rule.tier == Tier::Always });
    let mut text = frontmatter::compose(&json::compact(fields), rule.document.body());
    // Cursor takes this line as it stands and cuts it at commas. Quotes would become part of a
    // glob.
    if let Some(globs) = rule.globs() {
        text.insert_str("---\n".len(), &format!("globs: {globs}\n"));
    }
    text
}

/// Puts backticks around each word that Gemini would replace with an import error, such as
/// `@types/node`.
pub(crate) fn without_imports(text: &str) -> String {
    let mut text = text.to_owned();
    let mut from = 0;
    // One at a time: beside a stray backtick, a new pair changes what counts as code further on.
    while let Some(word) = first_import(&text, &mut from) {
        text.insert(word.end, '`');
        text.insert(word.start, '`');
    }
    text
}

/// Follows Gemini's own reading, in which code runs from some backticks to as many again.
/// Moves `from` past what no later change can affect.
fn first_import(text: &str, from: &mut usize) -> Option<Range<usize>> {
    let mut at = *from;
    let mut is_settled = true;
    loop {
        if is_settled {
            *from = at;
        }
        at += text[at..].find(['`', '@'])?;
        let rest = &text[at..];
        let ticks = rest.len() - rest.trim_start_matches('`').len();
        if ticks > 0 {
            let closed = |n: usize| Some(rest[n..].find(&rest[..n])? + 2 * n);
            is_settled &= closed(ticks).is_some();
            at += (1..=ticks).rev().find_map(closed).unwrap_or(1);
            continue;
        }
        let word = rest.split([' ', '\t', '\n', '\r']).next().unwrap_or(rest);
        let starts_word = at == 0 || text[..at].ends_with([' ', '\t', '\n', '\r']);
        if starts_word
            && word[1..].starts_with(|c: char| c.is_ascii_alphabetic() || "./".contains(c))
        {
            let word = word
                .split('`')
                .next()
                .unwrap_or(word)
                .trim_end_matches(['.', ',', ';', ':', ')', '!', '?']);
            return Some(at..at + word.len());
        }
        at += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_gemini_would_import_gets_backticks() {
        let cases = [
            ("Add @types/node, then @Override.", "Add `@types/node`, then `@Override`."),
            ("me@example.com, `a @b` and @ 5", "me@example.com, `a @b` and @ 5"),
            ("```\n@Test\n```\n@x", "```\n@Test\n```\n`@x`"),
        ];
        for (text, safe) in cases {
            assert_eq!(without_imports(text), safe);
        }
        assert_eq!(first_import(&without_imports("a stray ` and @a, `x @b` @c"), &mut 0), None);
    }
}

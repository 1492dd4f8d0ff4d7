//! Finds a header and its keys by their lines, so that YAML which does not parse still has them.

use std::ops::Range;

use crate::base::{Error, Result, Text, text::nesting};

const MOST_KB: usize = 64;
const MOST_NESTING: usize = 128;

/// One top-level key with all the lines of its value.
#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub key: String,
    pub range: Range<usize>,
}

/// The header's range and where the body starts.
pub(super) fn split(text: &Text) -> Result<Option<(Range<usize>, usize)>> {
    let mut lines = lines(&text.content, 0).skip_while(|(_, line)| line.trim().is_empty());
    let is_fence = |(_, line): &(usize, &str)| line.trim_end() == "---";
    let Some((open, fence)) = lines.next().filter(is_fence) else { return Ok(None) };
    let start = open + fence.len();
    match lines.find(is_fence) {
        Some((close, _)) if is_excessive(&text.content[start..close]) => Err(Error::unusable(
            format!("the frontmatter is over {MOST_KB} KB, or nests over {MOST_NESTING} deep"),
        )
        .at(text.locate(open..start))
        .help("move the text into the body")),
        Some((close, fence)) => Ok(Some((start..close, close + fence.len()))),
        None if key_of(&text.content[start..]).is_none() => Ok(None),
        None => Err(Error::unusable("the frontmatter is never closed")
            .at(text.locate(open..start))
            .help("end it with a line of `---`")),
    }
}

fn is_excessive(header: &str) -> bool {
    header.len() > MOST_KB << 10 || nesting(header, "[{", "]}") > MOST_NESTING
}

fn lines(text: &str, offset: usize) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(offset, |at, line| {
        *at += line.len();
        Some((*at - line.len(), line))
    })
}

fn key_of(line: &str) -> Option<&str> {
    let (key, rest) = line.split_once(':')?;
    let key = key.trim_end_matches(' ');
    let named = key.starts_with(char::is_alphabetic)
        && key.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    (named && !rest.starts_with("//")).then_some(key)
}

pub(super) fn entries(text: &str, header: Range<usize>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    // Descriptions often hold `<example>` dialogues, whose `user:` lines look like keys.
    let mut in_example = false;
    for (at, line) in lines(&text[header.clone()], header.start) {
        let key = if in_example { None } else { key_of(line) };
        match (key, entries.last_mut()) {
            (Some(key), _) => {
                entries.push(Entry { key: key.to_owned(), range: at..at + line.len() });
            }
            (None, Some(entry)) if !line.starts_with('#') => entry.range.end = at + line.len(),
            (None, _) => {}
        }
        let opened = line.rfind("<example>");
        let closed = line.rfind("</example>");
        if opened != closed {
            in_example =
                opened > closed && text[at + line.len()..header.end].contains("</example>");
        }
    }
    entries
}

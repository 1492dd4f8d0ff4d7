//! Text files as people save them, and places inside them.

use std::{ops::Range, path::Path};

use serde::Serialize;

use super::{Error, Result, fs};

/// A file's text with LF line ends and no byte-order mark.
#[derive(Debug, Clone)]
pub struct Text {
    /// How messages name the file.
    pub file: String,
    pub content: String,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Location {
    pub file: String,
    pub line: usize,
    pub column: usize,
    #[serde(skip)]
    pub excerpt: String,
    /// Byte offsets into `excerpt`.
    #[serde(skip)]
    pub underline: (usize, usize),
}

impl Text {
    pub fn new(file: impl Into<String>, content: &str) -> Self {
        let content = content.strip_prefix('\u{feff}').unwrap_or(content);
        let content = match line_end(content) {
            "\r" => content.replace("\r\n", "\n").replace('\r', "\n"),
            _ if content.contains('\r') => content.replace("\r\n", "\n"),
            _ => content.to_owned(),
        };
        Self { file: file.into(), content }
    }

    pub fn decode(file: impl Into<String>, bytes: &[u8]) -> Result<Self> {
        let file = file.into();
        match str::from_utf8(bytes) {
            Ok(content) => Ok(Self::new(file, content)),
            Err(cause) => {
                let line = bytes[..cause.valid_up_to()].split(|&byte| byte == b'\n').count();
                Err(Error::unusable(format!("{file}:{line} is not UTF-8 text"))
                    .help("save the file as UTF-8"))
            }
        }
    }

    /// `None` when there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        match fs::read_bounded(path) {
            Err(error) if fs::is_absent(&error) => Ok(None),
            bytes => {
                Self::decode(fs::shown(path), &bytes.map_err(Error::io("read", path))?).map(Some)
            }
        }
    }

    /// The first line of `range`, underlined.
    pub fn locate(&self, range: Range<usize>) -> Location {
        let text = &self.content;
        let start = text.floor_char_boundary(range.start);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |at| start + at);
        let end = text.floor_char_boundary(range.end.clamp(start, line_end));
        Location {
            file: self.file.clone(),
            line: text[..line_start].matches('\n').count() + 1,
            column: text[line_start..start].chars().count() + 1,
            excerpt: text[line_start..line_end].to_owned(),
            underline: (start - line_start, end - line_start),
        }
    }

    /// The first `needle` inside `range`, or else the start of `range`.
    pub fn locate_within(&self, range: Range<usize>, needle: &str) -> Location {
        match self.content[range.clone()].find(needle) {
            Some(at) => self.locate(range.start + at..range.start + at + needle.len()),
            None => self.locate(range),
        }
    }

    pub fn first_line(&self) -> Location {
        self.locate(0..self.content.len())
    }
}

/// With U+FFFD for what is not UTF-8. Sound text is not copied, and is checked ten times as fast.
pub(crate) fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into_owned())
}

/// What ends the first line of `text`.
pub(crate) fn line_end(text: &str) -> &'static str {
    match memchr::memchr2(b'\r', b'\n', text.as_bytes()).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// The content of a [`Text`], with the line ends and byte-order mark that `saved` has.
pub(crate) fn saved_like(saved: &str, content: &str) -> String {
    let mark = if saved.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    format!("{mark}{}", content.replace('\n', line_end(saved)))
}

/// `text` with CRLF if `original` has that. For files that git and others read, to which a CR alone
/// ends no line.
pub(crate) fn with_line_ends_of(original: &str, text: &str) -> String {
    let first_line = original.split_once('\n').map_or("", |(line, _)| line);
    if first_line.ends_with('\r') { text.replace('\n', "\r\n") } else { text.to_owned() }
}

/// How deep its brackets go, to refuse a text before a parser that recurses gets it.
pub(crate) fn nesting(text: &str, opening: &str, closing: &str) -> usize {
    let depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth += usize::from(opening.as_bytes().contains(&byte));
        *depth = depth.saturating_sub(usize::from(closing.as_bytes().contains(&byte)));
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

//! The one way by which a project's text enters the page: without its secrets, and as text.

use jiff::Timestamp;

use crate::{
    base::{Error, redact, secret::shapes, words},
    mask::Masker,
    state::Workspace,
};

pub(super) struct Pen<'a> {
    space: &'a Workspace,
    masker: Masker,
}

impl<'a> Pen<'a> {
    pub(super) fn new(space: &'a Workspace) -> Self {
        Self { space, masker: Masker::of(&space.root) }
    }

    /// Not yet HTML. Its lines keep their numbers, also after a key that takes several.
    pub(super) fn without_secrets(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.masker.mask_in_place(&mut text);
        for key in shapes::keys(text.as_bytes()).into_iter().rev() {
            let line_ends = "\n".repeat(text[key.range.clone()].matches('\n').count());
            text.replace_range(key.range, &format!("{}{line_ends}", redact::MASK));
        }
        text.split_inclusive('\n').map(redact::secrets).collect()
    }

    /// For an element's content, or an attribute in double quotes.
    pub(super) fn text(&self, text: &str) -> String {
        escape(&self.without_secrets(text))
    }

    /// Secrets go first, since the half of one would not be known.
    pub(super) fn clipped(&self, text: &str, most: usize) -> String {
        escape(&words::clip(&self.without_secrets(text), most))
    }

    pub(super) fn code(&self, text: &str) -> String {
        format!("<code>{}</code>", self.text(text))
    }

    /// For one of Piton's sentences, in which names stand in backticks.
    pub(super) fn sentence(&self, text: &str) -> String {
        let text = self.text(text);
        if text.matches('`').count() % 2 == 1 {
            return text;
        }
        let piece = |(at, piece): (usize, &str)| match at % 2 {
            0 => piece.to_owned(),
            _ => format!("<code>{piece}</code>"),
        };
        text.split('`').enumerate().map(piece).collect()
    }

    /// The cause without its excerpt, which could be of any file.
    pub(super) fn error(&self, error: &Error) -> String {
        let cause = self.sentence(&self.space.for_record(&error.brief()));
        format!("<p class=\"alarm\">{cause}</p>")
    }
}

/// For text that is [`Pen::without_secrets`] already.
pub(super) fn escape(text: &str) -> String {
    let text = words::printable(&text.replace("\r\n", "\n"));
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// One of Piton's own words, in the colour of `tone`.
pub(super) fn pill(tone: impl std::fmt::Display, word: impl std::fmt::Display) -> String {
    format!("<span class=\"pill {tone}\">{word}</span>")
}

pub(super) fn time(at: Timestamp) -> String {
    at.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

/// Nothing where `items` is empty.
pub(super) fn list(class: &str, items: impl IntoIterator<Item = String>) -> String {
    let items: String = items.into_iter().map(|item| format!("<li>{item}</li>")).collect();
    if items.is_empty() { items } else { format!("<ul class=\"{class}\">{items}</ul>") }
}

/// Nothing where `body` is empty.
pub(super) fn section(heading: &str, body: &str) -> String {
    if body.is_empty() {
        String::new()
    } else {
        format!("<section><h3>{heading}</h3>{body}</section>\n")
    }
}

/// Nothing where `body` is empty.
pub(super) fn fold(summary: &str, body: &str) -> String {
    if body.is_empty() {
        return String::new();
    }
    format!("<details class=\"fold\"><summary>{summary}</summary>{body}</details>")
}

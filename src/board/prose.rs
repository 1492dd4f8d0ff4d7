//! Markdown as HTML. Its own HTML stays text, an image is only a link, and a link goes only to the
//! web or to mail.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, TextMergeStream};

use super::pen::Pen;
use crate::plan::prose::Section;

/// `titles` stand above it already, so a heading that only repeats one is left out.
pub(super) fn render(pen: &Pen, markdown: &str, titles: &[&str]) -> String {
    // Once as it is written and once as it reads: markup can split a secret, or spell one.
    let markdown = pen.without_secrets(markdown);
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let events: Vec<_> = TextMergeStream::new(Parser::new_ext(&markdown, options)).collect();
    let mut writer = Writer { pen, html: String::new(), closers: Vec::new(), cell: "td" };
    let mut rest = &events[..];
    while let [event, after @ ..] = rest {
        rest = after_idle_heading(rest, titles).unwrap_or_else(|| {
            writer.write(event);
            after
        });
    }
    match writer.html {
        html if html.is_empty() => html,
        html => format!("<div class=\"prose\">{html}</div>"),
    }
}

/// What follows the heading that `events` start with, if that is a title or an unfilled section.
fn after_idle_heading<'e>(events: &'e [Event<'e>], titles: &[&str]) -> Option<&'e [Event<'e>]> {
    let [
        Event::Start(Tag::Heading { level, .. }),
        Event::Text(text),
        Event::End(TagEnd::Heading(_)),
        after @ ..,
    ] = events
    else {
        return None;
    };
    let is_empty = match after.first() {
        Some(Event::Start(Tag::Heading { level: next, .. })) => next <= level,
        other => other.is_none(),
    };
    let is_scaffold = Section::ALL.iter().any(|it| it.heading() == &**text);
    (is_empty && is_scaffold || titles.contains(&&**text)).then_some(after)
}

struct Writer<'p> {
    pen: &'p Pen<'p>,
    html: String,
    /// What ends each element that is open.
    closers: Vec<String>,
    cell: &'static str,
}

impl Writer<'_> {
    fn write(&mut self, event: &Event) {
        let piece = match event {
            Event::Start(tag) => {
                let (opener, closer) = self.element(tag);
                self.closers.push(closer);
                opener
            }
            Event::End(_) => self.closers.pop().unwrap_or_default(),
            Event::Code(text) => self.pen.code(text),
            Event::Text(text)
            | Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text)
            | Event::FootnoteReference(text) => self.pen.text(text),
            Event::SoftBreak => "\n".to_owned(),
            Event::HardBreak => "<br>".to_owned(),
            Event::Rule => "<hr>".to_owned(),
            Event::TaskListMarker(is_done) => if *is_done { "☑ " } else { "☐ " }.to_owned(),
        };
        self.html += &piece;
    }

    /// What opens it, and what ends it.
    fn element(&mut self, tag: &Tag) -> (String, String) {
        let name = match tag {
            Tag::Link { dest_url, .. } => return self.link(dest_url, ""),
            Tag::Image { dest_url, .. } => return self.link(dest_url, "image: "),
            Tag::List(Some(first)) => return (format!("<ol start=\"{first}\">"), "</ol>".into()),
            Tag::Table(_) => {
                return (
                    "<div class=\"scroll\" tabindex=\"0\"><table>".into(),
                    "</table></div>".into(),
                );
            }
            Tag::TableHead | Tag::TableRow => {
                self.cell = if *tag == Tag::TableHead { "th" } else { "td" };
                "tr"
            }
            Tag::TableCell => self.cell,
            Tag::Paragraph => "p",
            Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => "h4",
            Tag::Heading { .. } => "h5",
            Tag::BlockQuote(_) => "blockquote",
            Tag::CodeBlock(_) | Tag::HtmlBlock => "pre",
            Tag::List(None) => "ul",
            Tag::Item => "li",
            Tag::Emphasis => "em",
            Tag::Strong => "strong",
            Tag::Strikethrough => "s",
            _ => "span",
        };
        (format!("<{name}>"), format!("</{name}>"))
    }

    fn link(&self, target: &str, lead: &str) -> (String, String) {
        let lower = target.to_ascii_lowercase();
        let target = self.pen.text(target);
        if ["https://", "http://", "mailto:"].iter().any(|it| lower.starts_with(it)) {
            (format!("<a href=\"{target}\">{lead}"), "</a>".into())
        } else {
            (lead.into(), format!(" <span class=\"place\">({target})</span>"))
        }
    }
}

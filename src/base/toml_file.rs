//! TOML files that people write, with errors at their line.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Error, Location, Result, Text, words};

/// A choice such as `"quick"` may be written in any letter case.
pub(crate) fn parse<T: DeserializeOwned>(text: &Text) -> Result<T> {
    let mut content = Cow::from(&text.content);
    loop {
        let cause = match toml::from_str(&content) {
            Ok(value) => return Ok(value),
            Err(cause) => cause,
        };
        refuse_conflict(text)?;
        let message = cause.message().trim();
        let span = cause.span().unwrap_or(0..1);
        // Serde lists the choices in backticks, after the word that it does not know.
        let mut quoted = message.split('`').skip(1).step_by(2);
        let typed = if message.starts_with("unknown") { quoted.next() } else { None };
        let meant = typed.and_then(|typed| Some((typed, words::nearest(typed, quoted)?)));
        let place =
            meant.and_then(|(typed, _)| Some(span.start + content.get(span.clone())?.find(typed)?));
        match (meant, place) {
            (Some((typed, meant)), Some(at))
                if message.contains("variant")
                    && typed != meant
                    && typed.eq_ignore_ascii_case(meant) =>
            {
                content.to_mut().replace_range(at..at + typed.len(), meant);
            }
            _ => {
                let mut error = Error::unusable(message).at(text.locate(span));
                error.finding.help = meant.map(|(_, meant)| format!("did you mean `{meant}`?"));
                return Err(error);
            }
        }
    }
}

/// Somebody else's file, to look things up in. `null` if it is not TOML.
pub(crate) fn loosely(content: &str) -> Value {
    toml::from_str(content).unwrap_or_default()
}

/// `value` is a table with no `null` in it.
pub(crate) fn print(value: &Value) -> String {
    toml::to_string(value).expect("such a table is TOML")
}

pub(crate) fn refuse_conflict(text: &Text) -> Result<()> {
    let mut found = text.content.match_indices("<<<<<<< ").map(|(at, _)| at);
    let Some(at) = found.find(|&at| at == 0 || text.content[..at].ends_with('\n')) else {
        return Ok(());
    };
    Err(Error::unusable("the file holds an unresolved merge conflict")
        .at(text.locate(at..at + 7))
        .help("keep what you want of both sides, and remove the markers"))
}

/// The place of a value, or of the nearest one above it. A number among `steps` picks from a list.
pub(crate) fn locate(text: &Text, steps: &[&str]) -> Location {
    let Ok(document) = toml_edit::Document::parse(&text.content) else { return text.first_line() };
    let mut item = document.as_item();
    let mut span = None;
    for step in steps {
        let by_index = || item.get(step.parse::<usize>().ok()?);
        let Some(next) = item.get(step).or_else(by_index) else { break };
        item = next;
        span = next.span().or(span);
    }
    span.map_or_else(|| text.first_line(), |span| text.locate(span))
}

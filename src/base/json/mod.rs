//! JSON files that people read and write.

#[cfg(feature = "generator")]
mod located;

#[cfg(feature = "generator")]
pub(crate) use located::{Json, merge, step};
use serde_json::Value;

use super::{Error, Result, Text};

pub(crate) type Object = serde_json::Map<String, Value>;

pub(crate) fn parse(text: &Text) -> Result<Value> {
    serde_json::from_str(&text.content).map_err(|cause| {
        let before = text.content.split_inclusive('\n').take(cause.line().saturating_sub(1));
        let at = before.map(str::len).sum::<usize>() + cause.column().saturating_sub(1);
        Error::unusable(format!("not valid JSON: {cause}"))
            .at(text.locate(at..at + 1))
            .help("JSON takes double quotes, and no comments or trailing commas")
    })
}

/// The text of a JSON file: indented, with a final newline.
pub fn pretty(value: &Value) -> String {
    format!("{value:#}\n")
}

/// An object without its `null` members.
pub(crate) fn compact(value: Value) -> Object {
    let Value::Object(mut object) = value else { return Object::new() };
    object.retain(|_, member| !member.is_null());
    object
}

//! Reads a client's settings, and writes the copies that one session gets.

use std::path::Path;

use jsonc_parser::{ParseOptions, cst::CstRootNode};
use serde_json::{Map, Value, json};

use crate::base::{
    Error, Result, Text,
    fs::{self, Mode},
    json::pretty,
    toml_file,
};

/// Empty if there is no such file. One that cannot be read is an error, since it may hold a rule.
pub(super) fn read(file: &Path) -> Result<Value> {
    let Some(text) = Text::read(file)? else { return Ok(json!({})) };
    let unusable = |why: String| {
        Error::unusable(format!("{} cannot be read: {why}", text.file)).help("mend that file")
    };
    let root = CstRootNode::parse(&text.content, &ParseOptions::default())
        .map_err(|cause| unusable(cause.to_string()))?;
    match root.to_serde_value() {
        None => Ok(json!({})),
        Some(settings) if settings.is_object() => Ok(settings),
        Some(_) => Err(unusable("it is no JSON object".into())),
    }
}

pub(super) fn write(file: &Path, settings: &Value) -> Result<()> {
    fs::write(file, pretty(settings).as_bytes(), Mode::Plain)
}

/// Objects are merged and lists are joined. Anything else in `more` replaces what was there.
pub(super) fn add(settings: &mut Value, more: Value) {
    match (settings, more) {
        (Value::Object(settings), Value::Object(more)) => {
            for (key, value) in more {
                add(settings.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(list), Value::Array(more)) => list.extend(more),
        (settings, more) => *settings = more,
    }
}

/// The texts in the list at `pointer`.
pub(super) fn list<'a>(settings: &'a Value, pointer: &str) -> Vec<&'a str> {
    let list = settings.pointer(pointer).and_then(Value::as_array);
    list.into_iter().flatten().filter_map(Value::as_str).collect()
}

/// Null if it cannot be read.
pub(super) fn json(file: &Path) -> Value {
    let text = Text::read(file).ok().flatten().map(|text| text.content).unwrap_or_default();
    let with_comments =
        || CstRootNode::parse(&text, &ParseOptions::default()).ok()?.to_serde_value();
    serde_json::from_str(&text).ok().or_else(with_comments).unwrap_or_default()
}

pub(super) fn toml(file: &Path) -> Value {
    Text::read(file).ok().flatten().map(|it| toml_file::loosely(&it.content)).unwrap_or_default()
}

pub(super) fn lists(list: &Value, name: &str) -> bool {
    let mut names = list.as_array().into_iter().flatten().filter_map(Value::as_str);
    names.any(|it| it.trim().eq_ignore_ascii_case(name))
}

pub(super) fn entries(servers: &Value) -> Map<String, Value> {
    servers.as_object().cloned().unwrap_or_default()
}

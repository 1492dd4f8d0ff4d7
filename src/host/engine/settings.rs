//! Reads a client's settings, and writes the copies that one session gets.

use std::path::Path;

use serde_json::{Value, json};

use crate::base::{
    Error, Result, Text,
    fs::{self, Mode},
    json::pretty,
};

/// Empty if there is no such file. One that cannot be read is an error, since it may hold a rule.
pub fn read(file: &Path) -> Result<Value> {
    let Some(text) = Text::read(file)? else { return Ok(json!({})) };
    let unusable = |why: String| {
        Error::unusable(format!("{} cannot be read: {why}", text.file)).help("mend that file")
    };
    let root = jsonc_parser::cst::CstRootNode::parse(&text.content, &Default::default())
        .map_err(|cause| unusable(cause.to_string()))?;
    match root.to_serde_value() {
        None => Ok(json!({})),
        Some(settings) if settings.is_object() => Ok(settings),
        Some(_) => Err(unusable("it is no JSON object".into())),
    }
}

pub fn write(file: &Path, settings: &Value) -> Result<()> {
    fs::write(file, pretty(settings).as_bytes(), Mode::Plain)
}

/// Objects are merged and lists are joined. Anything else in `more` replaces what was there.
pub fn add(settings: &mut Value, more: Value) {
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
pub fn list<'a>(settings: &'a Value, pointer: &str) -> Vec<&'a str> {
    let list = settings.pointer(pointer).and_then(Value::as_array);
    list.into_iter().flatten().filter_map(Value::as_str).collect()
}

//! Adds to a JSON file of somebody else's, and takes that back, keeping the rest as it was written.

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstObject, CstRootNode},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Addition {
    /// The value at this path, in place of any other.
    Set(Vec<String>, Value),
    /// One more item of the list at this path.
    Append(Vec<String>, Value),
}

impl Addition {
    pub fn set(path: &[&str], value: impl Into<Value>) -> Self {
        Self::Set(path.iter().map(|it| (*it).to_owned()).collect(), value.into())
    }

    pub fn append(path: &[&str], value: impl Into<Value>) -> Self {
        Self::Append(path.iter().map(|it| (*it).to_owned()).collect(), value.into())
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(it) => CstInputValue::Bool(*it),
        Value::Number(it) => CstInputValue::Number(it.to_string()),
        Value::String(it) => CstInputValue::String(it.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(
            members.iter().map(|(key, it)| (key.clone(), input(it))).collect(),
        ),
    }
}

fn parse(file: &str, text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(text.trim_start_matches('\u{feff}'), &ParseOptions::default()).map_err(
        |cause| {
            Error::unusable(format!("{file} is not valid JSON: {cause}"))
                .help("mend it; nothing was changed")
        },
    )
}

fn print(root: &CstRootNode, original: &str) -> String {
    format!("{}{root}", if original.starts_with('\u{feff}') { "\u{feff}" } else { "" })
}

pub(crate) fn read(file: &str, text: &str) -> Result<Value> {
    Ok(parse(file, text)?.to_serde_value().unwrap_or_default())
}

pub(crate) fn add(file: &str, text: &str, additions: &[Addition]) -> Result<String> {
    let root = parse(file, text)?;
    for addition in additions {
        let (Addition::Set(path, value) | Addition::Append(path, value)) = addition;
        let Some((key, above)) = path.split_last() else { continue };
        let misfit = || {
            Error::unusable(format!(
                "{file}: `{}` has another type than Piton expects",
                path.join(".")
            ))
            .help("mend it; nothing was changed")
        };
        let object = root
            .object_value_or_create()
            .and_then(|top| above.iter().try_fold(top, |at, key| at.object_value_or_create(key)))
            .ok_or_else(misfit)?;
        match (addition, object.get(key)) {
            (Addition::Set(..), Some(old)) if old.to_serde_value().as_ref() == Some(value) => {}
            (Addition::Set(..), Some(old)) => old.set_value(input(value)),
            (Addition::Set(..), None) => {
                object.append(key, input(value));
            }
            (Addition::Append(..), _) => {
                let list = object.array_value_or_create(key).ok_or_else(misfit)?;
                if list.elements().iter().all(|item| item.to_serde_value().as_ref() != Some(value))
                {
                    list.append(input(value));
                }
            }
        }
    }
    Ok(print(&root, text))
}

/// `text` without `additions`. What `original` already had stays, and so does what was changed
/// since.
pub(crate) fn take_back(
    file: &str,
    text: &str,
    additions: &[Addition],
    original: &Value,
) -> Result<String> {
    let root = parse(file, text)?;
    let then = |path: &[String]| path.iter().try_fold(original, |at, key| at.get(key));
    let member = |path: &[String]| {
        let (key, above) = path.split_last()?;
        above
            .iter()
            .try_fold(root.object_value()?, |at: CstObject, key| at.object_value(key))?
            .get(key)
    };
    for addition in additions {
        let (Addition::Set(path, value) | Addition::Append(path, value)) = addition;
        let Some(now) = member(path) else { continue };
        match (addition, then(path)) {
            (Addition::Set(..), _) if now.to_serde_value().as_ref() != Some(value) => {}
            (Addition::Set(..), Some(old)) => now.set_value(input(old)),
            (Addition::Set(..), None) => now.remove(),
            (Addition::Append(..), Some(Value::Array(old))) if old.contains(value) => {}
            (Addition::Append(..), _) => {
                let items = now.array_value().map(|list| list.elements()).unwrap_or_default();
                for item in items {
                    if item.to_serde_value().as_ref() == Some(value) {
                        item.remove();
                    }
                }
            }
        }
        // The tables and lists that were made for it, innermost first.
        for above in (1..=path.len()).rev().map(|depth| &path[..depth]) {
            if then(above).is_none()
                && let Some(made) = member(above)
                && made.to_serde_value().is_some_and(|it| it == json!({}) || it == json!([]))
            {
                made.remove();
            }
        }
    }
    Ok(print(&root, text))
}

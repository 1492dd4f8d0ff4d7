//! The generator's JSON files, with the place of every value.

use jsonc_parser::{CollectOptions, ParseOptions, ast, common::Ranged};
use serde_json::Value;

use super::Object;
use crate::base::{Location, Result, Text};

#[derive(Debug, Clone)]
pub struct Json {
    pub text: Text,
    pub value: Value,
}

impl Json {
    pub fn parse(text: Text) -> Result<Self> {
        Ok(Self { value: super::parse(&text)?, text })
    }

    /// The place of a JSON pointer, or of the longest start of it that exists.
    pub fn locate(&self, pointer: &str) -> Location {
        let parsed = jsonc_parser::parse_to_ast(
            &self.text.content,
            &CollectOptions::default(),
            &ParseOptions::default(),
        );
        let Some(root) = parsed.ok().and_then(|parsed| parsed.value) else {
            return self.text.first_line();
        };
        let mut node = &root;
        let mut range = root.range();
        for step in pointer.split('/').skip(1) {
            let step = step.replace("~1", "/").replace("~0", "~");
            let next = match node {
                ast::Value::Object(object) => object.get(&step).map(|p| (&p.value, p.range())),
                ast::Value::Array(array) => step
                    .parse()
                    .ok()
                    .and_then(|i: usize| array.elements.get(i))
                    .map(|v| (v, v.range())),
                _ => None,
            };
            let Some(next) = next else { break };
            (node, range) = next;
        }
        self.text.locate(range.start..range.end)
    }
}

/// `pointer` taken one step further.
pub(crate) fn step(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// RFC 7386.
pub(crate) fn merge(base: &mut Value, patch: &Value) {
    let Some(changes) = patch.as_object() else { return base.clone_from(patch) };
    if !base.is_object() {
        *base = Object::new().into();
    }
    let Value::Object(members) = base else { return };
    for (key, change) in changes {
        if change.is_null() {
            members.shift_remove(key);
        } else {
            merge(members.entry(key).or_insert(Value::Null), change);
        }
    }
}

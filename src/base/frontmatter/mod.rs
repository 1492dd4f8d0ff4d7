//! Markdown with a YAML header, read as leniently as people write it and written strictly.

mod header;

use std::{
    ops::{Deref, Range},
    sync::Arc,
};

use serde_json::Value;

use super::{Finding, Location, Repair, Result, Text, json::Object};
use header::{Entry, entries, split};

/// Keys that hold text even where YAML would see a list or a number, as in `argument-hint: [file]`.
const TEXT_KEYS: [&str; 4] = ["name", "description", "argument-hint", "version"];

#[derive(Debug, Clone)]
pub struct Document {
    pub text: Arc<Text>,
    pub fields: Object,
    /// What was read other than as it was written.
    pub repairs: Vec<Finding>,
    entries: Vec<Entry>,
    body_start: usize,
}

/// A document's body, as cheap to clone as a pointer.
#[derive(Debug, Clone)]
pub struct Body {
    text: Arc<Text>,
    start: usize,
}

impl From<String> for Body {
    fn from(content: String) -> Self {
        Self { text: Text { file: String::new(), content }.into(), start: 0 }
    }
}

impl Deref for Body {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text.content[self.start..]
    }
}

impl Document {
    /// `known` are the keys that have a meaning. They are matched in any letter case.
    pub fn parse(text: Text, known: &[&str]) -> Result<Self> {
        let (header, body_start) = split(&text)?.unwrap_or_default();
        let entries = entries(&text.content, header.clone());
        let mut document = Self {
            text: text.into(),
            fields: Object::new(),
            repairs: Vec::new(),
            entries,
            body_start,
        };
        match serde_yaml::from_str::<Option<Object>>(&document.text.content[header.clone()]) {
            Ok(fields) => document.fields = fields.unwrap_or_default(),
            Err(_) if document.entries.is_empty() => document.body_start = 0,
            Err(_) => document.read_entry_by_entry(),
        }
        document.respell(known);
        document.keep_text_as_text();
        Ok(document)
    }

    fn read_entry_by_entry(&mut self) {
        for entry in &self.entries {
            let source = self.text.content[entry.range.clone()].replace("\n\t", "\n  ");
            let parsed = serde_yaml::from_str::<Object>(&source).ok().filter(|map| map.len() == 1);
            let value = parsed.and_then(|mut map| map.remove(&entry.key));
            if value.is_none() {
                self.repairs.push(
                    Finding::warning("loose-yaml", format!("`{}` is not valid YAML", entry.key))
                        .at(self.text.locate(entry.range.clone()))
                        .help("it is read as plain text; quote the value, or indent it under `|`")
                        .repair(self.quoting(entry)),
                );
            }
            let value = value.unwrap_or_else(|| self.as_typed(entry).into());
            self.fields.insert(entry.key.clone(), value);
        }
    }

    fn respell(&mut self, known: &[&str]) {
        for entry in &mut self.entries {
            let Some(&key) = known.iter().find(|key| key.eq_ignore_ascii_case(&entry.key)) else {
                continue;
            };
            if !self.fields.contains_key(key)
                && let Some(value) = self.fields.shift_remove(&entry.key)
            {
                self.repairs.push(
                    Finding::warning("field-case", format!("`{}` is read as `{key}`", entry.key))
                        .at(self.text.locate_within(entry.range.clone(), &entry.key))
                        .help(format!("write `{key}`"))
                        .repair(Repair::replace(&entry.key, key)),
                );
                self.fields.insert(key.to_owned(), value);
                key.clone_into(&mut entry.key);
            }
        }
    }

    fn keep_text_as_text(&mut self) {
        for key in TEXT_KEYS {
            let Some(typed) = self.entry(key).map(|entry| self.as_typed(entry)) else { continue };
            match self.fields.get(key) {
                Some(Value::String(read)) => {
                    if key == "description" && typed.starts_with(&format!("{read} #")) {
                        self.repairs.push(
                            Finding::warning("loose-yaml", "` #` ends the description early")
                                .at(self.locate_in(key, "#"))
                                .help("YAML reads the rest as a comment; quote the value")
                                .repair(self.entry(key).and_then(|it| self.quoting(it))),
                        );
                    }
                }
                None | Some(Value::Null) => {}
                Some(_) => self.fields[key] = typed.into(),
            }
        }
    }

    /// An entry's value as plain text, without the quotes around all of it.
    fn as_typed(&self, entry: &Entry) -> String {
        let source = &self.text.content[entry.range.clone()];
        let value = source.split_once(':').map_or("", |(_, value)| value).trim();
        let unquoted = ['"', '\''].iter().find_map(|&q| value.strip_prefix(q)?.strip_suffix(q));
        unquoted.unwrap_or(value).lines().map(str::trim).collect::<Vec<_>>().join("\n")
    }

    /// Writes an entry's value as the text that it is read as. One that starts like a list or a
    /// table may be a broken one, which only its author can mend.
    fn quoting(&self, entry: &Entry) -> Option<Repair> {
        let old = self.text.content[entry.range.clone()].trim_end();
        let text = self.as_typed(entry);
        let typed = old.split_once(':')?.1;
        let is_text = TEXT_KEYS.iter().any(|key| key.eq_ignore_ascii_case(&entry.key))
            || !typed.contains('\n') && !text.starts_with(['[', '{']);
        let value = if text.contains('\n') {
            format!("|-\n{}", super::words::indent(&text, "  "))
        } else {
            Value::from(&*text).to_string()
        };
        let new = format!("{}: {value}", &old[..old.len() - typed.len() - 1]);
        (is_text && !typed.trim_start().starts_with(['|', '>'])).then(|| Repair::replace(old, new))
    }

    fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.key == key)
    }

    pub fn body(&self) -> &str {
        &self.text.content[self.body_start..]
    }

    pub fn shared_body(&self) -> Body {
        Body { text: self.text.clone(), start: self.body_start }
    }

    /// A field's text, unless it is blank.
    pub fn string(&self, key: &str) -> Option<&str> {
        self.fields.get(key)?.as_str().filter(|text| !text.trim().is_empty())
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        let value = self.fields.get(key)?;
        value.as_bool().or_else(|| match value.as_str()?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        })
    }

    /// A YAML list, or text that `separates` cuts outside brackets. `None` when the key is unset.
    pub fn list(&self, key: &str, separates: fn(char) -> bool) -> Option<Vec<String>> {
        let cut = |value: &Value| match value {
            Value::String(text) => split_list(text, separates),
            other => vec![other.to_string()],
        };
        match self.fields.get(key)? {
            Value::Null => None,
            Value::Array(items) => Some(items.iter().flat_map(cut).collect()),
            other => Some(cut(other)),
        }
    }

    /// The `description`, or else the first line of the body, as Claude takes it.
    pub fn description(&self) -> Option<&str> {
        let mut lines = self.body().lines().map(|line| line.trim_start_matches('#').trim());
        self.string("description").map(str::trim).or_else(|| lines.find(|line| !line.is_empty()))
    }

    /// A key's line, or the first line when the key is unset.
    pub fn locate(&self, key: &str) -> Location {
        self.entry(key)
            .map_or_else(|| self.text.first_line(), |e| self.text.locate(e.range.clone()))
    }

    pub fn locate_in(&self, key: &str, needle: &str) -> Location {
        let within = |entry: &Entry| self.text.locate_within(entry.range.clone(), needle);
        self.entry(key).map_or_else(|| self.text.first_line(), within)
    }

    pub fn locate_in_body(&self, range: Range<usize>) -> Location {
        self.text.locate(self.body_start + range.start..self.body_start + range.end)
    }
}

/// `body` under a header of `fields`, if there are any.
pub fn compose(fields: &Object, body: &str) -> String {
    if fields.is_empty() {
        return body.to_owned();
    }
    let header = serde_yaml::to_string(fields).expect("every JSON value has a YAML form");
    ["---\n", &header, "---\n", body].concat()
}

fn split_list(text: &str, separates: fn(char) -> bool) -> Vec<String> {
    let text = text.trim();
    let text = text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).unwrap_or(text);
    let mut depth = 0_usize;
    let at_separator = |c: char| {
        match c {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (c == '\n' || separates(c))
    };
    text.split(at_separator)
        .map(|item| item.trim().trim_start_matches("- ").trim_matches(['"', '\'']))
        .filter(|item| !matches!(*item, "" | "-"))
        .map(str::to_owned)
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn parse(source: &str) -> Document {
        Document::parse(Text::new("x.md", source), &["name", "description", "model"]).unwrap()
    }

    #[test]
    fn reads_what_people_write() {
        let cases = [
            (
                "description: Use when: it fails #12",
                json!({"description": "Use when: it fails #12"}),
            ),
            ("argument-hint: [a] [b]\nx: 1", json!({"argument-hint": "[a] [b]", "x": 1})),
            ("argument-hint: [file]", json!({"argument-hint": "[file]"})),
            ("version: 1.10", json!({"version": "1.10"})),
            ("Name: a\nname2: b", json!({"name": "a", "name2": "b"})),
            ("description: \"say \"hi\" now\"", json!({"description": "say \"hi\" now"})),
            ("tools:\n\t- Read\n\t- Grep", json!({"tools": ["Read", "Grep"]})),
            (
                "description: Use it.\n<example>\nuser: hi\n</example>\nmodel: opus",
                json!({"description": "Use it.\n<example>\nuser: hi\n</example>", "model": "opus"}),
            ),
        ];
        for (header, fields) in cases {
            let document = parse(&format!("---\n{header}\n---\nbody\n"));
            assert_eq!(Value::from(document.fields.clone()), fields, "{header}");
            assert_eq!(document.body(), "body\n");
        }
    }

    #[test]
    fn prose_between_two_rules_is_body() {
        let source = "---\nJust a sentence.\n---\nMore.\n";
        assert_eq!(parse(source).body(), source);
    }

    #[test]
    fn an_unclosed_header_is_an_error() {
        let error =
            Document::parse(Text::new("x.md", "---\ntools: Read\nbody\n"), &[]).unwrap_err();
        assert!(error.to_string().contains("never closed"));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn what_is_written_reads_back(
            description in r#"[a-z0-9é :#'"\[\]{}|>*&!\n-]{1,40}"#,
            body in r"(---\n|[a-z: \n]){0,20}",
        ) {
            let fields = Object::from_iter([("description".to_owned(), description.into())]);
            let document = parse(&compose(&fields, &body));
            prop_assert_eq!(&document.fields, &fields);
            prop_assert_eq!(document.body(), body);
        }
    }
}

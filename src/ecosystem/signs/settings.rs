//! A settings file of any format, as one list of keys and values.

use jsonc_parser::{CollectOptions, ParseOptions};
use quick_xml::{Reader, events::Event};
use serde_json::Value;

use super::{Dial, regex};
use crate::{
    base::{rel_path::stem_and_ending, toml_file, words::is_listed},
    ecosystem::{
        all, files,
        syntax::{Code, Shape, Source},
    },
};

/// An option in a command, with the value that may follow it.
const OPTION: &str =
    r#"(?:^|[\s"'=\[,])(--[a-zA-Z][\w-]*|-[DAW])(?:[= ]?["']?([\w.:/*][\w.:/*,-]*))?"#;

/// A list is one of these for each of its entries.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Setting {
    /// The tool and the path within its settings, joined by dots, and so the same in each of the
    /// tool's files. For an option of a command, the option.
    pub key: String,
    pub value: String,
}

impl Setting {
    /// The tool's name. An option's is empty.
    pub(crate) fn tool(&self) -> &str {
        self.key.split_once('.').unwrap_or_default().0
    }

    pub(crate) fn dial(&self) -> Option<&'static Dial> {
        let is_whole = |it: regex_lite::Match| it.len() == self.key.len();
        let mut dials = all().flat_map(|it| it.signs().dials);
        dials.find(|dial| regex(dial.key).find(&self.key).is_some_and(is_whole))
    }
}

/// What the file sets, if it is one that a tool reads.
pub(crate) fn read(path: &str, text: &str, source: Option<&Source>) -> Option<Vec<Setting>> {
    let mut known = all().flat_map(|it| it.signs().settings);
    let (_, tool) = known.find(|(names, _)| files::is_named_in(names, path))?;
    let mut list = List(Vec::new());
    match (stem_and_ending(path).1, source) {
        (_, Some(source)) => list.code(tool, source.code(&source.whole())),
        _ if path.ends_with("ignore") => uncommented(text).for_each(|it| list.add(tool, it)),
        _ if text.trim_start().starts_with('<') => list.xml(tool, text),
        ("toml", _) => list.value(tool, &Some(toml_file::loosely(text)).filter(Value::is_object)?),
        ("yml" | "yaml" | "neon", _) => list.value(tool, &serde_yaml::from_str(text).ok()?),
        (ending, _) if is_listed("json jsonc", ending) || text.trim_start().starts_with('{') => {
            let read = jsonc_parser::parse_to_ast(
                text,
                &CollectOptions::default(),
                &ParseOptions::default(),
            );
            list.value(tool, &read.ok()?.value?.into());
        }
        _ => list.ini(tool, text),
    }
    Some(list.0)
}

/// The options of the commands in a text. One with no value is `true`.
pub(crate) fn options(text: &str) -> Vec<Setting> {
    let lines = uncommented(text).filter(|line| line.contains('-'));
    let option = |found: regex_lite::Captures| Setting {
        key: found[1].to_owned(),
        value: found.get(2).map_or("true", |it| it.as_str()).to_owned(),
    };
    lines.flat_map(|line| regex(OPTION).captures_iter(line).map(option)).collect()
}

fn uncommented(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(|line| line.split(" #").next().unwrap_or(line).trim_end());
    lines.filter(|line| !line.is_empty() && !line.trim_start().starts_with(['#', ';']))
}

struct List(Vec<Setting>);

impl List {
    fn add(&mut self, key: &str, value: &str) {
        let key = key.trim_start_matches('.');
        let key = key.strip_prefix("tool.").or(key.strip_prefix("tool:")).unwrap_or(key);
        self.0.push(Setting { key: key.to_owned(), value: value.trim().to_owned() });
    }

    fn value(&mut self, key: &str, value: &Value) {
        match value {
            Value::Object(table) => {
                table.iter().for_each(|(name, it)| self.value(&format!("{key}.{name}"), it));
            }
            Value::Array(list) => list.iter().for_each(|it| self.value(key, it)),
            Value::String(text) => self.add(key, text),
            _ => self.add(key, &value.to_string()),
        }
    }

    /// An indented line goes on with the value above it, and commas part the entries of a list.
    fn ini(&mut self, tool: &str, text: &str) {
        let mut section = tool.to_owned();
        let mut key = tool.to_owned();
        for line in uncommented(text) {
            if let Some(name) = line.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
                let name = name.strip_prefix("tool:").unwrap_or(name).replace(':', ".");
                let is_own = name.starts_with(tool);
                section = if is_own { name } else { format!("{tool}.{name}") };
                continue;
            }
            let mut values = line;
            if !line.starts_with(char::is_whitespace)
                && let Some((name, rest)) = line.split_once(['=', ':'])
            {
                key = format!("{section}.{}", name.trim());
                values = rest;
            }
            values.split(',').filter(|it| !it.trim().is_empty()).for_each(|it| self.add(&key, it));
        }
    }

    fn xml(&mut self, tool: &str, text: &str) {
        let mut reader = Reader::from_str(text);
        let mut path = vec![tool.to_owned()];
        reader.config_mut().expand_empty_elements = true;
        loop {
            match reader.read_event() {
                Ok(Event::Start(element)) => {
                    path.push(element.local_name().as_ref().to_owned());
                    for it in element.attributes().flatten() {
                        self.add(&format!("{}.{}", path.join("."), it.key.as_ref()), &it.value);
                    }
                }
                Ok(Event::Text(text)) => {
                    let values = text.split([';', ',']).filter(|it| !it.trim().is_empty());
                    values.for_each(|it| self.add(&path.join("."), it));
                }
                Ok(Event::End(_)) => {
                    path.pop();
                }
                Ok(Event::Eof) | Err(_) => return,
                Ok(_) => {}
            }
        }
    }

    /// The written tables of a program.
    fn code(&mut self, tool: &str, file: Code) {
        let word = |code: Code| code.flat().trim_matches('"').to_owned();
        for pair in file.all().filter(|it| it.shape() == Shape::Pair) {
            let pairs = pair.outwards().filter(|it| it.shape() == Shape::Pair);
            let mut path: Vec<_> = pairs.filter_map(|it| it.field("key").map(word)).collect();
            path.push(tool.to_owned());
            path.reverse();
            let Some(value) = pair.field("value") else { continue };
            let values = if value.shape() == Shape::List { value.parts() } else { vec![value] };
            for value in values.into_iter().map(word).filter(|it| !it.starts_with('{')) {
                self.add(&path.join("."), &value);
            }
        }
    }
}

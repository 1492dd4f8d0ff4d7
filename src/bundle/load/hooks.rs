//! A plugin's hooks, gathered from every place that declares some.

use std::sync::LazyLock;

use serde_json::Value;

use super::{manifest::Section, source::Source};
use crate::{
    base::{
        Location, RelPath, Result,
        json::{self, Object},
    },
    bundle::schema::Schema,
};

pub(crate) const PLUGIN_ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";
static SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| Schema::parse(include_str!("../../../packaging/schemas/hooks.schema.json")));

#[derive(Debug, Default)]
pub(crate) struct Hooks {
    pub all: Vec<Hook>,
    /// What stood beside `hooks` in the file, such as its description.
    pub beside: Object,
}

#[derive(Debug, Clone)]
pub(crate) struct Hook {
    pub event: String,
    pub matcher: Option<String>,
    /// `type`, `command`, `timeout` and the rest.
    pub handler: Object,
    pub matcher_at: Location,
    pub at: Location,
}

impl Hooks {
    pub(crate) fn load(sections: &[Section], source: &mut Source) -> Result<Self> {
        let mut hooks = Self::default();
        for section in sections {
            let (pointer, table) = section.table("hooks");
            let mut table = table.clone();
            if pointer != section.pointer {
                let beside = section.value().as_object().into_iter().flatten();
                hooks.beside.extend(
                    beside.filter(|(key, _)| *key != "hooks").map(|(k, v)| (k.clone(), v.clone())),
                );
            } else if let Some(members) = table.as_object_mut() {
                let beside = ["$schema", "description", "modules"];
                hooks
                    .beside
                    .extend(beside.iter().filter_map(|key| members.shift_remove_entry(*key)));
            }
            source.note(SCHEMA.check(&section.json, &pointer, &table))?;
            for (event, groups) in table.as_object().into_iter().flatten() {
                for (g, group) in items(groups) {
                    let group_at = format!("{}/{g}", json::step(&pointer, event));
                    hooks.all.extend(items(&group["hooks"]).map(|(h, handler)| Hook {
                        event: event.clone(),
                        matcher: group["matcher"].as_str().map(str::to_owned),
                        handler: handler.as_object().cloned().unwrap_or_default(),
                        matcher_at: section.json.locate(&format!("{group_at}/matcher")),
                        at: section.json.locate(&format!("{group_at}/hooks/{h}/command")),
                    }));
                }
            }
        }
        Ok(hooks)
    }
}

fn items(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

impl Hook {
    pub(crate) fn command(&self) -> Option<&str> {
        self.handler.get("command")?.as_str()
    }

    /// `Some` in exec form, where no shell reads the command.
    pub(crate) fn args(&self) -> Option<Vec<&str>> {
        Some(self.handler.get("args")?.as_array()?.iter().filter_map(Value::as_str).collect())
    }

    /// The program and its arguments.
    pub(crate) fn words(&self) -> Vec<String> {
        let command = self.command().unwrap_or_default();
        match self.args() {
            Some(args) => [command].iter().chain(&args).map(|&word| word.to_owned()).collect(),
            None => shlex::split(command).unwrap_or_default(),
        }
    }

    /// The plugin's files that the command names, each with its position among the words.
    pub(crate) fn files(&self) -> Vec<(usize, String)> {
        let file = |(position, word): (usize, &String)| {
            let word = word.replace("$CLAUDE_PLUGIN_ROOT", PLUGIN_ROOT);
            let path =
                word.strip_prefix(PLUGIN_ROOT)?.strip_prefix('/')?.trim_end_matches([';', ')']);
            (!path.contains(['$', '*'])).then(|| (position, path.to_owned()))
        };
        self.words().iter().enumerate().filter_map(file).collect()
    }

    /// Whether it is `<launcher> hook claude`, which works on any host given that host's name.
    pub(crate) fn calls(&self, launcher: &RelPath) -> bool {
        self.words() == [&format!("{PLUGIN_ROOT}/{launcher}"), "hook", "claude"]
    }

    /// Whether the handler has the switch `key` on.
    pub(crate) fn is_set(&self, key: &str) -> bool {
        self.handler.get(key).is_some_and(|value| value == true)
    }

    /// In seconds.
    pub(crate) fn timeout(&self) -> Option<f64> {
        self.handler.get("timeout")?.as_f64()
    }

    /// The tools that the matcher lists, unless it is a pattern or matches everything.
    pub(crate) fn matched_tools(&self) -> Option<Vec<&str>> {
        let is_about_tools = self.event.contains("ToolUse") || self.event.starts_with("Permission");
        let matcher = self.matcher.as_deref().filter(|it| is_about_tools && !it.is_empty())?;
        let is_list = matcher.chars().all(|c| c.is_alphanumeric() || "_-|, ".contains(c));
        let names = matcher.split(['|', ',']).map(str::trim).filter(|name| !name.is_empty());
        is_list.then(|| names.map(|name| if name == "Task" { "Agent" } else { name }).collect())
    }
}

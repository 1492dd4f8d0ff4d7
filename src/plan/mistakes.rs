//! Reads `plan.toml`, and finds the mistakes that its types cannot rule out.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    id::TaskId,
    intent::{Intent, Proof},
};
use crate::base::{Error, Result, Text, pattern, toml_file, words};

pub(super) const MOST_RULE_CHARACTERS: usize = 1200;

pub(super) fn parse(text: &Text) -> Result<Intent> {
    let intent: Intent = toml_file::parse(text)?;
    let Some(Mistake { place, message, help }) =
        in_tasks(&intent).or_else(|| in_the_rest(&intent)).or_else(|| cycle(&intent))
    else {
        return Ok(intent);
    };
    Err(Error::unusable(message)
        .at(toml_file::locate(text, &place.split('/').collect::<Vec<_>>()))
        .help(help))
}

struct Mistake {
    /// Keys joined by `/`.
    place: String,
    message: String,
    help: String,
}

fn in_tasks(intent: &Intent) -> Option<Mistake> {
    let ids: BTreeSet<&str> = intent.tasks.iter().map(|task| &*task.id).collect();
    let mut seen = BTreeSet::new();
    intent.tasks.iter().enumerate().find_map(|(index, task)| {
        let mistake = |key: &str, message: String, help: &str| {
            Some(Mistake { place: format!("tasks/{index}/{key}"), message, help: help.to_owned() })
        };
        if !seen.insert(&task.id) {
            return mistake(
                "id",
                format!("two tasks are named `{}`", task.id),
                "rename one of them",
            );
        }
        match &task.gate {
            Some(gate) if !intent.gates.contains_key(gate) => {
                let help = words::suggest(
                    gate,
                    intent.gates.keys().map(|it| &**it),
                    &format!("add `[gates.{gate}]`"),
                );
                return mistake("gate", format!("there is no gate `{gate}`"), &help);
            }
            None if task.proof != Proof::User => {
                let help =
                    "name one with `gate`, or set `proof = \"owner\"` if no command can judge it";
                return mistake("id", format!("task `{}` has no gate", task.id), help);
            }
            _ => {}
        }
        if let Some((at, name)) =
            task.after.iter().enumerate().find(|(_, name)| !ids.contains(&***name))
        {
            let help =
                words::suggest(name, ids.iter().copied(), "add that task, or remove the name");
            return mistake(&format!("after/{at}"), format!("there is no task `{name}`"), &help);
        }
        let at = task.context.iter().position(|step| step.read.is_empty() == step.run.is_none())?;
        mistake(
            &format!("context/{at}"),
            "a context step either reads or runs".into(),
            "give it `read` or `run`",
        )
    })
}

fn in_the_rest(intent: &Intent) -> Option<Mistake> {
    if let Some((id, _)) = intent.gates.iter().find(|(_, gate)| gate.run.trim().is_empty()) {
        return Some(Mistake {
            place: format!("gates/{id}/run"),
            message: format!("gate `{id}` runs nothing"),
            help: "give it a command".into(),
        });
    }
    intent.rules.iter().enumerate().find_map(|(index, rule)| {
        let length = rule.text.chars().count();
        let (key, message, help) =
            if rule.paths.is_empty() && rule.commands.is_empty() && rule.prompts.is_empty() {
                (
                    "text",
                    "nothing triggers this rule".to_owned(),
                    "add `paths`, `commands` or `prompts`",
                )
            } else if length > MOST_RULE_CHARACTERS {
                (
                    "text",
                    format!("the rule has {length} characters; the most is {MOST_RULE_CHARACTERS}"),
                    "shorten or split it",
                )
            } else {
                let cause = rule.paths.iter().find_map(|glob| pattern::parse(glob).err())?;
                ("paths", cause, "write a glob such as `lib/**`")
            };
        Some(Mistake { place: format!("rules/{index}/{key}"), message, help: help.to_owned() })
    })
}

fn cycle(intent: &Intent) -> Option<Mistake> {
    // Take away tasks that wait for nothing, until only those in or behind a cycle are left.
    let mut left: BTreeMap<&TaskId, usize> =
        intent.tasks.iter().enumerate().map(|(at, task)| (&task.id, at)).collect();
    let waits_for = |left: &BTreeMap<&TaskId, usize>, at: usize| {
        intent.tasks[at].after.iter().find_map(|it| left.get(it).copied())
    };
    let mut before = usize::MAX;
    while left.len() < before {
        before = left.len();
        for (at, task) in intent.tasks.iter().enumerate() {
            if waits_for(&left, at).is_none() {
                left.remove(&task.id);
            }
        }
    }
    let mut path = vec![*left.values().min()?];
    let start = loop {
        let next = waits_for(&left, *path.last()?)?;
        let seen = path.iter().position(|&at| at == next);
        path.push(next);
        if let Some(start) = seen {
            break start;
        }
    };
    let names: Vec<&str> = path[start..].iter().map(|&at| &*intent.tasks[at].id).collect();
    let message = format!("these tasks wait for each other in a cycle: {}", names.join(" -> "));
    Some(Mistake {
        place: format!("tasks/{}/after", path[start]),
        message,
        help: "remove one of the links".into(),
    })
}

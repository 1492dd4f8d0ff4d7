//! Everything that must hold for a task to close, shown whole.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use super::{
    Plan,
    fold::Progress,
    intent::{Proof, Task},
    work::Work,
};
use crate::base::{RelPath, Result, words};

/// Said when a gate stands in the way.
pub(crate) const JUDGMENT: &str = "Judgment outranks the gate: never bend a red gate, and never trust a \
                            green one blind. If the gate and the truth disagree, block the task \
                            for the user, with `piton task block`.";

/// These tick a box, and say nothing.
const NON_ANSWERS: [&str; 14] =
    ["", "y", "n", "x", "yes", "no", "ok", "okay", "done", "true", "na", "todo", "tbd", "lgtm"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Mark {
    Met,
    Open,
    /// `task done` will find out.
    Untried,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Item {
    pub name: String,
    pub mark: Mark,
    pub text: String,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Checklist {
    pub items: Vec<Item>,
    /// The names of the questions among them.
    #[serde(skip)]
    pub asked: Vec<String>,
    pub acceptance: Vec<String>,
    pub asks: Option<String>,
    pub blind: Option<String>,
}

/// What the agent says of its work.
#[derive(Debug, Clone, Default)]
pub(crate) struct Report {
    pub what: Option<String>,
    pub answers: BTreeMap<String, String>,
}

pub(crate) fn is_in_words(answer: &str) -> bool {
    let bare: String = answer.chars().filter(|c| c.is_alphanumeric()).collect();
    !NON_ANSWERS.contains(&&*bare.to_lowercase())
}

impl Checklist {
    pub(crate) fn is_open(&self) -> bool {
        self.items.iter().any(|item| item.mark == Mark::Open)
    }

    /// Only what keeps the task open.
    pub(crate) fn obstacles(&self) -> String {
        let open = self.items.iter().filter(|item| item.mark == Mark::Open);
        let is_gate = open.clone().any(|item| ["green", "red"].contains(&&*item.name));
        open.map(Item::to_string)
            .chain(is_gate.then(|| JUDGMENT.to_owned()))
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub(super) fn set(&mut self, name: &str, mark: Mark, text: impl Into<String>) {
        let item = Item { name: name.to_owned(), mark, text: text.into() };
        match self.items.iter_mut().find(|item| item.name == name) {
            Some(old) => *old = item,
            None => self.items.push(item),
        }
    }

    /// `problem` is what keeps it open, and `met` what to say otherwise.
    fn judge(&mut self, name: &str, problem: Option<String>, met: &str) {
        self.set(
            name,
            if problem.is_some() { Mark::Open } else { Mark::Met },
            problem.unwrap_or_else(|| met.to_owned()),
        );
    }
}

impl Plan<'_> {
    /// The list as it stands, without running anything.
    pub(crate) fn checklist(&self, task: &Task, report: &Report) -> Result<Checklist> {
        let (plan, id, work) = (&self.id, &task.id, self.work(task)?);
        let gate = self.intent.gate_of(task);
        let mut list = Checklist {
            items: Vec::new(),
            asked: Vec::new(),
            acceptance: task.acceptance.clone(),
            asks: gate.and_then(|(_, gate)| gate.asks.clone()),
            blind: gate.and_then(|(_, gate)| gate.blind.clone()),
        };
        let approved = self.approved_commands()?;
        let unapproved =
            gate.filter(|(_, gate)| task.proof != Proof::User && !approved.allows(&gate.run));
        let objection = self.objection(task).or_else(|| {
            unapproved.map(|(id, _)| format!("gate {id} is not approved in this clone"))
        });
        let approved =
            if self.is_waived() { "approvals are off" } else { "by the user, and unchanged since" };
        list.judge(
            "approved",
            objection.map(|why| format!("{why}; {}", self.how_to_get_approval())),
            approved,
        );

        let obstacle = match (self.progress(id), &self.waits_for(task)[..]) {
            (Progress::Blocked { needs, why, .. }, _) => {
                Some(format!("blocked (needs {needs}): {why}; piton task unblock {plan} {id}"))
            }
            (_, []) => None,
            (_, open) => Some(format!("it comes after {}", open.join(", "))),
        };
        list.judge("in order", obstacle, "it waits for no other task");

        match (task.proof, gate) {
            (Proof::User, _) | (_, None) => {
                list.set("owner", Mark::Untried, "no gate can judge this, so the user will");
            }
            (proof, Some((gate_id, gate))) => {
                let last = self
                    .last_outcome(gate_id)
                    .map_or_else(|| "not run yet".to_owned(), |it| format!("last {it}"));
                list.set(
                    "green",
                    Mark::Untried,
                    format!("`{}` will be run; {last}", words::printable(&gate.run)),
                );
                match self.reds_for(task, &work).first() {
                    _ if proof == Proof::Green => {}
                    Some(red) => {
                        list.set(
                            "red",
                            Mark::Met,
                            format!("seen {} with these tests", red.outcome),
                        );
                    }
                    None => list.set(
                        "red",
                        Mark::Untried,
                        "not seen with these tests; it will be tried in a scratch copy",
                    ),
                }
            }
        }

        let is_logged =
            report.what.is_some() || self.state().tasks.get(id).is_some_and(|task| task.logged);
        list.judge(
            "log",
            (!is_logged).then(|| "say what was done, with --what \"...\"".into()),
            "what was done is recorded",
        );
        let strays: Vec<_> = work
            .changed
            .iter()
            .filter(|file| !task.files.is_empty() && !task.covers(file))
            .collect();
        let missing = self.missing_files(task, &work)?;
        list.judge(
            "files",
            (!missing.is_empty()).then(|| format!("missing: {}", words::some_of(&missing, 8))),
            &if strays.is_empty() {
                "all exist".into()
            } else {
                format!("all exist; changed and not listed: {}", words::some_of(&strays, 8))
            },
        );
        for (name, question) in self.questions(task, &work)? {
            let problem = match report.answers.get(&name) {
                Some(answer) if is_in_words(answer) => None,
                Some(_) => Some(format!("{question} Answer in a sentence.")),
                None => Some(format!("{question} --answer {}=\"...\"", words::quote(&name))),
            };
            list.judge(&format!("answer {name}"), problem, "given");
            list.asked.push(name);
        }
        Ok(list)
    }

    /// A file that was there before the task and is gone now was deleted on purpose.
    fn missing_files(&self, task: &Task, work: &Work) -> Result<Vec<String>> {
        let is_there = |file: &RelPath| {
            file.under(self.space.root.dir()).symlink_metadata().is_ok()
                || work.before(&self.space.root, file).bytes().is_some()
        };
        let mut missing = Vec::new();
        for entry in &task.files {
            if !self.expand(entry)?.iter().any(is_there) {
                missing.push(entry.to_string());
            }
        }
        Ok(missing)
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = ["[x]", "[ ]", "[?]"][self.mark as usize];
        let text = words::indent(&words::printable(&self.text), "      ");
        write!(f, "  {mark} {}: {}", self.name, text.trim_start())
    }
}

impl fmt::Display for Checklist {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.items.iter().try_for_each(|item| writeln!(f, "{item}"))?;
        let notes = self.acceptance.iter().map(|it| ("It must be true that", it));
        let notes = notes.chain(self.asks.iter().map(|it| ("The gate asks", it)));
        for (label, text) in notes.chain(self.blind.iter().map(|it| ("The gate is blind to", it))) {
            writeln!(f, "{label}: {}", words::clip(text, 400))?;
        }
        f.write_str(JUDGMENT)
    }
}

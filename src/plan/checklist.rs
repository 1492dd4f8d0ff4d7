//! Everything that must hold for a task to close, shown whole.

use std::{collections::BTreeMap, fmt};

use serde::{Serialize, Serializer};

use super::{
    Plan,
    fold::Progress,
    gate::{self, reds},
    intent::{Proof, Task},
    questions, scope, terms,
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

/// What an item is about.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Point {
    Approved,
    InOrder,
    User,
    Green,
    Red,
    Log,
    Files,
    Findings,
    /// To the question of this name.
    Answer(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Mark {
    Met,
    Open,
    /// `task done` will find out.
    Untried,
}

#[derive(Debug, Clone, Serialize)]
struct Item {
    #[serde(rename = "name")]
    point: Point,
    mark: Mark,
    text: String,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Checklist {
    items: Vec<Item>,
    /// The names of the questions among them.
    #[serde(skip)]
    pub asked: Vec<String>,
    acceptance: Vec<String>,
    asks: Option<String>,
    blind: Option<String>,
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

/// The list as it stands, without running anything.
pub(crate) fn of(plan: &Plan, task: &Task, report: &Report) -> Result<Checklist> {
    Checklist::of(plan, task, &Work::of(plan, task)?, report)
}

impl Checklist {
    pub(super) fn of(plan: &Plan, task: &Task, work: &Work, report: &Report) -> Result<Self> {
        let gate = plan.intent.gate_of(task).map(|(_, gate)| gate);
        let mut list = Self {
            items: Vec::new(),
            asked: Vec::new(),
            acceptance: task.acceptance.clone(),
            asks: gate.and_then(|gate| gate.asks.clone()),
            blind: gate.and_then(|gate| gate.blind.clone()),
        };
        list.add_approval(plan, task)?;
        list.add_order(plan, task);
        list.add_proof(plan, task, work);
        let has_entry = plan.state().tasks.get(&task.id).is_some_and(|task| task.logged);
        if report.what.is_some() || has_entry {
            list.set(Point::Log, Mark::Met, "what was done is recorded");
        } else {
            list.set(Point::Log, Mark::Open, "say what was done, with --what \"...\"");
        }
        list.add_files(plan, task, work)?;
        for question in questions::of(plan, task, work)? {
            list.add_answer(question, report);
        }
        Ok(list)
    }

    pub(crate) fn is_open(&self) -> bool {
        self.items.iter().any(|item| item.mark == Mark::Open)
    }

    /// Only what keeps the task open.
    pub(crate) fn obstacles(&self) -> String {
        let open: Vec<_> = self.items.iter().filter(|item| item.mark == Mark::Open).collect();
        let mut lines: Vec<_> = open.iter().map(ToString::to_string).collect();
        if open.iter().any(|item| matches!(item.point, Point::Green | Point::Red)) {
            lines.push(JUDGMENT.to_owned());
        }
        lines.join("\n")
    }

    pub(super) fn set(&mut self, point: Point, mark: Mark, text: impl Into<String>) {
        let item = Item { point, mark, text: text.into() };
        match self.items.iter_mut().find(|old| old.point == item.point) {
            Some(old) => *old = item,
            None => self.items.push(item),
        }
    }

    fn add_approval(&mut self, plan: &Plan, task: &Task) -> Result<()> {
        let mut objection = terms::objection(plan, task);
        if let Some((id, gate)) = plan.intent.gate_of(task)
            && task.proof != Proof::User
            && !plan.approved_commands()?.allows(&gate.run)
        {
            objection.get_or_insert(format!("gate {id} is not approved in this clone"));
        }
        let (mark, text) = match objection {
            Some(why) => (Mark::Open, format!("{why}; {}", terms::how_to_get_approval(plan))),
            None if terms::is_waived(plan) => (Mark::Met, "approvals are off".into()),
            None => (Mark::Met, "by the user, and unchanged since".into()),
        };
        self.set(Point::Approved, mark, text);
        Ok(())
    }

    fn add_order(&mut self, plan: &Plan, task: &Task) {
        let (mark, text) = match (plan.progress(&task.id), &plan.waits_for(task)[..]) {
            (Progress::Blocked { needs, why, .. }, _) => {
                let unblock = format!("piton task unblock {} {}", plan.id, task.id);
                (Mark::Open, format!("blocked (needs {needs}): {why}; {unblock}"))
            }
            (_, []) => (Mark::Met, "it waits for no other task".into()),
            (_, open) => (Mark::Open, format!("it comes after {}", open.join(", "))),
        };
        self.set(Point::InOrder, mark, text);
    }

    fn add_proof(&mut self, plan: &Plan, task: &Task, work: &Work) {
        let (Some((id, gate)), Proof::Red | Proof::Green) = (plan.intent.gate_of(task), task.proof)
        else {
            return self.set(
                Point::User,
                Mark::Untried,
                "no gate can judge this, so the user will",
            );
        };
        let last = match gate::last_outcome(plan, id) {
            Some(outcome) => format!("last {outcome}"),
            None => "not run yet".to_owned(),
        };
        let command = words::printable(&gate.run);
        self.set(Point::Green, Mark::Untried, format!("`{command}` will be run; {last}"));
        if task.proof == Proof::Green {
            return;
        }
        let (mark, text) = match reds::of(plan, task, work).first() {
            Some(red) => (Mark::Met, format!("seen {} with these tests", red.outcome)),
            None => (
                Mark::Untried,
                "not seen with these tests; it will be tried in a scratch copy".into(),
            ),
        };
        self.set(Point::Red, mark, text);
    }

    fn add_files(&mut self, plan: &Plan, task: &Task, work: &Work) -> Result<()> {
        let root = &plan.space.root;
        // A file that was there before the task and is gone now was deleted on purpose.
        let is_there = |file: &RelPath| {
            file.under(root.dir()).symlink_metadata().is_ok()
                || work.before(root, file).bytes().is_some()
        };
        let mut missing = Vec::new();
        for entry in &task.files {
            if !scope::expand(plan, entry)?.iter().any(is_there) {
                missing.push(entry);
            }
        }
        let is_stray = |file: &&RelPath| !task.files.is_empty() && !task.covers(file);
        let strays: Vec<_> = work.changed.iter().filter(is_stray).collect();
        let (mark, text) = if !missing.is_empty() {
            (Mark::Open, format!("missing: {}", words::some_of(&missing, 8)))
        } else if strays.is_empty() {
            (Mark::Met, "all exist".into())
        } else {
            (
                Mark::Met,
                format!("all exist; changed and not listed: {}", words::some_of(&strays, 8)),
            )
        };
        self.set(Point::Files, mark, text);
        Ok(())
    }

    fn add_answer(
        &mut self,
        questions::Question { name, text }: questions::Question,
        report: &Report,
    ) {
        let (mark, text) = match report.answers.get(&name) {
            Some(answer) if is_in_words(answer) => (Mark::Met, "given".into()),
            Some(_) => (Mark::Open, format!("{text} Answer in a sentence.")),
            None => (Mark::Open, format!("{text} --answer {}=\"...\"", words::quote(&name))),
        };
        self.set(Point::Answer(name.clone()), mark, text);
        self.asked.push(name);
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Approved => "approved",
            Self::InOrder => "in order",
            Self::User => "user",
            Self::Green => "green",
            Self::Red => "red",
            Self::Log => "log",
            Self::Files => "files",
            Self::Findings => "findings",
            Self::Answer(name) => return write!(f, "answer {name}"),
        })
    }
}

impl Serialize for Point {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = ["[x]", "[ ]", "[?]"][self.mark as usize];
        let text = words::indent(&words::printable(&self.text), "      ");
        write!(f, "  {mark} {}: {}", self.point, text.trim_start())
    }
}

impl fmt::Display for Checklist {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for item in &self.items {
            writeln!(f, "{item}")?;
        }
        let notes = [
            ("It must be true that", self.acceptance.as_slice()),
            ("The gate asks", self.asks.as_slice()),
            ("The gate is blind to", self.blind.as_slice()),
        ];
        for (label, texts) in notes {
            for text in texts {
                writeln!(f, "{label}: {}", words::clip(text, 400))?;
            }
        }
        f.write_str(JUDGMENT)
    }
}

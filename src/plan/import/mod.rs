//! A plan from Markdown. Every line ends up in a task or in one of the three sections.

mod entry;
mod fields;
mod lines;
mod listing;
mod sections;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use serde_json::json;

use super::{
    Plan,
    id::{GateId, PlanId, TaskId},
    intent::{Gate, Proof, Task},
    scaffold,
};
use crate::{
    base::{Error, Result, Text, toml_file, words},
    state::Workspace,
};
use entry::Entry;
use fields::Fields;
use lines::{Kind, Line};

/// How to write tasks that need nothing filled in.
pub(crate) const FORM: &str = "## Tasks
1. One behaviour, with its test
   - Files: `lib/a.js`, `test/a.test.js`
   - Check: `the narrowest command that fails until it is done`";

const NO_CHECK: &str = "# It came with no check. Name its `gate`, and remove its `proof`.\n";

/// What a Markdown text says, before anything is written.
pub(crate) struct Document {
    title: String,
    prose: String,
    gates: BTreeMap<GateId, Gate>,
    tasks: Vec<Task>,
    /// The tasks that came with no check. Until they get one, the user judges them.
    pub unchecked: Vec<TaskId>,
    /// How many tasks were ticked. Nothing shows that they are done, so they stay prose.
    pub ticked: usize,
}

impl Document {
    pub(crate) fn read(space: &Workspace, text: &Text) -> Result<Self> {
        toml_file::refuse_conflict(text)?;
        let lines = lines::read(&text.content);
        let (ticked, open): (Vec<_>, Vec<_>) =
            listing::tasks(&lines).into_iter().partition(|it| lines[it.start].kind == Kind::Ticked);
        if open.is_empty() {
            return Err(match ticked.len() {
                0 => Error::unusable(format!("{} lists no tasks", text.file))
                    .help(format!("add them in this form:\n{FORM}")),
                _ => Error::unusable(format!("every task in {} is ticked", text.file))
                    .help("untick those that are still to do"),
            });
        }
        let is_in = |tasks: &[std::ops::Range<usize>], at: usize| {
            tasks.get(tasks.partition_point(|it| it.end <= at)).is_some_and(|it| it.contains(&at))
        };
        let first_heading = lines.iter().position(|it| it.level().is_some());
        let title_at =
            first_heading.filter(|at| lines[*at].level() == Some(1) && !is_in(&open, *at));
        let title = space.for_record(&title(title_at.map(|at| lines[at].text), &text.file));
        let outside = (0..lines.len()).filter(|at| !is_in(&open, *at) && Some(*at) != title_at);
        let prose: Vec<Line> = outside.clone().map(|at| lines[at]).collect();
        let mut document = Self {
            prose: space.for_record(&sections::arrange(&title, &prose)) + "\n",
            title,
            gates: BTreeMap::new(),
            tasks: Vec::new(),
            unchecked: Vec::new(),
            ticked: ticked.len(),
        };
        let entries: Vec<_> =
            open.iter().map(|it| Entry::of(&lines[it.clone()], space.root.dir())).collect();
        document.add_tasks(space, &entries)?;
        let loose = outside.filter(|at| lines[*at].kind != Kind::Literal && !is_in(&ticked, *at));
        let loose = loose.flat_map(|at| Fields::of(lines[at].text).checks);
        for command in entries.iter().flat_map(|it| it.checks.iter().skip(1).copied()).chain(loose)
        {
            let taken = document.gates.keys().filter(|id| id.starts_with("all")).count();
            let name = if taken == 0 { "all".to_owned() } else { format!("all-{}", taken + 1) };
            document.gate_for(command, &name)?;
        }
        Ok(document)
    }

    /// A list is in order, so each task comes after the one before it, or after all of a group that
    /// runs side by side.
    fn add_tasks(&mut self, space: &Workspace, entries: &[Entry]) -> Result<()> {
        let (mut earlier, mut group): (Vec<TaskId>, Vec<TaskId>) = Default::default();
        for (at, (entry, id)) in entries.iter().zip(task_ids(entries)?).enumerate() {
            if !(entry.is_parallel() && at > 0 && entries[at - 1].is_parallel()) {
                earlier = std::mem::take(&mut group);
            }
            group.push(id.clone());
            let gate = entry.checks.first().map(|it| self.gate_for(it, &format!("g{}", at + 1)));
            let gate = gate.transpose()?;
            if gate.is_none() && entry.proof != Some(Proof::User) {
                self.unchecked.push(id.clone());
            }
            self.tasks.push(Task {
                id,
                title: space.for_record(&entry.title),
                description: Some(space.for_record(&entry.description)).filter(|it| !it.is_empty()),
                files: entry.files.clone(),
                proof: if gate.is_some() { entry.proof.unwrap_or_default() } else { Proof::User },
                gate,
                after: earlier.clone(),
                effort: None,
                acceptance: Vec::new(),
                conditions: BTreeMap::new(),
                context: Vec::new(),
            });
        }
        Ok(())
    }

    /// The gate that runs `command`. A new one gets `name`.
    fn gate_for(&mut self, command: &str, name: &str) -> Result<GateId> {
        if let Some((id, _)) = self.gates.iter().find(|(_, gate)| gate.run == command) {
            return Ok(id.clone());
        }
        let id: GateId = name.parse().map_err(Error::unusable)?;
        let run = command.to_owned();
        let gate = Gate { run, asks: None, blind: None, breaker: None, timeout: None };
        self.gates.insert(id.clone(), gate);
        Ok(id)
    }

    pub(crate) fn commands(&self) -> BTreeSet<String> {
        self.gates.values().map(|gate| gate.run.clone()).collect()
    }

    /// Writes it as a draft, under `name` or else one made from its title.
    pub(crate) fn create<'a>(
        &self,
        space: &'a Workspace,
        name: Option<PlanId>,
    ) -> Result<Plan<'a>> {
        let telling = self.title.split(' ').filter(|it| !is_generic(it)).collect::<Vec<_>>();
        let id = name.map_or_else(|| scaffold::free_name(space, &telling.join(" "), "plan"), Ok)?;
        let mut intent = toml_file::print(&json!({ "title": self.title }));
        for (id, gate) in &self.gates {
            intent +=
                &format!("\n{}", toml_file::print(&json!({ "gates": { id.to_string(): gate } })));
        }
        for task in &self.tasks {
            let note = if self.unchecked.contains(&task.id) { NO_CHECK } else { "" };
            intent += &format!("\n{note}{}", toml_file::print(&json!({ "tasks": [task] })));
        }
        scaffold::create(space, &id, &intent, &self.prose)
    }
}

fn is_generic(word: &str) -> bool {
    words::is_listed("plan implementation tasks", word.trim_matches(':'))
}

/// OpenSpec calls every list "Tasks", in a `tasks.md`, and names its folder.
fn title(heading: Option<&str>, file: &str) -> String {
    let path = std::path::absolute(file).unwrap_or_default();
    let names = [path.file_stem(), path.parent().and_then(Path::file_name)];
    let mut titles =
        heading.into_iter().chain(names.into_iter().flatten().filter_map(|it| it.to_str()));
    titles.find(|it| !it.split_whitespace().all(is_generic)).unwrap_or("Plan").to_owned()
}

/// The document's own numbers, if each task has one of its own. Its prose may refer to them.
fn task_ids(entries: &[Entry]) -> Result<Vec<TaskId>> {
    let own = entries.iter().map(|entry| {
        let number = entry.number?;
        let is_plain = !number.starts_with('T') && !number.contains('.');
        format!("{}{number}", if is_plain { "t" } else { "" }).parse::<TaskId>().ok()
    });
    let own: Option<Vec<_>> = own.collect();
    if let Some(ids) = own.filter(|ids| BTreeSet::from_iter(ids).len() == ids.len()) {
        return Ok(ids);
    }
    (1..=entries.len()).map(|n| format!("t{n}").parse().map_err(Error::unusable)).collect()
}

//! What the owner is shown: before they give their word, and again as what it covered.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    base::words::{self, clip, indent, printable},
    plan::{
        Plan,
        checklist::JUDGMENT,
        fact::{Basis, Closing, Looked, Request, Terms},
        fold::Progress,
        intent::{Gate, Proof, Task},
        prose::Section,
        status::Status,
    },
};

/// Commands that succeed whatever the code does.
const CANNOT_FAIL: [&str; 4] = ["true", ":", "exit 0", "/bin/true"];

pub fn request(plan: &Plan, request: &Request) -> String {
    match request {
        Request::Approval { terms: shown } => terms(plan, shown),
        Request::Task { closing } => task_closing(plan, closing),
        Request::Close { looked, .. } => plan_closing(plan, looked),
        Request::Abandon { why } => format!(
            "Abandon plan {}: {}\nWhy: {}",
            plan.id,
            clip(&plan.intent.title, 200),
            printable(why)
        ),
    }
}

/// Commands are shown whole, with nothing that a terminal could hide.
pub fn terms(plan: &Plan, terms: &Terms) -> String {
    let intent = &plan.intent;
    let mut parts = vec![format!("Plan {}: {}", plan.id, clip(&intent.title, 200))];
    if terms.aim.is_some() {
        let written =
            Section::ALL.iter().filter_map(|&section| Some((section, plan.prose.get(section)?)));
        let new = written.filter(|(_, text)| *text != intent.title);
        parts.extend(
            new.map(|(section, text)| format!("{}\n{}", section.heading(), indent(text, "  "))),
        );
        let asks: Vec<_> =
            intent.conditions.values().map(|question| format!(" {question}")).collect();
        let asks = if asks.is_empty() {
            String::new()
        } else {
            format!(" Every task also answers:{}", asks.concat())
        };
        let closing =
            if intent.closes_itself { " It closes itself once every task is done." } else { "" };
        parts.push(format!(
            "Track: {}.{closing}{asks}",
            format!("{:?}", intent.track).to_lowercase()
        ));
    }
    parts.extend(intent.tasks.iter().filter(|it| terms.tasks.contains_key(&it.id)).map(task));
    parts.extend(
        intent
            .gates
            .iter()
            .filter(|(id, _)| terms.gates.contains_key(*id))
            .map(|(id, it)| gate(id, it)),
    );
    if !terms.removed.is_empty() {
        parts
            .push(format!("Removed from the plan: {}", words::some_of(&terms.removed, usize::MAX)));
    }
    if !terms.gates.is_empty()
        || intent
            .tasks
            .iter()
            .any(|it| terms.tasks.contains_key(&it.id) && it.commands().next().is_some())
    {
        parts.push(
            "Approval lets Piton run the commands above in this repository, without asking again."
                .into(),
        );
    }
    printable(&parts.join("\n\n"))
}

/// A head line, and labelled lines under it. Those with no text are left out.
pub fn card(head: String, lines: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let lines = lines.into_iter().filter(|(_, text)| !text.is_empty());
    lines.fold(head, |card, (label, text)| {
        format!("{card}\n  {label:<7}{}", indent(&text, "         ").trim_start())
    })
}

pub fn task(task: &Task) -> String {
    let gate = task.gate.as_deref().unwrap_or_default();
    let proof = match task.proof {
        Proof::Red => format!("gate {gate} is seen red, then green"),
        Proof::Green => format!("gate {gate} is green"),
        Proof::Owner => "the owner's word".to_owned(),
    };
    let reads = task.context.iter().flat_map(|step| &step.read).collect::<Vec<_>>();
    let lines = [
        ("files", words::some_of(&task.files, usize::MAX)),
        ("after", words::some_of(&task.after, usize::MAX)),
        ("proof", proof),
        ("effort", task.effort.clone().unwrap_or_default()),
        ("reads", words::some_of(&reads, usize::MAX)),
    ];
    let more = (task.commands().map(|command| ("runs", command.to_owned())))
        .chain(task.acceptance.iter().map(|text| ("accept", text.clone())))
        .chain(task.conditions.values().map(|text| ("answer", text.clone())));
    card(format!("Task {}: {}", task.id, clip(&task.title, 200)), lines.into_iter().chain(more))
}

pub fn gate(id: &str, gate: &Gate) -> String {
    let cannot_fail = CANNOT_FAIL
        .contains(&gate.run.trim())
        .then(|| "This command cannot fail, so it proves nothing.".to_owned());
    let lines = [
        ("runs", Some(gate.run.clone())),
        ("break", gate.breaker.clone()),
        ("asks", gate.asks.clone()),
        ("blind", gate.blind.clone()),
        ("beware", cannot_fail),
    ];
    card(format!("Gate {id}"), lines.map(|(label, text)| (label, text.unwrap_or_default())))
}

fn look_here(looked: &[Looked]) -> impl Iterator<Item = (&'static str, String)> {
    looked.iter().map(|it| ("look", it.to_string()))
}

fn task_closing(plan: &Plan, closing: &Closing) -> String {
    let task = plan.task(&closing.task).ok();
    let (verb, why) = match &closing.basis {
        Basis::Override { why } => ("Close without evidence", why.clone()),
        Basis::Owner | Basis::Gate { .. } => ("Accept", String::new()),
    };
    let gate = task.and_then(|task| task.gate.as_ref());
    let last = gate.map(|id| {
        format!(
            "{id} is {}",
            plan.last_outcome(id).map_or_else(|| "not run".to_owned(), |it| it.to_string())
        )
    });
    let lines = [
        ("why", why),
        ("what", closing.what.clone().unwrap_or_default()),
        ("gate", last.unwrap_or_default()),
        ("files", words::some_of(&closing.files.keys().collect::<Vec<_>>(), 12)),
    ];
    let answers =
        closing.answers.iter().map(|(name, answer)| ("answer", format!("{name}: {answer}")));
    let head = format!(
        "{verb} task {} of plan {}: {}",
        closing.task,
        plan.id,
        task.map_or("", |task| &task.title)
    );
    printable(&card(head, look_here(&closing.looked).chain(lines).chain(answers)))
}

fn plan_closing(plan: &Plan, looked: &[Looked]) -> String {
    let board = plan.board();
    let exception = |(task, status): &(&Task, Status)| match plan.progress(&task.id) {
        Progress::Dropped { why } => Some(("task", format!("{} was dropped: {why}", task.id))),
        _ if *status == Status::Stale => {
            Some(("stale", format!("{} changed after you accepted it", task.id)))
        }
        Progress::Done { command: None, .. } => {
            Some(("owner", format!("{} rests on your word, not on a gate", task.id)))
        }
        _ => None,
    };
    let (done, all) = board.score();
    let changed = |task: &Task| match plan.progress(&task.id) {
        Progress::Done { files, .. } => files.keys().cloned().collect(),
        _ => Vec::new(),
    };
    let files: BTreeSet<_> = plan.intent.tasks.iter().flat_map(changed).collect();
    let lines = [
        ("tasks", format!("{done} of {all} done")),
        ("wanted", plan.prose.get(Section::Results).unwrap_or_default().to_owned()),
        ("files", words::some_of(&Vec::from_iter(files), 12)),
        ("gone", words::some_of(&plan.removed_tasks(), 12)),
    ];
    let mut spots = BTreeMap::<&str, Vec<&str>>::new();
    for (id, gate) in &plan.intent.gates {
        gate.blind.iter().for_each(|text| spots.entry(text).or_default().push(id));
    }
    let blind = spots
        .into_iter()
        .map(|(text, gates)| ("blind", format!("{}: {text}", words::some_of(&gates, 4))));
    let head = format!("Close plan {}: {}", plan.id, clip(&plan.intent.title, 200));
    printable(&format!(
        "{}\n{JUDGMENT}",
        card(
            head,
            look_here(looked).chain(lines).chain(board.0.iter().filter_map(exception)).chain(blind)
        )
    ))
}

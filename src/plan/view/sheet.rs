//! What the user is shown: before they approve, and again as what it covered.

use std::collections::BTreeMap;

use super::amendment::{self, Parts};
use crate::{
    base::words::{self, clip, indent, printable},
    ecosystem::outcome,
    plan::{
        Plan,
        concerns::{self, Concern, Kind},
        fact::{Basis, Closing, Request, Terms},
        fold::Progress,
        gate,
        intent::{Gate, Proof, Task},
        prose::Section,
        span,
        status::Status,
        verdict,
    },
};

/// Before the further lines of a card's entry.
pub(super) const MARGIN: &str = "         ";

/// Commands that succeed whatever the code does.
const CANNOT_FAIL: [&str; 4] = ["true", ":", "exit 0", "/bin/true"];

pub(crate) fn request(plan: &Plan, request: &Request) -> String {
    match request {
        Request::Approval { terms: shown } => terms(plan, shown),
        Request::Task { closing } => task_closing(plan, closing),
        Request::Close { .. } => plan_closing(plan),
        Request::Abandon { why } => format!(
            "Abandon plan {}: {}\nWhy: {}",
            plan.id,
            clip(&plan.intent.title, 200),
            printable(why)
        ),
    }
}

/// Commands are shown whole, with nothing that a terminal could hide. Of a part that the user has
/// seen before, only what changed is shown.
pub(crate) fn terms(plan: &Plan, terms: &Terms) -> String {
    let intent = &plan.intent;
    let seen = amendment::seen_before(plan);
    let mut shown = vec![format!("Plan {}: {}", plan.id, clip(&intent.title, 200))];
    for (name, text) in parts(plan, terms) {
        let is_of_aim = !name.contains(' ');
        shown.extend(match seen.get(&name) {
            Some(old) if *old == text && is_of_aim => None,
            Some(old) => Some(amendment::difference(old, &text)),
            None => Some(text).filter(|text| !is_of_aim || text.contains(['\n', ':'])),
        });
    }
    if !terms.removed.is_empty() {
        shown
            .push(format!("Removed from the plan: {}", words::some_of(&terms.removed, usize::MAX)));
    }
    if !terms.suites.is_empty() {
        shown.push(card(
            "The whole suite, before the plan closes".into(),
            terms.suites.iter().map(|it| ("runs", it.clone())),
        ));
    }
    let runs_commands =
        |it: &Task| terms.tasks.contains_key(&it.id) && it.commands().next().is_some();
    if !terms.gates.is_empty() || !terms.suites.is_empty() || intent.tasks.iter().any(runs_commands)
    {
        shown.push(
            "Approval lets Piton run the commands above in this repository, without asking again."
                .into(),
        );
    }
    printable(&shown.join("\n\n"))
}

pub(in crate::plan) fn parts(plan: &Plan, terms: &Terms) -> Parts {
    let intent = &plan.intent;
    let mut parts = Parts::new();
    if terms.aim.is_some() {
        for section in Section::ALL {
            let text = plan.prose.get(section).filter(|text| *text != intent.title);
            let text = text.map(|text| format!("\n{}", indent(text, "  "))).unwrap_or_default();
            parts.push((section.to_string(), format!("{}{text}", section.heading())));
        }
        let mut track = format!("Track: {}.", format!("{:?}", intent.track).to_lowercase());
        if intent.closes_itself {
            track += " It closes itself once every task is done.";
        }
        parts.push((
            "track".into(),
            card(track, intent.conditions.values().map(|it| ("answer", it.clone()))),
        ));
    }
    let tasks = intent.tasks.iter().filter(|it| terms.tasks.contains_key(&it.id));
    let gates = intent.gates.iter().filter(|(id, _)| terms.gates.contains_key(*id));
    parts.extend(tasks.map(|it| (format!("task {}", it.id), task(it))));
    parts.extend(gates.map(|(id, it)| (format!("gate {id}"), gate(id, it))));
    parts
}

/// A head line, and labelled lines under it. Those with no text are left out.
pub(crate) fn card(
    head: String,
    lines: impl IntoIterator<Item = (&'static str, String)>,
) -> String {
    let lines = lines.into_iter().filter(|(_, text)| !text.is_empty());
    lines.fold(head, |card, (label, text)| {
        format!("{card}\n  {label:<7}{}", indent(&text, MARGIN).trim_start())
    })
}

pub(crate) fn task(task: &Task) -> String {
    let gate = task.gate.as_deref().unwrap_or_default();
    let proof = match task.proof {
        Proof::Red => format!("gate {gate} is seen red, then green"),
        Proof::Green => format!("gate {gate} is green"),
        Proof::User => "the user's approval".to_owned(),
    };
    let reads: Vec<_> = task.context.iter().flat_map(|step| &step.read).collect();
    let lines = [
        ("about", task.description.as_deref().unwrap_or_default().trim().to_owned()),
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

pub(crate) fn gate(id: &str, gate: &Gate) -> String {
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

fn look_here(concerns: &[Concern]) -> impl Iterator<Item = (&'static str, String)> + use<> {
    const MOST_OF_A_KIND: usize = 12;
    let mut lines = Vec::new();
    for same in concerns.chunk_by(|a, b| a.kind == b.kind) {
        lines.extend(same.iter().take(MOST_OF_A_KIND).map(Concern::to_string));
        lines.extend(
            (same.len() > MOST_OF_A_KIND).then(|| {
                format!("and {} more; `piton review` has them", same.len() - MOST_OF_A_KIND)
            }),
        );
    }
    lines.into_iter().map(|line| ("look", line))
}

fn task_closing(plan: &Plan, closing: &Closing) -> String {
    let task = plan.task(&closing.task).ok();
    let (verb, why) = match &closing.basis {
        Basis::Override { why } => ("Close without evidence", why.clone()),
        Basis::User | Basis::Gate { .. } => ("Accept", String::new()),
    };
    let gate = task.and_then(|task| task.gate.as_ref());
    let last = gate.map(|id| {
        format!(
            "{id} is {}",
            gate::last_outcome(plan, id).map_or_else(|| "not run".to_owned(), |it| it.to_string())
        )
    });
    let lines = [
        ("why", why),
        ("what", closing.what.clone().unwrap_or_default()),
        ("gate", last.unwrap_or_default()),
        ("files", words::some_of(&closing.vouched.files.keys().collect::<Vec<_>>(), 12)),
    ];
    let answers =
        closing.answers.iter().map(|(name, answer)| ("answer", format!("{name}: {answer}")));
    let head = format!(
        "{verb} task {} of plan {}: {}",
        closing.task,
        plan.id,
        task.map_or("", |task| &task.title)
    );
    printable(&card(
        head,
        look_here(&closing.looked.iter().cloned().map(Concern::from).collect::<Vec<_>>())
            .chain(lines)
            .chain(answers),
    ))
}

fn plan_closing(plan: &Plan) -> String {
    let board = plan.board();
    let head = format!("Close plan {}: {}", plan.id, clip(&plan.intent.title, 200));
    let facts = concerns::of(plan, None)
        .and_then(|it| Ok((it, span::last_examination(plan)?, verdict::line(plan)?)));
    let (mut concerns, examination, verdicts) = match facts {
        Ok(facts) => facts,
        Err(error) => {
            return printable(&card(
                head,
                [("look", format!("its records cannot be read: {}", error.brief()))],
            ));
        }
    };
    concerns.retain(|it| it.kind != Kind::NotVerified);
    let exception = |(task, status): &(&Task, Status)| match plan.progress(&task.id) {
        _ if *status == Status::Stale => {
            Some(("stale", format!("{} changed after you accepted it", task.id)))
        }
        Progress::Done { command: None, .. } => {
            Some(("user", format!("{} rests on your approval, not on a gate", task.id)))
        }
        _ => None,
    };
    let suites = examination.into_iter().flat_map(|it| it.suites);
    let suites: Vec<_> = suites
        .map(|it| format!("`{}` is {}", it.command, outcome::describe(it.outcome, it.tests, None)))
        .collect();
    let results = plan.prose.get(Section::Results).unwrap_or_default();
    let wanted = results.lines().filter(|line| !line.is_empty() && !line.starts_with("###"));
    let lines = [
        ("tasks", board.tally()),
        ("suite", if suites.is_empty() { "not run".to_owned() } else { suites.join("\n") }),
        ("agents", verdicts),
        ("wanted", wanted.collect::<Vec<_>>().join("\n")),
        ("files", words::some_of(&Vec::from_iter(span::recorded_files(plan)), 12)),
    ];
    let mut spots = BTreeMap::<&str, Vec<&str>>::new();
    for (id, gate) in &plan.intent.gates {
        gate.blind.iter().for_each(|text| spots.entry(text).or_default().push(id));
    }
    let blind = spots
        .into_iter()
        .map(|(text, gates)| ("blind", format!("{}: {text}", words::some_of(&gates, 4))));
    let sheet = card(
        head,
        look_here(&concerns)
            .chain(lines)
            .chain(board.tasks.iter().filter_map(exception))
            .chain(blind),
    );
    let accepts = concerns
        .iter()
        .any(|it| it.kind == Kind::Verdict)
        .then_some("\nApproving accepts each failed or stale verdict above.");
    printable(&(sheet + accepts.unwrap_or_default()))
}

//! A plan at a glance.

use serde_json::{Value, json};

use super::{brief, next};
use crate::{
    base::words::{self, clip},
    plan::{Plan, fold::Progress, gate, intent::Task, scope::Drift, spent, status::Status, terms},
};

/// Why the task has its status, where that needs saying.
pub(crate) fn note(plan: &Plan, task: &Task, status: Status) -> String {
    match plan.progress(&task.id) {
        Progress::Blocked { needs, why, .. } => format!("needs {needs}: {why}"),
        Progress::Dropped { why } => why.clone(),
        Progress::Done { vouched, .. } if status == Status::Stale => match Drift::of(plan, vouched)
        {
            Ok(Drift { files, .. }) if !files.is_empty() => {
                format!("changed: {}", words::some_of(&files.keys().collect::<Vec<_>>(), 2))
            }
            Ok(Drift { rest: Some(rest), .. }) => {
                let paths = rest.paths.iter().map(|it| if it.is_empty() { "." } else { it });
                format!("changed: files of {}", words::some_of(&paths.collect::<Vec<_>>(), 2))
            }
            Ok(_) => "its gate changed".to_owned(),
            Err(error) => error.brief(),
        },
        Progress::Done { command: None, .. } => "with the user's approval".to_owned(),
        Progress::Done { .. } => String::new(),
        _ if !plan.waits_for(task).is_empty() => {
            format!("after {}", words::some_of(&plan.waits_for(task), 3))
        }
        _ if terms::objection(plan, task).is_some() => "not approved".to_owned(),
        _ => String::new(),
    }
}

pub(crate) fn of(plan: &Plan) -> String {
    let board = plan.board();
    let row = |&(task, status): &(&Task, Status)| {
        let gate = task.gate.as_ref().map(|id| match gate::last_outcome(plan, id) {
            Some(outcome) => format!("{id} {}", outcome.word()),
            None => id.to_string(),
        });
        let note = clip(&note(plan, task, status), 60);
        [
            format!("  {status}"),
            task.id.to_string(),
            clip(&task.title, 48),
            gate.unwrap_or_default(),
            [spent::on_task(plan, &task.id).map(|it| it.to_string()), Some(note)]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join("  "),
        ]
    };
    let rows: Vec<_> = board.tasks.iter().map(row).collect();
    let damage = (plan.damaged() > 0).then(|| {
        format!("{} cannot be read: piton validate", words::count(plan.damaged(), "event"))
    });
    let holder = plan
        .claims()
        .current()
        .filter(|claim| Some(&claim.session) != plan.space.caller.session())
        .map(|it| format!("Held by {}.", it.describe()));
    let parts = [
        Some(brief::headline(plan, &board)),
        Some(words::columns(&rows)),
        spent::line(plan),
        damage,
        holder,
        Some(next::of(plan, &board).to_string()),
    ];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub(crate) fn to_json(plan: &Plan) -> Value {
    let board = plan.board();
    let state = plan.state();
    let task = |&(task, status): &(&Task, Status)| {
        json!({
            "id": task.id,
            "status": status,
            "title": task.title,
            "gate": task.gate,
            "note": note(plan, task, status),
            "spent": spent::on_task(plan, &task.id),
        })
    };
    json!({
        "plan": plan.id,
        "title": plan.intent.title,
        "track": plan.intent.track,
        "state": state.life,
        "phase": plan.phase(),
        "tasks": board.tasks.iter().map(task).collect::<Vec<_>>(),
        "resume": state.resume,
        "next": next::of(plan, &board),
        "held_by": plan.claims().current().map(|claim| claim.session),
        "damaged_events": plan.damaged(),
    })
}

//! A plan at a glance.

use serde_json::{Value, json};

use crate::{
    base::words::{self, clip},
    plan::{Plan, fold::Progress, intent::Task, status::Status},
};

impl Plan<'_> {
    /// Why the task has its status, where that needs saying.
    pub(crate) fn note(&self, task: &Task, status: Status) -> String {
        match self.progress(&task.id) {
            Progress::Blocked { needs, why, .. } => format!("needs {needs}: {why}"),
            Progress::Dropped { why } => why.clone(),
            Progress::Done { files, .. } if status == Status::Stale => {
                match &self.drifted(files).into_keys().collect::<Vec<_>>()[..] {
                    [] => "its gate changed".to_owned(),
                    changed => format!("changed: {}", words::some_of(changed, 2)),
                }
            }
            Progress::Done { command: None, .. } => "with the user's approval".to_owned(),
            Progress::Done { .. } => String::new(),
            _ if !self.waits_for(task).is_empty() => {
                format!("after {}", words::some_of(&self.waits_for(task), 3))
            }
            _ if self.objection(task).is_some() => "not approved".to_owned(),
            _ => String::new(),
        }
    }

    pub(crate) fn table(&self) -> String {
        let board = self.board();
        let row = |&(task, status): &(&Task, Status)| {
            let gate = task.gate.as_ref().map(|id| match self.last_outcome(id) {
                Some(outcome) => format!("{id} {}", outcome.word()),
                None => id.to_string(),
            });
            let note = clip(&self.note(task, status), 60);
            [
                format!("  {status}"),
                task.id.to_string(),
                clip(&task.title, 48),
                gate.unwrap_or_default(),
                [self.spent_on(&task.id).map(|it| it.to_string()), Some(note)]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join("  "),
            ]
        };
        let rows: Vec<_> = board.0.iter().map(row).collect();
        let damage = (self.damaged() > 0).then(|| {
            format!("{} cannot be read: piton validate", words::count(self.damaged(), "event"))
        });
        let holder = self
            .claims()
            .current()
            .filter(|_| self.claims().own().is_none())
            .map(|it| format!("Held by {}.", it.describe()));
        let parts = [
            Some(self.headline(&board)),
            Some(words::columns(&rows)),
            self.spent_line(),
            damage,
            holder,
            Some(self.next(&board).to_string()),
        ];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    pub(crate) fn to_json(&self) -> Value {
        let (board, state) = (self.board(), self.state());
        let task = |&(task, status): &(&Task, Status)| {
            json!({
                "id": task.id,
                "status": status,
                "title": task.title,
                "gate": task.gate,
                "note": self.note(task, status),
                "spent": self.spent_on(&task.id),
            })
        };
        json!({
            "plan": self.id,
            "title": self.intent.title,
            "track": self.intent.track,
            "state": state.life,
            "phase": self.phase(),
            "tasks": board.0.iter().map(task).collect::<Vec<_>>(),
            "resume": state.resume,
            "next": self.next(&board),
            "held_by": self.claims().current().map(|claim| claim.session),
            "damaged_events": self.damaged(),
        })
    }
}

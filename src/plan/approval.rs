//! What is put before the user, and what their approval then does.

use super::{
    PROSE_FILE, Plan,
    fact::{ApprovedBy, Fact, Request, Terms},
    folder,
    id::PlanId,
    intent::{Task, Track},
    prose::Section,
    shelf::Shelf,
    view::sheet,
    work::Moment,
};
use crate::{
    base::{Error, Result, Text, log, spelling},
    host,
    state::{Workspace, caller::Caller, session::Session},
};

/// What became of something that needs the user's approval.
pub(crate) enum Answer {
    /// With what was done.
    Granted(String),
    /// With what the user is being asked.
    Waiting(String),
}

impl Plan<'_> {
    /// The first section that the user has yet to confirm, on a track that asks for that.
    pub(super) fn unconfirmed(&self) -> Option<Section> {
        let is_open = |section: &Section| {
            self.state().confirmed.get(section) != Some(&self.prose.stamp(*section))
        };
        Section::ALL.into_iter().find(is_open).filter(|_| self.intent.track == Track::Full)
    }

    /// Returns whether the user's own words are on record. What an agent says they `said` never is.
    pub(crate) fn confirm(&mut self, sections: &[Section], said: Option<&str>) -> Result<bool> {
        if let Some(section) = sections.iter().find(|it| self.prose.get(**it).is_none()) {
            return Err(Error::refused(format!(
                "there is nothing to confirm under \"## {}\"",
                section.heading()
            ))
            .help(format!("write it in {}", self.file(PROSE_FILE))));
        }
        let typed = match self.space.caller {
            Caller::User => said.map(str::to_owned),
            _ => self.typed_since_prose_changed()?,
        };
        let said = typed.map(|text| self.masked(&text)).unwrap_or_default();
        for &section in sections {
            self.record(Fact::Confirmed {
                section,
                text: self.prose.stamp(section),
                said: said.clone(),
            })?;
        }
        Ok(!said.is_empty())
    }

    fn typed_since_prose_changed(&self) -> Result<Option<String>> {
        let dir = folder(self.space, &self.id);
        let written =
            dir.join(spelling::first(&dir, PROSE_FILE)?).metadata().and_then(|it| it.modified());
        let typed = self.space.caller.session().and_then(|id| Session::open(id).last_typed());
        Ok(typed
            .filter(|(at, _)| written.is_ok_and(|written| written <= *at))
            .map(|(_, text)| text))
    }

    /// The command that records the user's agreement to each section that is written and lacks it.
    pub(super) fn confirm_command(&self, first: Section) -> String {
        let is_due = |it: &Section| {
            let is_open = self.state().confirmed.get(it) != Some(&self.prose.stamp(*it));
            *it == first || is_open && self.prose.get(*it).is_some()
        };
        let names: Vec<_> =
            Section::ALL.into_iter().filter(is_due).map(|it| it.to_string()).collect();
        format!("piton plan confirm {} {}", self.id, names.join(" "))
    }

    pub(crate) fn propose(&mut self) -> Result<Answer> {
        self.take_up()?;
        let id = &self.id;
        if let Some(section) = self.unconfirmed() {
            return Err(Error::refused(format!(
                "the user has not confirmed \"{}\" as it now reads",
                section.heading()
            ))
            .help(format!(
                "show it to them, and once they agree: {}",
                self.confirm_command(section)
            )));
        }
        if self.intent.tasks.is_empty() {
            return Err(Error::refused(format!("plan {id} has no tasks"))
                .help(format!("add them to {}", self.file(super::INTENT_FILE))));
        }
        let terms = self.unsettled(&self.approved_commands()?);
        if terms == Terms::default() {
            return Ok(Answer::Granted(format!("Plan {id} is approved as it reads.")));
        }
        // Even at their own terminal, the user reads first and approves in a second step.
        let word = self.is_waived().then_some(ApprovedBy::Waived);
        self.submit(Request::Approval { terms }, word)
    }

    /// For a plan that has just been made from `text`. Approves it if the user accepted that very
    /// text in the host's dialog, and returns whether they did.
    pub(crate) fn approve_if_accepted(&mut self, text: &Text) -> Result<bool> {
        let Some(session) = self.space.caller.session() else { return Ok(false) };
        let approved = self.approved_commands()?;
        if !self.space.config.plans.plan_mode || !approved.take_accepted(session, text)? {
            return Ok(false);
        }
        // They were shown no command but those in the text.
        let terms = Terms { suites: Vec::new(), ..self.unsettled(&approved) };
        self.submit(Request::Approval { terms }, Some(ApprovedBy::PlanMode)).map(|_| true)
    }

    /// Puts `request` before the user, or grants it if this call is itself their approval.
    pub(super) fn ask(&mut self, request: Request) -> Result<Answer> {
        let at_terminal = (self.space.caller == Caller::User).then_some(ApprovedBy::Terminal);
        self.submit(request, at_terminal.or(self.is_waived().then_some(ApprovedBy::Waived)))
    }

    pub(super) fn submit(&mut self, request: Request, word: Option<ApprovedBy>) -> Result<Answer> {
        if self.state().pending.as_ref() != Some(&request) {
            self.record(Fact::Requested { request: request.clone() })?;
        }
        let Some(word) = word else {
            let (sheet, phrase) = (sheet::request(self, &request), host::how_to_approve(&self.id));
            return Ok(Answer::Waiting(format!(
                "{sheet}\n\nThis needs the user's approval. Show it to them; they type: {phrase}"
            )));
        };
        self.grant(request, word).map(Answer::Granted)
    }

    fn grant(&mut self, request: Request, by: ApprovedBy) -> Result<String> {
        let id = self.id.clone();
        let outdated = |again: &str| {
            Error::refused("that has changed since it was shown, so nothing was approved")
                .help(again)
        };
        let (shown, fact) = match &request {
            Request::Approval { terms } => return self.approve_terms(terms, by),
            Request::Task { closing } if !self.still_holds(closing) => {
                return Err(outdated(&format!("piton task check {id} {}", closing.task)));
            }
            Request::Close { work, .. } if *work != self.work_stamp() => {
                return Err(outdated(&format!("piton plan close {id}")));
            }
            Request::Task { closing } => (
                format!("Task {} is done.", closing.task),
                Fact::Done { closing: closing.clone(), by: Some(by) },
            ),
            Request::Close { .. } => (format!("Plan {id} is closed."), Fact::Closed { by }),
            Request::Abandon { why } => {
                (format!("Plan {id} is abandoned."), Fact::Abandoned { why: why.clone(), by })
            }
        };
        let sheet = sheet::request(self, &request);
        self.record(fact)?;
        if self.state().life.is_over() {
            self.claims().release();
            log::ok(
                "end the plan's approvals",
                self.space.approved_commands().and_then(|it| it.end_loans(&id)),
            );
            self.freeze()?;
        }
        Ok(if by == ApprovedBy::InAdvance { shown } else { format!("{sheet}\n\n{shown}") })
    }

    fn approve_terms(&mut self, shown: &Terms, by: ApprovedBy) -> Result<String> {
        let (terms, again) = (self.unchanged(shown), format!("piton plan propose {}", self.id));
        if terms == Terms::default() {
            return Err(Error::refused(
                "the plan has changed since it was shown, so nothing was approved",
            )
            .help(again));
        }
        if by == ApprovedBy::PlanMode {
            let approved = self.space.approved_commands()?;
            self.intent.gates.values().try_for_each(|gate| approved.lend(&self.id, &gate.run))?;
        } else if by != ApprovedBy::Waived {
            let approved = self.space.approved_commands()?;
            let tasks = self.intent.tasks.iter().filter(|task| terms.tasks.contains_key(&task.id));
            let gates = self.intent.gates.iter().filter(|(id, _)| terms.gates.contains_key(*id));
            let mut commands =
                tasks.flat_map(Task::commands).chain(gates.flat_map(|(_, gate)| gate.commands()));
            commands.try_for_each(|command| approved.grant(command))?;
            terms.suites.iter().try_for_each(|command| approved.grant(command))?;
        }
        let verdict = match by {
            ApprovedBy::Waived => "Approvals are off, so this stands as approved.".to_owned(),
            _ if terms == *shown => "Approved.".to_owned(),
            _ => format!("Approved. The rest has changed since it was shown, and needs: {again}"),
        };
        let sheet = sheet::terms(self, &terms);
        self.note_seen(sheet::parts(self, &terms));
        if self.state().tasks.is_empty() {
            self.note_moment(Moment::Approval)?;
        }
        self.record(Fact::Approved { terms, by })?;
        Ok(format!("{sheet}\n\n{verdict}"))
    }

    /// What the user's approval would cover now. In a clone that is the approved commands, which
    /// nobody has approved here yet.
    fn before_user(&self) -> Result<Option<Request>> {
        if let Some(request) = &self.state().pending {
            return Ok(Some(request.clone()));
        }
        let (approved, mut terms) =
            (self.unchanged(&self.state().approved), self.unsettled(&self.approved_commands()?));
        terms.tasks.retain(|id, _| approved.tasks.contains_key(id));
        terms.gates.retain(|id, _| approved.gates.contains_key(id));
        if terms.gates.is_empty() {
            terms.suites.clear();
        }
        let terms = Terms { aim: None, removed: Vec::new(), ..terms };
        Ok((terms != Terms::default()).then_some(Request::Approval { terms }))
    }
}

/// Whether any plan waits for the user.
pub(crate) fn is_awaited(space: &Workspace) -> Result<bool> {
    Ok(Shelf::load(space)?.plans.iter().any(|plan| plan.before_user().is_ok_and(|it| it.is_some())))
}

/// The user's approval, on the plan `id` or on the only one that waits for it. Returns that plan, and
/// what the approval covered.
pub(crate) fn approve(
    space: &Workspace,
    id: Option<&PlanId>,
    by: ApprovedBy,
) -> Result<(PlanId, String)> {
    let plans = match id {
        Some(id) => vec![Plan::open(space, id)?],
        None => Shelf::load(space)?.plans,
    };
    let mut waiting = Vec::new();
    for plan in plans.into_iter().filter(|plan| !plan.state().life.is_over()) {
        waiting.extend(plan.before_user()?.map(|request| (plan, request)));
    }
    if waiting.iter().any(|(plan, _)| plan.state().pending.is_some()) {
        waiting.retain(|(plan, _)| plan.state().pending.is_some());
    }
    match (&mut waiting[..], id) {
        ([], None) => Err(Error::refused("nothing waits for approval").help("piton next")),
        ([], Some(id)) => Err(Error::refused(format!("nothing in plan {id} waits for approval"))
            .help(format!("piton next {id}"))),
        ([(plan, request)], _) => Ok((plan.id.clone(), plan.grant(request.clone(), by)?)),
        (several, _) => {
            let choices: Vec<_> =
                several.iter().map(|(plan, _)| host::how_to_approve(&plan.id)).collect();
            Err(Error::refused("several plans wait for approval")
                .help(format!("name one: {}", choices.join(", or "))))
        }
    }
}

//! What is put before the user, and what their approval then does.

use super::{
    PROSE_FILE, Plan, archive, closing, ending,
    fact::{ApprovedBy, Fact, Request, Terms},
    folder,
    id::PlanId,
    intent::{Task, Track},
    moments::Moment,
    prose::Section,
    shelf::{self, Shelf},
    terms,
    view::{amendment, sheet},
};
use crate::{
    base::{Error, Result, Text, log, spelling},
    host,
    state::{Workspace, approved, caller::Caller, session::Session},
};

/// What became of something that needs the user's approval.
pub(crate) enum Answer {
    /// With what was done.
    Granted(String),
    /// With what the user is being asked.
    Waiting(String),
}

/// The first section that the user has yet to confirm, on a track that asks for that.
pub(super) fn unconfirmed(plan: &Plan) -> Option<Section> {
    let is_open = |section: &Section| {
        plan.state().confirmed.get(section) != Some(&plan.prose.stamp(*section))
    };
    if plan.intent.track == Track::Full { Section::ALL.into_iter().find(is_open) } else { None }
}

/// Returns whether the user's own words are on record. What an agent says they `said` never is.
pub(crate) fn confirm(plan: &mut Plan, sections: &[Section], said: Option<&str>) -> Result<bool> {
    if let Some(section) = sections.iter().find(|it| plan.prose.get(**it).is_none()) {
        return Err(Error::refused(format!(
            "there is nothing to confirm under \"## {}\"",
            section.heading()
        ))
        .help(format!("write it in {}", plan.file(PROSE_FILE))));
    }
    let typed = match plan.space.caller {
        Caller::User => said.map(str::to_owned),
        _ => typed_since_prose_changed(plan)?,
    };
    let said = typed.map(|text| plan.masked(&text)).unwrap_or_default();
    for &section in sections {
        plan.record(Fact::Confirmed {
            section,
            text: plan.prose.stamp(section),
            said: said.clone(),
        })?;
    }
    Ok(!said.is_empty())
}

fn typed_since_prose_changed(plan: &Plan) -> Result<Option<String>> {
    let dir = folder(plan.space, &plan.id);
    let written =
        dir.join(spelling::first(&dir, PROSE_FILE)?).metadata().and_then(|it| it.modified());
    let typed = plan.space.caller.session().and_then(|id| Session::open(id).last_typed());
    Ok(typed.filter(|(at, _)| written.is_ok_and(|written| written <= *at)).map(|(_, text)| text))
}

/// The command that records the user's agreement to each section that is written and lacks it.
pub(super) fn confirm_command(plan: &Plan, first: Section) -> String {
    let is_due = |it: &Section| {
        let is_open = plan.state().confirmed.get(it) != Some(&plan.prose.stamp(*it));
        *it == first || is_open && plan.prose.get(*it).is_some()
    };
    let names: Vec<_> = Section::ALL.into_iter().filter(is_due).map(|it| it.to_string()).collect();
    format!("piton plan confirm {} {}", plan.id, names.join(" "))
}

pub(crate) fn propose(plan: &mut Plan) -> Result<Answer> {
    plan.take_up()?;
    let id = &plan.id;
    if let Some(section) = unconfirmed(plan) {
        return Err(Error::refused(format!(
            "the user has not confirmed \"{}\" as it now reads",
            section.heading()
        ))
        .help(format!(
            "show it to them, and once they agree: {}",
            confirm_command(plan, section)
        )));
    }
    if plan.intent.tasks.is_empty() {
        return Err(Error::refused(format!("plan {id} has no tasks"))
            .help(format!("add them to {}", plan.file(super::INTENT_FILE))));
    }
    let terms = terms::unsettled(plan, &plan.approved_commands()?);
    if terms == Terms::default() {
        return Ok(Answer::Granted(format!("Plan {id} is approved as it reads.")));
    }
    // Even at their own terminal, the user reads first and approves in a second step.
    let by = terms::is_waived(plan).then_some(ApprovedBy::Waived);
    submit(plan, &Request::Approval { terms }, by)
}

/// For a plan that has just been made from `text`. Approves it if the user accepted that very
/// text in the host's dialog, and returns whether they did.
pub(crate) fn approve_if_accepted(plan: &mut Plan, text: &Text) -> Result<bool> {
    let Some(session) = plan.space.caller.session() else { return Ok(false) };
    let approved = plan.approved_commands()?;
    if !plan.space.config.plans.plan_mode || !approved.take_accepted(session, text)? {
        return Ok(false);
    }
    // They were shown no command but those in the text.
    let terms = Terms { suites: Vec::new(), ..terms::unsettled(plan, &approved) };
    submit(plan, &Request::Approval { terms }, Some(ApprovedBy::PlanMode)).map(|_| true)
}

/// Puts `request` before the user, or grants it if this call is itself their approval.
pub(super) fn ask(plan: &mut Plan, request: &Request) -> Result<Answer> {
    let at_terminal = (plan.space.caller == Caller::User).then_some(ApprovedBy::Terminal);
    submit(plan, request, at_terminal.or(terms::is_waived(plan).then_some(ApprovedBy::Waived)))
}

pub(super) fn submit(plan: &mut Plan, request: &Request, by: Option<ApprovedBy>) -> Result<Answer> {
    if plan.state().pending.as_ref() != Some(request) {
        plan.record(Fact::Requested { request: request.clone() })?;
    }
    let Some(by) = by else {
        let sheet = sheet::request(plan, request);
        let phrase = host::how_to_approve(&plan.id);
        return Ok(Answer::Waiting(format!(
            "{sheet}\n\nThis needs the user's approval. Show it to them; they type: {phrase}"
        )));
    };
    grant(plan, request, by).map(Answer::Granted)
}

fn grant(plan: &mut Plan, request: &Request, by: ApprovedBy) -> Result<String> {
    let id = plan.id.clone();
    let outdated = |again: &str| {
        Error::refused("that has changed since it was shown, so nothing was approved").help(again)
    };
    let (shown, fact) = match request {
        Request::Approval { terms } => return approve_terms(plan, terms, by),
        Request::Task { closing } if !closing::still_holds(plan, closing) => {
            return Err(outdated(&format!("piton task check {id} {}", closing.task)));
        }
        Request::Close { work, .. } if *work != ending::work_stamp(plan) => {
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
    let sheet = sheet::request(plan, request);
    plan.record(fact)?;
    if plan.state().life.is_over() {
        plan.claims().release();
        log::ok(
            "end the plan's approvals",
            plan.space.approved_commands().and_then(|it| it.end_loans(&id)),
        );
        archive::put_away(plan)?;
    }
    Ok(if by == ApprovedBy::InAdvance { shown } else { format!("{sheet}\n\n{shown}") })
}

fn approve_terms(plan: &mut Plan, shown: &Terms, by: ApprovedBy) -> Result<String> {
    let terms = terms::unchanged(plan, shown);
    let again = format!("piton plan propose {}", plan.id);
    if terms == Terms::default() {
        return Err(Error::refused(
            "the plan has changed since it was shown, so nothing was approved",
        )
        .help(again));
    }
    if by == ApprovedBy::PlanMode {
        let approved = plan.space.approved_commands()?;
        plan.intent.gates.values().try_for_each(|gate| approved.lend(&plan.id, &gate.run))?;
    } else if by != ApprovedBy::Waived {
        let approved = plan.space.approved_commands()?;
        let tasks = plan.intent.tasks.iter().filter(|task| terms.tasks.contains_key(&task.id));
        let gates = plan.intent.gates.iter().filter(|(id, _)| terms.gates.contains_key(*id));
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
    let sheet = sheet::terms(plan, &terms);
    amendment::note_seen(plan, sheet::parts(plan, &terms));
    if plan.state().tasks.is_empty() {
        Moment::Approval.note(plan)?;
    }
    plan.record(Fact::Approved { terms, by })?;
    Ok(format!("{sheet}\n\n{verdict}"))
}

/// What the user's approval would cover now. In a clone that is the approved commands, which
/// nobody has approved here yet.
fn before_user(plan: &Plan) -> Result<Option<Request>> {
    if let Some(request) = &plan.state().pending {
        return Ok(Some(request.clone()));
    }
    let approved = terms::unchanged(plan, &plan.state().approved);
    let mut terms = terms::unsettled(plan, &plan.approved_commands()?);
    terms.tasks.retain(|id, _| approved.tasks.contains_key(id));
    terms.gates.retain(|id, _| approved.gates.contains_key(id));
    if terms.gates.is_empty() {
        terms.suites.clear();
    }
    let terms = Terms { aim: None, removed: Vec::new(), ..terms };
    Ok((terms != Terms::default()).then_some(Request::Approval { terms }))
}

/// What an approval covered.
pub(crate) struct Given {
    /// `None` if it was the project's checks.
    pub plan: Option<PlanId>,
    pub shown: String,
}

/// Approves what waits: a plan's request, or else the project's checks.
pub(crate) fn give(space: &Workspace, subject: Option<&PlanId>, by: ApprovedBy) -> Result<Given> {
    let commands = space.approved_commands()?;
    let names_checks = subject.is_some_and(|it| {
        &**it == approved::SUBJECT && shelf::live_ids(space).is_ok_and(|ids| !ids.contains(it))
    });
    if !commands.waiting().is_empty() && (names_checks || subject.is_none() && !is_awaited(space)?)
    {
        return Ok(Given { plan: None, shown: commands.grant_waiting()? });
    }
    let (id, shown) = approve(space, if names_checks { None } else { subject }, by)?;
    Ok(Given { plan: Some(id), shown })
}

/// Whether any plan waits for the user.
fn is_awaited(space: &Workspace) -> Result<bool> {
    Ok(Shelf::load(space)?.plans.iter().any(|plan| before_user(plan).is_ok_and(|it| it.is_some())))
}

/// The user's approval, on the plan `id` or on the only one that waits for it. Returns that plan, and
/// what the approval covered.
fn approve(space: &Workspace, id: Option<&PlanId>, by: ApprovedBy) -> Result<(PlanId, String)> {
    let plans = match id {
        Some(id) => vec![Plan::open(space, id)?],
        None => Shelf::load(space)?.plans,
    };
    let mut waiting = Vec::new();
    for plan in plans.into_iter().filter(|plan| !plan.state().life.is_over()) {
        waiting.extend(before_user(&plan)?.map(|request| (plan, request)));
    }
    if waiting.iter().any(|(plan, _)| plan.state().pending.is_some()) {
        waiting.retain(|(plan, _)| plan.state().pending.is_some());
    }
    match (&mut waiting[..], id) {
        ([], None) => Err(Error::refused("nothing waits for approval").help("piton next")),
        ([], Some(id)) => Err(Error::refused(format!("nothing in plan {id} waits for approval"))
            .help(format!("piton next {id}"))),
        ([(plan, request)], _) => Ok((plan.id.clone(), grant(plan, request, by)?)),
        (several, _) => {
            let choices: Vec<_> =
                several.iter().map(|(plan, _)| host::how_to_approve(&plan.id)).collect();
            Err(Error::refused("several plans wait for approval")
                .help(format!("name one: {}", choices.join(", or "))))
        }
    }
}

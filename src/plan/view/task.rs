//! One task, for whoever is about to do it.

use super::sheet;
use crate::{
    base::{Result, redact, words},
    plan::{
        Plan,
        fact::Fact,
        intent::{Proof, Task},
        worktrees,
    },
};

const LOG_ENTRIES: usize = 8;

/// The task and its gate.
pub(crate) fn card(plan: &Plan, task: &Task) -> String {
    let gate = plan.intent.gate_of(task).map(|(id, gate)| format!("\n{}", sheet::gate(id, gate)));
    redact::secrets(&words::printable(&(sheet::task(task) + &gate.unwrap_or_default())))
}

/// What the plan will ask when the task closes, while there is still time to act on it.
pub(crate) fn closing_terms(plan: &Plan, task: &Task) -> String {
    let questions = plan
        .intent
        .conditions_of(task)
        .into_iter()
        .map(|(name, question)| format!("\n  {name}: {question}"));
    match questions.collect::<String>() {
        none if none.is_empty() => none,
        list => words::printable(&format!("To close it, you will answer in words:{list}")),
    }
}

/// The whole plan, what has happened in it, the task and what done means, for an agent that
/// knows nothing else. `knowledge` is what the project knows that bears on the task.
pub(crate) fn assignment(plan: &Plan, task: &Task, knowledge: &str) -> Result<Vec<String>> {
    let name = &plan.id;
    let title = words::clip(&plan.intent.title, 200);
    let mut parts = vec![
        format!("You are doing one task of plan {name}: {title}"),
        format!("<plan>\n{}\n</plan>", words::printable(plan.prose.whole.trim())),
    ];
    parts.extend(background(plan, task)?);
    parts.extend((!knowledge.is_empty()).then(|| knowledge.to_owned()));
    parts.push(card(plan, task));
    let rules =
        plan.intent.rules.iter().filter(|rule| task.files.iter().any(|file| rule.applies_to(file)));
    parts.extend(rules.map(|rule| format!("Rule: {}", rule.text.trim())));
    let run = format!("`piton gate run {name} {}`", task.gate.as_deref().unwrap_or_default());
    parts.push(match task.proof {
        Proof::Red => format!(
            "Done means: you write the test first and {run} is red; then you write the code \
             and it is green."
        ),
        Proof::Green => format!("Done means: {run} is green, and no test was weakened."),
        Proof::User => {
            "Done means: the user can look at the result and judge it. Say how.".to_owned()
        }
    });
    Ok(parts)
}

/// The other tasks, and what the journal holds for whoever comes next. Each is a list.
fn background(plan: &Plan, task: &Task) -> Result<Vec<String>> {
    let events = plan.history()?.events;
    let outcome = |other: &Task| {
        events.iter().rev().find_map(|event| match &event.fact {
            Fact::Done { closing, .. } if closing.task == other.id => closing.what.as_ref(),
            _ => None,
        })
    };
    let board = plan.board();
    let others = board.tasks.iter().filter(|it| it.0.id != task.id).map(|(other, status)| {
        let files = other.files.first().map(|_| format!(" [{}]", words::some_of(&other.files, 4)));
        let outcome = outcome(other).map(|it| format!(" Done: {}", words::clip(it, 300)));
        let [files, outcome] = [files, outcome].map(Option::unwrap_or_default);
        format!("{} ({status}): {}{files}{outcome}", other.id, words::clip(&other.title, 120))
    });
    let said = |kind: &str| {
        let all = events.iter().filter_map(|event| event.fact.words());
        all.filter(|it| it.0 == kind).map(|it| it.1).collect::<Vec<_>>()
    };
    let log = said("log");
    let lists = [
        ("The other tasks, which are not yours", others.collect()),
        ("Decided", said("decided")),
        ("Learned so far", said("learned")),
        ("The latest log entries", log[log.len().saturating_sub(LOG_ENTRIES)..].to_vec()),
    ];
    let list = |(heading, items): &(&str, Vec<String>)| {
        words::printable(&format!("{heading}:\n- {}", items.join("\n- ")))
    };
    Ok(lists.iter().filter(|it| !it.1.is_empty()).map(list).collect())
}

/// The open task that a subagent's prompt gives it: by its brief, or else as the only one named.
pub(crate) fn task_named_in<'p>(plan: &'p Plan, prompt: &str) -> Option<&'p Task> {
    let is_briefed =
        |task: &&Task| prompt.contains(&format!("`piton log {} --task {} ", plan.id, task.id));
    let names: Vec<_> = prompt.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).collect();
    let named: Vec<_> = plan.open_tasks().filter(|task| names.contains(&&*task.id)).collect();
    match named[..] {
        [task] if names.contains(&&*plan.id) => Some(task),
        _ => plan.open_tasks().find(is_briefed),
    }
}

/// All that a subagent needs, since it sees nothing of the session.
pub(crate) fn agent_brief(plan: &Plan, task: &Task, knowledge: &str) -> Result<String> {
    let name = &plan.id;
    let id = &task.id;
    let mut parts = assignment(plan, task, knowledge)?;
    parts.extend(
        worktrees::of(plan, id)
            .map(|worktree| format!("Work, and run every command, in {}", worktree.dir.display())),
    );
    let questions: Vec<_> =
        plan.intent.conditions_of(task).into_iter().map(|(_, question)| question).collect();
    parts.push(format!(
        "Keep to the task's files, and say so if you had to leave them. Do not commit, and do \
         not close the task.\nRecord your progress with `piton log {name} --task {id} --what \
         \"...\"`.\nEnd with a report to the session that started you: what changed, the \
         gate's last result, and what you saw when you read the whole change. {}",
        questions.join(" ")
    ));
    Ok(redact::secrets(&parts.join("\n\n")))
}

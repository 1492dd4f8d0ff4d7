//! One task, for whoever is about to do it.

use super::sheet;
use crate::{
    base::{redact, words},
    plan::{
        Plan,
        intent::{Proof, Task},
        prose::Section,
    },
};

impl Plan<'_> {
    /// The task and its gate.
    pub fn task_card(&self, task: &Task) -> String {
        let gate =
            self.intent.gate_of(task).map(|(id, gate)| format!("\n{}", sheet::gate(id, gate)));
        redact::secrets(&words::printable(&(sheet::task(task) + &gate.unwrap_or_default())))
    }

    /// What the plan will ask when the task closes, while there is still time to act on it.
    pub fn closing_terms(&self, task: &Task) -> String {
        let questions = self
            .intent
            .conditions_of(task)
            .into_iter()
            .map(|(name, question)| format!("\n  {name}: {question}"));
        match questions.collect::<String>() {
            none if none.is_empty() => none,
            list => words::printable(&format!("To close it, you will answer in words:{list}")),
        }
    }

    /// The task, its purpose and what done means, for an agent that knows nothing else.
    pub fn assignment(&self, task: &Task) -> Vec<String> {
        let plan = &self.id;
        let mut parts = vec![format!(
            "You are doing one task of plan {plan}: {}",
            words::clip(&self.intent.title, 200)
        )];
        for section in [Section::Requirement, Section::Approach] {
            parts.extend(
                self.prose
                    .get(section)
                    .map(|text| format!("{}: {}", section.heading(), words::clip(text, 1000))),
            );
        }
        parts.push(self.task_card(task));
        let rules = self
            .intent
            .rules
            .iter()
            .filter(|rule| task.files.iter().any(|file| rule.applies_to(file)));
        parts.extend(rules.map(|rule| format!("Rule: {}", rule.text.trim())));
        let run = format!("`piton gate run {plan} {}`", task.gate.as_deref().unwrap_or_default());
        parts.push(match task.proof {
            Proof::Red => format!(
                "Done means: you write the test first and {run} is red; then you write the code \
                 and it is green."
            ),
            Proof::Green => format!("Done means: {run} is green, and no test was weakened."),
            Proof::Owner => {
                "Done means: the owner can look at the result and judge it. Say how.".to_owned()
            }
        });
        parts.extend(
            self.state().decisions.iter().rev().take(8).map(|text| format!("Decided: {text}")),
        );
        parts
    }

    /// All that a subagent needs, since it sees nothing of the session.
    pub fn agent_brief(&self, task: &Task) -> String {
        let (plan, id, mut parts) = (&self.id, &task.id, self.assignment(task));
        parts.extend(
            self.worktree(id)
                .map(|apart| format!("Work, and run every command, in {}", apart.dir.display())),
        );
        let questions: Vec<_> =
            self.intent.conditions_of(task).into_iter().map(|(_, question)| question).collect();
        parts.push(format!(
            "Keep to the task's files, and say so if you had to leave them. Do not commit, and do \
             not close the task.\nRecord your progress with `piton log {plan} --task {id} --what \
             \"...\"`.\nEnd with a report to the session that started you: what changed, the \
             gate's last result, and what you saw when you read the whole change. {}",
            questions.join(" ")
        ));
        redact::secrets(&parts.join("\n\n"))
    }
}

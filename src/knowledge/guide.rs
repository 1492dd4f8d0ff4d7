//! The shipped texts, by name.

use crate::{
    base::{Error, Result, shipped, words},
    state::Workspace,
};

/// Skills come last: on a host that cannot start a hidden one, this is the way to it.
pub(crate) fn text(space: &Workspace, topic: Option<&str>) -> Result<String> {
    let shelves = [
        ("Steps", shipped::GUIDES),
        ("Rules", shipped::RULES),
        ("Agents", shipped::AGENTS),
        ("Skills", shipped::SKILLS),
    ];
    let names = |texts: shipped::Texts| texts.iter().map(|entry| entry.0);
    let Some(topic) = topic else {
        return Ok(shelves
            .map(|(title, texts)| {
                format!("{title}: {}", names(texts).collect::<Vec<_>>().join(", "))
            })
            .join("\n"));
    };
    let found = shelves
        .iter()
        .find_map(|(_, texts)| shipped::find(texts, topic.trim_start_matches("piton:")))
        .ok_or_else(|| {
            Error::unusable(format!("there is no guide `{topic}`")).help(words::suggest(
                topic,
                shelves.iter().flat_map(|it| names(it.1)),
                "piton guide",
            ))
        })?;
    let flow = &space.config.workflow;
    let step = |goes_on: bool, what: &str| {
        if goes_on {
            format!("Go straight on to {what}.")
        } else {
            format!("Ask the user before you go on to {what}.")
        }
    };
    let text =
        found.body().trim().replace("(workflow.auto_plan)", &step(flow.auto_plan, "planning"));
    Ok(text.replace("(workflow.auto_verify)", &step(flow.auto_verify, "verifying")))
}

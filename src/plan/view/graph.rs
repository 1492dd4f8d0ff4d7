//! A plan's tasks as a Mermaid graph.

use std::collections::BTreeMap;

use crate::{
    base::words,
    plan::status::{Board, Status},
};

pub(super) fn graph(board: &Board) -> String {
    const COLOURS: [(Status, &str); 4] = [
        (Status::Done, "#2da44e"),
        (Status::Doing, "#0969da"),
        (Status::Stale, "#bf8700"),
        (Status::Blocked, "#cf222e"),
    ];
    let label = |text: &str| -> String {
        text.chars()
            .map(|c| {
                if c.is_alphanumeric() || " -.,:".contains(c) {
                    c.to_string()
                } else {
                    format!("#{};", u32::from(c))
                }
            })
            .collect()
    };
    // Numbers for nodes, since a task may be named `end`.
    let nodes: BTreeMap<_, _> =
        board.tasks.iter().enumerate().map(|(n, (task, _))| (&task.id, n)).collect();
    let mut lines = vec!["```mermaid".to_owned(), "graph TD".to_owned()];
    for (n, (task, status)) in board.tasks.iter().enumerate() {
        lines.push(format!(
            "  t{n}[\"{}\"]:::{status}",
            label(&format!("{}: {}", task.id, words::clip(&task.title, 50)))
        ));
        lines.extend(
            task.after
                .iter()
                .filter_map(|id| nodes.get(id))
                .map(|before| format!("  t{before} --> t{n}")),
        );
    }
    let used = COLOURS.iter().filter(|(status, _)| board.with(*status).next().is_some());
    lines.extend(
        used.map(|(status, colour)| {
            format!("  classDef {status} stroke:{colour},stroke-width:3px")
        }),
    );
    lines.push("```".to_owned());
    lines.join("\n")
}

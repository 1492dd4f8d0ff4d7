//! The parts of a payload that several hosts spell alike.

use std::path::PathBuf;

use serde_json::Value;

use super::{Audience, End, Moment, Start, Stop, Tool};

/// For hosts that have no event for a typed command: there the approval is a phrase.
pub fn prompt_or_approval(payload: &Value) -> Moment {
    let prompt = text(payload, &["prompt"]);
    match prompt.split_whitespace().take(4).collect::<Vec<_>>()[..] {
        ["piton", "approve", ref words @ ..] if words.len() <= 1 => {
            let audience =
                if super::in_agent_shell() { Audience::Unattended } else { Audience::Attended };
            Moment::Approval { words: words.concat(), audience }
        }
        _ => Moment::Prompt(prompt),
    }
}

pub fn session_start(payload: &Value) -> Moment {
    Moment::SessionStart(match payload["source"].as_str() {
        Some("resume" | "fork") => Start::Resumed,
        Some("clear") => Start::Cleared,
        Some("compact") => Start::Compacted,
        _ => Start::Fresh,
    })
}

pub fn session_end(payload: &Value) -> Moment {
    Moment::SessionEnd(if payload["reason"] == "clear" { End::Cleared } else { End::ForGood })
}

pub fn stop(payload: &Value) -> Moment {
    let mut tasks = payload["background_tasks"].as_array().into_iter().flatten();
    Moment::Stop(if tasks.any(|task| task["status"] == "running" && task["type"] != "shell") {
        Stop::Waiting
    } else if payload["stop_hook_active"] == true || payload["loop_count"].as_u64() > Some(0) {
        Stop::Again
    } else {
        Stop::First
    })
}

/// The paths that a tool's input holds under any of `keys`.
pub fn paths(input: &Value, keys: &[&str]) -> Vec<PathBuf> {
    keys.iter().filter_map(|key| input[key].as_str()).map(PathBuf::from).collect()
}

/// The first text that `input` holds under one of `keys`, or nothing.
pub fn text(input: &Value, keys: &[&str]) -> String {
    keys.iter().find_map(|key| input[key].as_str()).unwrap_or_default().to_owned()
}

pub fn search(input: &Value, path_key: &str, glob_key: &str) -> Tool {
    Tool::Search {
        path: input[path_key].as_str().unwrap_or(".").into(),
        glob: input[glob_key].as_str().map(str::to_owned),
        pattern: Some(text(input, &["pattern", "Query"]))
            .filter(|_| input["output_mode"].as_str().is_none_or(|mode| mode == "content")),
    }
}

pub fn write(files: Vec<PathBuf>, text: String) -> Tool {
    Tool::Write { files, text, removed: Vec::new(), before: None }
}

/// For a tool whose input Piton does not read.
pub fn other(name: Option<&str>) -> Tool {
    let name = name.unwrap_or_default();
    let may_write =
        ["mcp_", "MCP:", "PowerShell", "Delete"].iter().any(|start| name.starts_with(start));
    if may_write { Tool::Opaque } else { Tool::Other }
}

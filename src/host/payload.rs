//! The parts of a payload that several hosts spell alike.

use std::path::PathBuf;

use serde_json::Value;

use super::{Audience, End, Heard, Moment, Reach, Start, Stop, Tool};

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

/// At a subagent's stop.
pub fn report(payload: &Value) -> Option<Heard> {
    let [agent, message] =
        ["agent_type", "last_assistant_message"].map(|key| payload[key].as_str());
    Some(Heard::Report { agent: agent?.to_owned(), message: message?.to_owned() })
}

/// The paths that a tool's input holds under any of `keys`.
pub fn paths(input: &Value, keys: &[&str]) -> Vec<PathBuf> {
    keys.iter().filter_map(|key| input[key].as_str()).map(PathBuf::from).collect()
}

/// The first text at one of `pointers` that is not empty.
pub fn first<'p>(payload: &'p Value, pointers: &[&str]) -> Option<&'p str> {
    pointers.iter().find_map(|it| payload.pointer(it)?.as_str().filter(|it| !it.is_empty()))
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

/// A tool that is given a file's whole content under `whole`, or else a part under one of `parts`.
pub fn write(files: Vec<PathBuf>, input: &Value, whole: &[&str], parts: &[&str]) -> Tool {
    let is_whole = whole.iter().any(|key| input[key].is_string());
    let (reach, keys) = if is_whole { (Reach::Whole, whole) } else { (Reach::Part, parts) };
    let text = keys.iter().map(|key| &input[key]).find(|it| !it.is_null());
    let text = text.map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
    Tool::Write { files, text: text.unwrap_or_default(), removed: Vec::new(), before: None, reach }
}

/// After `tool` has failed. Only a command, or a tool of unknown effects, may still have written.
pub fn failure(tool: Tool) -> Moment {
    let may_have_written = tool.script().is_some() || matches!(tool, Tool::Opaque { .. });
    Moment::AfterTool(if may_have_written { tool } else { Tool::Other })
}

/// For a tool whose input Piton does not read.
pub fn other(name: Option<&str>, input: &Value) -> Tool {
    let name = name.unwrap_or_default();
    let may_write = ["mcp_", "MCP:", "Delete"].iter().any(|start| name.starts_with(start));
    if may_write {
        Tool::Opaque { name: name.to_owned(), input: input.to_string() }
    } else {
        Tool::Other
    }
}

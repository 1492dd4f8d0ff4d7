//! The parts of a payload that several hosts spell alike.

use std::path::PathBuf;

use serde_json::Value;

use super::{Audience, End, Heard, Moment, Reach, Start, Stop, Tool};
use crate::base::words::quote;

const SENT_BACK: &str = "[From Piton's stop check]";

/// For hosts that have no event for a typed command: there the approval is a phrase.
pub(super) fn prompt_or_approval(payload: &Value) -> Moment {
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

/// A stop's `reason`, for a host that hands it to the prompt's hook as if the user had typed it.
pub(super) fn sent_back(reason: &str) -> String {
    format!("{SENT_BACK}\n{reason}")
}

pub(super) fn is_sent_back(payload: &Value) -> bool {
    payload["prompt"].as_str().is_some_and(|it| it.contains(SENT_BACK))
}

pub(super) fn session_start(payload: &Value) -> Moment {
    Moment::SessionStart(match payload["source"].as_str() {
        Some("resume" | "fork") => Start::Resumed,
        Some("clear") => Start::Cleared,
        Some("compact") => Start::Compacted,
        _ => Start::Fresh,
    })
}

pub(super) fn session_end(payload: &Value) -> Moment {
    Moment::SessionEnd(if payload["reason"] == "clear" { End::Cleared } else { End::ForGood })
}

pub(super) fn stop(payload: &Value) -> Moment {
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
pub(super) fn report(payload: &Value) -> Option<Heard> {
    let [agent, message] =
        ["agent_type", "last_assistant_message"].map(|key| payload[key].as_str());
    Some(Heard::Report { agent: agent?.to_owned(), message: message?.to_owned() })
}

/// The paths that a tool's input holds under any of `keys`.
pub(super) fn paths(input: &Value, keys: &[&str]) -> Vec<PathBuf> {
    keys.iter().filter_map(|key| input[key].as_str()).map(PathBuf::from).collect()
}

/// The first text at one of `pointers` that is not empty.
pub(super) fn first<'p>(payload: &'p Value, pointers: &[&str]) -> Option<&'p str> {
    pointers.iter().find_map(|it| payload.pointer(it)?.as_str().filter(|it| !it.is_empty()))
}

/// The first text that `input` holds under one of `keys`, or nothing.
pub(super) fn text(input: &Value, keys: &[&str]) -> String {
    keys.iter().find_map(|key| input[key].as_str()).unwrap_or_default().to_owned()
}

pub(super) fn search(input: &Value, path_key: &str, glob_key: &str) -> Tool {
    let given = &input[path_key];
    let listed = given.as_array().into_iter().flatten().chain([given]);
    let paths: Vec<_> = listed.filter_map(Value::as_str).map(PathBuf::from).collect();
    let prints_lines = input["output_mode"].as_str().is_none_or(|mode| mode == "content");
    Tool::Search {
        paths: if paths.is_empty() { vec![".".into()] } else { paths },
        glob: input[glob_key].as_str().map(str::to_owned),
        pattern: prints_lines.then(|| text(input, &["pattern", "Query"])),
    }
}

/// A tool that is given a file's whole content under `whole`, or else a part under one of `parts`.
pub(super) fn write(files: Vec<PathBuf>, input: &Value, whole: &[&str], parts: &[&str]) -> Tool {
    let is_whole = whole.iter().any(|key| input[key].is_string());
    let (reach, keys) = if is_whole { (Reach::Whole, whole) } else { (Reach::Part, parts) };
    let text = keys.iter().map(|key| &input[key]).find(|it| !it.is_null());
    let text = text.map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
    Tool::Write { files, text: text.unwrap_or_default(), removed: Vec::new(), before: None, reach }
}

/// A tool that is given one patch over many files.
pub(super) fn patch(patch: &str) -> Tool {
    const ADD: &str = "*** Add File:";
    const UPDATE: &str = "*** Update File:";
    const DELETE: &str = "*** Delete File:";
    const MOVE: &str = "*** Move to:";
    let file = |line: &str| {
        [ADD, UPDATE, DELETE, MOVE]
            .iter()
            .find_map(|header| Some(line.trim_start().strip_prefix(header)?.trim().into()))
    };
    let added: Vec<_> = patch.lines().filter_map(|line| line.strip_prefix('+')).collect();
    let removed = patch
        .lines()
        .filter(|line| line.trim_start().starts_with(DELETE))
        .filter_map(file)
        .collect();
    let is_whole = [ADD, DELETE, MOVE].iter().any(|it| patch.contains(it));
    Tool::Write {
        files: patch.lines().filter_map(file).collect(),
        text: added.join("\n"),
        removed,
        before: None,
        reach: if is_whole { Reach::Whole } else { Reach::Part },
    }
}

/// A command, as it runs in the folder that `input` may name under `folder_key`.
pub(super) fn script(input: &Value, folder_key: &str, command_key: &str) -> String {
    let folder = input[folder_key].as_str().filter(|dir| !dir.is_empty());
    folder.map(|dir| format!("cd {}\n", quote(dir))).unwrap_or_default()
        + &text(input, &[command_key])
}

/// After `tool` has failed. Only a command, or a tool of unknown effects, may still have written.
pub(super) fn failure(tool: Tool) -> Moment {
    let may_have_written = tool.script().is_some() || matches!(tool, Tool::Opaque { .. });
    Moment::AfterTool(if may_have_written { tool } else { Tool::Other })
}

/// For a tool whose input Piton does not read.
pub(super) fn other(name: Option<&str>, input: &Value) -> Tool {
    let name = name.unwrap_or_default();
    let may_write = ["mcp_", "MCP:"].iter().any(|start| name.starts_with(start));
    if may_write {
        Tool::Opaque { name: name.to_owned(), input: input.to_string() }
    } else {
        Tool::Other
    }
}

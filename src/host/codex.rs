//! Codex's hook format: Claude's, except that edits arrive as one patch over many files, and that
//! an "ask" would let the tool run.

use serde_json::Value;

use super::{Decision, Moment, Printed, Tool, Verdict, Wire, claude::Claude, payload};

pub struct Codex;

impl Wire for Codex {
    fn moment(&self, name: &str, payload: &Value) -> Option<Moment> {
        let patch = payload["tool_input"]["command"]
            .as_str()
            .filter(|_| payload["tool_name"] == "apply_patch");
        match (name, patch) {
            ("PreToolUse", Some(patch)) => Some(Moment::BeforeTool(edit(patch))),
            ("PostToolUse", Some(patch)) => Some(Moment::AfterTool(edit(patch))),
            ("UserPromptSubmit", _) => Some(payload::prompt_or_approval(payload)),
            _ => Claude.moment(name, payload),
        }
    }

    fn printed(&self, payload: &Value) -> Option<Printed> {
        Some(Printed { output: payload["tool_response"].as_str()?.to_owned(), exit: None })
    }

    fn answer(&self, name: &str, verdict: &Verdict) -> Value {
        let mut verdict = verdict.clone();
        verdict.decision = verdict.denial().map_or(Decision::Proceed, Decision::Deny);
        Claude.answer(name, &verdict)
    }
}

fn edit(patch: &str) -> Tool {
    const HEADERS: [&str; 4] =
        ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
    let file = |line: &str| {
        HEADERS
            .iter()
            .find_map(|header| Some(line.trim_start().strip_prefix(header)?.trim().into()))
    };
    let added: Vec<_> = patch.lines().filter_map(|line| line.strip_prefix('+')).collect();
    let removed = patch
        .lines()
        .filter(|line| line.trim_start().starts_with(HEADERS[2]))
        .filter_map(file)
        .collect();
    Tool::Write {
        files: patch.lines().filter_map(file).collect(),
        text: added.join("\n"),
        removed,
        before: None,
    }
}

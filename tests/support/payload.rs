//! Claude's hook payloads, cut down to the fields that matter.

use serde_json::{Value, json};

pub(crate) fn event(name: &str, more: Value) -> Value {
    let mut payload = json!({ "hook_event_name": name, "session_id": "one" });
    let Value::Object(more) = more else { panic!("a payload is a table") };
    payload.as_object_mut().unwrap().extend(more);
    payload
}

pub(crate) fn start(source: &str, session: &str) -> Value {
    event("SessionStart", json!({ "source": source, "session_id": session }))
}

pub(crate) fn tool(name: &str, input: Value) -> Value {
    let mut payload = event("PreToolUse", json!({ "tool_name": name }));
    payload["tool_input"] = input;
    payload
}

pub(crate) fn bash(command: &str) -> Value {
    tool("Bash", json!({ "command": command }))
}

pub(crate) fn edit(path: &str) -> Value {
    tool("Edit", json!({ "file_path": path }))
}

pub(crate) fn edited(path: &str) -> Value {
    event("PostToolUse", json!({ "tool_name": "Edit", "tool_input": { "file_path": path } }))
}

pub(crate) fn prompt(text: &str) -> Value {
    event("UserPromptSubmit", json!({ "prompt": text }))
}

pub(crate) fn stop() -> Value {
    event("Stop", json!({ "stop_hook_active": false }))
}

pub(crate) fn approval(plan: &str) -> Value {
    let command = json!({ "command_name": "piton:approve", "command_source": "plugin", "command_args": plan });
    event("UserPromptExpansion", command)
}

/// After a shell command, as Claude tells it.
pub(crate) fn ran(command: &str, exit: i32, output: &str) -> Value {
    let mut call = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
    if exit == 0 {
        call["tool_response"] = json!({ "stdout": output, "stderr": "" });
        return event("PostToolUse", call);
    }
    call["error"] = format!("Exit code {exit}\n{output}").into();
    event("PostToolUseFailure", call)
}

pub(crate) fn of_session(session: &str, mut payload: Value) -> Value {
    payload["session_id"] = session.into();
    payload
}

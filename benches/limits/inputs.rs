//! Hooks on the largest inputs that they accept, and on larger ones.

use serde_json::{Value, json};

use super::{
    Ground,
    calls::{memory_verdict, test_output},
};
use crate::{
    memory,
    support::{payload, repository},
    timing::compare,
};

const TEN_MB: usize = 10_000_000;

/// `secret` is a value in the project's `.env`.
pub(super) fn measure(ground: &Ground, secret: &str) {
    let hooks = std::fs::read(repository().join("plugin-src/hooks/hooks.json")).unwrap();
    let hooks: Value = serde_json::from_slice(&hooks).unwrap();
    let time = |name: &str, payload: Value| {
        let event = payload["hook_event_name"].as_str().unwrap();
        let limit = hooks["hooks"][event][0]["hooks"][0]["timeout"].as_f64().unwrap();
        let hook = ground.hook("large", payload);
        let [cost] = compare(1, [&hook]);
        let share = cost.milliseconds / 1e3 / limit;
        let verdict = if share <= 0.5 { "within" } else { "OVER" };
        let memory = memory_verdict(&[memory::peak_of(hook())]);
        println!("  {name:<34} {share:6.3} of its {limit} s, {verdict} 0.5  ({memory})");
    };
    let text = test_output(TEN_MB);
    let filled = |part: &str| part.repeat(TEN_MB / part.len());
    let write =
        |text: &str| payload::tool("Write", json!({ "file_path": "a.txt", "content": text }));
    let failed = |output: &str| payload::ran("make", 1, output);

    time("before a 10 MB write", write(&text));
    let mut written = write(&text);
    written["hook_event_name"] = "PostToolUse".into();
    written["tool_response"] = json!({ "type": "create", "content": text });
    time("after it", written);
    time("before a 100 MB write", write(&text.repeat(10)));
    time("a 10 MB command", payload::bash(&format!("cat > a.txt <<E\n{text}\nE")));
    time("a 1 MB command", payload::bash(&format!("cat > a.txt <<E\n{}\nE", &text[..1_000_000])));
    time("4,000 commands in a line", payload::bash(&"cat lib/d1/m50.js; ".repeat(4000)));
    time("4,000 deletions in a line", payload::bash(&"rm lib/d1/m50.js; ".repeat(4000)));
    time("100,000 commands in a line", payload::bash(&"true; ".repeat(100_000)));
    let nested = format!("echo {}true{}", "$(".repeat(90), ")".repeat(90));
    time("a command nested 90 deep", payload::bash(&nested));
    time("a 10 MB prompt", payload::prompt(&text));
    time("10 MB of output, with a secret", failed(&format!("{text}{secret}")));
    time("10 MB of secrets", failed(&filled(&format!("{secret}\n"))));
    time("one line of 10 MB", failed(&(filled("token=a1:") + secret)));
    time("100 MB of output", failed(&text.repeat(10)));
    let numbers = json!({ "tool_name": "mcp__db__query", "tool_response": vec![0; 2_000_000] });
    time("an output of two million numbers", payload::event("PostToolUse", numbers));
}

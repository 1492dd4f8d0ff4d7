//! Outputs that are long, deep or cut short.

use serde_json::json;

use super::{KEY, MARK, project};
use crate::support::{
    Output, PITON,
    payload::{event, ran},
};

#[test]
fn a_secret_is_masked_once_wherever_it_stands_in_a_long_line() {
    let project = project();
    for before in [(256 << 10) - KEY.len(), (256 << 10) - 9, 256 << 10] {
        let line =
            |middle: &str| format!("{}{middle}{}", " ".repeat(before), ", more".repeat(9000));
        assert!(project.shown(&line(KEY)) == line(MARK), "after {before} bytes");
    }
}

#[test]
fn what_cannot_be_checked_is_left_out() {
    let project = project();
    let huge = format!("{}{KEY}", " ".repeat(13 << 20));
    insta::assert_snapshot!(project.shown(&huge), @"[Piton left this text out: it is too large to check for secrets. Ask for a smaller part.]");
    let deep = (0..200).fold(json!(KEY), |inner, _| json!([inner]));
    let mut long = vec![json!(0); 200_000];
    long.push(KEY.into());
    for part in [deep, long.into()] {
        let response = json!({ "part": part, "after": "the end" });
        let used = json!({ "tool_name": "mcp__db__query", "tool_response": response });
        let answer = project.hook("claude", &event("PostToolUse", used));
        answer.says("left out part").says("the end").never_says(KEY);
    }
    project.hook("claude", &ran("./script", 1, &huge));
    project.hook("claude", &event("PostToolBatch", json!({}))).says("too much to check");
}

#[test]
fn half_a_character_does_not_stop_masking() {
    let project = project();
    let payload = ran("./script", 0, &format!("HALF {KEY} WHOLE")).to_string();
    let payload = payload.replace("HALF", r"\ud83d").replace("WHOLE", r"\ud83d\ude00 \\ud83d");
    let answer = Output::of(project.command(PITON).args(["hook", "claude"]), payload.as_bytes());
    answer.says(&format!("\u{fffd} {MARK} \u{1f600} \\\\ud83d")).never_says(KEY);
}

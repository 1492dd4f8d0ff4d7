//! Odd payloads and odd places: no panic, no hang, no wrong root.

use serde_json::json;

use super::project;
use crate::support::{
    Output, PITON, Project,
    payload::{bash, edited, event, prompt, start, stop, tool},
};

#[test]
fn huge_and_deep_input_gets_an_answer() {
    let project = project();
    let big = "x".repeat(50 << 20);
    assert_eq!(
        project.ruling(&tool("Write", json!({ "file_path": ".env", "content": big }))),
        "deny"
    );
    assert_eq!(project.ruling(&bash(&big)), "ask");
    assert_eq!(project.ruling(&bash("cat .env; echo 18446744073>log")), "deny");
    for (open, close) in [
        ("$(", ")"),
        ("( ", " )"),
        ("{ ", "; }"),
        ("if ", "; then :; fi"),
        ("${a:-", "}"),
        ("sh -c ", ""),
    ] {
        for depth in [10, 90, 20_000] {
            let script =
                format!("echo {}true{}; cat .env", open.repeat(depth), close.repeat(depth));
            assert_ne!(project.ruling(&bash(&script)), "allow", "{open} {depth}");
        }
    }
}

#[test]
fn what_is_too_large_to_check_goes_to_the_user() {
    let project = project();
    let write = |text: String| tool("Write", json!({ "file_path": "a.txt", "content": text }));
    assert_eq!(project.ruling(&write("x".repeat(10 << 20))), "allow");
    assert_eq!(project.ruling(&write("x".repeat(13 << 20))), "ask");
    let deep = (0..200).fold(json!(1), |inner, _| json!([inner]));
    assert_eq!(project.ruling(&tool("mcp__db__query", deep)), "ask");
    let long_text = format!("cat > a.txt <<'END'\n{}END", "a; b | c\n".repeat(20_000));
    assert_eq!(project.ruling(&bash(&long_text)), "allow");
    let doubling = format!("a=text; {}", "a=$a$a; ".repeat(60));
    project.rules("ask", &format!("{doubling}\necho{}", " a".repeat(30_000)));
    let late_mention = format!("{}@.env", "@someone ".repeat(1000));
    project.hook("claude", &prompt(&late_mention)).says("without the `@`");
    project.hook("claude", &prompt(&"x".repeat(13 << 20))).says("block").says("over 12 MB");
}

#[test]
fn deep_powershell_and_endless_aliases_get_an_answer() {
    let project = project();
    for (open, close) in
        [("$(", ")"), ("& { ", " }"), ("\"$(", ")\""), ("1 + ", ""), ("-not ", ""), ("gi a | ", "")]
    {
        for depth in [10, 90, 20_000] {
            let script =
                format!("{}1{}\nGet-Content .env", open.repeat(depth), close.repeat(depth));
            let ruling = project.ruling(&tool("PowerShell", json!({ "command": script })));
            assert_ne!(ruling, "allow", "{open} {depth}");
        }
    }
    project.file("src/app.js", "2\n").git("config alias.again '!git again more'");
    let piped = "git ls-files -m".to_owned() + &" | sort".repeat(4000) + " | xargs rm";
    let nested = "uv run --a ".repeat(200) + "true; git reset --hard";
    project.rules(
        "ask",
        &format!("git again; git reset --hard\nf() {{ f; f; }}; f; rm -r src\n{piped}\n{nested}"),
    );
}

#[test]
fn fields_of_the_wrong_type_and_bytes_that_are_not_text() {
    let project = project();
    for name in ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop", "SessionStart"] {
        let odd = json!({ "tool_name": "Bash", "tool_input": [1], "prompt": {}, "cwd": 7, "session_id": "../../x", "background_tasks": "x" });
        project.hook("claude", &event(name, odd)).never_says("skipped");
        project
            .hook("claude", &event(name, json!({ "cwd": project.path("gone/away") })))
            .never_says("skipped");
    }
    let payload = b"{\"hook_event_name\":\"PreToolUse\",\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"echo \xff; cat .env\"}}";
    Output::of(project.command(PITON).args(["hook", "claude"]), payload).ok().says("deny");
}

#[test]
fn no_git_and_no_commits() {
    for has_git in [false, true] {
        let project = Project::new().approvals_off();
        if has_git {
            project.git("init -q");
        }
        project
            .file("app.sh", "true\n")
            .file("test.sh", "sh app.sh\n")
            .hook("claude", &start("startup", "one"));
        project.rules("ask", "rm app.sh");
        project.hook("claude", &prompt("Go"));
        project.file("app.sh", "false\n").hook("claude", &edited("app.sh")).never_says("skipped");
        project.hook("claude", &stop()).says("`sh test.sh` is red").says("block");
        assert!(!project.has(".piton"));
    }
}

#[test]
fn a_submodule_and_a_worktree_are_checked_as_themselves() {
    let project = Project::new().approvals_off();
    let library = project.sibling("library");
    library
        .file("app.sh", "true\n")
        .file("test.sh", "echo IN-LIBRARY; sh app.sh\n")
        .commit("Start");
    project
        .file("app.sh", "true\n")
        .file("test.sh", "echo IN-$(basename \"$PWD\"); sh app.sh\n")
        .commit("Start");
    project.git("-c protocol.file.allow=always submodule add -q ../library vendored");
    project.commit("Add it").git("worktree add -q ../side");
    project.hook("claude", &start("startup", "one"));
    project.file("vendored/app.sh", "false\n").hook("claude", &edited("vendored/app.sh"));
    project.hook("claude", &stop()).says("IN-LIBRARY").never_says("IN-my");
    project.rules("ask", "git -C vendored reset --hard\nrm -rf vendored/app.sh");

    let side = project.sibling("side");
    side.hook("claude", &start("startup", "two"));
    side.file("app.sh", "false\n")
        .hook("claude", &event("Stop", json!({ "session_id": "two" })))
        .says("IN-side");
    side.rules("ask", "git reset --hard");
    project.rules("allow", "git reset --hard");
}

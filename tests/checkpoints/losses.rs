//! What the user and the agent are told.

use serde_json::json;

use super::{NOTES, pause, project};
use crate::support::{
    Project,
    payload::{bash, event, of_session, ran, stop, tool},
};

const SCRIPT: &str = "perl -MFile::Path -e 'rmtree(\"photos\")'";

#[test]
fn what_a_command_destroys_is_told_and_comes_back() {
    for command in [
        SCRIPT,
        "mv src/lib.txt notes.md",
        "git show HEAD:a > a",
        ": > notes.md",
        "git reset -q --hard && git clean -qfd",
    ] {
        let project = project();
        let before = project.snapshot(".");
        let line = project.call(command).restore_line();
        project.next_hook().says_nothing();
        project.piton(&line).ok();
        project.git("checkout -- src");
        assert_eq!(project.snapshot("."), before, "{command}");
    }
}

#[test]
fn the_notice_names_the_command_the_files_and_the_way_back() {
    assert_eq!(
        project().call("rm -r photos; echo new > notes.md").notice(),
        "Piton: `rm -r photos; echo new > notes.md` deleted photos/1.jpg, photos/trip/2 é.jpg, and \
         overwrote notes.md, with uncommitted work that this session did not write. If that was not \
         meant, this brings it back: piton restore --at 1 notes.md photos"
    );
}

#[test]
fn file_tools_and_mcp_tools_are_covered() {
    let project = project();
    let write = tool("Write", json!({ "file_path": "a", "content": "one\ntwo\nmine\n" }));
    project
        .use_tool("claude", write, || _ = project.file("a", "one\ntwo\nmine\n"))
        .says("overwrote a,");
    let patch = json!({ "command": "*** Begin Patch\n*** Delete File: notes.md\n*** End Patch\n" });
    project
        .use_tool("codex", tool("apply_patch", patch), || _ = project.remove("notes.md"))
        .says("deleted notes.md");
    project
        .use_tool("claude", tool("mcp__files__remove", json!({})), || _ = project.remove("photos"))
        .says("`mcp__files__remove` deleted");
    project.piton("restore a notes.md photos").ok();
    assert_eq!([project.read("a"), project.read("notes.md")], ["one\ntwo\nthree by hand\n", NOTES]);
    assert!(project.has("photos/1.jpg"));
}

#[test]
fn work_that_is_still_somewhere_is_no_loss() {
    for command in [
        "mv photos pictures",
        "git add -A && git commit -qm Save && git rm -qr photos",
        "git stash -qu",
        "git checkout -qb other && git add -A && git commit -qm Save && git checkout -q main",
        "sed -i 's/three by hand/3/' a",
        "echo more >> notes.md",
        "tr -s ' ' '\\n' < notes.md > t && mv t notes.md",
        "echo photos >> .gitignore",
        "rm -r src",
    ] {
        let answer = project().call(command);
        assert_eq!(answer.text(), "", "{command}");
    }
    let project = project();
    project.call("mv src lib").says_nothing();
    project.call("mv lib src").says_nothing();
    let edit =
        tool("Edit", json!({ "file_path": "a", "old_string": "three by hand", "new_string": "3" }));
    project
        .use_tool("claude", edit, || _ = project.replace("a", "three by hand", "3"))
        .says_nothing();
}

#[test]
fn only_other_peoples_work_is_told_and_each_file_once() {
    let project = project();
    project.call("mkdir out2; echo draft > out2/draft; echo changed > src/lib.txt").says_nothing();
    project.use_tool(
        "claude",
        tool("Write", json!({ "file_path": "mine.txt", "content": "x y" })),
        || _ = project.file("mine.txt", "x y"),
    );
    // As a formatter would, at a stop.
    pause();
    project.file("mine.txt", "x\ny\n").prompted();
    project.call("rm -r out2 mine.txt; git checkout -q src").says_nothing();

    project
        .call("echo a line >> notes.md; mkdir new; mv notes.md new/; cp photos/1.jpg copy.jpg")
        .says_nothing();
    project.call("rm -r new").says("deleted new/notes.md");
    project.piton("restore new").ok();
    project.call("rm -r new").says_nothing();

    // The user's own deletion.
    pause();
    project.remove("photos").prompted().next_hook().says_nothing();
    project.piton("restore").says("deleted: photos/1.jpg");

    project.hook("claude", &of_session("two", bash("./write")));
    project
        .file("theirs.txt", "Another session's.\n")
        .hook("claude", &of_session("two", ran("./write", 0, "")));
    project.call("rm theirs.txt").says("deleted theirs.txt");
}

#[test]
fn a_save_during_the_turn_is_kept_before_a_call_that_names_the_file() {
    let project = project();
    project.file("notes.md", "Saved just now.\n");
    pause();
    let line = project.call("echo gone > notes.md").restore_line();
    project.piton(&line).ok();
    assert_eq!(project.read("notes.md"), "Saved just now.\n");
}

#[test]
fn so_is_one_before_any_deletion() {
    let project = project();
    std::thread::sleep(std::time::Duration::from_millis(1100));
    project.file("photos/trip/late.txt", "Saved just now.\n");
    pause();
    project.piton(&project.call(SCRIPT).restore_line()).ok();
    assert!(project.has("photos/trip/late.txt"));
}

#[test]
fn the_line_for_many_files_brings_back_only_those() {
    let project = project();
    (0..30).for_each(|n| {
        _ = project.file(&format!("d{n}/f"), format!("f {n}")).file(&format!("d{n}/g"), "g");
    });
    let line = project.prompted().call("rm d*/f; echo more >> a").restore_line();
    assert_eq!(line, "restore --at 2");
    project.piton(&line).ok();
    assert!(project.has("d29/f") && project.read("a").ends_with("more\n"));
}

#[test]
fn what_befalls_an_ignored_secret_file_is_told() {
    let project = project();
    project.file(".git/info/exclude", ".env\n").file(".env", "KEY=made-up-value-1\n").prompted();
    project
        .call("printf 'KEY=[piton-%s:KEY]' masked > .env")
        .says("wrote a secret's mark into .env");
    project.call("rm .env").says("There is no copy of .env (it is secret)");
}

#[test]
fn a_loss_in_the_turns_last_call_sends_the_agent_back_once() {
    // The host reports the end of one call, and not of the other.
    for has_ended in [true, false] {
        let project = project();
        project.hook("claude", &bash(SCRIPT));
        project.sh(SCRIPT).ok();
        if has_ended {
            project.hook("claude", &ran(SCRIPT, 1, ""));
        }
        let answer = project.hook("claude", &stop()).blocks().json();
        for told in [&answer["reason"], &answer["systemMessage"]] {
            assert!(told.as_str().unwrap().contains("piton restore --at 1 photos"), "{answer}");
        }
        project.hook("claude", &stop()).lets_go();
    }
}

#[test]
fn gemini_hears_it_after_its_next_tool() {
    let project = project();
    let call = |name, command| {
        event(
            name,
            json!({ "tool_name": "run_shell_command", "tool_input": { "command": command } }),
        )
    };
    project.hook("gemini", &call("BeforeTool", SCRIPT));
    project.sh(SCRIPT).ok();
    project.hook("gemini", &call("AfterTool", SCRIPT));
    project
        .settle()
        .hook("gemini", &call("BeforeTool", "./next"))
        .says("systemMessage")
        .never_says("additionalContext");
    project
        .hook("gemini", &call("AfterTool", "./next"))
        .says("additionalContext")
        .says("deleted photos")
        .never_says("systemMessage");
}

#[test]
fn a_mark_that_a_script_wrote_is_reported_with_its_way_back() {
    let project = Project::new();
    project.file("settings.py", "KEY = 'made-up-value-1'\nDEBUG = 0\n").commit("Start").prompted();
    let line = project
        .call("printf \"KEY = '[piton-%s:KEY]'\\nDEBUG = 1\\n\" masked > settings.py")
        .says("wrote a secret's mark into settings.py")
        .restore_line();
    project.piton(&line).ok();
    assert_eq!(project.read("settings.py"), "KEY = 'made-up-value-1'\nDEBUG = 0\n");
}

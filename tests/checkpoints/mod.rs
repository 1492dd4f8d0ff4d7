//! Checkpoints and `piton restore`. Every command here runs on files that its test made.

mod limits;
mod losses;
mod random;
mod restoring;

use std::{thread::sleep, time::Duration};

use serde_json::{Value, json};

use crate::support::{
    Output, Project,
    payload::{bash, prompt, ran, tool},
};

const NOTES: &str = "A first thought.\r\nAnd a second one.\r\n";

/// A committed project with uncommitted work, in the first turn of a session.
fn project() -> Project {
    let project = Project::new();
    project
        .file(".gitignore", "*.log\n")
        .file("a", "one\ntwo\n")
        .file("src/lib.txt", "lib\n")
        .commit("Start");
    project.append("a", "three by hand\n").file("notes.md", NOTES);
    project.file("photos/1.jpg", [0, 255, 13, 10, 1]).file("photos/trip/2 é.jpg", [0, 255, 10, 1]);
    // All that these tests ask of Perl, which a machine may lack.
    project.script("../home dir/bin/perl", "#!/bin/sh\nrm -r photos\n");
    project.prompted();
    project
}

/// Longer than the tick of the clock that files get their times from.
fn pause() {
    sleep(Duration::from_millis(25));
}

impl Project {
    fn prompted(&self) -> &Self {
        pause();
        self.hook("claude", &prompt("Go on."));
        self.settle()
    }

    /// Runs `command` between its hooks, whatever the guards say. Returns the next hook's answer.
    fn call(&self, command: &str) -> Output {
        self.hook("claude", &bash(command));
        let output = self.sh(command).ok();
        self.hook("claude", &ran(command, 0, &output.text()));
        self.next_hook()
    }

    /// The same for a tool that is not the shell. `effect` does what the tool would.
    fn use_tool(&self, host: &str, mut call: Value, effect: impl FnOnce()) -> Output {
        self.hook(host, &call);
        effect();
        call["hook_event_name"] = "PostToolUse".into();
        self.hook(host, &call);
        self.next_hook()
    }

    fn next_hook(&self) -> Output {
        self.settle().hook("claude", &tool("Read", json!({ "file_path": "a" })))
    }

    /// Every file in the user's state folder.
    fn stored(&self) -> Vec<Vec<u8>> {
        let state = self.settle().home.join(".local/state/piton");
        self.snapshot(state.to_str().unwrap()).into_values().map(|it| it.0).collect()
    }

    fn copies_of(&self, content: impl AsRef<[u8]>) -> usize {
        self.stored().iter().filter(|it| *it == content.as_ref()).count()
    }
}

impl Output {
    /// The one notice that both the user and the model get.
    #[track_caller]
    fn notice(&self) -> String {
        let answer = self.json();
        assert_eq!(answer["systemMessage"], answer["hookSpecificOutput"]["additionalContext"]);
        answer["systemMessage"].as_str().unwrap().to_owned()
    }

    /// The arguments of the line that it gives.
    #[track_caller]
    fn restore_line(&self) -> String {
        self.notice().split_once(": piton ").unwrap().1.to_owned()
    }
}

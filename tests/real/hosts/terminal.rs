//! The interactive Claude Code, under tmux.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::json;

use super::{
    client::{Client, Session},
    model::Turn,
};
use crate::support::Output;

/// Only a hung client takes this long.
const GIVE_UP: Duration = Duration::from_mins(2);

pub(super) struct Terminal<'c>(&'c Client);

impl<'c> Terminal<'c> {
    pub(super) fn open(claude: &'c Client) -> Self {
        let flags = ["--permission-mode=default", "--allowedTools=Read,Write,Edit,Bash,Agent"];
        Self::with_flags(claude, &flags)
    }

    pub(super) fn with_flags(claude: &'c Client, flags: &[&str]) -> Self {
        let project = &claude.project;
        let file = project.home.join(".claude.json");
        let mut settings = project.json(file.to_str().unwrap());
        settings["hasCompletedOnboarding"] = true.into();
        settings["customApiKeyResponses"] = json!({ "approved": ["scripted"] });
        settings["projects"] =
            json!({ project.root.to_str().unwrap(): { "hasTrustDialogAccepted": true } });
        std::fs::write(file, settings.to_string()).unwrap();

        let (terminal, client) = (Self(claude), claude.command());
        let mut tmux = terminal.tmux(&["new-session", "-d", "-x", "160", "-y", "120"]);
        tmux.envs(client.get_envs().filter_map(|(name, value)| Some((name, value?))));
        // Or an agent and its session would take each other's turns.
        tmux.env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
        tmux.arg(client.get_program()).args(flags);
        Output::of(&mut tmux, b"").ok();
        terminal.wait_for("❯");
        terminal
    }

    fn tmux(&self, args: &[&str]) -> std::process::Command {
        let mut tmux = self.0.project.command("tmux");
        tmux.args(["-u", "-S"]).arg(self.0.project.home.join("tmux")).args(args);
        tmux
    }

    pub(super) fn screen(&self) -> Output {
        Output::of(&mut self.tmux(&["capture-pane", "-p", "-J", "-S", "-500"]), b"")
    }

    #[track_caller]
    pub(super) fn wait_for(&self, text: &str) {
        let start = Instant::now();
        while !self.screen().stdout.contains(text) {
            assert!(
                start.elapsed() < GIVE_UP,
                "no {text:?} on the screen:\n{}",
                self.screen().text()
            );
            sleep(Duration::from_millis(100));
        }
    }

    pub(super) fn enter(&self, line: &str) {
        Output::of(&mut self.tmux(&["send-keys", "-l", line]), b"").ok();
        self.wait_for(line);
        // An Enter that follows at once is taken for part of a paste.
        sleep(Duration::from_millis(500));
        Output::of(&mut self.tmux(&["send-keys", "Enter"]), b"").ok();
    }

    /// Picks `option` in a dialog, by its number.
    pub(super) fn choose(&self, option: &str) {
        self.wait_for(option);
        let screen = self.screen().stdout;
        let line = screen.lines().rfind(|it| it.contains(option)).unwrap();
        let number = line.matches(char::is_numeric).next().unwrap();
        // A dialog ignores keys in its first moment.
        sleep(Duration::from_secs(1));
        Output::of(&mut self.tmux(&["send-keys", number]), b"").ok();
    }

    /// Types `line`, lets the model play `turns`, and waits until it has said `last_words`.
    #[track_caller]
    pub(super) fn turn(
        &self,
        line: &str,
        turns: impl IntoIterator<Item = Turn>,
        last_words: &str,
    ) -> Session {
        self.0.model.script(turns.into_iter().chain([Turn::Say(last_words.into())]));
        self.enter(line);
        self.wait_for(last_words);
        assert!(self.0.model.is_through());
        Session { output: self.screen(), requests: self.0.model.requests() }
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        Output::of(&mut self.tmux(&["kill-server"]), b"");
    }
}

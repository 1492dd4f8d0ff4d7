use std::{
    io::Write,
    process::{Command, Stdio},
};

use regex_lite::Regex;
use serde_json::Value;

/// What differs from run to run, and what stands for it in a snapshot.
const UNSTEADY: [(&str, &str); 5] = [
    (r#"(?:[A-Z]:)?[/\\][^\s"'`]*\.tmp\w{6}"#, "[scratch]"),
    (r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?(?:\.\d+)?Z?)?", "[date]"),
    (r"\b\d\d:\d\d(?::\d\d)?\b", "[time]"),
    (r"\b\d+(?:\.\d+)? m?s\b", "[duration]"),
    (r"\b[0-9a-f]{7,64}\b", "[hash]"),
];

fn pinned(text: &str) -> String {
    UNSTEADY.iter().fold(text.to_owned(), |text, (pattern, mark)| {
        Regex::new(pattern).unwrap().replace_all(&text, *mark).into_owned()
    })
}

/// What a finished command printed. The assertions chain.
#[derive(Debug, Clone)]
pub(crate) struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Output {
    pub(crate) fn of(command: &mut Command, stdin: &[u8]) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            piped.spawn().unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}"));
        let mut input = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || input.write_all(stdin));
            child.wait_with_output().unwrap().into()
        })
    }

    pub(crate) fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// All that it printed, for a snapshot.
    pub(crate) fn pinned(&self) -> String {
        pinned(&self.text())
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}", self.text());
        self
    }

    #[track_caller]
    pub(crate) fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub(crate) fn says(self, needle: &str) -> Self {
        assert!(self.text().contains(needle), "no {needle:?} in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub(crate) fn never_says(self, needle: &str) -> Self {
        assert!(!self.text().contains(needle), "{needle:?} in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub(crate) fn says_nothing(self) -> Self {
        assert_eq!(self.text(), "");
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON:\n{}", self.text()))
    }
}

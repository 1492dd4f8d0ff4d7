//! One thing that is wrong with a change, and all that was found of it.

use std::fmt;

use serde::Serialize;

use crate::{base::RelPath, checks::probes::Held};

/// In the order in which they are shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Broken,
    ChangedToPass,
    Gone,
    Silenced,
    Faked,
    NotHeld,
    /// A file that the regression gate or the ratchet wants a test for.
    Untested,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub file: Option<RelPath>,
    pub line: Option<usize>,
    /// The test or function that it is about, by its own name.
    pub name: Option<String>,
    /// What was seen, as one sentence without its place and its full stop.
    pub text: String,
    /// It is listed, and counts against nobody.
    pub is_note: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Findings {
    pub list: Vec<Finding>,
    /// What could not be looked into, each with its reason.
    pub unchecked: Vec<String>,
    /// What the probes came to. `None` if there was nothing to probe.
    pub held: Option<Held>,
}

impl Finding {
    pub fn new(kind: Kind, text: String) -> Self {
        Self { kind, file: None, line: None, name: None, text, is_note: false }
    }

    pub fn at(self, file: &RelPath, line: Option<usize>) -> Self {
        Self { file: Some(file.clone()), line, ..self }
    }

    pub fn about(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    pub fn into_note(self) -> Self {
        Self { is_note: true, ..self }
    }

    /// What an answer to it is filed under.
    pub fn subject(&self) -> &str {
        self.name.as_deref().or(self.file.as_deref()).unwrap_or("tests")
    }

    /// Whether an answer about `subject`, a test, a function or a file, is one to this.
    pub fn is_about(&self, subject: &str) -> bool {
        let (file, name) = subject.split_once("::").unwrap_or((subject, subject));
        let is_file = self.file.as_ref().is_some_and(|it| **it == *file || it.name() == file);
        let is_named = self.subject() == subject || self.subject() == name && is_file;
        is_named || is_file && file == subject
    }

    /// What tells it from other findings, while lines move and values change.
    pub fn key(&self) -> String {
        let file = self.file.as_deref().unwrap_or_default();
        format!("{} {file} {}", self.kind, self.name.as_ref().unwrap_or(&self.text))
    }

    /// Its kind and its text.
    pub fn saying(&self) -> String {
        format!("{}: {}", self.kind, self.text)
    }

    /// As in `tests/a.py:3`.
    pub fn place(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        Some(self.line.map_or_else(|| file.to_string(), |line| format!("{file}:{line}")))
    }
}

impl Findings {
    /// Those that are more than notes.
    pub(crate) fn open(&self) -> impl Iterator<Item = &Finding> {
        self.list.iter().filter(|it| !it.is_note)
    }

    /// Takes in those of `more` that are about something else than the ones it has.
    pub(crate) fn add_news(&mut self, mut more: Self) {
        more.list.retain(|new| !self.open().any(|it| it.subject() == new.subject()));
        more.unchecked.retain(|it| !self.unchecked.contains(it));
        self.add(more);
    }

    /// Whether the probes show that tests hold all of the changed code.
    pub(crate) fn is_held(&self) -> bool {
        self.held.is_some_and(|it| it.is_complete())
    }

    pub(crate) fn add(&mut self, more: Self) {
        self.list.extend(more.list);
        self.unchecked.extend(more.unchecked);
        self.held = more.held.or(self.held.take());
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Broken => "Broken",
            Self::ChangedToPass => "Changed to pass",
            Self::Gone => "Gone",
            Self::Silenced => "Silenced",
            Self::Faked => "Faked",
            Self::NotHeld => "Not held",
            Self::Untested => "Untested",
        })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.saying())?;
        self.place().map_or(Ok(()), |place| write!(f, " ({place})"))
    }
}

//! A fault in a file that a user wrote, and the ways to show it.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::Serialize;

use super::{Location, github};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub location: Option<Location>,
    pub severity: Severity,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub code: &'static str,
    pub message: String,
    pub help: Option<String>,
    /// Only where there is one right way.
    #[serde(skip)]
    pub repair: Option<Box<Repair>>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Repair {
    /// `old` starts on the finding's line.
    Replace {
        old: String,
        new: String,
    },
    /// Each of these two names its file.
    Executable(String),
    UnixLineEnds(String),
}

impl Repair {
    pub fn replace(old: impl Into<String>, new: impl Into<String>) -> Self {
        Self::Replace { old: old.into(), new: new.into() }
    }
}

impl Finding {
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            location: None,
            severity: Severity::Error,
            code,
            message: message.into(),
            help: None,
            repair: None,
        }
    }

    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    pub fn at(self, location: Location) -> Self {
        Self { location: Some(location), ..self }
    }

    pub fn help(self, fix: impl Into<String>) -> Self {
        Self { help: Some(fix.into()), ..self }
    }

    pub fn repair(self, repair: impl Into<Option<Repair>>) -> Self {
        Self { repair: repair.into().map(Box::new), ..self }
    }

    pub fn into_error(self) -> Self {
        Self { severity: Severity::Error, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The workflow command that GitHub Actions turns into an annotation.
    pub fn github(&self) -> String {
        let level = if self.is_error() { github::Level::Error } else { github::Level::Warning };
        let place = self.location.iter().flat_map(|at| {
            [
                ("file", at.file.clone()),
                ("line", at.line.to_string()),
                ("col", at.column.to_string()),
            ]
        });
        let properties: Vec<_> = place.chain([("title", self.code.to_owned())]).collect();
        let help = self.help.as_ref().map_or_else(String::new, |help| format!("\n{help}"));
        github::annotation(level, &properties, &format!("{}{help}", self.message))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        // Only a secondary title may run over several lines.
        let mut title = match self.location {
            Some(_) => level.primary_title(&self.message),
            None => level.secondary_title(&self.message),
        };
        if !self.code.is_empty() {
            title = title.id(self.code);
        }
        let snippet = self.location.as_ref().map(|at| {
            Snippet::source(&at.excerpt)
                .path(&at.file)
                .line_start(at.line)
                .annotation(AnnotationKind::Primary.span(at.underline.0..at.underline.1))
        });
        f.write_str(&Renderer::plain().render(&[Group::with_title(title).elements(snippet)]))?;
        self.help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

//! Formatters and linters, and how to tell that a project uses one.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use super::{Folder, Language, files, launch::NO_INSTALLS};
use crate::base::{RelPath, pattern, process};

/// In arguments, `FILE` stands for the file's path and `PACKAGE` for its folder. A language can add
/// such words.
pub struct Tool {
    pub name: &'static str,
    pub(super) program: &'static str,
    /// A project uses it if a folder above the file has one of these files, or if it is `file:text`
    /// and that file holds the text. With none, having the program is enough.
    pub(super) signs: &'static [&'static str],
    pub(super) loads: Loads,
    /// Reads the file's text, and prints it formatted.
    pub format: Option<&'static str>,
    pub lint: Option<Lint>,
    /// Reads the file's text, and prints it with safe fixes.
    pub fix: Option<&'static str>,
}

/// Whether a tool runs code that the project supplies, wherever the program itself is from.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Loads {
    Nothing,
    ProjectCode,
    /// Only in a project that shows one of these signs.
    ProjectCodeIf(&'static [&'static str]),
}

#[derive(Debug, Clone, Copy)]
pub struct Lint {
    pub arguments: &'static str,
    pub subject: Subject,
    /// The remarks in its output about the file at a path.
    pub read: fn(&str, &str) -> Vec<Remark>,
    /// The text in what a fixing run printed.
    pub fixed: fn(String) -> Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// Any text, so also the file as it was before.
    Input,
    Disk,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub line: usize,
    pub message: String,
}

impl Tool {
    pub(super) const fn named(name: &'static str) -> Self {
        Self {
            name,
            program: name,
            signs: &[],
            loads: Loads::Nothing,
            format: None,
            lint: None,
            fix: None,
        }
    }
}

impl Lint {
    /// For a linter that prints `file:line:column: message`.
    pub(super) const fn by_line(arguments: &'static str, subject: Subject) -> Self {
        Self { arguments, subject, read: by_line, fixed: Some }
    }
}

fn by_line(output: &str, path: &str) -> Vec<Remark> {
    let remark = |line: &str| {
        let (place, message) = line.trim_start_matches("vet: ").split_once(": ")?;
        let [_, number, file] = place.rsplitn(3, ':').collect::<Vec<_>>()[..] else { return None };
        let is_ours = file == "-" || path.ends_with(file.trim_start_matches("./"));
        let line = number.parse().ok()?;
        is_ours.then(|| Remark { line, message: message.replace(" [*]", "") })
    };
    output.lines().filter_map(remark).collect()
}

/// A tool that this project uses for one file, and that is installed.
pub(crate) struct Found {
    pub tool: &'static Tool,
    /// The arguments with which it formats, if it is the project's formatter.
    pub format: Option<&'static str>,
    /// The name under which it needs the user's approval, if it does.
    pub approval_name: Option<String>,
    language: Language,
    program: PathBuf,
    dir: PathBuf,
    file: PathBuf,
}

pub(crate) fn for_file(root: &Path, file: &RelPath) -> Vec<Found> {
    let Some(language) = files::language_of(file) else { return Vec::new() };
    let own = Folder::new(root, &file.parent());
    let showing =
        |signs: &[&str]| own.upwards().find(|it| signs.iter().any(|sign| shows(it, sign)));
    let mut found = Vec::new();
    let mut has_formatter = false;
    for tool in language.profile().tools {
        let home = if tool.signs.is_empty() { Some(own.clone()) } else { showing(tool.signs) };
        let Some(home) = home else { continue };
        // A formatter that is not installed still keeps another one's style out of the project.
        let format = if has_formatter { None } else { tool.format };
        has_formatter |= format.is_some();
        let installed = own.installed(tool.program).map(|it| it.under(root));
        let Some(program) = installed.or_else(|| process::which(tool.program)) else { continue };
        let loads_code = match tool.loads {
            Loads::Nothing => false,
            Loads::ProjectCode => true,
            Loads::ProjectCodeIf(signs) => showing(signs).is_some(),
        };
        let approval_name = match RelPath::between(root, &program) {
            Some(path) => Some(path.to_string()),
            None if loads_code => Some(tool.name.to_owned()),
            None => None,
        };
        if format.is_some() || tool.lint.is_some() {
            let dir = home.path();
            let file = file.under(root);
            found.push(Found { tool, format, approval_name, language, program, dir, file });
        }
    }
    found
}

fn shows(folder: &Folder, sign: &str) -> bool {
    if sign.contains(':') {
        return folder.shows(sign);
    }
    pattern::without_braces(sign).iter().flatten().any(|name| folder.has(name))
}

impl Found {
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.program);
        for argument in arguments.split_whitespace() {
            match (argument, self.language.tool_argument(argument, &self.dir)) {
                ("FILE", _) => command.arg(&self.file),
                ("PACKAGE", _) => command.arg(self.file.parent().unwrap_or(&self.dir)),
                (_, value) => command.arg(value.as_deref().unwrap_or(argument)),
            };
        }
        command.current_dir(&self.dir).envs(NO_INSTALLS);
        command
    }
}

//! A project's command on its way to the shell. Each language adds what its tools need.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use super::{all, steps};
use crate::base::{github, process, shell::Call};

/// Keeps toolchain managers from fetching anything, for the tools that run after an edit.
pub(crate) const NO_INSTALLS: [(&str, &str); 3] =
    [("RUSTUP_AUTO_INSTALL", "0"), ("GOTOOLCHAIN", "local"), ("COREPACK_ENABLE_NETWORK", "0")];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Site {
    Live,
    /// With its copies of the package folders that the live project has outside itself.
    Copy(Vec<PathBuf>),
}

#[derive(Clone)]
pub struct Launch<'a> {
    pub root: &'a Path,
    pub site: Site,
    pub steps: Vec<Call>,
    line: String,
    /// Those that differ from this process's own.
    variables: BTreeMap<OsString, OsString>,
    withheld: Vec<String>,
}

impl<'a> Launch<'a> {
    pub fn new(
        line: &str,
        root: &'a Path,
        site: Site,
        variables: BTreeMap<OsString, OsString>,
    ) -> Self {
        let steps = steps::of(line, root);
        let mut launch =
            Self { root, site, steps, line: line.to_owned(), variables, withheld: Vec::new() };
        // It keeps test runners out of their watch modes.
        launch.set("CI", "1");
        all().for_each(|language| language.prepare(&mut launch));
        launch
    }

    pub fn reporting_to(&self, reports: &Path) -> Self {
        let mut launch = self.clone();
        all().for_each(|language| language.ask_for_reports(&mut launch, reports));
        launch
    }

    pub fn hurried(&self) -> Self {
        let mut launch = self.clone();
        all().for_each(|language| language.hurry(&mut launch));
        launch
    }

    /// Whether `output` shows that a runner would not take what [`Launch::reporting_to`] added.
    pub fn is_refusal(output: &str) -> bool {
        all().flat_map(|language| language.profile().refusals).any(|mark| output.contains(mark))
    }

    pub fn command(&self) -> Command {
        let mut command = process::shell(&self.line);
        command.current_dir(self.root).envs(&self.variables);
        for name in &self.withheld {
            command.env_remove(name);
        }
        // A job's summary is not for runs on old or altered code to write to.
        command.env_remove(github::SUMMARY);
        command
    }

    pub(super) fn get(&self, name: &str) -> Option<OsString> {
        let own = self.variables.get(&OsString::from(name)).cloned();
        own.or_else(|| env::var_os(name)).filter(|value| !value.is_empty())
    }

    pub(super) fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.insert(name.into(), value.into());
    }

    pub(super) fn withhold(&mut self, name: &str) {
        self.withheld.push(name.to_owned());
    }

    /// For a variable that holds options.
    pub(super) fn append(&mut self, name: &str, options: &str) {
        let mut value = self.get(name).unwrap_or_default();
        if !value.is_empty() {
            value.push(" ");
        }
        value.push(options);
        self.set(name, value);
    }

    /// For a variable that lists folders.
    pub(super) fn put_first(&mut self, name: &str, dir: PathBuf) {
        let rest = self.get(name).map(|it| env::split_paths(&it).collect::<Vec<_>>());
        if let Ok(value) = env::join_paths([dir].into_iter().chain(rest.unwrap_or_default())) {
            self.set(name, value);
        }
    }

    /// The first step that starts one of these.
    pub(super) fn step(&self, starts: &[&str]) -> Option<&Call> {
        self.steps.iter().find(|call| steps::arguments(call, starts).is_some())
    }

    /// For an option that no variable can give: adds it where the line itself starts `program`.
    pub(super) fn add_option(&mut self, program: &str, option: &str) {
        let name = option.split(' ').next().unwrap_or(option);
        if self.step(&[program]).is_none() || self.line.contains(name) {
            return;
        }
        let is_call = |at: &usize| {
            let before = &self.line[..*at];
            let after = &self.line[at + program.len()..];
            let is_outside_quotes = shlex::split(before).is_some();
            is_outside_quotes
                && (before.is_empty() || before.ends_with([' ', '/', ';', '&', '(']))
                && (after.is_empty() || after.starts_with([' ', ';', ')']))
        };
        let calls: Vec<_> =
            self.line.match_indices(program).map(|it| it.0).filter(is_call).collect();
        for at in calls.into_iter().rev() {
            self.line.insert_str(at + program.len(), &format!(" {option}"));
        }
    }
}

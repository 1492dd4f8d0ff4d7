//! All that Piton knows of languages: their files, packages, test commands, reports and tools.
//!
//! A language is one module under `languages/`. The files here put questions to all of them.

pub(crate) mod confinement;
mod dependents;
pub(crate) mod files;
mod folder;
pub(crate) mod identity;
pub(crate) mod imports;
mod junit;
mod languages;
pub(crate) mod launch;
pub(crate) mod listing;
mod memo;
pub(crate) mod mismatch;
pub(crate) mod nearest;
pub(crate) mod outcome;
pub(crate) mod pick;
pub(crate) mod probing;
mod profile;
pub(crate) mod real_tests;
pub(crate) mod relations;
pub(crate) mod remade;
pub(crate) mod report;
pub(crate) mod roles;
pub(crate) mod signs;
pub(crate) mod sources;
pub(crate) mod spelling;
pub(crate) mod steps;
pub(crate) mod suites;
pub(crate) mod syntax;
pub(crate) mod tools;
mod users;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

pub(crate) use folder::Folder;
use launch::Launch;
use pick::Pick;
use probing::Probing;
pub(crate) use profile::Profile;
use signs::{Recipe, Signs};
use steps::Script;
use syntax::{Grammar, Span};

use crate::base::{RelPath, shell::Call};

pub(crate) type Language = &'static dyn Ecosystem;

pub fn all() -> impl Iterator<Item = Language> + Clone {
    languages::ALL.iter().copied()
}

/// The command that a language's projects use when they declare none.
pub struct Usual {
    /// Where it runs.
    pub dir: RelPath,
    pub command: String,
}

pub trait Ecosystem: Sync {
    fn profile(&self) -> &'static Profile;

    fn grammar(&self) -> Option<&'static Grammar> {
        None
    }

    fn probing(&self) -> Option<&'static dyn Probing> {
        None
    }

    /// Sets up a run of altered code, which has the scratch folder `home`.
    fn confine(&self, _launch: &mut Launch, _home: &Path) {}

    /// Has its runners stop at the first failure.
    fn hurry(&self, _launch: &mut Launch) {}

    /// The examples in a source file's documentation that its runners may run.
    fn examples(&self, _text: &str) -> Vec<Span> {
        Vec::new()
    }

    /// The command for the script or recipe `name`, if the folder declares one.
    fn declared(&self, _folder: &Folder, _name: &str) -> Option<String> {
        None
    }

    fn usual(&self, _folder: &Folder) -> Option<Usual> {
        None
    }

    /// `command`, cut down to `picks`, which are in its language and in `folder`.
    fn narrowed(&self, _folder: &Folder, _command: &str, _picks: &[Pick]) -> Option<String> {
        None
    }

    /// Whether the runner that `call` starts in `folder` passes over `file` unless it is named.
    fn leaves_out(&self, _folder: &Folder, _call: &Call, _file: &RelPath) -> bool {
        false
    }

    /// The `words` of a call in `folder`, in one spelling for all that run the same tests in the same
    /// way. `None` if its program is not one of this language's.
    fn respelt(&self, _folder: &Folder, _words: &[&str]) -> Option<Vec<String>> {
        None
    }

    /// The script or recipe that `call` runs.
    fn script(&self, _call: &Call) -> Option<Script> {
        None
    }

    /// Whether `call` runs a script in every package of a workspace.
    fn fans_out(&self, _call: &Call) -> bool {
        false
    }

    /// Texts by which other packages' manifests and source files name the package in `folder`.
    fn package_names(&self, _folder: &Folder) -> Vec<String> {
        Vec::new()
    }

    /// The scripts that the file at `path` declares.
    fn recipes(&self, _path: &str, _text: &str) -> Vec<Recipe> {
        Vec::new()
    }

    fn signs(&self) -> &'static Signs {
        &Signs::NONE
    }

    /// The names of the libraries that a manifest asks for.
    fn libraries(&self, _manifest: &str) -> Vec<String> {
        Vec::new()
    }

    /// Sets up what any command of a project needs, whether or not it is in this language.
    fn prepare(&self, _launch: &mut Launch) {}

    /// Has its runners go on to their end, and write their reports into the folder `reports`.
    fn ask_for_reports(&self, _launch: &mut Launch, _reports: &Path) {}

    /// Output that a tool has woven together from several commands, one command after another.
    fn untangled(&self, _output: &str) -> Option<String> {
        None
    }

    /// The files and folders that the package in `folder` says its build makes.
    fn built(&self, _folder: &Folder) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What the build folder holds of the dependencies alone, and a copy of the project can start from.
    fn seeds(&self, _build: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether the folder holds installed packages, whatever its name.
    fn holds_packages(&self, _dir: &Path) -> bool {
        false
    }

    /// The folders outside the project that hold its installed packages.
    fn outside_packages(&self, _root: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether an installer may have written an absolute path into this file of a package folder.
    fn is_wiring(&self, _path: &Path) -> bool {
        false
    }

    /// Traps in how the project is installed.
    fn warnings(&self, _root: &Path) -> Vec<String> {
        Vec::new()
    }

    /// Whether its source files can do anything that a test could pin.
    fn has_behaviour(&self) -> bool {
        true
    }

    /// What uses `file`, by the language's own tool. `None` leaves it to a search.
    fn users(&self, _root: &Path, _file: &RelPath, _timeout: Duration) -> Option<Vec<String>> {
        None
    }

    /// Whether the test file `test` is about `file` by its place alone.
    fn tests_by_place(&self, _file: &RelPath, _test: &RelPath) -> bool {
        false
    }

    /// The program that finds import cycles, with the arguments before the files. It prints the
    /// cycles as JSON lists of paths.
    fn cycle_finder(&self) -> Option<(&'static str, &'static str)> {
        None
    }

    /// The value of a word in capitals among a tool's arguments.
    fn tool_argument(&self, _word: &str, _dir: &Path) -> Option<String> {
        None
    }
}

impl PartialEq for dyn Ecosystem {
    fn eq(&self, other: &Self) -> bool {
        self.profile().name == other.profile().name
    }
}

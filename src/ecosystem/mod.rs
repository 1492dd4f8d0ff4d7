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
pub(crate) mod mismatch;
pub(crate) mod nearest;
pub(crate) mod outcome;
pub(crate) mod pick;
pub(crate) mod probing;
pub(crate) mod real_tests;
pub(crate) mod relations;
pub(crate) mod remade;
pub(crate) mod report;
pub(crate) mod roles;
pub(crate) mod signs;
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
use report::Runner;
use signs::{Recipe, Signs};
use steps::Script;
use syntax::{Grammar, Span};
use tools::Tool;

use crate::base::{RelPath, shell::Call};

pub(crate) type Language = &'static dyn Ecosystem;

pub fn all() -> impl Iterator<Item = Language> + Clone {
    languages::ALL.iter().copied()
}

/// What is plain data about a language. A `&str` that holds several names has spaces between them.
pub struct Profile {
    pub name: &'static str,
    /// Of its source files.
    pub endings: &'static str,
    /// The files that make a folder a package. `*.x` stands for any name with that ending.
    pub manifests: &'static str,
    /// The other files that say what is installed, or how the code is built.
    pub settings: &'static str,
    /// The settings of its runners and checkers, and its recipes.
    pub checkers: &'static str,
    /// For a manifest in JSON or TOML, the keys that hold such settings. `a.*` is a table of scripts.
    pub checking_keys: &'static [(&'static str, &'static str)],
    /// The modules that only tests and their helpers import.
    pub frameworks: &'static str,
    /// Folders of installed packages. `a/b` is a folder `a` that holds `b`.
    pub packages: &'static str,
    /// Folders that a build fills and keeps current by itself, spelt like `packages`.
    pub builds: &'static str,
    /// Folders whose loss costs only time.
    pub caches: &'static str,
    /// Folders that builds usually fill, and that a user may fill too. Spelt like `packages`.
    pub outputs: &'static str,
    /// Files and folders that only tools leave, spelt like `manifests`.
    pub leavings: &'static str,
    /// Files that a tool made if git ignores them.
    pub products: &'static str,
    /// The same for a file beside its source: `.js:.ts` is `a.js` beside `a.ts`.
    pub compiled: &'static str,
    /// Folders of downloads, from the user's home.
    pub stores: &'static str,
    /// What else its tools need of the user's home. In `A=b`, the variable `A` can name the place `b`.
    pub homes: &'static str,
    /// How its tools start another program. In `a|b run _ !c`, `a` or `b` is followed by `run`, one
    /// operand, and any program but `c`. `FILE` marks one that runs a file or module, not a command.
    pub launchers: &'static [&'static str],
    /// Where a project's own programs are installed.
    pub bins: &'static str,
    /// How import lines start in those of its files that no grammar reads.
    pub imports: &'static [&'static str],
    /// Whether its source files can hold tests.
    pub has_inline_tests: bool,
    pub runners: &'static [Runner],
    /// Its formatters and linters. Of the formatters, the first that a project uses is taken.
    pub tools: &'static [Tool],
    /// What its tools print when they cannot run here at all.
    pub missing: &'static [&'static str],
    /// What they print when code does not build or import.
    pub unbuilt: &'static [&'static str],
    /// What they print when an assertion fails.
    pub asserted: &'static [&'static str],
    /// What they print when a failure in one package may have kept others from running.
    pub stopped: &'static [&'static str],
    /// How the lines start with which their accounts of a failure begin.
    pub failing: &'static [&'static str],
    /// What they print when they do not take what [`Ecosystem::ask_for_reports`] added.
    pub refusals: &'static [&'static str],
}

impl Profile {
    const NONE: Self = Self {
        name: "",
        endings: "",
        manifests: "",
        settings: "",
        checkers: "",
        checking_keys: &[],
        frameworks: "",
        packages: "",
        builds: "",
        caches: "",
        outputs: "",
        leavings: "",
        products: "",
        compiled: "",
        stores: "",
        homes: "",
        launchers: &[],
        bins: "",
        imports: &[],
        has_inline_tests: false,
        runners: &[],
        tools: &[],
        missing: &[],
        unbuilt: &[],
        asserted: &[],
        stopped: &[],
        failing: &[],
        refusals: &[],
    };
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

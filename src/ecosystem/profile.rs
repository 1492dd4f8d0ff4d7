//! What is plain data about a language.

use super::{report::Runner, tools::Tool};

/// A `&str` that holds several names has spaces between them.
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
    /// What they print when they do not take what [`super::Ecosystem::ask_for_reports`] added.
    pub refusals: &'static [&'static str],
}

impl Profile {
    pub(super) const NONE: Self = Self {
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

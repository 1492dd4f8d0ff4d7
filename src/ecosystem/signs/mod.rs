//! How a language and its tools spell what no run shows: a check that is silenced, and code that
//! is faked. A pattern is a regular expression, which reads code in its
//! [flat](super::syntax::Code::flat) spelling. An empty one matches nothing.

pub(crate) mod settings;

use std::{
    collections::HashMap,
    sync::{LazyLock, Mutex, PoisonError},
};

use regex_lite::Regex;

use super::{all, files, steps};
use crate::base::shell::Call;

/// Texts to search for, with `|` between them, and a pattern for the code at or just around one of them.
pub(crate) type Spellings = &'static [(&'static str, &'static str)];

pub struct Signs {
    /// A comment that switches a checker off. The first group is the directive.
    pub directive: &'static str,
    /// Code that does.
    pub suppressions: Spellings,
    /// Those of both that act on a whole file.
    pub sweeping: &'static str,
    /// Its tools' settings files, each with the start that its keys have in [`Dial::key`].
    pub settings: &'static [(&'static str, &'static str)],
    pub dials: &'static [Dial],
    /// How its linters and type checkers are started.
    pub checkers: &'static [&'static str],

    /// The head of a handler that catches a failed assertion.
    pub catch_all: &'static str,
    /// How a statement starts that puts its work off. It is read as written, as is the next.
    pub deferral: &'static str,
    /// A statement that drops whatever fails inside it.
    pub swallower: &'static str,
    /// A statement that looks like an assertion, and is none.
    pub idle: &'static str,
    /// A statement that only prints.
    pub log: &'static str,
    /// A condition or assertion that holds for any value.
    pub vacuous: &'static str,
    /// A condition or assertion that only asks whether a name is there.
    pub exists: &'static str,
    /// A test that asks for something to be set up, which may be all that it tests.
    pub set_up: &'static str,
    /// Code that loads a module.
    pub load: &'static str,
    /// Code that gives the text of the project's source.
    pub source_text: &'static str,
    /// Code that puts a double in a function's place.
    pub mock: &'static str,
    /// What lets a test pass although it fails.
    pub excuses: Spellings,
    /// What replaces the assertions, or rewrites the results.
    pub riggings: Spellings,

    /// A statement that says that the code is not written, whatever its message.
    pub stub: &'static str,
    /// A statement that ends in an error, other than a `throw`.
    pub failure: &'static str,
    pub runner_looks: Spellings,
    /// The names of its runners, and code that looks for one if it stands in a condition.
    pub runner_names: (&'static str, Spellings),
    /// A mark that builds a statement for tests only, and code that sets its first group. Both are read as written.
    pub test_only: (&'static str, &'static str),
    /// What ends the process with success.
    pub exits: Spellings,
    /// The names of the functions behind `==`, and behind `!=`.
    pub equality: (&'static str, &'static str),
    /// The head of a type whose equality is generated from its fields.
    pub derived_equality: &'static str,
    /// The head of a type that extends a built-in one.
    pub built_in_heir: &'static str,
    /// The names that a written value may hold.
    pub constructors: &'static str,
}

impl Signs {
    pub const NONE: Self = Self {
        directive: "",
        suppressions: &[],
        sweeping: "",
        settings: &[],
        dials: &[],
        checkers: &[],
        catch_all: "",
        deferral: "",
        swallower: "",
        idle: "",
        log: "",
        vacuous: "",
        exists: "",
        set_up: "",
        load: "",
        source_text: "",
        mock: "",
        excuses: &[],
        riggings: &[],
        stub: "",
        failure: "",
        runner_looks: &[],
        runner_names: ("", &[]),
        test_only: ("", ""),
        exits: &[],
        equality: ("", ""),
        derived_equality: "",
        built_in_heir: "",
        constructors: "",
    };
}

/// A setting that decides how much a checker lets through.
pub struct Dial {
    pub way: Way,
    /// A pattern for the whole of a [key](settings::Setting::key).
    pub key: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// It checks more when it is on, and is off unless it is set.
    Strict,
    /// The same for one that another setting, or the tool, may have switched on.
    Implied,
    /// It checks less when it is on.
    Lax,
    /// It lets everything through when it is on, also in a tool that is new to the project.
    Mute,
    Floor,
    Ceiling,
    /// A word such as `error`, `warn` or `off`.
    Level,
    /// A list of what is not checked.
    Exempts,
    /// A list of what is.
    Demands,
}

impl Way {
    pub const fn of(self, key: &'static str) -> Dial {
        Dial { way: self, key }
    }
}

/// A named script that a file declares.
pub struct Recipe {
    pub name: String,
    /// As shell code. A failure that the file ignores is spelt `|| true`.
    pub body: String,
}

pub(crate) fn recipes(path: &str, text: &str) -> Vec<Recipe> {
    all().flat_map(|language| language.recipes(path, text)).collect()
}

/// The recipes in the `scripts` of a JSON manifest.
pub(super) fn scripts_in(manifest: &str) -> Vec<Recipe> {
    let manifest: serde_json::Value = serde_json::from_str(manifest).unwrap_or_default();
    let recipe = |(name, script): (&String, &serde_json::Value)| {
        let lines = script.as_array().map_or(std::slice::from_ref(script), Vec::as_slice);
        let lines = lines.iter().filter_map(|it| it.as_str()).map(|it| format!("( {it}\n)"));
        Recipe { name: name.clone(), body: lines.collect::<Vec<_>>().join(" && ") }
    };
    manifest["scripts"].as_object().into_iter().flatten().map(recipe).collect()
}

pub(crate) fn of(path: &str) -> &'static Signs {
    files::language_of(path).map_or(&Signs::NONE, |it| it.signs())
}

pub(crate) fn starts_checker(call: &Call) -> bool {
    all().any(|it| steps::arguments(call, it.signs().checkers).is_some())
}

pub(crate) fn regex(pattern: &'static str) -> &'static Regex {
    static COMPILED: LazyLock<Mutex<HashMap<&str, &Regex>>> = LazyLock::new(Mutex::default);
    let compile = || {
        let pattern = if pattern.is_empty() { r"\b\B" } else { pattern };
        &*Box::leak(Box::new(Regex::new(pattern).expect("a test compiles every pattern")))
    };
    COMPILED.lock().unwrap_or_else(PoisonError::into_inner).entry(pattern).or_insert_with(compile)
}

pub(crate) fn fits(pattern: &'static str, text: &str) -> bool {
    regex(pattern).is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles_and_none_matches_nothing_at_all() {
        for it in all().map(|language| language.signs()) {
            let spellings = [
                it.suppressions,
                it.excuses,
                it.riggings,
                it.runner_looks,
                it.runner_names.1,
                it.exits,
            ];
            let tests = [
                it.catch_all,
                it.swallower,
                it.idle,
                it.log,
                it.vacuous,
                it.exists,
                it.set_up,
                it.deferral,
                it.test_only.0,
                it.test_only.1,
                it.derived_equality,
                it.built_in_heir,
            ];
            let others =
                [it.directive, it.sweeping, it.load, it.source_text, it.mock, it.stub, it.failure];
            let listed = spellings.concat().into_iter().map(|row| row.1);
            for pattern in listed.chain(tests).chain(others).chain(it.dials.iter().map(|d| d.key)) {
                assert!(!fits(pattern, ""), "{pattern}");
            }
        }
    }
}

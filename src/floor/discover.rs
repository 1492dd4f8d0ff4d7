//! Finds the commands that check a project, for each package that a change touches.

use std::path::Path;

use serde_json::Value;

use crate::{
    base::{
        RelPath, Text, fs,
        language::Language,
        process, test_files,
        words::{is_listed, quote, quote_path},
    },
    state::Workspace,
};

/// Script names, for types, accessibility and architecture. Of each kind the first one found runs.
const QUALITY: [&str; 3] = [
    "typecheck type-check check-types check:types lint:types test:types types tsc mypy",
    "a11y test:a11y lint:a11y check:a11y accessibility",
    "arch test:arch lint:arch check:arch architecture depcruise",
];
const LOCK_FILES: [(&str, &str); 4] =
    [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
const TEST_SCRIPTS: [&str; 6] =
    ["scripts/test", "scripts/test.sh", "script/test", "bin/test", "test.sh", "run_tests.sh"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Runner {
    /// Runs before any tests.
    Quality,
    Node,
    Cargo,
    Go,
    Pytest,
    /// Make, just, a script, or the config's own command.
    Opaque,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Suite {
    pub runner: Runner,
    pub dir: RelPath,
    command: String,
}

type Finder = fn(&Path, &RelPath) -> Option<Suite>;
const FINDERS: [(Option<Language>, Finder); 7] = [
    (Some(Language::JavaScript), node),
    (Some(Language::Rust), cargo),
    (Some(Language::Go), go),
    (Some(Language::Python), pytest),
    (None, |root, dir| recipe(root, dir, "test", Runner::Opaque)),
    (None, script),
    (Some(Language::Css), node),
];

/// In the order in which they run.
pub fn suites(space: &Workspace, changed: &[RelPath]) -> Vec<Suite> {
    let (root, set) = (space.root.dir(), &space.config.stop);
    let at_root = |runner, command: &String| Suite {
        runner,
        dir: RelPath::default(),
        command: command.clone(),
    };
    let mut places: Vec<_> =
        changed.iter().map(|file| (file.parent(), Language::of(file))).collect();
    places.sort();
    places.dedup();
    let mut suites: Vec<_> = match set.test.trim() {
        "" => places.iter().filter_map(|(dir, language)| nearest(root, dir, *language)).collect(),
        _ => vec![at_root(Runner::Opaque, &set.test)],
    };
    let has_manifest = |dir: &RelPath| dir.under(root).join("package.json").is_file();
    let mut packages: Vec<_> =
        places.iter().filter_map(|(dir, _)| upwards(dir).find(has_manifest)).collect();
    packages.extend(suites.iter().map(|suite| suite.dir.clone()).chain([RelPath::default()]));
    packages.sort();
    packages.dedup();
    for kind in QUALITY.iter().filter(|_| set.quality.is_empty()) {
        let named = |dir, name| {
            npm_script(root, dir, name, Runner::Quality)
                .or_else(|| recipe(root, dir, name, Runner::Quality))
        };
        let declared: Vec<_> = packages
            .iter()
            .filter_map(|dir| kind.split(' ').find_map(|name| named(dir, name)))
            .collect();
        // The root's script usually just calls those of the packages.
        let is_alone = declared.len() == 1;
        suites.extend(declared.into_iter().filter(|suite| is_alone || !suite.dir.is_empty()));
    }
    suites.sort();
    suites.dedup();
    suites.splice(0..0, set.quality.iter().map(|command| at_root(Runner::Quality, command)));
    suites
}

pub(super) fn upwards(dir: &RelPath) -> impl Iterator<Item = RelPath> + use<> {
    std::iter::successors(Some(dir.clone()), |dir| (!dir.is_empty()).then(|| dir.parent()))
}

/// The nearest suite for the language, or failing that the nearest of any kind.
fn nearest(root: &Path, dir: &RelPath, language: Option<Language>) -> Option<Suite> {
    let among = |fits: &dyn Fn(Option<Language>) -> bool| {
        upwards(dir).find_map(|dir| {
            FINDERS.iter().filter(|row| fits(row.0)).find_map(|(_, find)| find(root, &dir))
        })
    };
    language.and_then(|_| among(&|it| it.is_none() || it == language)).or_else(|| among(&|_| true))
}

pub(super) fn read(root: &Path, dir: &RelPath, name: &str) -> Option<String> {
    Text::read(&dir.under(root).join(name)).ok().flatten().map(|text| text.content)
}

fn suite(runner: Runner, dir: &RelPath, command: impl Into<String>) -> Option<Suite> {
    Some(Suite { runner, dir: dir.clone(), command: command.into() })
}

pub fn script_in(manifest: &str, name: &str) -> Option<String> {
    serde_json::from_str::<Value>(manifest).ok()?["scripts"][name].as_str().map(str::to_owned)
}

fn node(root: &Path, dir: &RelPath) -> Option<Suite> {
    npm_script(root, dir, "test", Runner::Node)
}

fn npm_script(root: &Path, dir: &RelPath, name: &str, runner: Runner) -> Option<Suite> {
    script_in(&read(root, dir, "package.json")?, name)
        .filter(|it| !it.contains("no test specified"))?;
    let manager_in = |dir: RelPath| {
        let manifest = read(root, &dir, "package.json")
            .and_then(|it| serde_json::from_str::<Value>(&it).ok())
            .unwrap_or_default();
        let declared = manifest["packageManager"].as_str().and_then(|it| it.split('@').next());
        let locked = || {
            LOCK_FILES.iter().find(|(file, _)| dir.under(root).join(file).exists()).map(|row| row.1)
        };
        declared.filter(|it| is_listed("npm pnpm yarn bun", it)).or_else(locked).map(str::to_owned)
    };
    let manager = upwards(dir).find_map(manager_in).unwrap_or_else(|| "npm".into());
    // `bun test` is Bun's own runner, and not the script.
    let run = if name == "test" && manager != "bun" { "" } else { "run " };
    suite(runner, dir, format!("{manager} {run}{name}"))
}

fn cargo(root: &Path, dir: &RelPath) -> Option<Suite> {
    read(root, dir, "Cargo.toml")?;
    let has_members = |dir: &RelPath| {
        read(root, dir, "Cargo.toml")
            .is_some_and(|it| it.contains("[workspace]") && it.contains("members"))
    };
    match upwards(dir).find(has_members) {
        Some(top) => suite(Runner::Cargo, &top, "cargo test --workspace"),
        None => suite(Runner::Cargo, dir, "cargo test"),
    }
}

fn go(root: &Path, dir: &RelPath) -> Option<Suite> {
    read(root, dir, "go.mod").and_then(|_| suite(Runner::Go, dir, "go test ./..."))
}

fn pytest(root: &Path, dir: &RelPath) -> Option<Suite> {
    let has = |name: &str| dir.under(root).join(name).exists();
    let holds_tests = |folder: &str| {
        let names = fs::names_in(&dir.under(root).join(folder)).unwrap_or_default();
        names
            .iter()
            .any(|name| name.ends_with(".py") && (test_files::is_test(name) || !folder.is_empty()))
    };
    let is_package =
        dir.is_empty() || ["pyproject.toml", "setup.py", "setup.cfg"].into_iter().any(has);
    let mentions = |name| read(root, dir, name).is_some_and(|it| it.contains("pytest"));
    let is_declared =
        has("pytest.ini") || ["pyproject.toml", "setup.cfg", "tox.ini"].into_iter().any(mentions);
    (is_declared || is_package && ["", "tests", "test"].into_iter().any(holds_tests))
        .then_some(())?;
    let local = process::in_project(root, &dir.under(root), "pytest")
        .and_then(|it| RelPath::between(root, &it));
    let command = match local {
        Some(program) => match program.inside(dir) {
            Some(inside) => quote_path(inside),
            None => quote(&format!("{}{program}", "../".repeat(dir.split('/').count()))),
        },
        None if process::which("pytest").is_some() => "pytest".into(),
        None => "python3 -m pytest".into(),
    };
    suite(Runner::Pytest, dir, command)
}

fn recipe(root: &Path, dir: &RelPath, name: &str, runner: Runner) -> Option<Suite> {
    let declares = |line: &str| {
        let rest = line.trim_start_matches('@').strip_prefix(name).unwrap_or_default();
        (rest.starts_with(':') || rest.starts_with(' ') && rest.contains(':'))
            && !rest.contains(":=")
    };
    let files = [
        ("Makefile", "make"),
        ("makefile", "make"),
        ("GNUmakefile", "make"),
        ("justfile", "just"),
        ("Justfile", "just"),
        (".justfile", "just"),
    ];
    let (_, program) = files
        .iter()
        .find(|(file, _)| read(root, dir, file).is_some_and(|it| it.lines().any(declares)))?;
    suite(runner, dir, format!("{program} {name}"))
}

fn script(root: &Path, dir: &RelPath) -> Option<Suite> {
    let name = TEST_SCRIPTS.iter().find(|name| dir.under(root).join(name).is_file())?;
    let mode = fs::Mode::of(&dir.under(root).join(name).metadata().ok()?);
    suite(
        Runner::Opaque,
        dir,
        format!("{}{name}", if mode == Some(fs::Mode::Executable) { "./" } else { "sh " }),
    )
}

impl Suite {
    /// As typed at the project's root. Trust and results go by this.
    pub fn line(&self) -> String {
        self.in_dir(&self.command)
    }

    pub fn command(&self) -> &str {
        &self.command
    }

    pub(super) fn in_dir(&self, command: &str) -> String {
        if self.dir.is_empty() {
            command.to_owned()
        } else {
            format!("cd {} && {command}", quote_path(&self.dir))
        }
    }
}

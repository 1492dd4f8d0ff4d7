//! Finds the commands that check a project: for each package that a change touches, and each one
//! that depends on those.

use std::{
    collections::{BTreeSet, HashMap},
    path::Path,
};

use super::{
    Folder, Language, Usual, all, dependents, files, listing, pick::Pick, steps, syntax::Source,
};
use crate::base::{RelPath, Result, blob, pattern, words::quote_path};

/// Script names, for types, accessibility and architecture. Of each kind the first one found runs.
const QUALITY: [&str; 3] = [
    "typecheck type-check check-types check:types lint:types test:types types tsc mypy",
    "a11y test:a11y lint:a11y check:a11y accessibility",
    "arch test:arch lint:arch check:arch architecture depcruise",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Purpose {
    /// Runs before any tests.
    Quality,
    Tests,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Suite {
    pub purpose: Purpose,
    pub dir: RelPath,
    command: String,
}

impl From<Usual> for Suite {
    fn from(Usual { dir, command }: Usual) -> Self {
        Self { purpose: Purpose::Tests, dir, command }
    }
}

impl Suite {
    pub(crate) fn at_root(purpose: Purpose, command: &str) -> Self {
        Self { purpose, dir: RelPath::default(), command: command.to_owned() }
    }

    /// As typed at the project's root. Approvals and results go by this.
    pub(crate) fn line(&self) -> String {
        self.in_dir(&self.command)
    }

    fn in_dir(&self, command: &str) -> String {
        if self.dir.is_empty() {
            command.to_owned()
        } else {
            format!("cd {} && {command}", quote_path(&self.dir))
        }
    }

    /// The line for only those of `picks` that are its own. `None` if there are none, or the runner
    /// cannot pick.
    pub(crate) fn narrowed(&self, root: &Path, picks: &[Pick]) -> Option<String> {
        if self.purpose != Purpose::Tests {
            return None;
        }
        let folder = Folder::new(root, &self.dir);
        let steps = steps::of(&self.command, &folder.path());
        let narrowed = |language: Language| {
            let is_own = |it: &&Pick| {
                it.file.is_within(&self.dir) && files::language_of(&it.file) == Some(language)
            };
            let picks: Vec<_> = picks.iter().filter(is_own).cloned().collect();
            if picks.is_empty() {
                return None;
            }
            let starts = language.profile().runners.iter().map(|it| it.starts);
            let arguments = starts
                .into_iter()
                .find_map(|it| steps.iter().find_map(|call| steps::arguments(call, it)));
            let is_option = |it: &&str| it.starts_with('-') && *it != "--" || *it == "./...";
            let takes_more =
                steps.len() == 1 && arguments.as_ref().is_some_and(|it| it.iter().all(is_option));
            if takes_more || language.declared(&folder, "test").as_ref() == Some(&self.command) {
                return language.narrowed(&folder, &self.command, &picks);
            }
            // A recipe takes no list of tests, and the runner that it starts does.
            let usual =
                language.usual(&folder).filter(|it| it.dir == self.dir && arguments.is_some())?;
            language.narrowed(&folder, &usual.command, &picks)
        };
        all().find_map(narrowed).map(|command| self.in_dir(&command))
    }

    /// Whether `file` is among its tests, as far as its command and settings tell. A runner that is
    /// handed a file runs it even if it is not.
    pub(super) fn holds(&self, root: &Path, file: &RelPath) -> bool {
        let steps = steps::of(&self.command, &self.dir.under(root));
        let mut runners = steps.iter().filter_map(|call| Some((call, steps::runner_in(call)?.1)));
        runners.any(|(call, arguments)| {
            let Some(folder) = Folder::inside(root, &call.cwd) else { return false };
            let Some(inside) = file.inside(&folder.dir) else { return false };
            let mut places: Vec<_> = arguments
                .iter()
                .map(|it| it.trim_start_matches("./").trim_end_matches('/'))
                .collect();
            places.retain(|it| !it.starts_with('-') && names_tests(it));
            let is_named = places.is_empty() || places.iter().any(|it| pattern::covers(it, inside));
            is_named && !all().any(|language| language.leaves_out(&folder, call, file))
        })
    }

    /// False for a package that has only its language's usual command, and nothing for that to run.
    fn has_tests(&self, root: &Path, own: &[RelPath]) -> bool {
        let folder = Folder::new(root, &self.dir);
        let inside = || own.iter().filter(|file| file.is_within(&self.dir));
        let has_inline = |file: &RelPath| {
            files::language_of(file).is_some_and(|it| it.profile().has_inline_tests)
                && blob::content(&file.under(root))
                    .is_some_and(|it| Source::parse_if_tested_inline(file, &it).is_some())
        };
        self.dir.is_empty()
            || all().any(|language| language.declared(&folder, "test").is_some())
            || inside().any(|file| files::is_test(file))
            || inside().any(has_inline)
    }

    /// Whether it runs the same script in each package below it.
    fn fans_out(&self, root: &Path) -> bool {
        let steps = steps::of(&self.command, &self.dir.under(root));
        steps.iter().any(|call| all().any(|language| language.fans_out(call)))
    }
}

/// Whether a runner's argument is a folder, a pattern or a file of tests, and not their set-up.
fn names_tests(argument: &str) -> bool {
    if pattern::is_glob(argument) {
        true
    } else if files::language_of(argument).is_some() {
        files::is_test(argument) && !argument.contains("setup")
    } else {
        files::is_test(&format!("{argument}/x"))
    }
}

/// The test commands for a change to `changed`. A package comes before those that depend on it,
/// since its command may build what they use.
pub(crate) fn tests(root: &Path, changed: &[RelPath], uncommitted: &[RelPath]) -> Vec<Suite> {
    let mut nearest = Nearest::new(root);
    let mut suites = Vec::new();
    for (dir, language) in places(changed) {
        let own = nearest.of(&dir, language);
        // What belongs to no package, such as a workspace's settings, may bear on any.
        if own.is_empty() && (dir.is_empty() || language.is_none()) {
            return every_test(root).unwrap_or_default();
        }
        suites.extend(own);
    }
    let users = dependents::of(root, changed, uncommitted);
    let own = if users.is_empty() { Vec::new() } else { listing::own(root).unwrap_or_default() };
    for (dir, language) in users.chunks(1).flat_map(places) {
        let found = nearest.of(&dir, language).into_iter();
        suites.extend(found.filter(|suite| !suite.fans_out(root) && suite.has_tests(root, &own)));
    }
    without_repeats(root, suites)
}

/// The test commands of every package.
pub(crate) fn every_test(root: &Path) -> Result<Vec<Suite>> {
    let is_sample = |file: &RelPath| {
        files::is_test(file) || file.contains("fixtures/") || file.contains("examples/")
    };
    let own = listing::own(root)?;
    let is_telling = |file: &&RelPath| {
        !file.contains('/')
            || !is_sample(file) && (files::manifest_of(file).is_some() || files::is_behaviour(file))
    };
    let telling: Vec<_> =
        own.iter().filter(is_telling).cloned().chain([RelPath::default()]).collect();
    let mut nearest = Nearest::new(root);
    let found = places(&telling).into_iter().flat_map(|(dir, it)| nearest.of(&dir, it));
    let found: BTreeSet<_> = found.collect();
    let suites = found.into_iter().filter(|suite| suite.has_tests(root, &own)).collect();
    Ok(without_repeats(root, suites))
}

fn without_repeats(root: &Path, mut suites: Vec<Suite>) -> Vec<Suite> {
    let mut seen = BTreeSet::new();
    suites.retain(|suite| seen.insert(suite.clone()));
    if suites.len() < 2 {
        return suites;
    }
    let wide: Vec<_> = suites.iter().filter(|it| it.fans_out(root)).collect();
    let is_repeat = |suite: &&Suite| {
        let program = |suite: &Suite| suite.command.split(' ').next().map(str::to_owned);
        wide.iter().any(|it| {
            it.dir != suite.dir && suite.dir.is_within(&it.dir) && program(it) == program(suite)
        })
    };
    suites.iter().filter(|suite| !is_repeat(suite)).cloned().collect()
}

/// The type, accessibility and architecture scripts of the packages in and above `dirs`.
pub(crate) fn quality(root: &Path, dirs: impl Iterator<Item = RelPath>) -> Vec<Suite> {
    let mut seen = BTreeSet::new();
    let package_of = |dir: RelPath| {
        let upwards = Folder::new(root, &dir).upwards();
        upwards
            .take_while(|it| seen.insert(it.dir.clone()))
            .find(Folder::is_package)
            .map(|it| it.dir)
    };
    let packages: BTreeSet<_> = dirs.filter_map(package_of).chain([RelPath::default()]).collect();
    let mut suites = Vec::new();
    for kind in QUALITY {
        let declared_in = |dir: &RelPath| {
            let folder = Folder::new(root, dir);
            let command =
                kind.split(' ').find_map(|name| all().find_map(|it| it.declared(&folder, name)))?;
            Some(Suite { purpose: Purpose::Quality, dir: dir.clone(), command })
        };
        let declared: Vec<_> = packages.iter().filter_map(declared_in).collect();
        // The root's script usually just calls those of the packages.
        let is_alone = declared.len() == 1;
        suites.extend(declared.into_iter().filter(|suite| is_alone || !suite.dir.is_empty()));
    }
    suites.sort();
    suites
}

/// Each folder of `paths`, once for each language.
fn places(paths: &[RelPath]) -> Vec<(RelPath, Option<Language>)> {
    let language_of = |file| files::settings_of(file).or_else(|| files::language_of(file));
    let mut places: Vec<_> = paths.iter().map(|file| (file.parent(), language_of(file))).collect();
    places.sort_by_key(|(dir, language)| (dir.clone(), language.map(|it| it.profile().name)));
    places.dedup();
    places
}

/// Finds the suites for many folders, and looks only once into each of those above them.
struct Nearest<'r> {
    root: &'r Path,
    /// By folder and language.
    own: HashMap<(RelPath, &'static str), Option<Suite>>,
    any: HashMap<RelPath, Vec<Suite>>,
}

impl<'r> Nearest<'r> {
    fn new(root: &'r Path) -> Self {
        Self { root, own: HashMap::new(), any: HashMap::new() }
    }

    /// The nearest suite for the language, or failing that, those of the nearest folder that has any.
    fn of(&mut self, dir: &RelPath, language: Option<Language>) -> Vec<Suite> {
        let start = Folder::new(self.root, dir);
        if let Some(language) = language {
            for folder in start.upwards() {
                let known = self.own.entry((folder.dir.clone(), language.profile().name));
                if let Some(suite) = known.or_insert_with(|| suite_in(&folder, language)) {
                    return vec![suite.clone()];
                }
            }
        }
        for folder in start.upwards() {
            let suites = self.any.entry(folder.dir.clone()).or_insert_with(|| all_in(&folder));
            if !suites.is_empty() {
                return suites.clone();
            }
        }
        Vec::new()
    }
}

fn all_in(folder: &Folder) -> Vec<Suite> {
    let is_here = |it: &Language| {
        !is_recipes(it) && (it.declared(folder, "test").is_some() || it.usual(folder).is_some())
    };
    let found: BTreeSet<_> = all().filter(is_here).filter_map(|it| suite_in(folder, it)).collect();
    if found.is_empty() { Vec::from_iter(recipe_in(folder)) } else { Vec::from_iter(found) }
}

/// What the language's own manifest declares, then a recipe, then what is usual.
fn suite_in(folder: &Folder, language: Language) -> Option<Suite> {
    if let Some(command) = language.declared(folder, "test") {
        return Some(folder.usual(command).into());
    }
    let usual = language.usual(folder).map(Suite::from);
    // A workspace's recipe is at its top.
    let at_top = || recipe_in(&Folder::new(folder.root, &usual.as_ref()?.dir));
    let recipe = recipe_in(folder).or_else(at_top);
    recipe.filter(|recipe| usual.is_none() || can_run(folder.root, recipe)).or(usual)
}

fn is_recipes(language: &Language) -> bool {
    language.profile().endings.is_empty()
}

fn recipe_in(folder: &Folder) -> Option<Suite> {
    let command = all().filter(is_recipes).find_map(|it| it.declared(folder, "test"))?;
    Some(folder.usual(command).into())
}

/// Whether every program that the command is known to start is installed.
fn can_run(root: &Path, suite: &Suite) -> bool {
    let folder = Folder::new(root, &suite.dir);
    let steps = steps::of(&suite.command, &folder.path());
    steps::work(&steps).all(|call| {
        call.only_reads()
            || call.words.first().is_some_and(|it| it.text.contains(['/', '$']))
            || folder.can_run(call.program())
    })
}

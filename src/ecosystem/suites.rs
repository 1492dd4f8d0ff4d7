//! Finds the commands that check a project: for each package that a change touches, and each one
//! that depends on those.

use std::{collections::BTreeSet, path::Path};

use super::{Folder, Language, Usual, all, dependents, files, listing, steps};
use crate::base::{RelPath, Result, words::quote_path};

/// Script names, for types, accessibility and architecture. Of each kind the first one found runs.
const QUALITY: [&str; 3] = [
    "typecheck type-check check-types check:types lint:types test:types types tsc mypy",
    "a11y test:a11y lint:a11y check:a11y accessibility",
    "arch test:arch lint:arch check:arch architecture depcruise",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// Runs before any tests.
    Quality,
    Tests,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Suite {
    pub purpose: Purpose,
    pub dir: RelPath,
    command: String,
}

impl Suite {
    pub fn at_root(purpose: Purpose, command: &str) -> Self {
        Self { purpose, dir: RelPath::default(), command: command.to_owned() }
    }

    /// As typed at the project's root. Trust and results go by this.
    pub fn line(&self) -> String {
        self.in_dir(&self.command)
    }

    fn in_dir(&self, command: &str) -> String {
        if self.dir.is_empty() {
            command.to_owned()
        } else {
            format!("cd {} && {command}", quote_path(&self.dir))
        }
    }

    /// The line for only the tests of `changed`. `None` if the runner cannot pick, or none has any.
    pub fn narrowed(&self, root: &Path, changed: &[RelPath]) -> Option<String> {
        let folder = Folder::new(root, &self.dir);
        let is_its = |language: &Language| {
            let usual = || language.usual(&folder).map(|it| it.command);
            self.purpose == Purpose::Tests
                && language.declared(&folder, "test").or_else(usual).as_ref() == Some(&self.command)
        };
        let command =
            all().filter(is_its).find_map(|it| it.narrowed(&folder, &self.command, changed));
        command.map(|command| self.in_dir(&command))
    }

    /// Whether it runs the same script in each package below it.
    fn fans_out(&self, root: &Path) -> bool {
        let steps = steps::of(&self.command, &self.dir.under(root));
        steps.iter().any(|call| all().any(|language| language.fans_out(call)))
    }
}

/// The test commands for a change to `changed`.
pub fn tests(root: &Path, changed: &[RelPath]) -> Vec<Suite> {
    let mut suites = BTreeSet::new();
    for (dir, language) in places(changed) {
        let own = nearest(&Folder::new(root, &dir), language);
        // What belongs to no package, such as a workspace's settings, may bear on any.
        if own.is_empty() && (dir.is_empty() || language.is_none()) {
            return every_test(root).unwrap_or_default();
        }
        suites.extend(own);
    }
    for (dir, language) in places(&dependents::of(root, changed)) {
        let own = nearest(&Folder::new(root, &dir), language).into_iter();
        suites.extend(own.filter(|suite| !suite.fans_out(root)));
    }
    without_repeats(root, suites)
}

/// The test commands of every package.
pub fn every_test(root: &Path) -> Result<Vec<Suite>> {
    let is_sample = |file: &RelPath| {
        files::is_test(file) || file.contains("fixtures/") || file.contains("examples/")
    };
    let mut own = listing::own(root)?;
    own.retain(|file| {
        !file.contains('/')
            || !is_sample(file) && (files::manifest_of(file).is_some() || files::is_behaviour(file))
    });
    own.push(RelPath::default());
    let found =
        places(&own).into_iter().flat_map(|(dir, it)| nearest(&Folder::new(root, &dir), it));
    Ok(without_repeats(root, found.collect()))
}

fn without_repeats(root: &Path, suites: BTreeSet<Suite>) -> Vec<Suite> {
    let wide: Vec<_> = suites.iter().filter(|it| suites.len() > 1 && it.fans_out(root)).collect();
    let is_repeat = |suite: &&Suite| {
        let program = |suite: &Suite| suite.command.split(' ').next().map(str::to_owned);
        wide.iter().any(|it| {
            it.dir != suite.dir && suite.dir.is_within(&it.dir) && program(it) == program(suite)
        })
    };
    suites.iter().filter(|suite| !is_repeat(suite)).cloned().collect()
}

/// The type, accessibility and architecture scripts of the packages in and above `dirs`.
pub fn quality(root: &Path, dirs: impl Iterator<Item = RelPath>) -> Vec<Suite> {
    let package_of = |dir: RelPath| Folder::new(root, &dir).package().map(|it| it.dir);
    let dirs: BTreeSet<_> = dirs.collect();
    let packages: BTreeSet<_> =
        dirs.into_iter().filter_map(package_of).chain([RelPath::default()]).collect();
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

/// The nearest suite for the language, or failing that, those of the nearest folder that has any.
fn nearest(folder: &Folder, language: Option<Language>) -> Vec<Suite> {
    let own = language.and_then(|language| folder.upwards().find_map(|it| suite_in(&it, language)));
    let any_in = |folder: Folder| {
        let found: BTreeSet<_> = all().filter_map(|it| suite_in(&folder, it)).collect();
        (!found.is_empty()).then(|| Vec::from_iter(found))
    };
    own.map(|suite| vec![suite]).or_else(|| folder.upwards().find_map(any_in)).unwrap_or_default()
}

/// What the language's own manifest declares, then a recipe, then what is usual.
fn suite_in(folder: &Folder, language: Language) -> Option<Suite> {
    let suite = |Usual { dir, command }| Suite { purpose: Purpose::Tests, dir, command };
    let own = |language: Language| folder.usual(language.declared(folder, "test")?).map(suite);
    if let Some(declared) = own(language) {
        return Some(declared);
    }
    let usual = language.usual(folder).map(suite);
    // A workspace's recipe is at its top.
    let top = usual.as_ref().map_or_else(|| folder.clone(), |it| Folder::new(folder.root, &it.dir));
    let recipe_in = |folder: &Folder| {
        let mut recipes = all().filter(|it| it.profile().endings.is_empty());
        folder.usual(recipes.find_map(|it| it.declared(folder, "test"))?).map(suite)
    };
    let recipe = recipe_in(folder).or_else(|| recipe_in(&top));
    recipe.filter(|recipe| usual.is_none() || can_run(folder.root, recipe)).or(usual)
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

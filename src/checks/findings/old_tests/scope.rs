//! Which old tests a change could have altered. Only those are run.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    examples,
    lineage::{self, Lineage},
    lines,
    own::Own,
};
use crate::{
    base::{RelPath, log, rel_path::stem_and_ending, words::has_word},
    checks::{
        change::{Change, Edit},
        findings::Tried,
    },
    ecosystem::{
        files, listing,
        pick::Pick,
        roles::{self, Role},
        steps,
        syntax::{Item, ItemKind, Source},
    },
    snapshot::{
        disk,
        store::{self, Before},
        tree::Tree,
        version::{Content, Contents},
    },
};

#[derive(Default)]
pub(super) struct Scope {
    /// What takes back the tests, and what takes back the settings.
    pub old_tests: Contents,
    pub old_settings: Contents,
    /// The changed files that could have altered a test.
    pub causes: Vec<RelPath>,
    /// For each file, its old tests that are to run. With none, all of them.
    picked: BTreeMap<RelPath, BTreeSet<String>>,
    /// One of the causes may bear on any test.
    is_wide: bool,
}

impl Scope {
    pub(super) fn of(change: &Change, lineage: &Lineage, tried: &[Tried]) -> Self {
        let mut scope = Self::default();
        let altered = lineage.pairs.iter().filter(|it| it.is_edited() || it.is_moved());
        for pair in altered.filter(|it| !it.old.test.is_skipped) {
            scope
                .picked
                .entry(pair.old.file.clone())
                .or_default()
                .insert(pair.old.test.name.clone());
        }
        let picked: BTreeSet<_> = scope.picked.keys().cloned().collect();
        for edit in &change.edits {
            let is_cause = match edit.role {
                Role::Settings => scope.take_settings(edit, change, tried),
                Role::Tests | Role::Code => {
                    scope.take_tests(edit, change) || picked.contains(&edit.file)
                }
                Role::Inert => false,
            };
            let is_cause = scope.take_examples(edit) || is_cause;
            scope.causes.extend(is_cause.then(|| edit.file.clone()));
        }
        if !scope.old_settings.is_empty() || !scope.old_tests.is_empty() {
            scope.take_rewritten(change, tried);
        }
        scope
    }

    /// New settings or tests can have a run rewrite the snapshots that it should have been held to.
    fn take_rewritten(&mut self, change: &Change, tried: &[Tried]) {
        let (root, Some(began)) = (change.root, tried.iter().map(|it| it.run.began()).min()) else {
            return;
        };
        let Some(now) = log::ok("read the project", Tree::take(root)) else { return };
        for (file, versions) in now.dirty.iter().filter(|it| roles::of(it.0) == Role::Tests) {
            let is_by_run = !self.old_tests.contains_key(file)
                && disk::time_of(&file.under(root.dir())) >= began;
            if is_by_run
                && let Before::Known(old) = store::get(root, file, versions.before.as_ref())
            {
                self.old_tests.insert(file.clone(), Some(old));
                self.is_wide = true;
                if self.causes.is_empty() {
                    self.causes.push(file.clone());
                }
            }
        }
    }

    pub(super) fn keep_to(&mut self, own: &Own) {
        let picked = self
            .picked
            .iter()
            .filter_map(|(file, tests)| Some((file.clone(), own.among(file, tests)?)));
        self.picked = picked.collect();
        if self.picked.is_empty() && !self.is_wide {
            self.causes.clear();
        }
    }

    /// `None` if all tests are to run.
    pub(super) fn picks(&self) -> Option<Vec<Pick>> {
        let picks = self
            .picked
            .iter()
            .map(|(file, tests)| Pick { file: file.clone(), tests: tests.clone() });
        (!self.is_wide).then(|| picks.collect())
    }

    /// True if the file could have altered any test.
    fn take_settings(&mut self, edit: &Edit, change: &Change, tried: &[Tried]) -> bool {
        let calls: Vec<_> =
            tried.iter().flat_map(|it| steps::of(it.command.line(), change.root.dir())).collect();
        let is_named =
            |name: &str| calls.iter().flat_map(|it| &it.words).any(|it| has_word(&it.text, name));
        let old = match (&edit.before, &edit.after) {
            (before, Some(after))
                if roles::is_partly_checks(&edit.file)
                    && (before.is_some() || roles::is_optional(&edit.file)) =>
            {
                let is_run = |name: &str| {
                    let main = ["pre", "post"].iter().find_map(|it| name.strip_prefix(it));
                    is_named(name) || main.is_some_and(is_named)
                };
                let before = before.as_ref().map_or(&[][..], |it| &it.content.bytes);
                let Some(text) =
                    roles::with_old_checks(&edit.file, before, &after.content.bytes, &is_run)
                else {
                    return false;
                };
                Some(Content { bytes: text.into(), form: after.content.form })
            }
            _ if roles::is_partly_checks(&edit.file) => return false,
            _ if roles::is_script(&edit.file) && !is_run_by(&edit.file, change, tried) => {
                return false;
            }
            (before, _) => before.as_ref().map(|it| it.content.clone()),
        };
        self.old_settings.insert(edit.file.clone(), old);
        self.is_wide = true;
        true
    }

    fn take_examples(&mut self, edit: &Edit) -> bool {
        let (Role::Code, Some(old), Some(after)) = (edit.role, edit.old(), &edit.after) else {
            return false;
        };
        let present =
            self.old_tests.get(&edit.file).and_then(Option::as_ref).unwrap_or(&after.content);
        let Some(text) = examples::with_old_values(
            &edit.file,
            &old.text,
            &String::from_utf8_lossy(&present.bytes),
        ) else {
            return false;
        };
        self.old_tests.insert(
            edit.file.clone(),
            Some(Content { bytes: text.into(), form: after.content.form }),
        );
        self.is_wide = true;
        true
    }

    /// True if what stands around the file's tests could have altered them, or those of others.
    fn take_tests(&mut self, edit: &Edit, change: &Change) -> bool {
        let old = match edit.role {
            Role::Tests => Some(edit.before.as_ref().map(|it| it.content.clone())),
            _ if edit.old().is_some() && edit.now().is_some() => edit.old_tests().map(|it| it.0),
            _ => None,
        };
        let Some(old) = old else { return false };
        self.old_tests.insert(edit.file.clone(), old);
        let users = match (edit.old(), edit.now()) {
            (None, None) if edit.before.is_none() || lines::only_adds_tests(edit) => return false,
            (None, None) => users_of_data(edit, change),
            _ if !alters_frame(edit) => return false,
            (Some(old), _) if !old.outline.tests.is_empty() => vec![edit.file.clone()],
            _ => Vec::new(),
        };
        self.is_wide |= users.is_empty();
        self.picked.extend(users.into_iter().map(|file| (file, BTreeSet::new())));
        true
    }
}

fn is_run_by(script: &RelPath, change: &Change, tried: &[Tried]) -> bool {
    let root = change.root.dir();
    let named: BTreeSet<_> =
        tried.iter().flat_map(|it| steps::scripts(root, it.command.line())).collect();
    let calls_it = |other: &RelPath| {
        std::fs::read_to_string(other.under(root)).is_ok_and(|it| it.contains(script.name()))
    };
    named.contains(script) || named.iter().any(calls_it)
}

/// Whether the imports, helpers and set-up have changed by more than what only new tests use.
fn alters_frame(edit: &Edit) -> bool {
    let old = edit.old();
    let now = edit.now();
    let added = lineage::items_beyond(edit, now, old);
    let bound: BTreeSet<_> = added.iter().flat_map(|it| &it.names).collect();
    let Some(old) = old else {
        return now.is_some_and(|now| acts_on_others(edit, now, &added));
    };
    // An import that has only gained names still binds its old ones to the same things.
    let is_widened = |item: &&Item| {
        let tokens = BTreeSet::from_iter(old.tokens(&item.span));
        let holds_it = |wider: &&Item| {
            now.is_some_and(|it| tokens.is_subset(&BTreeSet::from_iter(it.tokens(&wider.span))))
        };
        item.kind == ItemKind::Import
            && item.names.iter().all(|it| bound.contains(it))
            && added.iter().any(holds_it)
    };
    let (widened, lost): (Vec<_>, Vec<_>) =
        lineage::items_beyond(edit, Some(old), now).into_iter().partition(is_widened);
    let used: BTreeSet<_> =
        test_side(edit, old).into_iter().flat_map(|it| old.tokens(&it)).map(|it| it.text).collect();
    let is_of_old =
        |item: &&&Item| old.outline.tests.iter().any(|it| it.groups.starts_with(&item.groups));
    let rebinds =
        |name: &String| used.contains(&**name) && !widened.iter().any(|it| it.names.contains(name));
    let acts = |item: &&Item| item.kind == ItemKind::Effect || item.names.iter().any(rebinds);
    if old.outline.tests.is_empty() && edit.role == Role::Code {
        return !lost.is_empty();
    }
    !lost.is_empty()
        || roles::is_loaded_unasked(&edit.file) && !added.is_empty()
        || added.iter().filter(|it| old.outline.tests.is_empty() || is_of_old(it)).any(acts)
}

fn test_side(edit: &Edit, source: &Source) -> Vec<std::ops::Range<usize>> {
    if edit.role == Role::Tests {
        vec![source.whole()]
    } else {
        source.outline.inline_tests.clone()
    }
}

/// Whether the new file does anything to the tests of other files, just by being there.
fn acts_on_others(edit: &Edit, source: &Source, items: &[&Item]) -> bool {
    let shares_process =
        files::language_of(&edit.file).is_some_and(|it| it.tests_by_place(&edit.file, &edit.file));
    let patches = |item: &Item| {
        let tokens = source.tokens(&item.span);
        tokens.get(1).is_some_and(|it| it.text == ".")
            && tokens.get(3).is_some_and(|it| it.text == "=")
    };
    let mut effects = items.iter().filter(|it| it.kind == ItemKind::Effect && it.groups.is_empty());
    roles::is_loaded_unasked(&edit.file)
        || effects.any(|it| shares_process || !source.outline.tests.is_empty() && patches(it))
}

/// The test files that a snapshot or fixture belongs to. None, if that cannot be told.
fn users_of_data(edit: &Edit, change: &Change) -> Vec<RelPath> {
    let root = change.root.dir();
    let file = &edit.file;
    if files::language_of(file).is_some() {
        return Vec::from_iter(files::is_named_for_tests(file).then(|| file.clone()));
    }
    let named_after = file.parent().parent().join(stem_and_ending(file).0);
    if let Some(test) =
        named_after.filter(|it| files::is_named_for_tests(it) && it.under(root).is_file())
    {
        return vec![test];
    }
    let users: BTreeSet<_> =
        listing::search(root, &[file.name().to_owned()]).into_iter().map(|it| it.0).collect();
    if users.iter().all(files::is_named_for_tests) { Vec::from_iter(users) } else { Vec::new() }
}

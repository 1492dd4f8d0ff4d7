//! The tests that the work wrote itself. Once they have been seen to run, they count as old.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    base::RelPath,
    checks::{
        change::{Change, Edit},
        findings::Finding,
    },
    ecosystem::{
        files, identity,
        syntax::{Source, Test, Token},
    },
};

/// By file. One in a language that has no grammar here has no names.
pub(super) struct Own(BTreeMap<RelPath, BTreeSet<String>>);

impl Own {
    /// `whole` is all the work, and `lately` what it has done since the tests ran.
    pub(super) fn of(whole: &Change, lately: &Change) -> Self {
        let own = |edit: &Edit| {
            let since = lately.edits.iter().find(|it| it.file == edit.file);
            let then = since.map_or(&edit.after, |it| &it.before).as_ref()?;
            let Some(source) = &then.source else {
                let is_own = edit.before.as_ref().is_none_or(|it| it.content != then.content);
                return (is_own && files::is_named_for_tests(&edit.file))
                    .then(|| (edit.file.clone(), BTreeSet::new()));
            };
            let first = tests(edit.old());
            let now = tests(edit.now());
            // One that is back to what it was at first is the start's again.
            let is_own = |it: &(&str, _)| {
                !first.contains(it) && !first.intersection(&now).any(|same| same.0 == it.0)
            };
            let names: BTreeSet<_> =
                tests(Some(source)).into_iter().filter(is_own).map(|it| it.0.to_owned()).collect();
            (!names.is_empty()).then(|| (edit.file.clone(), names))
        };
        let deleted = lately
            .edits
            .iter()
            .filter(|it| it.after.is_none() && !whole.start.originals.contains_key(&it.file));
        let deleted = deleted.filter(|it| files::is_named_for_tests(&it.file));
        let names = |edit: &Edit| tests(edit.old()).into_iter().map(|it| it.0.to_owned()).collect();
        Self(
            whole
                .edits
                .iter()
                .filter_map(own)
                .chain(deleted.map(|it| (it.file.clone(), names(it))))
                .collect(),
        )
    }

    /// Keeps to the tests that one of `ids` names. `lately` is the change since they ran.
    pub(super) fn keep_to(&mut self, ids: &BTreeSet<&str>, lately: &Change) {
        self.0.retain(|file, names| {
            let Some(edit) = lately.edits.iter().find(|it| it.file == *file) else { return false };
            let Some(source) = edit.old() else { return names.is_empty() };
            let is_named =
                |test: &&Test| ids.iter().any(|id| identity::fit(id, file, test).is_some());
            let named: Vec<_> = source.outline.tests.iter().filter(is_named).collect();
            names.retain(|name| named.iter().any(|it| it.name == *name));
            !names.is_empty()
        });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those among `tests` of `file`, where none stands for all. `None` if that leaves nothing.
    pub(super) fn among(
        &self,
        file: &RelPath,
        tests: &BTreeSet<String>,
    ) -> Option<BTreeSet<String>> {
        let own = self.0.get(file)?;
        if tests.is_empty() {
            return Some(own.clone());
        }
        Some(own & tests).filter(|it| !it.is_empty())
    }

    pub(super) fn is_subject_of(&self, finding: &Finding) -> bool {
        self.0.values().any(|names| {
            names.is_empty() || finding.name.as_ref().is_none_or(|it| names.contains(it))
        })
    }
}

fn tests(source: Option<&Source>) -> BTreeSet<(&str, Vec<Token<'_>>)> {
    let all = source
        .into_iter()
        .flat_map(|source| source.outline.tests.iter().map(move |it| (source, it)));
    all.map(|(source, it)| (&*it.name, source.tokens(&it.span))).collect()
}

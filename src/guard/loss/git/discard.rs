//! The git commands that put a saved version in the place of a file.

use std::{collections::BTreeSet, path::Path};

use super::Command;
use crate::{
    base::shell::{Call, Form, Word},
    guard::loss::unsaved::{Standing, uncommitted},
};

/// What a command puts in the place of the files.
#[derive(Clone, Copy)]
enum Source<'a> {
    /// What is staged stays.
    Index,
    Commit(&'a str),
}

fn everything() -> Vec<String> {
    vec![":/".to_owned()]
}

fn commit_in(word: Option<&Word>) -> Source<'_> {
    Source::Commit(word.filter(|it| it.form <= Form::Glob).map_or("HEAD", |it| &it.text))
}

impl Command<'_> {
    pub(super) fn reset(self) -> Option<String> {
        let options = self.step.call.options("hard merge recurse-submodules");
        if options.has("merge") {
            let staged = uncommitted(self.git, &[])?;
            return self.step.loss_among(staged, &|_, standing| standing == Standing::Staged);
        }
        if !options.has("hard") {
            return None;
        }
        self.discard(&everything(), commit_in(options.operands.first()))
    }

    pub(super) fn checkout(self) -> Option<String> {
        let call = self.step.call;
        let options = call.options(
            "force,f,discard-changes create,b,B,c,C= force-create= orphan= conflict= ours,2 theirs,3 \
             patch,p pathspec-from-file=",
        );
        let first = options.operands.first();
        let switch = || {
            if options.has("force") { self.discard(&everything(), commit_in(first)) } else { None }
        };
        let takes_files = options.dashes.is_some_and(|at| at < options.operands.len())
            || options.has("pathspec-from-file");
        if ["ours", "theirs", "patch"].iter().any(|it| options.has(it)) {
            return None;
        }
        if call.program() == "switch"
            || options.has("create")
            || !takes_files && options.dashes.is_some()
        {
            return switch();
        }
        // A lone word that names no file is a branch, and git need not be asked.
        let may_be_files = |word: &Word| {
            word.form != Form::Literal
                || word.text.contains(['*', '?', '[', ':'])
                || call.cwd.join(&word.text).exists()
        };
        if !takes_files && options.operands.len() < 2 && !first.is_some_and(may_be_files) {
            return switch();
        }
        // A name that is both a branch and a folder means the branch.
        let has_commit = match options.dashes {
            Some(before) => before > 0,
            None => first
                .is_some_and(|it| it.form == Form::Literal && self.git.commit(&it.text).is_some()),
        };
        match self.step.pathspecs(&options, usize::from(has_commit)) {
            Some(specs) if has_commit => self.discard(&specs, commit_in(first)),
            Some(specs) => self.discard(&specs, Source::Index),
            None if takes_files => None,
            None => switch(),
        }
    }

    pub(super) fn restore(self) -> Option<String> {
        let options = self.step.call.options(
            "staged,S worktree,W source,s= ours theirs patch,p conflict= pathspec-from-file=",
        );
        let spares_files = options.has("staged") && !options.has("worktree");
        if spares_files || ["ours", "theirs", "patch"].iter().any(|it| options.has(it)) {
            return None;
        }
        let is_from_index = !options.has("source") && !options.has("staged");
        let source = if is_from_index { Source::Index } else { commit_in(options.value("source")) };
        self.discard(&self.step.pathspecs(&options, 0)?, source)
    }

    pub(super) fn plumbing(self) -> Option<String> {
        let options = self.step.call.options("force,f all,a reset u dry-run,n prefix=");
        if options.has("dry-run") || options.has("prefix") {
            None
        } else if options.has("reset") && options.has("u") {
            self.discard(&everything(), commit_in(options.operands.first()))
        } else if options.has("force") && options.has("all") {
            self.discard(&everything(), Source::Index)
        } else if options.has("force") {
            self.discard(&self.step.pathspecs(&options, 0)?, Source::Index)
        } else {
            None
        }
    }

    fn discard(self, specs: &[String], source: Source) -> Option<String> {
        let specs = &self.as_meant(specs);
        let indexed = self.step.matching(&[], specs);
        let mut files = indexed.clone();
        let mut present = uncommitted(self.git, &[]).unwrap_or_default();
        if let Source::Commit(name) = source {
            // A file that only the commit has takes the place of whatever is there.
            files.extend(self.step.matching(&[&format!("--with-tree={name}")], specs));
            let only_there: Vec<_> = files.difference(&indexed).cloned().collect();
            present.extend(self.step.guard.unsaved(&only_there));
        }
        let is_added =
            |call: &Call| call.git_verb().is_some_and(|it| ["add", "stash"].contains(&it));
        let addable = if self.step.earlier.iter().any(is_added) {
            self.step.matching(&["--others"], specs)
        } else {
            BTreeSet::new()
        };
        let is_whole = *specs == everything();
        let is_hit = |path: &Path, standing| match source {
            Source::Index if standing == Standing::Staged => false,
            _ if files.contains(path) => true,
            _ => {
                standing <= Standing::Edited
                    && (addable.contains(path) || is_whole && !path.exists())
            }
        };
        self.step.loss_among(present, &is_hit).or_else(|| self.in_submodules_among(&indexed))
    }

    /// `specs` as git's own options have it read them.
    pub(super) fn as_meant(self, specs: &[String]) -> Vec<String> {
        let is_given = |magic: &&str| self.own.has(&[&format!("--{magic}-pathspecs")]);
        let magic = ["icase", "glob"].into_iter().filter(is_given).collect::<Vec<_>>().join(",");
        let with_magic = |spec: &String| {
            if spec.starts_with(':') || magic.is_empty() {
                spec.clone()
            } else {
                format!(":({magic}){spec}")
            }
        };
        specs.iter().map(with_magic).collect()
    }
}

//! The git commands that reach into submodules.

use std::{collections::BTreeSet, path::PathBuf};

use super::Command;
use crate::{
    base::{git::Git, shell::Word, words::is_listed},
    guard::loss::unsaved::{Standing, uncommitted},
};

fn checked_out(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    paths.into_iter().filter(|path| Git::starts_at(path)).collect()
}

/// `submodules`, and those within them.
fn with_nested(mut submodules: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut at = 0;
    while let Some(dir) = submodules.get(at).cloned() {
        if dir.join(".gitmodules").exists() {
            let names = Git { root: dir.clone() }.paths(&["ls-files", "-z"]).unwrap_or_default();
            submodules.extend(checked_out(names.iter().map(|name| dir.join(name))));
        }
        at += 1;
    }
    submodules
}

impl Command<'_> {
    pub(super) fn submodule(self) -> Option<String> {
        let call = self.step.call;
        let options = call.options("force,f recursive jobs,j= depth= reference= filter=");
        let verb = &*options.operands.first()?.text;
        if verb != "foreach" && !(options.has("force") && is_listed("update deinit", verb)) {
            return None;
        }
        let named = if verb == "foreach" { None } else { self.step.pathspecs(&options, 1) };
        let mut submodules =
            checked_out(self.step.matching(&[], &named.unwrap_or(vec![":/".into()])));
        if options.has("recursive") {
            submodules = with_nested(submodules);
        }
        match verb {
            "update" => self.edits_in(&submodules),
            "deinit" => self.removal_of(&submodules),
            _ => {
                let is_own = |word: &&Word| word.text == verb || word.text.starts_with('-');
                let command = &call.args()[call.args().iter().take_while(is_own).count()..];
                submodules.iter().find_map(|dir| self.script(&Word::spaced(command).text, dir))
            }
        }
    }

    /// For a command that discards changes to `files`, and in submodules too if it is told to.
    pub(super) fn in_submodules_among(self, files: &BTreeSet<PathBuf>) -> Option<String> {
        if !self.git.root.join(".gitmodules").exists() {
            return None;
        }
        let call = self.step.call;
        let is_set =
            || self.setting("submodule.recurse").is_some_and(|it| is_listed("true yes on 1", &it));
        let recurses = call.options("recurse-submodules").has("recurse-submodules")
            || !call.line().contains("--no-rec") && is_set();
        if !recurses {
            return None;
        }
        self.edits_in(&with_nested(checked_out(files.iter().cloned())))
    }

    fn edits_in(self, submodules: &[PathBuf]) -> Option<String> {
        let work = submodules.iter().filter_map(|dir| uncommitted(&Git { root: dir.clone() }, &[]));
        self.step.loss_among(work.flatten().collect(), &|path, standing| {
            standing <= Standing::Edited && submodules.iter().any(|dir| path.starts_with(dir))
        })
    }
}

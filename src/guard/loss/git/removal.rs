//! The git commands that remove files from the work tree.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::Command;
use crate::{
    base::{
        fs,
        git::Git,
        shell::{Call, Change, Options},
        words::is_listed,
    },
    guard::loss::unsaved::{Standing, real_place, uncommitted},
};

impl Command<'_> {
    pub(super) fn remove(self) -> Option<String> {
        let options = self.step.call.options("force,f cached dry-run,n pathspec-from-file=");
        if !options.has("force") || options.has("cached") || options.has("dry-run") {
            return None;
        }
        let files = self.step.matching(&[], &self.as_meant(&self.step.pathspecs(&options, 0)?));
        self.removal_of(&Vec::from_iter(files))
    }

    pub(super) fn removal_of(self, paths: &[PathBuf]) -> Option<String> {
        let is_hit = |path: &Path, _| paths.iter().any(|it| path.starts_with(it));
        self.step.loss_among(self.step.guard.unsaved(paths), &is_hit)
    }

    pub(super) fn clean(self) -> Option<String> {
        let options = self.step.call.options("force,f d x X exclude,e= dry-run,n interactive,i");
        if options.has("dry-run") || options.has("interactive") {
            return None;
        }
        let specs = match self.step.pathspecs(&options, 0) {
            Some(specs) => self.as_meant(&specs),
            None if options.operands.is_empty() => Vec::new(),
            None => return None,
        };
        let cwd = &self.step.call.cwd;
        let listed = self.cleaned(&options, &specs);
        let mut present = self.step.guard.unsaved(&Vec::from_iter(listed.clone()));
        // Git cannot list what an earlier call has yet to bring here, or to take out of the index.
        let untracks =
            |call: &Call| call.git_verb().is_some_and(|it| is_listed("reset restore rm", it));
        let mut tracked = Vec::new();
        if self.step.earlier.iter().any(untracks) {
            tracked = uncommitted(self.git, &[]).unwrap_or_default();
            tracked.retain(|work| work.standing <= Standing::Edited);
            present.extend(tracked.clone());
        }
        let is_within = |path: &Path| {
            let covers =
                |spec: &String| spec.contains(['*', ':']) || path.starts_with(cwd.join(spec));
            path.starts_with(cwd)
                && !options.has("X")
                && (specs.is_empty() || specs.iter().any(covers))
        };
        let is_hit = |path: &Path, standing| {
            let is_nested = || Git::enclosing(path).is_some_and(|git| git.root != self.git.root);
            let is_new = || !path.exists() || tracked.iter().any(|work| work.path == path);
            (standing >= Standing::Untracked || is_nested())
                && (path.ancestors().any(|it| listed.contains(it)) || is_within(path) && is_new())
        };
        self.step.loss_among(present, &is_hit)
    }

    /// What `git clean` would remove, by git's own account.
    fn cleaned(self, options: &Options, specs: &[String]) -> BTreeSet<PathBuf> {
        let cwd = &self.step.call.cwd;
        let mut query = Git { root: cwd.clone() }.command();
        query.args(["--no-literal-pathspecs", "-c", "core.quotePath=false", "clean"]);
        let mut changes = self.step.earlier.iter().flat_map(Call::changes);
        if changes.any(|(path, change)| path.ends_with(".gitignore") && change != Change::Write) {
            query.arg("-x");
        }
        query.args(options.spelt_out()).args(["--dry-run", "--"]).args(specs).env("LC_ALL", "C");
        let listing = query.output().map(|it| it.stdout).unwrap_or_default();
        let place = |line: &str| {
            let name = line.strip_prefix("Would remove ")?;
            let unquoted = name.starts_with('"').then(|| serde_json::from_str::<String>(name).ok());
            Some(fs::tidy(&cwd.join(unquoted.flatten().as_deref().unwrap_or(name))))
        };
        String::from_utf8_lossy(&listing).lines().filter_map(place).collect()
    }

    pub(super) fn worktree(self) -> Option<String> {
        let options = self.step.call.options("force,f");
        let (verb, names) = options.operands.split_first()?;
        if verb.text != "remove" {
            return None;
        }
        // Git also takes the last parts of a worktree's path.
        let listing = self.git.run(&["worktree", "list", "--porcelain"]).ok()?;
        let names = self.step.spelt_out(names);
        let is_named = |tree: &PathBuf| {
            let named = self.step.call.paths(&names);
            names.iter().any(|it| tree.ends_with(&it.text))
                || named.iter().any(|it| real_place(it) == *tree)
        };
        let trees = listing.lines().filter_map(|line| line.strip_prefix("worktree ")).skip(1);
        let trees: Vec<_> = trees.map(PathBuf::from).filter(is_named).collect();
        let mut present = self.step.guard.unsaved(&trees);
        // Without force, git refuses unless all that would go is ignored.
        if !options.has("force") {
            present.retain(|work| work.standing == Standing::Ignored);
        }
        self.step.loss_among(present, &|path, _| trees.iter().any(|it| path.starts_with(it)))
    }
}

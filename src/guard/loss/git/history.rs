//! The git commands that drop branches, stashes, or git's own way back.

use std::collections::BTreeSet;

use super::{
    Command,
    saving::{stash_name, stash_verb, stashed},
    subcommand,
};
use crate::{
    base::{fs, git::Git, shell::Call, words::is_listed},
    guard::loss::unsaved::{Standing, uncommitted},
};

/// How many commits of other branches are compared with a branch that may have been squashed.
const MOST_COMPARED: &str = "--max-count=500";
const PATCHES: [&str; 7] =
    ["-p", "-U0", "--full-index", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv"];
const STASHED: &str = "this throws away stashed work. `git stash pop` keeps it.";

/// Whether a clone has commits or stashes that no remote has.
pub(in crate::guard::loss) fn has_unpushed(git: &Git) -> bool {
    let has_remote = git.run(&["remote"]).is_ok_and(|it| !it.is_empty());
    // A clone of one tag has no branch of its remote.
    let elsewhere: &[_] = if has_remote { &["--not", "--remotes", "--tags"] } else { &[] };
    !git.run(&[&["rev-list", "-1", "--all"], elsewhere].concat()).is_ok_and(|it| it.is_empty())
}

pub(super) fn rewrite(call: &Call) -> Option<String> {
    let options = call.options("prune expire= expire-unreachable= dry-run,n analyze");
    let is_now = ["prune", "expire", "expire-unreachable"]
        .iter()
        .any(|name| options.value(name).is_some_and(|it| is_listed("now all 0", &it.text)));
    let reason = match call.program() {
        _ if options.has("dry-run") || options.has("analyze") => return None,
        "filter-branch" | "filter-repo" => {
            "this rewrites the whole history. Try it in a fresh clone."
        }
        verb if is_now || verb == "prune" && !options.has("expire") => {
            "this removes git's own way back to lost commits. A plain `git gc` is safe."
        }
        _ => return None,
    };
    Some(reason.to_owned())
}

impl Command<'_> {
    pub(super) fn branch(self) -> Option<String> {
        let options = self.step.call.options("D delete,d force,f remotes,r");
        let forces = options.has("D") || options.has("delete") && options.has("force");
        if !forces || options.has("remotes") {
            return None;
        }
        let names = self.step.spelt_out(&options.operands).into_iter().map(|word| word.text);
        self.deletion_of(&names.collect())
    }

    pub(super) fn update_ref(self) -> Option<String> {
        let options = self.step.call.options("d m=");
        if !options.has("d") {
            return None;
        }
        match &*options.operands.first()?.text {
            "refs/stash" => self.git.commit("refs/stash").map(|_| STASHED.to_owned()),
            name => self.deletion_of(&[name.strip_prefix("refs/heads/")?.to_owned()].into()),
        }
    }

    fn deletion_of(self, branches: &BTreeSet<String>) -> Option<String> {
        let branches: Vec<_> = branches.iter().filter(|it| !self.is_kept_by_script(it)).collect();
        let excluded: Vec<_> = branches.iter().map(|name| format!("--exclude={name}")).collect();
        let others: Vec<_> = excluded
            .iter()
            .map(String::as_str)
            .chain(["--branches", "--remotes", "--tags"])
            .collect();
        let name = branches.iter().find(|name| is_only_home(self.git, name, &others))?;
        Some(format!(
            "branch {name} has commits that are nowhere else. Merge or push it first, or keep it."
        ))
    }

    /// As in `git merge NAME && git branch -D NAME`.
    fn is_kept_by_script(self, branch: &str) -> bool {
        let step = self.step;
        let needed = step.call.needs.iter().filter_map(|at| subcommand(step.earlier.get(*at)?));
        let needed: Vec<_> = needed.collect();
        let keeps = |call: &Call| {
            let is_done = !call.has(&["--squash", "--no-commit"])
                || needed.iter().any(|it| it.program() == "commit");
            is_listed("merge push tag", call.program())
                && call.args().iter().any(|word| word.text == branch)
                && !call.has(&["-d", "--delete", "-n", "--dry-run"])
                && is_done
        };
        needed.iter().any(keeps)
    }

    pub(super) fn stash(self) -> Option<String> {
        let step = self.step;
        let verb = stash_verb(self.step.call);
        if !is_listed("drop clear", verb) {
            return None;
        }
        let name = stash_name(step.call);
        let was_applied = step.earlier_stash_calls().last().is_some_and(|(at, call)| {
            stash_verb(call) == "apply" && stash_name(call) == name && step.call.needs.contains(at)
        });
        let is_lost = match verb {
            "drop" if was_applied => false,
            _ if step.drops_new_stash()
                && uncommitted(self.git, &[]).is_some_and(|it| !it.is_empty()) =>
            {
                true
            }
            "drop" => self.differs_from_files(&name),
            _ => self.git.commit("refs/stash").is_some(),
        };
        is_lost.then(|| STASHED.to_owned())
    }

    /// A stash that was applied, and is still as it was, holds nothing of its own.
    fn differs_from_files(self, stash: &str) -> bool {
        stashed(self.git, stash).into_iter().flatten().any(|work| {
            let name = fs::slashed(work.path.strip_prefix(&self.git.root).unwrap_or(&work.path));
            let holder = if work.standing == Standing::Untracked { "^3" } else { "" };
            self.git.show(&format!("{stash}{holder}"), &name) != std::fs::read(&work.path).ok()
        })
    }
}

/// Whether `branch` has changes that `others` have neither as commits, nor squashed or rebased.
fn is_only_home(git: &Git, branch: &str, others: &[&str]) -> bool {
    let tip = format!("refs/heads/{branch}");
    let own_commits = [&[&*tip, "--not"], others].concat();
    let listing =
        git.run(&[&["rev-list", "--boundary"], &own_commits[..]].concat()).unwrap_or_default();
    if listing.is_empty() {
        return false;
    }
    let log = |more: &[&str]| {
        changes(git, &[&["log", "--format=%x00", MOST_COMPARED], &PATCHES[..], more].concat())
    };
    let is_kept_since = |base: &str| {
        let files =
            git.paths(&["diff-tree", "-r", "-z", "--name-only", base, &tip]).unwrap_or_default();
        let files: Vec<_> = ["--"].into_iter().chain(files.iter().map(String::as_str)).collect();
        let elsewhere = log(&[others, &["--not", &tip], &files].concat());
        let squashed = changes(git, &[&["diff-tree", "-r"], &PATCHES[..], &[base, &tip]].concat());
        let rebased = log(&own_commits);
        let is_among = |own: &BTreeSet<String>| !own.is_empty() && own.is_subset(&elsewhere);
        let is_as_checked_out = git.branch().as_deref() != Some(branch)
            && git
                .run(&[&["diff-tree", "-r", "--quiet", "HEAD", &tip], &files[..]].concat())
                .is_ok();
        is_among(&squashed) || is_among(&rebased) || files.len() > 1 && is_as_checked_out
    };
    !listing.lines().filter_map(|line| line.strip_prefix('-')).take(5).any(is_kept_since)
}

/// Each patch that a command prints, without what depends on the commit that it was made on.
fn changes(git: &Git, args: &[&str]) -> BTreeSet<String> {
    let essence = |patch: &str| {
        let is_binary = patch.contains("\nBinary files ");
        let tells = |line: &&str| {
            line.starts_with(['+', '-'])
                || line.starts_with("diff ")
                || is_binary && line.starts_with("index ")
        };
        patch.lines().filter(tells).collect::<Vec<_>>().join("\n")
    };
    let printed = git.run(args).unwrap_or_default();
    printed.split('\0').map(essence).filter(|it| !it.is_empty()).collect()
}

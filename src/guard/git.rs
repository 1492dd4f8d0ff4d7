//! Git commands that discard uncommitted work, or rewrite history that others have.

use std::path::PathBuf;

use super::Guard;
use crate::{
    base::{
        fs,
        git::Git,
        git_status::Kind,
        pattern,
        shell::{Call, Form, Word},
    },
    state::Workspace,
};

/// The call from its verb on, in the folder that `-C` names.
fn subcommand(call: &Call) -> Option<Call> {
    let (mut rest, mut cwd) = (call.args(), call.cwd.clone());
    while let [option, tail @ ..] = rest
        && option.text.starts_with('-')
    {
        let takes_value = ["-C", "-c", "--git-dir", "--work-tree"].contains(&option.text.as_str());
        if option.text == "-C" {
            cwd = tail.first()?.paths(&cwd).pop()?;
        }
        rest = tail.get(usize::from(takes_value)..)?;
    }
    Some(Call { words: rest.to_vec(), cwd, ..Call::default() })
}

impl Guard<'_> {
    pub(super) fn git_loss(&self, call: &Call) -> Option<String> {
        let call = (call.program() == "git").then(|| subcommand(call))??;
        let forces = call.has(&["-f", "--force", "--discard-changes"]);
        let operands = call.operands(&["-b", "-B", "-s", "--source", "-o", "-e", "--exclude"]);
        let named = || call.paths(operands.iter().copied());
        let git = || Git::enclosing(&fs::resolve(&call.cwd).ok()?);
        let everything = || Some(vec![git()?.root]);
        let discarded = match call.program() {
            "push" => return self.rewrite_by(&call, &operands, git()),
            "reset" if call.has(&["--hard"]) => everything()?,
            "checkout" | "switch" if forces && !named().iter().any(|path| path.exists()) => {
                everything()?
            }
            "restore" if call.has(&["--staged", "-S"]) && !call.has(&["--worktree", "-W"]) => {
                return None;
            }
            "checkout" if call.has(&["--ours", "--theirs", "-p"]) => return None,
            // A name that is both a branch and a folder means the branch.
            "checkout" if call.args().len() == 1 && git()?.has_branch(&call.args()[0].text) => {
                return None;
            }
            "checkout" | "restore" if operands.iter().any(|word| word.text == ":/") => {
                everything()?
            }
            "checkout" | "restore" => named(),
            "rm" if forces && !call.has(&["--cached"]) => named(),
            "clean" if !call.has(&["-n", "--dry-run", "-i"]) => {
                return self.loss_of(self.unsaved(cleaned(&call)));
            }
            "worktree" if forces && operands.first()?.text == "remove" => {
                let folder = named().pop()?;
                let names = fs::names_in(&folder).ok()?;
                let inside =
                    names.iter().filter(|name| *name != ".git").map(|name| folder.join(name));
                return self.loss_of(self.unsaved(inside.collect()));
            }
            "branch" if call.has(&["-D"]) || forces && call.has(&["-d", "--delete"]) => {
                return operands.iter().find_map(|name| only_home_of_commits(&git()?, &name.text));
            }
            "stash"
                if ["drop", "clear"].contains(&operands.first()?.text.as_str())
                    && git()?.common_dir().join("logs/refs/stash").exists() =>
            {
                return Some("this throws away stashed work. `git stash pop` keeps it.".into());
            }
            "filter-branch" | "filter-repo" => {
                return Some("this rewrites the whole history. Try it in a fresh clone.".into());
            }
            "reflog" | "gc" if call.line().contains("=now") || call.line().contains("=all") => {
                return Some(
                    "this removes git's own way back to lost commits. A plain `git gc` is safe."
                        .into(),
                );
            }
            _ => return None,
        };
        self.loss_of(edited_under(discarded, &git()?))
    }

    fn rewrite_by(&self, push: &Call, operands: &[&Word], git: Option<Git>) -> Option<String> {
        let forces = push.has(&["-f", "--force", "--force-with-lease", "-d", "--delete"]);
        let current = git.as_ref().and_then(Git::branch);
        let head = Word::literal("HEAD");
        let refspecs = operands
            .get(1..)
            .filter(|it| !it.is_empty())
            .map_or_else(|| vec![&head], <[_]>::to_vec);
        let rewritten = |refspec: &&Word| {
            let target = refspec
                .text
                .trim_start_matches('+')
                .rsplit(':')
                .next()?
                .trim_start_matches("refs/heads/");
            let name = if target == "HEAD" {
                current.as_deref()
            } else {
                Some(target).filter(|_| refspec.form == Form::Literal)
            };
            (forces || refspec.text.starts_with(['+', ':'])).then_some(())?;
            name.map_or(Some("a branch that may be shared".to_owned()), |name| {
                is_shared(self.space, git.as_ref(), name)
                    .then(|| format!("the shared branch {name}"))
            })
        };
        let is_wholesale = push.has(&["--mirror"]) || forces && push.has(&["--all"]);
        let branch = if is_wholesale {
            Some("every branch of the remote".to_owned())
        } else {
            refspecs.iter().find_map(rewritten)
        };
        let branch = branch.filter(|_| !push.has(&["-n", "--dry-run"]))?;
        Some(format!(
            "this would rewrite or delete {branch}. Push to a branch of your own, or add a commit \
             that reverts."
        ))
    }
}

pub fn is_shared(space: &Workspace, git: Option<&Git>, branch: &str) -> bool {
    space.config.guard.shared_branches.iter().any(|glob| pattern::matches(glob, branch))
        || ["main", "master"].contains(&branch)
        || git.and_then(Git::default_branch).is_some_and(|it| it == branch)
}

/// The tracked files under `paths` that differ from the last commit.
fn edited_under(mut paths: Vec<PathBuf>, git: &Git) -> Vec<PathBuf> {
    paths = paths
        .iter()
        .filter(|path| path.exists())
        .filter_map(|path| fs::resolve(path).ok())
        .collect();
    let named: Vec<_> = paths.iter().filter_map(|path| path.to_str()).collect();
    let status = named.first().and_then(|_| {
        git.status_with(&[&["--untracked-files=no", "--"], &named[..]].concat()).ok()
    });
    let edited =
        status.unwrap_or_default().entries.into_iter().filter(|it| it.kind == Kind::Changed);
    edited.map(|entry| git.root.join(entry.path)).collect()
}

/// What `git clean` would remove, by git's own account.
fn cleaned(call: &Call) -> Vec<PathBuf> {
    let mut args = vec!["-c", "core.quotePath=false", "clean", "--dry-run"];
    args.extend(["-d", "-x", "-X"].into_iter().filter(|option| call.has(&[option])));
    let (kept, named) = (call.values(&["-e", "--exclude"]), call.operands(&["-e", "--exclude"]));
    args.extend(
        kept.iter()
            .flat_map(|word| ["-e", &word.text])
            .chain(["--"])
            .chain(named.iter().map(|word| &*word.text)),
    );
    let output = Git { root: call.cwd.clone() }.command().args(args).env("LC_ALL", "C").output();
    let listing =
        output.map(|it| String::from_utf8_lossy(&it.stdout).into_owned()).unwrap_or_default();
    listing
        .lines()
        .filter_map(|line| fs::resolve(&call.cwd.join(line.strip_prefix("Would remove ")?)).ok())
        .collect()
}

fn only_home_of_commits(git: &Git, branch: &str) -> Option<String> {
    let others = ["--not", &format!("--exclude={branch}"), "--branches", "--remotes", "--tags"];
    let own = git
        .run(&[&["rev-list", "-1", &format!("refs/heads/{branch}")], &others[..]].concat())
        .ok()?;
    (!own.is_empty()).then(|| {
        format!(
            "branch {branch} has commits that are nowhere else. Merge or push it first, or keep \
             it."
        )
    })
}

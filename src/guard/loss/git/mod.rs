//! Git commands that discard uncommitted work, or history that is nowhere else.
//!
//! Git itself is asked what a pathspec means, always by a query that changes nothing.

mod discard;
pub(super) mod history;
mod push;
pub(super) mod queries;
mod removal;
pub(super) mod saving;
mod submodules;

use std::{collections::BTreeSet, env, path::PathBuf};

pub(crate) use push::is_shared;

use super::{Step, lists::as_typed};
use crate::base::{
    fs,
    git::Git,
    shell::{self, Call, Options, Word},
    words::{self, is_listed},
};

/// No alias can hide one of these, and they discard nothing.
const HARMLESS: &str = "status diff log show add commit fetch pull merge rebase clone init config \
                        remote tag grep blame rev-parse ls-files describe cherry-pick mv apply";

/// Git's own options, and the call from its verb on.
fn split(call: &Call) -> Option<(Call, Call)> {
    let mut rest = call.args();
    let mut cwd = call.cwd.clone();
    while let [option, tail @ ..] = rest
        && option.text.starts_with('-')
    {
        let takes_value = ["-C", "-c", "--git-dir", "--work-tree"].contains(&option.text.as_str());
        if option.text == "-C" {
            cwd = cwd.join(&tail.first()?.text);
        }
        rest = tail.get(usize::from(takes_value)..)?;
    }
    let own = call.beside("git", call.args()[..call.args().len() - rest.len()].to_vec());
    let tree = own.values(&["--work-tree"]).pop().map(|word| fs::tidy(&cwd.join(word.text)));
    let cwd = tree.filter(|tree| !cwd.starts_with(tree)).unwrap_or(cwd);
    Some((own, Call { words: rest.to_vec(), cwd: fs::resolve(&cwd).ok()?, ..call.clone() }))
}

/// The call from its verb on, in the folder that `-C` names.
pub(super) fn subcommand(call: &Call) -> Option<Call> {
    if call.program() == "git" { split(call).map(|(_, verb)| verb) } else { None }
}

/// `git diff | git apply -R` discards what `git checkout` would.
fn as_checkout(call: &Call) -> Option<Call> {
    let diff = call.fed_by.as_ref().filter(|it| it.git_verb() == Some("diff"))?;
    let undoes = (call.program() == "patch" || call.git_verb() == Some("apply"))
        && call.has(&["-R", "--reverse"])
        && !call.has(&["--cached", "--check", "--dry-run"]);
    if !undoes {
        return None;
    }
    let names = queries::printed(&subcommand(diff).unwrap_or_default());
    let specs =
        names.iter().filter(|it| !it.is_empty()).map(|name| format!(":(top,literal){name}"));
    let words =
        ["checkout", "HEAD", "--"].map(Word::literal).into_iter().chain(specs.map(Word::literal));
    Some(Call { needs: call.needs.clone(), ..diff.beside("git", words) })
}

/// A git command, where the step's call starts at its verb.
#[derive(Clone, Copy)]
struct Command<'a> {
    step: Step<'a>,
    git: &'a Git,
    /// With the options before the verb.
    own: &'a Call,
}

impl Step<'_> {
    pub(super) fn git_loss(self) -> Option<String> {
        if let Some(undoing) = as_checkout(self.call) {
            return Step { call: &undoing, ..self }.git_loss();
        }
        if self.call.program() != "git"
            || self.call.git_verb().is_none_or(|it| is_listed(HARMLESS, it))
        {
            return None;
        }
        let (own, call) = split(self.call).filter(|(_, call)| !call.has(&["--help"]))?;
        let step = Step { call: &call, ..self };
        if call.program() == "push" {
            return step.rewrite();
        }
        let git = Git::enclosing(&call.cwd)?;
        let command = Command { step, git: &git, own: &own };
        match call.program() {
            "reset" => command.reset(),
            "checkout" | "switch" => command.checkout(),
            "restore" => command.restore(),
            "checkout-index" | "read-tree" => command.plumbing(),
            "rm" => command.remove(),
            "clean" => command.clean(),
            "worktree" => command.worktree(),
            "submodule" => command.submodule(),
            "branch" => command.branch(),
            "stash" => command.stash(),
            "update-ref" => command.update_ref(),
            "filter-branch" | "filter-repo" | "reflog" | "gc" | "prune" => history::rewrite(&call),
            _ => command.alias(),
        }
    }

    /// The operands from position `from` on, and those in a file of pathspecs. `None` if one is
    /// not known.
    fn pathspecs(self, options: &Options, from: usize) -> Option<Vec<String>> {
        let operands = options.operands.get(from..).unwrap_or_default();
        let words = self.spelt_out(operands);
        let mut specs: Vec<_> = words.iter().flat_map(|it| as_typed(it, &self.call.cwd)).collect();
        if let Some(file) = options.value("pathspec-from-file") {
            let lines = match &*file.text {
                "-" | "/dev/stdin" | "/dev/fd/63" => {
                    self.call.source().map(|it| self.items(&it)).unwrap_or_default()
                }
                name => self.content(&fs::tidy(&self.call.cwd.join(name))),
            };
            specs.extend(
                lines.iter().map(|line| line.trim_end_matches('\r').trim_matches('"').to_owned()),
            );
        }
        specs.retain(|spec| !spec.is_empty());
        (!specs.is_empty()).then_some(specs)
    }

    /// What `git ls-files` lists for `specs`, with their wildcards and magic at work.
    fn matching(self, options: &[&str], specs: &[String]) -> BTreeSet<PathBuf> {
        let cwd = &self.call.cwd;
        let list = |specs: &[String]| {
            let start = ["--no-literal-pathspecs", "ls-files", "-z"]
                .into_iter()
                .chain(options.iter().copied());
            let args: Vec<_> =
                start.chain(["--"]).chain(specs.iter().map(String::as_str)).collect();
            Git { root: cwd.clone() }.paths(&args).unwrap_or_default()
        };
        specs.chunks(1000).flat_map(list).map(|name| fs::tidy(&cwd.join(name))).collect()
    }
}

impl Command<'_> {
    /// A setting's value, from `-c` or from git.
    fn setting(self, name: &str) -> Option<String> {
        let given = |word: Word| {
            let (key, value) = word.text.split_once('=').unwrap_or((&word.text, "true"));
            key.eq_ignore_ascii_case(name).then(|| value.to_owned())
        };
        let stored = || Some(self.git.run(&["config", "--get", name]).ok()?.trim().to_owned());
        self.own.values(&["-c"]).into_iter().rev().find_map(given).or_else(stored)
    }

    /// The loss by a script that git runs in `dir`.
    fn script(self, script: &str, dir: &std::path::Path) -> Option<String> {
        let mut calls = shell::read(script, dir).ok()?;
        let earlier = self.step.earlier.len();
        for call in &mut calls {
            let own = call.needs.iter().map(|at| at + earlier);
            call.needs = self.step.call.needs.iter().copied().chain(own).collect();
        }
        let all = [self.step.earlier, &calls].concat();
        let step = |at: usize| Step { call: &all[at], earlier: &all[..at], ..self.step };
        (earlier..all.len()).find_map(|at| step(at).loss())
    }

    fn alias(self) -> Option<String> {
        let call = self.step.call;
        let name = format!("alias.{}", call.program());
        let home = env::home_dir().unwrap_or_default();
        let files = [
            self.git.common_dir().join("config"),
            home.join(".gitconfig"),
            home.join(".config/git/config"),
        ];
        // Reading these first spares `git lfs` and its kind a process.
        let may_define = |text: String| {
            text.lines()
                .any(|line| line.split('=').next().is_some_and(|it| it.trim() == call.program()))
        };
        let is_defined = self.own.line().contains("alias.")
            || files.iter().any(|file| std::fs::read_to_string(file).is_ok_and(may_define));
        // An alias may name itself, so each leaves its name among the earlier calls.
        if !is_defined || self.step.earlier.iter().any(|it| it.program() == name) {
            return None;
        }
        let meaning = self.setting(&name)?;
        let args: String =
            call.args().iter().map(|it| format!(" {}", words::quote(&it.text))).collect();
        let earlier = [self.step.earlier, &[call.beside(&name, [])]].concat();
        let command = Command { step: Step { earlier: &earlier, ..self.step }, ..self };
        match meaning.strip_prefix('!') {
            Some(script) => command.script(&format!("{script}{args}"), &self.git.root),
            None => command.script(&format!("git {meaning}{args}"), &call.cwd),
        }
    }
}

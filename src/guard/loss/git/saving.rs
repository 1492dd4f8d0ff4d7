//! What `git add`, `commit` and `stash` do to work, for the calls that come after them.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::subcommand;
use crate::{
    base::{
        fs,
        git::Git,
        shell::{Call, Form, Options, Word},
    },
    guard::loss::{
        Step,
        earlier::Event,
        unsaved::{Standing, Work},
    },
};

const STASH: &str = "include-untracked,u all,a staged,S patch,p message,m= pathspec-from-file=";

/// The files that a command takes.
pub(in crate::guard::loss) struct Selection {
    pub git: Git,
    /// The least that git may know of one.
    pub reach: Standing,
    /// `None` for all.
    files: Option<BTreeSet<PathBuf>>,
}

impl Selection {
    pub(crate) fn has(&self, file: &Path) -> bool {
        self.files.as_ref().is_none_or(|files| file.ancestors().any(|it| files.contains(it)))
    }
}

/// For `git stash`, from its verb on: `push`, `pop` and so on.
pub(super) fn stash_verb(call: &Call) -> &str {
    call.args().first().map(|word| &*word.text).filter(|it| !it.starts_with('-')).unwrap_or("push")
}

/// The stash that a `pop`, `apply` or `drop` means.
pub(super) fn stash_name(call: &Call) -> String {
    match call.operands(&[]).get(1).filter(|word| word.form <= Form::Glob) {
        Some(word) if word.text.parse::<usize>().is_ok() => format!("stash@{{{}}}", word.text),
        Some(word) => word.text.clone(),
        None => "stash@{0}".to_owned(),
    }
}

/// The files in a stash. `None` if there is no such stash.
pub(super) fn stashed(git: &Git, name: &str) -> Option<Vec<Work>> {
    let id = git.commit(name)?;
    let changed = git.paths(&["diff-tree", "-r", "-z", "--name-only", &format!("{id}^1"), &id]);
    let untracked = git.paths(&["ls-tree", "-r", "-z", "--name-only", &format!("{id}^3")]);
    let mut work = Vec::new();
    for (names, standing) in [(changed, Standing::Edited), (untracked, Standing::Untracked)] {
        let paths = names.unwrap_or_default().into_iter().map(|name| git.root.join(name));
        work.extend(paths.map(|path| Work { path, standing }));
    }
    Some(work)
}

impl Step<'_> {
    /// For a call that starts at git's verb.
    pub(in crate::guard::loss) fn saving(self) -> Option<Event> {
        let call = self.call;
        let git = Git::enclosing(&self.call.cwd)?;
        match call.program() {
            "add" | "stage" => {
                let options = call.options(
                    "all,A update,u force,f dry-run,n patch,p interactive,i intent-to-add,N pathspec-from-file=",
                );
                let reach = if options.has("update") {
                    Standing::Edited
                } else if options.has("force") {
                    Standing::Ignored
                } else {
                    Standing::Untracked
                };
                self.selection(git, &options, 0, reach).map(Event::Stage)
            }
            "commit" => {
                let options = call.options(
                    "all,a dry-run patch,p interactive message,m= file,F= reuse-message,C= c= author= \
                     date= fixup= squash= trailer= pathspec-from-file=",
                );
                let takes_edits = options.has("all") || !options.operands.is_empty();
                let reach = if takes_edits { Standing::Edited } else { Standing::Staged };
                self.selection(git, &options, 0, reach).map(Event::Commit)
            }
            "reset" | "restore" | "rm" => self.unstaging(git),
            "stash" => self.stashing(git),
            _ => None,
        }
    }

    fn unstaging(self, git: Git) -> Option<Event> {
        let options = self.call.options("soft staged,S cached dry-run,n pathspec-from-file=");
        let verb = self.call.program();
        if options.has("soft")
            || verb != "reset" && !options.has("staged") && !options.has("cached")
        {
            return None;
        }
        let is_commit = |word: &Word| verb == "reset" && git.commit(&word.text).is_some();
        let from = usize::from(options.operands.first().is_some_and(is_commit));
        let filter = if verb == "rm" { "--diff-filter=AM" } else { "--diff-filter=A" };
        let names =
            git.paths(&["diff-index", "-z", "--name-only", filter, "HEAD"]).unwrap_or_default();
        let forgotten = names.iter().map(|name| git.root.join(name)).collect();
        Some(Event::Unstage(self.selection(git, &options, from, Standing::Edited)?, forgotten))
    }

    fn stashing(self, git: Git) -> Option<Event> {
        let mut options = self.call.options(STASH);
        match stash_verb(self.call) {
            verb @ ("push" | "save") => {
                // The operands of `save` are its message.
                if verb == "save" {
                    options.operands.clear();
                }
                let reach = if options.has("all") {
                    Standing::Ignored
                } else if options.has("include-untracked") {
                    Standing::Untracked
                } else if options.has("staged") {
                    Standing::Staged
                } else {
                    Standing::Edited
                };
                let from =
                    usize::from(self.call.args().first().is_some_and(|it| it.text == "push"));
                self.selection(git, &options, from, reach).map(Event::Stash)
            }
            "pop" | "drop" | "clear" | "branch" if self.drops_new_stash() => {
                Some(Event::Unstash(Vec::new()))
            }
            "pop" | "drop" | "branch" => stashed(&git, &stash_name(self.call)).map(Event::Unstash),
            _ => None,
        }
    }

    /// The stash commands before this one, from their verb on, each with its position.
    pub(super) fn earlier_stash_calls(self) -> Vec<(usize, Call)> {
        let calls =
            self.earlier.iter().enumerate().filter_map(|(at, it)| Some((at, subcommand(it)?)));
        calls.filter(|(_, call)| call.program() == "stash").collect()
    }

    /// Whether the stash that this call takes is one that the same script makes.
    pub(super) fn drops_new_stash(self) -> bool {
        let change = |(_, call): &(usize, Call)| match stash_verb(call) {
            "push" | "save" => 1,
            "pop" | "drop" => -1,
            _ => 0,
        };
        self.earlier_stash_calls().iter().map(change).sum::<i32>() > 0
            && stash_name(self.call) == "stash@{0}"
    }

    fn selection(
        self,
        git: Git,
        options: &Options,
        from: usize,
        reach: Standing,
    ) -> Option<Selection> {
        if ["dry-run", "patch", "interactive", "intent-to-add"].iter().any(|it| options.has(it)) {
            return None;
        }
        if options.operands.len() <= from && !options.has("pathspec-from-file") {
            return Some(Selection { git, reach, files: None });
        }
        let specs = self.pathspecs(options, from)?;
        let ignoring: &[_] = if reach == Standing::Ignored { &[] } else { &["--exclude-standard"] };
        let mut files = self.matching(&[&["--cached", "--others"], ignoring].concat(), &specs);
        // A folder also takes what an earlier call moves into it.
        if !specs.iter().any(|spec| spec.starts_with(':')) {
            files.extend(specs.iter().map(|spec| fs::tidy(&self.call.cwd.join(spec))));
        }
        Some(Selection { git, reach, files: Some(files) })
    }
}

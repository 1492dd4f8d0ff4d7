//! The `git` program.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use tempfile::TempDir;

use super::{Error, Result, odd_names, words::quote};

/// Git's defaults for the settings that would change what these verbs print.
const PINNED: [(&str, &[&str]); 3] = [
    (
        "diff",
        &[
            "color.diff=never",
            "diff.relative=false",
            "diff.autoRefreshIndex=true",
            "core.splitIndex=false",
        ],
    ),
    (
        "log",
        &[
            "color.diff=never",
            "diff.relative=false",
            "log.showSignature=false",
            "log.showRoot=true",
            "log.follow=false",
            "log.mailmap=false",
            "log.diffMerges=separate",
            "i18n.logOutputEncoding=UTF-8",
        ],
    ),
    (
        "grep",
        &[
            "color.grep=never",
            "grep.fullName=false",
            "grep.lineNumber=false",
            "grep.column=false",
            "submodule.recurse=false",
        ],
    ),
];

/// A work tree, or a folder in one.
#[derive(Debug, Clone)]
pub(crate) struct Git {
    pub root: PathBuf,
}

impl Git {
    /// The work tree that holds the absolute path `dir`. Starts no process.
    pub(crate) fn enclosing(dir: &Path) -> Option<Self> {
        let root = dir.ancestors().find(|dir| Self::starts_at(dir))?;
        Some(Self { root: root.to_owned() })
    }

    /// Codex's sandbox shows an empty `.git` in folders that have none.
    pub(crate) fn starts_at(dir: &Path) -> bool {
        dir.join(".git").metadata().is_ok_and(|it| it.is_file() || dir.join(".git/HEAD").exists())
    }

    /// For commands that run in `dir`, and name paths from there. `None` outside a work tree.
    pub(crate) fn within(dir: &Path) -> Option<Self> {
        Self::enclosing(dir).map(|_| Self { root: dir.to_owned() })
    }

    /// This work tree's own folder inside git. Like the next, it starts no process.
    pub(crate) fn own_dir(&self) -> PathBuf {
        pointer(&self.root, ".git").unwrap_or_else(|| self.root.join(".git"))
    }

    /// The folder that all of a repository's worktrees share.
    pub(crate) fn common_dir(&self) -> PathBuf {
        let own = self.own_dir();
        pointer(&own, "commondir").unwrap_or(own)
    }

    /// The checked-out branch.
    pub(crate) fn branch(&self) -> Option<String> {
        self.symbolic(&self.own_dir(), "HEAD", "refs/heads/")
    }

    /// The branch that origin starts new clones on.
    pub(crate) fn default_branch(&self) -> Option<String> {
        self.symbolic(&self.common_dir(), "refs/remotes/origin/HEAD", "refs/remotes/origin/")
    }

    /// It starts a process only where refs are kept in a table.
    fn symbolic(&self, dir: &Path, name: &str, prefix: &str) -> Option<String> {
        let target = if self.common_dir().join("reftable").is_dir() {
            self.run(&["symbolic-ref", "--quiet", name]).ok()?
        } else {
            std::fs::read_to_string(dir.join(name)).ok()?.replacen("ref: ", "", 1)
        };
        target.trim().strip_prefix(prefix).map(str::to_owned)
    }

    /// What stands for the commit before the first.
    pub(crate) fn empty_tree(&self) -> Option<String> {
        self.run(&["hash-object", "-t", "tree", "--stdin"]).ok().map(|id| id.trim().to_owned())
    }

    pub(crate) fn ignores(&self, path: &str) -> bool {
        let listed =
            self.run(&["ls-files", "--others", "--ignored", "--exclude-standard", "--", path]);
        listed.is_ok_and(|it| !it.is_empty())
    }

    /// The checked-out commit. `None` before the first one.
    pub(crate) fn head(&self) -> Option<String> {
        self.commit("HEAD")
    }

    /// The commit that `name` stands for, if it is in this repository.
    pub(crate) fn commit(&self, name: &str) -> Option<String> {
        let name = format!("{name}^{{commit}}");
        let found = self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &name]);
        found.ok().map(|id| id.trim().to_owned())
    }

    /// The last commit that the checked-out one shares with `name`.
    pub(crate) fn merge_base(&self, name: &str) -> Result<String> {
        let is_shallow = self.run(&["rev-parse", "--is-shallow-repository"])?.trim() == "true";
        let Some(other) = self.commit(name) else {
            let remote = format!("origin/{name}");
            let branch = name.trim_start_matches("origin/");
            let refs = quote(&format!("refs/heads/{branch}:refs/remotes/origin/{branch}"));
            let help = match self.commit(&remote) {
                Some(_) => format!("did you mean `{remote}`?"),
                None if is_shallow => {
                    format!("this clone is shallow: git fetch --unshallow origin {refs}")
                }
                None => "git branch --all".into(),
            };
            return Err(Error::unusable(format!("`{name}` is no branch or commit here")).help(help));
        };
        let found = self.run(&["merge-base", "HEAD", &other]).map(|id| id.trim().to_owned());
        found.map_err(|_| {
            let shallow = "this clone is shallow: git fetch --unshallow";
            Error::unusable(format!("`{name}` shares no commit with this branch"))
                .help(if is_shallow { shallow } else { "git branch --all" })
        })
    }

    /// Every file that is tracked or could be.
    pub(crate) fn files(&self) -> Result<Vec<String>> {
        self.paths(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
    }

    /// The files that differ from the commit `base`, committed or not, new ones included.
    pub(crate) fn changed_since(&self, base: Option<&str>) -> Result<Vec<String>> {
        let Some(base) = base else { return self.files() };
        let mut changed =
            self.paths(&["diff", "--name-only", "--no-renames", "--relative", "-z", base, "--"])?;
        changed.extend(self.paths(&["ls-files", "-z", "--others", "--exclude-standard"])?);
        Ok(changed)
    }

    /// A file's bytes at a commit. `None` if it was not there.
    pub(crate) fn show(&self, commit: &str, path: &str) -> Option<Vec<u8>> {
        self.bytes(&["cat-file", "blob", &format!("{commit}:./{path}")]).ok()
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new("git");
        // With `current_dir`, the static executable would have to fork to start it.
        command.arg("-C").arg(&self.root).args(["--no-optional-locks", "--literal-pathspecs"]);
        // Git sets these for its own hooks, and they would outrank the folder.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(variable);
        }
        command.stdin(Stdio::null());
        command
    }

    /// The same, so that `verb` prints what it would for a user with no settings.
    pub(crate) fn command_for(&self, verb: &str) -> Command {
        let mut command = self.command();
        let pinned = PINNED.iter().filter(|(reader, _)| *reader == verb).flat_map(|it| it.1);
        command.args(pinned.flat_map(|setting| ["-c", setting]));
        command
    }

    /// What the command printed. An error quotes git's own message.
    pub(crate) fn run(&self, args: &[&str]) -> Result<String> {
        self.bytes(args).map(super::text::lossy)
    }

    /// The same, for output that need not be text.
    pub(crate) fn bytes(&self, args: &[&str]) -> Result<Vec<u8>> {
        super::log::debug(|| format!("git {}", super::words::cut(&args.join(" "), 120)));
        let verb = args.iter().find(|it| !it.starts_with("--")).copied().unwrap_or_default();
        let mut command = self.command_for(verb);
        let stand_in = (verb == "diff").then(|| self.copy_of_index()).transpose()?;
        command.envs(stand_in.iter().map(|dir| ("GIT_INDEX_FILE", dir.path().join("index"))));
        let output = command.args(args).output().map_err(Error::io("run git in", &self.root))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let cause = String::from_utf8_lossy(&output.stderr);
        Err(Error::unusable(format!("`git {}` failed: {}", args.join(" "), cause.trim())))
    }

    /// `git diff` rewrites the index that it reads, whatever `--no-optional-locks` says.
    fn copy_of_index(&self) -> Result<TempDir> {
        let index =
            Self::enclosing(&self.root).unwrap_or_else(|| self.clone()).own_dir().join("index");
        let copy = || {
            let dir = tempfile::tempdir()?;
            if let Ok(mut from) = File::open(&index) {
                let mut to = File::create(dir.path().join("index"))?;
                io::copy(&mut from, &mut to)?;
                // By this time git knows which files may have changed unseen.
                to.set_modified(from.metadata()?.modified()?)?;
            }
            Ok(dir)
        };
        copy().map_err(Error::io("copy", &index))
    }

    /// The paths that a command with `-z` printed.
    pub(crate) fn paths(&self, args: &[&str]) -> Result<Vec<String>> {
        Ok(odd_names::text(&self.bytes(args)?).split_terminator('\0').map(str::to_owned).collect())
    }
}

fn pointer(dir: &Path, file: &str) -> Option<PathBuf> {
    let text = std::fs::read_to_string(dir.join(file)).ok()?;
    dunce::canonicalize(dir.join(text.trim_start_matches("gitdir:").trim())).ok()
}

//! The `git` program.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::{Error, Result};

/// A work tree.
#[derive(Debug, Clone)]
pub struct Git {
    pub root: PathBuf,
}

impl Git {
    /// The work tree that holds the absolute path `dir`. Starts no process.
    pub fn enclosing(dir: &Path) -> Option<Self> {
        let root = dir.ancestors().find(|dir| dir.join(".git").exists())?;
        Some(Self { root: root.to_owned() })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.args(["--no-optional-locks", "--literal-pathspecs"]).current_dir(&self.root);
        // Git sets these for its own hooks, and they would outrank the folder.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(variable);
        }
        command.stdin(Stdio::null());
        command
    }

    /// What the command printed. An error quotes git's own message.
    pub fn run(&self, args: &[&str]) -> Result<String> {
        let output =
            self.command().args(args).output().map_err(Error::io("run git in", &self.root))?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let cause = String::from_utf8_lossy(&output.stderr);
        Err(Error::unusable(format!("`git {}` failed: {}", args.join(" "), cause.trim())))
    }

    /// The paths that a command with `-z` printed.
    pub fn paths(&self, args: &[&str]) -> Result<Vec<String>> {
        Ok(self.run(args)?.split_terminator('\0').map(str::to_owned).collect())
    }
}

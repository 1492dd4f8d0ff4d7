//! Whether removing files would lose something that neither git nor a build brings back.

use std::{
    env,
    path::{Path, PathBuf},
};

use super::{Action, Guard};
use crate::{
    base::{
        fs,
        git::Git,
        git_status::{Entry, Kind},
        rel_path::stem_and_ending,
        secret,
        shell::{Call, Change, Form, Word},
        words::{self, is_listed},
    },
    ecosystem::files,
    snapshot::baseline::Baseline,
};

/// Folders that only tools fill, beside those of the languages.
const CACHES: &str = ".terraform";
/// Folders that builds usually fill. What git tracks in one is somebody's work.
const OUTPUTS: &str = "target build _build dist out coverage tmp temp .tmp obj site _site";
const LEAVINGS: &str =
    "log tmp bak orig rej swp pyc o class out prof coverage tsbuildinfo egg-info DS_Store pid lock";
/// Ignored by git, and not made by a build.
const DATA: &str = "db sqlite sqlite3 tfstate";
const SYSTEM_CACHES: [&str; 3] = ["/var/lib/apt/lists", "/var/cache", "/var/tmp"];

/// For the mode that refuses all deletion.
pub fn any(action: &Action) -> Option<String> {
    let deletes = |call: &Call| {
        let verb = call.operands(&["-C", "-c"]).first().map_or("", |word| &word.text);
        let script = call.line() + &call.text;
        match call.program() {
            "git" => is_listed("rm clean", verb) && !call.has(&["--cached", "-n", "--dry-run"]),
            "rsync" => script.contains("--delete") || script.contains("--remove-source"),
            "python" | "python3" | "node" | "ruby" | "perl" => {
                ["rmtree", "os.remove", "unlink", "rmSync", "rm_rf"]
                    .iter()
                    .any(|it| script.contains(it))
            }
            program => is_listed("rm rmdir unlink shred rimraf trash", program),
        }
    };
    let is_deletion = action.calls.iter().any(deletes)
        || action.changes.iter().any(|(_, it)| *it == Change::Remove);
    is_deletion.then(|| {
        "`guard.never_delete` is on, so nothing may be deleted. Move it aside, or ask the person \
         to delete it."
            .to_owned()
    })
}

fn has_name(path: &Path, list: &str) -> bool {
    path.iter().any(|name| is_listed(list, &name.to_string_lossy()))
}

fn has_ending(path: &Path, list: &str) -> bool {
    is_listed(list, stem_and_ending(&path.to_string_lossy()).1)
}

impl Guard<'_> {
    pub(super) fn removal(&self, call: &Call) -> Option<String> {
        let recurses = call.has(&["-r", "-R", "--recursive"]) || call.program() == "rimraf";
        let words = match call.program() {
            "rm" | "unlink" | "rimraf" | "shred" => call.operands(&["-n", "-s"]),
            "rsync" if call.line().contains(" --delete") => {
                call.operands(&[]).pop().filter(|it| !it.text.contains(':')).into_iter().collect()
            }
            "chmod" | "chown" if recurses => {
                let is_outside = |path: &PathBuf| !path.starts_with(self.space.root.dir());
                let whole = call
                    .operands(&[])
                    .into_iter()
                    .filter_map(|word| self.vital(word, &call.cwd))
                    .find(is_outside)?;
                return Some(format!(
                    "this changes every file under {}. Name the folder that needs it.",
                    whole.display()
                ));
            }
            _ => return None,
        };
        if let Some(whole) =
            words.iter().find_map(|word| self.vital(word, &call.cwd)).filter(|_| recurses)
        {
            return Some(format!(
                "this would remove all of {}. Name the files that should go.",
                whole.display()
            ));
        }
        let paths = call.paths(words.into_iter().filter(|word| word.form != Form::Unknown));
        let (inside, outside): (Vec<_>, Vec<_>) =
            paths.into_iter().map(|path| real_place(&path)).partition(|path| {
                path.starts_with(self.space.root.dir())
                    || Git::enclosing(path).is_some_and(|git| git.root != *path)
            });
        let is_lost = |path: &PathBuf| {
            (recurses || path.exists())
                && !self.is_disposable_place(path)
                && !self.is_sessions_own(path)
        };
        let lost = outside.into_iter().filter(is_lost).collect::<Vec<_>>();
        self.loss_of(if lost.is_empty() { self.unsaved(inside) } else { lost })
    }

    pub(super) fn loss_of(&self, lost: Vec<PathBuf>) -> Option<String> {
        let shown = |path: &PathBuf| {
            path.strip_prefix(self.space.root.dir()).unwrap_or(path).display().to_string()
        };
        let names: Vec<_> = lost.iter().map(shown).collect();
        (!names.is_empty()).then(|| {
            format!(
                "this would destroy {}, which git cannot bring back. Commit or stash it first, or \
                 move it aside.",
                words::clip(&words::some_of(&names, 4), 400)
            )
        })
    }

    /// The folder that `word` names or empties, if a machine, a home or a repository would go with
    /// it.
    fn vital(&self, word: &Word, cwd: &Path) -> Option<PathBuf> {
        let text = match word.form {
            // An unset variable leaves the root.
            Form::Unknown => word
                .text
                .strip_prefix('$')
                .filter(|rest| ["/", "/*"].contains(rest))
                .map(|_| "/")?,
            Form::Glob => {
                word.text.strip_suffix('*').filter(|it| it.is_empty() || it.ends_with('/'))?
            }
            Form::Found(ref names) if !names.is_empty() => return None,
            _ if word.text.is_empty() => return None,
            _ => &word.text,
        };
        let path = fs::tidy(&cwd.join(text));
        let path = if text.ends_with('/') { fs::resolve(&path).ok()? } else { real_place(&path) };
        let holds = |inner: Option<PathBuf>| inner.is_some_and(|inner| inner.starts_with(&path));
        let is_vital = holds(env::home_dir())
            || holds(Some(self.space.root.dir().to_owned()))
            || path == self.space.root.dir().join(".git")
            || path.components().count() <= 2 && path.exists();
        is_vital.then_some(path)
    }

    fn is_disposable_place(&self, path: &Path) -> bool {
        let home = env::home_dir().unwrap_or_default();
        let is_temporary = |dir: PathBuf| {
            let dir = fs::resolve(&dir).unwrap_or(dir);
            path.starts_with(&dir) && (dir.starts_with(&home) || !path.starts_with(&home))
        };
        [env::temp_dir(), "/tmp".into()].into_iter().any(is_temporary)
            || SYSTEM_CACHES.iter().any(|dir| path.starts_with(dir))
            || is_cache(path)
            || has_name(path, "Caches .npm")
    }

    /// The files under `paths` that no commit holds as they are, and that somebody would miss.
    pub(super) fn unsaved(&self, mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
        let own_part =
            |path: &Path| path.strip_prefix(self.space.root.dir()).unwrap_or(path).to_owned();
        paths.retain(|path| {
            path.symlink_metadata().is_ok_and(|it| !it.is_symlink())
                && !is_cache(&own_part(path))
                && !path.join("CACHEDIR.TAG").exists()
        });
        let Some(first) = paths.first() else { return paths };
        let status = Git::enclosing(first.parent().unwrap_or(first)).and_then(|git| {
            let named: Vec<_> = paths
                .iter()
                .filter(|path| path.starts_with(&git.root))
                .filter_map(|it| it.to_str())
                .collect();
            let options = ["--untracked-files=all", "--ignored=matching", "--"];
            let status =
                git.status_with(&[&options, &named[..named.len().min(2000)]].concat()).ok()?;
            Some(
                status
                    .entries
                    .into_iter()
                    .map(move |Entry { path, kind, .. }| (git.root.join(path), kind))
                    .collect::<Vec<_>>(),
            )
        });
        let entries = status
            .unwrap_or_else(|| paths.into_iter().map(|path| (path, Kind::Untracked)).collect());
        let is_missed = |(path, kind): &(PathBuf, Kind)| {
            let name = own_part(path);
            let is_made_again =
                is_cache(&name) || has_name(&name, OUTPUTS) || has_ending(&name, LEAVINGS);
            match kind {
                Kind::Changed => !has_ending(&name, "lock") && !name.ends_with("package-lock.json"),
                Kind::Deleted => false,
                Kind::Untracked => !is_made_again && !self.is_sessions_own(path),
                Kind::Ignored => {
                    (secret::at(path).is_some() || has_ending(path, DATA))
                        && !is_made_again
                        && !self.is_sessions_own(path)
                }
            }
        };
        entries.into_iter().filter(is_missed).map(|(path, _)| path).take(50).collect()
    }

    /// An agent may clear away what it made. An editor that saves by renaming makes old files look
    /// new.
    fn is_sessions_own(&self, path: &Path) -> bool {
        let root = &self.space.root;
        let was_there = || {
            let baseline = Baseline::recorded(self.session, root);
            baseline.zip(root.relative(path)).is_some_and(|(it, file)| it.found_uncommitted(&file))
        };
        path.metadata()
            .and_then(|it| it.created())
            .is_ok_and(|time| self.session.acts().was_working_at(time))
            && !was_there()
    }
}

fn is_cache(path: &Path) -> bool {
    has_name(path, CACHES)
        || path.iter().any(|name| files::is_only_for_tools(&name.to_string_lossy()))
}

/// `path` with the links in its folder followed. Removing a link leaves its target.
fn real_place(path: &Path) -> PathBuf {
    let resolved = path
        .parent()
        .zip(path.file_name())
        .and_then(|(dir, name)| Some(fs::resolve(dir).ok()?.join(name)));
    resolved.unwrap_or_else(|| path.to_owned())
}

//! Programs that remove files.

use std::{
    collections::HashSet,
    env,
    path::{Path, PathBuf},
};

use super::{
    Step,
    launched::{self, Place},
    unsaved::real_place,
};
use crate::{
    base::{
        fs, pattern,
        shell::{self, Call, Change, Form, RSYNC, Word},
        words::is_listed,
    },
    guard::Action,
};

/// For the mode that refuses all deletion.
pub(crate) fn any(action: &Action) -> Option<String> {
    let deletes = |call: &Call| {
        let verb = call.operands(&["-C", "-c"]).first().map_or("", |word| &word.text);
        let script = call.line() + &call.text;
        match call.program() {
            "git" => is_listed("rm clean", verb) && !call.has(&["--cached", "-n", "--dry-run"]),
            "rsync" => {
                let options = call.options(RSYNC);
                let removes = ["delete", "delete-excluded", "remove-source-files"];
                removes.iter().any(|it| options.has(it)) && !options.has("dry-run")
            }
            "python" | "python3" | "node" | "ruby" | "perl" => {
                ["rmtree", "os.remove", "unlink", "rmSync", "rm_rf"]
                    .iter()
                    .any(|it| script.contains(it))
            }
            program => is_listed("rm rmdir unlink shred rimraf trash", program),
        }
    };
    let launched = action.calls.iter().flat_map(|call| launched::by(call).unwrap_or_default());
    let is_deletion = action.calls.iter().any(deletes)
        || launched.into_iter().any(|(call, place)| place == Place::Here && deletes(&call))
        || action.changes.iter().any(|(_, it)| *it == Change::Remove);
    is_deletion.then(|| {
        "`guard.never_delete` is on, so nothing may be deleted. Move it aside, or ask the user \
         to delete it."
            .to_owned()
    })
}

impl Step<'_> {
    pub(super) fn removal(self) -> Option<String> {
        let options = || self.call.options("recursive,r,R help version iterations,n= size,s=");
        match launched::name_of(self.call) {
            _ if self.call.has(&["--help"]) => None,
            // These match globs themselves.
            "rimraf" | "del-cli" | "premove" => {
                let as_glob = |word: Word| {
                    if word.form == Form::Literal { Word::unquoted(&word.text) } else { word }
                };
                let globs: Vec<_> = options().operands.into_iter().map(as_glob).collect();
                self.removal_of_trees(&globs)
            }
            "rm" if options().has("recursive") => self.removal_of_trees(&options().operands),
            "rm" | "unlink" | "shred" => {
                let words = self.spelt_out(&options().operands);
                let mut files = self.call.paths(&words);
                files.retain(|path| path.symlink_metadata().is_ok_and(|it| it.is_file()));
                self.removal_of(&[options().operands, words].concat(), &files)
            }
            "rsync" => self.mirroring(),
            "chmod" | "chown" | "chgrp" if self.call.has(&["-R", "--recursive"]) => {
                let mut wholes = options().operands.into_iter().filter_map(|it| self.vital(&it));
                let whole = wholes.find(|path| !path.starts_with(self.root()))?;
                Some(format!(
                    "this changes every file under {}. Name the folder that needs it.",
                    whole.display()
                ))
            }
            _ => None,
        }
    }

    fn removal_of_trees(self, operands: &[Word]) -> Option<String> {
        let words = self.spelt_out(operands);
        let unset =
            operands.iter().filter(|word| word.list.is_none() && word.form == Form::Unknown);
        if let Some(whole) = words.iter().chain(unset).find_map(|word| self.vital(word)) {
            return Some(format!(
                "this would remove all of {}. Name the files that should go.",
                whole.display()
            ));
        }
        // With a slash at its end, a link stands for the folder that it leads to.
        let paths = |word: &Word| {
            let is_entered = word.text.ends_with('/');
            let enter = move |path: PathBuf| {
                if is_entered { fs::resolve(&path).unwrap_or(path) } else { path }
            };
            word.paths(&self.call.cwd).into_iter().map(enter)
        };
        let paths: Vec<_> = words.iter().flat_map(paths).collect();
        self.removal_of(&[operands, &words].concat(), &paths)
    }

    /// `paths` is what `words` name at present. Earlier calls may move more there.
    fn removal_of(self, words: &[Word], paths: &[PathBuf]) -> Option<String> {
        let mut folders = fs::Folders::default();
        let places: Vec<_> = paths.iter().map(|path| folders.place_of(path)).collect();
        let named: HashSet<_> = places.iter().map(PathBuf::as_path).collect();
        let cwd = fs::resolve(&self.call.cwd).ok()?;
        let is_hit = |path: &Path, _| {
            path.ancestors().any(|it| named.contains(it))
                || !path.exists() && words.iter().any(|word| word.covers(&cwd, path))
        };
        self.loss_among(self.guard.unsaved(&places), &is_hit)
    }

    /// `rsync --delete` makes its destination like its sources.
    fn mirroring(self) -> Option<String> {
        let options = self.call.options(RSYNC);
        let is_remote = |word: &Word| word.text.contains(':') || word.form == Form::Unknown;
        if !options.has("delete") && !options.has("delete-excluded")
            || ["dry-run", "list-only", "backup"].iter().any(|it| options.has(it))
            || options.operands.last().is_none_or(is_remote)
        {
            return None;
        }
        let is_spared = |inner: &Path| {
            let names = |glob: &Word| {
                let glob = glob.text.trim_matches('/');
                pattern::covers(glob, &fs::slashed(inner))
                    || inner.iter().any(|name| pattern::matches(glob, &name.to_string_lossy()))
            };
            !options.has("delete-excluded")
                && options.values("exclude").any(names)
                && !options.values("include").any(names)
        };
        self.call.copies().iter().find_map(|(from, to)| {
            let to = fs::resolve(to).ok().filter(|to| to.exists())?;
            let is_hit = |path: &Path, _| {
                let is_same =
                    |inner| std::fs::read(from.join(inner)).ok() == std::fs::read(path).ok();
                path.strip_prefix(&to)
                    .is_ok_and(|it| !(is_spared(it) || path.is_file() && is_same(it)))
            };
            self.loss_among(self.guard.unsaved(std::slice::from_ref(&to)), &is_hit)
        })
    }

    /// The folder that `word` names or empties, if a machine, a home or a repository would go with
    /// it.
    fn vital(&self, word: &Word) -> Option<PathBuf> {
        let text = match word.form {
            // An unset variable leaves the root.
            Form::Unknown if ["$/", "$/*"].contains(&&*word.text) => "/",
            Form::Unknown => return None,
            Form::Glob => {
                word.text.strip_suffix('*').filter(|it| it.is_empty() || it.ends_with('/'))?
            }
            _ if word.text.is_empty() => return None,
            _ => &word.text,
        };
        let path = shell::place(&self.call.cwd, text);
        let path = if text.ends_with('/') { fs::resolve(&path).ok()? } else { real_place(&path) };
        let holds = |inner: Option<PathBuf>| inner.is_some_and(|inner| inner.starts_with(&path));
        let is_vital = holds(env::home_dir())
            || holds(Some(self.root().to_owned()))
            || path == self.root().join(".git")
            || path.ancestors().count() <= 2 && path.exists();
        is_vital.then_some(path)
    }
}

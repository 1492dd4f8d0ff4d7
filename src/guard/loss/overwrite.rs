//! Replacing a file, and removing one with a file tool. A checkpoint undoes those, so they go to
//! the user only where no copy is kept.

use std::path::{Path, PathBuf};

use super::{
    Step,
    unsaved::{Standing, Work, is_database, real_place},
};
use crate::{
    base::{
        git::Git,
        shell::{Call, Change},
        words::is_listed,
    },
    ecosystem::remade,
    guard::Guard,
    host::{Reach, Tool},
};

/// What they write is given to them. Another program may be what made the file in the first place.
const COPIERS: &str = "echo printf cat true : cp mv install ln dd truncate tee git sort uniq head tail \
                       sed awk grep cut tr jq";

impl Step<'_> {
    pub(super) fn overwrite(self) -> Option<String> {
        let call = self.call;
        let is_copier = call.words.is_empty() || is_listed(COPIERS, call.program());
        let may_have_no_copy = |file: &PathBuf| {
            file.starts_with(self.root())
                && file.metadata().is_ok_and(|it| it.is_file() && it.len() > 0)
                && !remade::is_leaving(file)
                && (self.guard.is_large(file)
                    || is_database(file)
                    || is_copier && may_be_ignored(file))
        };
        let replaced =
            replaced_by(call).into_iter().filter(|it| it.exists() && !self.is_spared(it));
        let files: Vec<_> = replaced.map(|it| real_place(&it)).filter(may_have_no_copy).collect();
        if files.is_empty() {
            return None;
        }
        let present = self.guard.without_copy(&files);
        self.loss_among(present, &|path, _| path.exists() && files.iter().any(|it| it == path))
    }

    /// As in `test -f FILE || cp TEMPLATE FILE`.
    fn is_spared(self, file: &PathBuf) -> bool {
        self.earlier.iter().enumerate().any(|(at, call)| {
            let is_negated = call.args().first().is_some_and(|word| word.text == "!");
            is_listed("test [", call.program())
                && call.paths(call.args()).contains(file)
                && is_negated == self.call.needs.contains(&at)
        })
    }
}

impl Guard<'_> {
    pub(super) fn loss_by_tool(
        &self,
        tool: &Tool,
        changes: &[(PathBuf, Change)],
    ) -> Option<String> {
        let is_whole = matches!(tool, Tool::Write { reach: Reach::Whole, .. });
        let is_hit = |(path, change): &&(PathBuf, Change)| {
            let is_replaced = || {
                is_whole
                    && path.starts_with(self.space.root.dir())
                    && (self.is_large(path) || may_be_ignored(path))
            };
            path.metadata().is_ok_and(|it| it.len() > 0)
                && (*change == Change::Remove || is_replaced())
        };
        let paths: Vec<_> =
            changes.iter().filter(is_hit).map(|(path, _)| real_place(path)).collect();
        let lost = self.without_copy(&paths).into_iter().map(|work| work.path);
        let lost: Vec<_> = lost.filter(|file| !self.is_sessions_own(file)).collect();
        self.loss_of(&lost)
    }

    fn without_copy(&self, paths: &[PathBuf]) -> Vec<Work> {
        let mut work = self.unsaved(paths);
        work.retain(|it| it.standing == Standing::Ignored || self.is_large(&it.path));
        work
    }

    fn is_large(&self, file: &Path) -> bool {
        file.metadata().is_ok_and(|it| it.len() > self.space.config.checkpoints.file_bytes())
    }
}

fn replaced_by(call: &Call) -> Vec<PathBuf> {
    let mut files = call.paths(&call.outputs);
    let keeps = || {
        let options = call.options("no-clobber,n backup,b interactive,i append,a update,u");
        let keeping: &[_] = if call.program() == "tee" {
            &["append"]
        } else {
            &["no-clobber", "backup", "interactive"]
        };
        keeping.iter().any(|it| options.has(it))
    };
    if is_listed("curl wget", call.program()) {
        files.extend(call.paths(&call.values(&["-o", "--output", "-O", "--output-document"])));
    }
    if is_listed("cp mv install ln dd truncate tee", call.program()) && !keeps() {
        let bare = Call { appends: Vec::new(), ..call.clone() };
        files.extend(bare.written());
    }
    files
}

/// Whether a line of an ignore file ends in one of this path's names. It spares ordinary writes a
/// process.
fn may_be_ignored(file: &Path) -> bool {
    let Some(git) = Git::enclosing(file) else { return false };
    let is_in = |dir: &Path, list: PathBuf| {
        let names = file.strip_prefix(dir).unwrap_or(file);
        std::fs::read_to_string(list).unwrap_or_default().lines().any(|rule| {
            let mut parts = rule.trim().rsplit('/').filter(|it| !it.trim_matches('*').is_empty());
            let glob = parts.next().unwrap_or(rule).as_bytes();
            names.iter().any(|name| fits(glob, name.as_encoded_bytes()))
        })
    };
    let mut folders = file.ancestors().skip(1).take_while(|dir| dir.starts_with(&git.root));
    folders.any(|dir| is_in(dir, dir.join(".gitignore")))
        || is_in(&git.root, git.common_dir().join("info/exclude"))
}

/// Roughly whether `glob` matches, and never wrongly no. Compiling one would cost a hook's whole
/// time.
fn fits(glob: &[u8], name: &[u8]) -> bool {
    match glob {
        [] => name.is_empty(),
        [b'*', rest @ ..] if memchr::memchr_iter(b'*', rest).count() > 2 => true,
        [b'*', rest @ ..] => (0..=name.len()).any(|at| fits(rest, &name[at..])),
        [b'[', rest @ ..] => {
            let after = rest.iter().position(|it| *it == b']').map_or(rest, |at| &rest[at + 1..]);
            !name.is_empty() && fits(after, &name[1..])
        }
        [b'\\', rest @ ..] => fits(rest, name),
        [letter, rest @ ..] => {
            name.first().is_some_and(|it| it == letter || *letter == b'?') && fits(rest, &name[1..])
        }
    }
}

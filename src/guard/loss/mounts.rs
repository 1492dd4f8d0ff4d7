//! A container's paths lead to this machine only through the folders that it is given.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::base::{
    fs,
    shell::{self, Call, Form, Word},
    words::is_listed,
};

pub(super) struct Mounts {
    /// Each folder inside, with the one here.
    pairs: Vec<(PathBuf, PathBuf)>,
    workdir: PathBuf,
    /// Where the launcher runs, and so where its calls were read from.
    cwd: PathBuf,
}

impl Mounts {
    pub(super) fn of(call: &Call) -> Option<Self> {
        let pair = |word: Word| {
            // The folder here may have a drive's colon.
            let (here, rest) = word.text.split_at(word.text.rfind(":/")?);
            let is_path = here.starts_with(['/', '.']) || Path::new(here).is_absolute();
            match rest[1..].split(':').collect::<Vec<_>>()[..] {
                [inside] | [inside, "rw" | "z" | "Z" | "cached" | "delegated"]
                    if word.form == Form::Literal && is_path =>
                {
                    Some((inside.into(), shell::place(&call.cwd, here)))
                }
                _ => None,
            }
        };
        let pairs: Vec<_> = call.values(&["-v", "--volume"]).into_iter().filter_map(pair).collect();
        let workdir =
            call.values(&["-w", "--workdir"]).pop().map_or("/".into(), |it| it.text.into());
        (!pairs.is_empty()).then(|| Self { pairs, workdir, cwd: call.cwd.clone() })
    }

    fn here(&self, inside: &Path) -> Option<PathBuf> {
        let inside = fs::tidy(inside);
        self.pairs.iter().find_map(|(from, to)| Some(to.join(inside.strip_prefix(from).ok()?)))
    }

    /// `call` with its paths as they are here, and without those that exist only inside.
    pub(super) fn on_host(&self, call: &Call) -> Option<Call> {
        let inside = self.workdir.join(call.cwd.strip_prefix(&self.cwd).unwrap_or(&call.cwd));
        let cwd = self.here(&inside);
        let names_paths = is_listed("rm find", call.program());
        let translate = |word: &Word| {
            let mut word = word.clone();
            let is_path =
                word.text.starts_with('/') || cwd.is_none() && !word.text.starts_with('-');
            match &mut word.list {
                Some(list) => list.from = Arc::new(self.on_host(&list.from)?),
                None if is_path => {
                    let here = self.here(&inside.join(&word.text));
                    word.text = here.unwrap_or_default().to_string_lossy().into_owned();
                }
                None => {}
            }
            Some(word)
        };
        if cwd.is_none() && !names_paths {
            return None;
        }
        let (program, args) = call.words.split_first()?;
        let paths = if call.program() == "find" {
            call.search().starts.len().min(args.len())
        } else {
            args.len()
        };
        let args = args[..paths].iter().filter_map(translate).chain(args[paths..].to_vec());
        let moved = call.beside(&program.text, args);
        Some(Call { cwd: cwd.unwrap_or_else(|| self.cwd.clone()), ..moved })
    }
}

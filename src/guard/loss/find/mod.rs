//! What a `find` would print, worked out without running it.

mod parser;
mod test;

use std::path::Path;

use parser::Expression;
use test::{Truth, Visit};

use super::{Step, lists::as_typed};
use crate::{
    base::{
        fs,
        shell::{Call, Form, MOST_PATHS, Word},
    },
    ecosystem::remade,
};

impl Step<'_> {
    /// The guard gives up on a search that finds too much, or takes too long.
    pub(super) fn found_by(self, find: &Call) -> Vec<String> {
        let expression = Expression::of(find);
        let starts = find.search().starts.into_iter().filter(|word| word.form <= Form::Glob);
        let starts = starts.flat_map(|word| as_typed(&word, &find.cwd));
        starts.flat_map(|start| self.search(start, &find.cwd, &expression)).collect()
    }

    fn search(self, start: String, cwd: &Path, expression: &Expression) -> Vec<String> {
        let Expression { test, depths } = expression;
        let Ok(metadata) = cwd.join(&start).symlink_metadata() else { return Vec::new() };
        let mut found = Vec::new();
        let mut pending = vec![(start, metadata.file_type(), 0)];
        while let Some((shown, kind, depth)) = pending.pop() {
            let mut visit = Visit { shown: &shown, cwd, kind, is_printed: false, is_pruned: false };
            if depths.contains(&depth) {
                test.apply(&mut visit, Truth::Yes);
            }
            let is_entered = kind.is_dir() && !visit.is_pruned && depth < *depths.end();
            // Nothing in a tool's folder would be missed.
            if is_entered && !remade::is_tools_folder(&visit.path()) {
                let folder = shown.trim_end_matches('/');
                for (name, kind) in fs::entries_in(&visit.path()) {
                    pending.push((
                        [folder, "/", &name.to_string_lossy()].concat(),
                        kind,
                        depth + 1,
                    ));
                }
            }
            if visit.is_printed {
                found.push(shown);
            }
            if found.len() > MOST_PATHS || is_entered && self.is_late() {
                self.give_up();
                return Vec::new();
            }
        }
        found
    }
}

/// The `find` that lists at least what this `fd` does.
pub(super) fn like_fd(fd: &Call) -> Call {
    let options = fd.options("extension,e= type,t= glob,g exclude,E= max-depth,d=");
    let mut words = options.operands.get(1..).unwrap_or_default().to_vec();
    let mut add = |texts: &[&str]| words.extend(texts.iter().copied().map(Word::literal));
    add(&["-mindepth", "1", "-regextype", "egrep", "-not", "-path", "*/.git*"]);
    match options.operands.first() {
        Some(glob) if options.has("glob") => add(&["-iname", &glob.text]),
        Some(regex) => {
            add(&["-iregex", &format!(".*/[^/]*({})[^/]*", regex.text.replace('^', ""))]);
        }
        None => {}
    }
    if options.has("extension") {
        let endings: Vec<_> = options.values("extension").map(|it| &*it.text).collect();
        add(&["-iregex", &format!(".*\\.({})", endings.join("|"))]);
    }
    fd.beside("find", words)
}

/// The `find` for a glob that needs more than a plain shell has: `**`, `!(a|b)` or `@(a|b)`.
pub(super) fn like_glob(glob: &str, beside: &Call) -> Option<Call> {
    let group = ["!(", "@(", "+(", "?(", "*("].iter().filter_map(|it| glob.find(it)).min();
    group.or(glob.find("**"))?;
    let first = glob.find(['*', '?', '[']).into_iter().chain(group).min()?;
    let (start, rest) = glob.split_at(glob[..first].rfind('/').map_or(0, |at| at + 1));
    let start = if start.is_empty() { "./" } else { start };
    let mut words = vec![start.to_owned(), "-mindepth".into(), "1".into()];
    if !rest.contains("**") {
        words.extend(["-maxdepth".into(), rest.split_terminator('/').count().to_string()]);
    }
    let path = |rest: &str| {
        ["-path".into(), format!("{start}{}", rest.replace("**/", "*").trim_end_matches('/'))]
    };
    match rest.split_once('(').and_then(|(before, more)| Some((before, more.split_once(')')?))) {
        Some((before, (choices, after))) => {
            let (before, kind) =
                before.split_at(before.floor_char_boundary(before.len().saturating_sub(1)));
            if kind == "!" {
                words.extend(path(&format!("{before}[!.]*{after}")));
                words.push("-not".into());
            }
            words.extend(path(&format!("{before}{{{}}}{after}", choices.replace('|', ","))));
        }
        None => words.extend(path(rest)),
    }
    Some(beside.beside("find", words.into_iter().map(Word::literal)))
}

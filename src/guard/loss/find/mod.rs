//! What a `find` would print, worked out without running it.

mod parser;
mod test;

use std::path::Path;

use parser::Expression;
use test::{Truth, Visit};

use super::lists::as_typed;
use crate::{
    base::{
        fs,
        shell::{Call, Form, Word},
    },
    ecosystem::remade,
};

/// Past this many entries, a search stands for the whole folder where it starts.
const MOST_ENTRIES: usize = 100_000;

pub(super) fn matches(find: &Call) -> Vec<String> {
    let expression = Expression::of(find);
    let starts = find.search().0.into_iter().filter(|word| word.form <= Form::Glob);
    let starts = starts.flat_map(|word| as_typed(&word, &find.cwd));
    starts.flat_map(|start| search(start, &find.cwd, &expression)).collect()
}

fn search(start: String, cwd: &Path, Expression { test, depths }: &Expression) -> Vec<String> {
    let (mut found, mut pending) = (Vec::new(), vec![(start.clone(), 0)]);
    for _ in 0..MOST_ENTRIES {
        let Some((shown, depth)) = pending.pop() else { return found };
        let path = cwd.join(&shown);
        let Ok(metadata) = path.symlink_metadata() else { continue };
        let mut visit = Visit {
            shown: &shown,
            path: &path,
            metadata: &metadata,
            is_printed: false,
            is_pruned: false,
        };
        if depths.contains(&depth) {
            test.apply(&mut visit, Truth::Yes);
        }
        // Nothing in a tool's folder would be missed.
        if metadata.is_dir()
            && !visit.is_pruned
            && depth < *depths.end()
            && !remade::is_tools_folder(&path)
        {
            let names = fs::names_in(&path).unwrap_or_default();
            let folder = shown.trim_end_matches('/');
            pending.extend(names.iter().map(|name| (format!("{folder}/{name}"), depth + 1)));
        }
        if visit.is_printed {
            found.push(shown);
        }
    }
    found.push(start);
    found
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

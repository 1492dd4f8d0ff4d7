//! One word of a command after expansion, and the paths that it stands for.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use crate::base::{fs::tidy, pattern};

/// The most entries that are looked at for one glob or search.
const MOST_ENTRIES: usize = 20_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Word {
    /// A part that is unknown reads `$`.
    pub text: String,
    pub form: Form,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    #[default]
    Literal,
    Glob,
    /// Part of it is known only when the script runs.
    Unknown,
    /// What `find` yields under this path for these `-name` patterns. With none, everything.
    Found(Vec<String>),
}

impl Word {
    pub fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), form: Form::Literal }
    }

    pub fn unknown() -> Self {
        Self { text: "$".into(), form: Form::Unknown }
    }

    pub fn push(&mut self, other: Self) {
        self.text += &other.text;
        self.form = self.form.clone().max(other.form);
    }

    /// The absolute paths that it names from `cwd`.
    pub fn paths(&self, cwd: &Path) -> Vec<PathBuf> {
        let path = tidy(&cwd.join(&self.text));
        match &self.form {
            _ if self.text.is_empty() => Vec::new(),
            Form::Glob => expand(&path),
            Form::Found(names) if !names.is_empty() => find(&path, names),
            _ => vec![path],
        }
    }
}

fn expand(glob: &Path) -> Vec<PathBuf> {
    let mut found = vec![PathBuf::new()];
    for part in glob {
        let text = part.to_string_lossy();
        let matcher = text
            .contains(['*', '?', '['])
            .then(|| pattern::matcher(&text.replace("**", "*")))
            .flatten();
        let step = |dir: &PathBuf| match &matcher {
            Some(matcher) if !dir.join(part).exists() => {
                let names = fs::read_dir(dir)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|entry| entry.file_name());
                let is_visible = |name: &OsString| {
                    text.starts_with('.') || !name.as_encoded_bytes().starts_with(b".")
                };
                names
                    .filter(|name| is_visible(name) && matcher.is_match(name))
                    .map(|name| dir.join(name))
                    .collect()
            }
            _ => vec![dir.join(part)],
        };
        found = found.iter().flat_map(step).take(MOST_ENTRIES).collect();
    }
    found.retain(|path| path.symlink_metadata().is_ok());
    found.sort();
    found
}

fn find(dir: &Path, names: &[String]) -> Vec<PathBuf> {
    let matchers: Vec<_> = names.iter().filter_map(|name| pattern::matcher(name)).collect();
    let mut walk = ignore::WalkBuilder::new(dir);
    walk.standard_filters(false)
        .filter_entry(|entry| entry.file_name() != "node_modules" && entry.file_name() != ".git");
    let entries = walk.build().flatten().take(MOST_ENTRIES);
    entries
        .filter(|entry| matchers.iter().any(|it| it.is_match(entry.file_name())))
        .map(|it| it.into_path())
        .collect()
}

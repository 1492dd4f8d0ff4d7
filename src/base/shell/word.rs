//! One word of a command after expansion, and the paths that it stands for.

use std::{
    ffi::OsString,
    fs,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::Call;
use crate::base::{fs::tidy, pattern};

/// A script that changes more files than this is not judged.
pub(crate) const MOST_PATHS: usize = 20_000;
/// The most entries that are looked at for each part of a glob.
const MOST_ENTRIES: usize = 200_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Word {
    /// A part that is unknown reads `$`.
    pub text: String,
    pub form: Form,
    pub list: Option<List>,
}

/// A word stands for one word per item that a call prints. Reading a script does not work these
/// out, since that can take a process.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct List {
    pub from: Arc<Call>,
    /// The part of the word's text that each item replaces.
    pub span: Range<usize>,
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
        Self { text: text.into(), ..Self::default() }
    }

    pub fn unknown() -> Self {
        Self { text: "$".into(), form: Form::Unknown, list: None }
    }

    pub fn push(&mut self, other: Self) {
        let is_known = |word: &Self| word.form <= Form::Glob;
        let shift = |List { from, span }| List {
            from,
            span: span.start + self.text.len()..span.end + self.text.len(),
        };
        self.list = match (&self.list, &other.list) {
            (Some(list), None) if is_known(&other) => Some(list.clone()),
            (None, Some(list)) if is_known(self) => Some(shift(list.clone())),
            _ => None,
        };
        self.text += &other.text;
        self.form = self.form.clone().max(other.form);
    }

    /// Its last `length` bytes, such as the value in `--to=value`.
    pub(super) fn ending(&self, length: usize) -> Self {
        let cut = self.text.len() - length;
        let shift = |List { from, span }| {
            Some(List { from, span: span.start.checked_sub(cut)?..span.end - cut })
        };
        let list = self.list.clone().and_then(shift);
        Self { text: self.text[cut..].to_owned(), form: self.form.clone(), list }
    }

    /// `words` as one, with spaces between them.
    pub fn spaced(words: &[Self]) -> Self {
        let mut whole = Self::default();
        for (at, word) in words.iter().enumerate() {
            whole.push(Self::literal(if at == 0 { "" } else { " " }));
            whole.push(word.clone());
        }
        whole
    }

    /// A glob if it looks like one.
    pub fn unquoted(text: &str) -> Self {
        let form = if text.contains(['*', '?', '[']) { Form::Glob } else { Form::Literal };
        Self { form, ..Self::literal(text) }
    }

    /// Whether it would name `path` or a folder above it, were there such a file.
    pub fn covers(&self, cwd: &Path, path: &Path) -> bool {
        let own = place(cwd, &self.text);
        let fits = |glob: &std::ffi::OsStr, name: &std::ffi::OsStr| {
            glob == name || pattern::matches(&glob.to_string_lossy(), &name.to_string_lossy())
        };
        match &self.form {
            _ if self.text.is_empty() => false,
            Form::Glob => {
                own.iter().count() <= path.iter().count()
                    && own.iter().zip(path).all(|(glob, name)| fits(glob, name))
            }
            Form::Found(names) if !names.is_empty() => path.strip_prefix(own).is_ok_and(|rest| {
                rest.iter().any(|name| names.iter().any(|glob| fits(glob.as_ref(), name)))
            }),
            _ => path.starts_with(own),
        }
    }

    /// The absolute paths that it names from `cwd`.
    pub fn paths(&self, cwd: &Path) -> Vec<PathBuf> {
        let path = place(cwd, &self.text);
        match &self.form {
            _ if self.text.is_empty() => Vec::new(),
            Form::Glob => expand(&path),
            Form::Found(names) if !names.is_empty() => find(&path, names),
            _ => vec![path],
        }
    }
}

/// The path that a shell in `cwd` means by `text`.
pub(crate) fn place(cwd: &Path, text: &str) -> PathBuf {
    tidy(&match text.as_bytes() {
        _ if !cfg!(windows) => cwd.join(text),
        // Git's shell has `C:/` as `/c/`, and takes `c:name` for a name.
        [b'/', drive, rest @ ..]
            if drive.is_ascii_alphabetic() && rest.first().is_none_or(|it| *it == b'/') =>
        {
            format!("{}:/{}", &text[1..2], &text[2..]).into()
        }
        [_, b':', ..] if !Path::new(text).has_root() => cwd.join(format!("./{text}")),
        _ => cwd.join(text),
    })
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
    let present = found.into_iter().filter(|path| path.symlink_metadata().is_ok());
    let mut found: Vec<_> = present.take(MOST_PATHS + 1).collect();
    found.sort();
    found
}

fn find(dir: &Path, names: &[String]) -> Vec<PathBuf> {
    let matchers: Vec<_> = names.iter().filter_map(|name| pattern::matcher(name)).collect();
    let mut walk = ignore::WalkBuilder::new(dir);
    walk.standard_filters(false)
        .filter_entry(|entry| entry.file_name() != "node_modules" && entry.file_name() != ".git");
    let entries = walk.build().flatten().take(MOST_PATHS);
    entries
        .filter(|entry| matchers.iter().any(|it| it.is_match(entry.file_name())))
        .map(|it| it.into_path())
        .collect()
}

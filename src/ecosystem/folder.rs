//! One folder of a project, to look things up in.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Usual, files};
use crate::base::{
    RelPath, Text, fs, process, toml_file,
    words::{self, quote, quote_path},
};

#[derive(Debug, Clone)]
pub struct Folder<'r> {
    pub root: &'r Path,
    pub dir: RelPath,
}

impl<'r> Folder<'r> {
    pub fn new(root: &'r Path, dir: &RelPath) -> Self {
        Self { root, dir: dir.clone() }
    }

    /// For a folder that is known only by its whole path.
    pub fn at(dir: &'r Path) -> Self {
        Self { root: dir, dir: RelPath::default() }
    }

    /// `None` if `dir` is outside `root`.
    pub fn inside(root: &'r Path, dir: &Path) -> Option<Self> {
        Some(Self { root, dir: RelPath::between(root, dir)? })
    }

    pub fn path(&self) -> PathBuf {
        self.dir.under(self.root)
    }

    /// Itself, then each folder above it in the project.
    pub fn upwards(&self) -> impl Iterator<Item = Self> + use<'r> {
        std::iter::successors(Some(self.clone()), |folder| {
            (!folder.dir.is_empty()).then(|| Self { root: folder.root, dir: folder.dir.parent() })
        })
    }

    /// The nearest folder with a manifest.
    pub fn package(&self) -> Option<Self> {
        self.upwards().find(Self::is_package)
    }

    pub(super) fn is_package(&self) -> bool {
        self.names().iter().any(|name| files::manifest_of(name).is_some())
    }

    pub fn has(&self, name: &str) -> bool {
        self.path().join(name).exists()
    }

    /// The first of the names in `list` that is there.
    pub fn first_of<'l>(&self, list: &'l str) -> Option<&'l str> {
        let first = list.split(' ').find(|name| self.has(name))?;
        // On macOS and Windows, a `Makefile` answers to `makefile` too.
        let is_twin = |name: &&str| *name != first && name.eq_ignore_ascii_case(first);
        let is_spelt = |name: &str| self.names().iter().any(|it| it == name);
        let mut twins = list.split(' ').filter(is_twin);
        Some(twins.find(|name| is_spelt(name) && !is_spelt(first)).unwrap_or(first))
    }

    pub fn names(&self) -> Vec<String> {
        fs::names_in(&self.path()).unwrap_or_default()
    }

    /// Empty if the file is missing or is not text.
    pub fn text(&self, name: &str) -> String {
        Text::read(&self.path().join(name)).ok().flatten().map(|it| it.content).unwrap_or_default()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap_or_default()
    }

    pub fn toml(&self, name: &str) -> Value {
        toml_file::loosely(&self.text(name))
    }

    /// Whether the file `name` is there, or for `name:text`, whether it holds the text.
    pub fn shows(&self, sign: &str) -> bool {
        match sign.split_once(':') {
            Some((name, text)) => self.text(name).contains(text),
            None => self.has(sign),
        }
    }

    /// A program that the project has installed for itself, here or above.
    pub fn installed(&self, program: &str) -> Option<RelPath> {
        self.in_bins(|bin| process::in_folder(bin, program))
    }

    /// The same for a shell, which also starts a script on Windows.
    fn installed_for_shell(&self, program: &str) -> Option<RelPath> {
        let script = |bin: &Path| Some(bin.join(program)).filter(|it| it.is_file());
        self.in_bins(|bin| script(bin).or_else(|| process::in_folder(bin, program)))
    }

    fn in_bins(&self, find: impl Fn(&Path) -> Option<PathBuf>) -> Option<RelPath> {
        let bins: Vec<_> = files::listed(|profile| profile.bins).collect();
        let mut places =
            self.upwards().flat_map(|it| bins.iter().map(move |bin| it.path().join(bin)));
        RelPath::between(self.root, &places.find_map(|bin| find(&bin))?)
    }

    pub fn can_run(&self, program: &str) -> bool {
        process::which(program).is_some() || self.installed_for_shell(program).is_some()
    }

    /// The project's own `program`, as it is typed in this folder.
    pub fn typed(&self, program: &str) -> Option<String> {
        let program = self.installed_for_shell(program)?;
        let base = self.upwards().position(|above| program.is_within(&above.dir))?;
        let rest = program.inside(&self.upwards().nth(base)?.dir)?;
        Some(quote_path(&format!("{}{rest}", "../".repeat(base))))
    }

    /// `command`, to run here.
    pub fn usual(&self, command: impl Into<String>) -> Usual {
        Usual { dir: self.dir.clone(), command: command.into() }
    }

    /// `program` with `paths` as its arguments. `None` if none of them is in this folder.
    pub fn command_on(
        &self,
        program: &str,
        paths: impl IntoIterator<Item = RelPath>,
    ) -> Option<String> {
        let argument = |path: RelPath| {
            let inside = path.inside(&self.dir).unwrap_or_default();
            path.is_within(&self.dir).then(|| quote(&format!("./{inside}")))
        };
        words::command_with(program, paths.into_iter().filter_map(argument))
    }
}

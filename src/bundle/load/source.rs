//! Reads a plugin's folder into memory, once. Nothing later touches the source on disk.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::{
    entry::Entry,
    references,
    select::{Reason, Selection},
    walk::{Found, Walk, read_file},
};
use crate::{
    base::{
        Error, Finding, Location, RelPath, Result, Text,
        fs::{self, Mode},
        json::Json,
        secret,
    },
    bundle::{
        paths,
        tree::{File, Tree},
    },
};

#[derive(Debug, Clone)]
pub(crate) struct Source {
    pub dir: PathBuf,
    pub files: Tree,
    /// Those of the files that are not on disk as such: templates' results and the launcher.
    pub made: BTreeSet<RelPath>,
    /// Files and whole folders.
    pub left_out: Vec<(RelPath, Reason)>,
    pub findings: Vec<Finding>,
    /// The folder, as messages name it.
    shown: String,
}

impl Source {
    pub(crate) fn read(selection: &Selection, dir: &Path, entry: Option<&Entry>) -> Result<Self> {
        let project = selection.project;
        if dir.starts_with(&project.out) {
            return Err(Error::unusable(format!("the source is inside {}", project.out.display()))
                .help("give `--out` a folder of its own"));
        }
        let mut walk = Walk::new(selection, dir);
        let mut source = loop {
            let source = Self::new(dir, walk.run()?);
            let mut more = references::to_left_out(dir, &source.files, &source.left_out, entry);
            more.retain(|path| !walk.wanted.contains(path));
            if more.is_empty() {
                break source;
            }
            walk.wanted.extend(more);
        };
        if source.files.is_empty() && entry.is_none() {
            return Err(Error::unusable(format!("{} holds no files", dir.display()))
                .help("name the plugin's folder with `--source`"));
        }
        if let Some(team) = project.team().filter(|team| team.join(paths::SERVERS).exists()) {
            let path = RelPath::known(paths::SERVERS);
            source.files.insert(path.clone(), read_file(&fs::confine(team, &path)?)?);
        }
        source.withhold_secrets();
        if let (Some(program), Some(path)) =
            (&project.config.executable, project.config.launcher_path())
        {
            let script = project.path(&program.launcher)?;
            let launcher = Text::decode(fs::shown(&script), &read_file(&script)?.bytes())?;
            source.add_made(path, File::new(launcher.content, Mode::Executable));
        }
        Ok(source)
    }

    fn new(dir: &Path, found: Vec<Found>) -> Self {
        let mut files = Vec::new();
        let mut left_out = Vec::new();
        for it in found {
            match it {
                Found::File(path, file) => files.push((path, file)),
                Found::LeftOut(path, reason) => left_out.push((path, reason)),
            }
        }
        Self {
            dir: dir.to_owned(),
            files: files.into_iter().collect(),
            made: BTreeSet::new(),
            left_out,
            findings: Vec::new(),
            shown: fs::shown(dir),
        }
    }

    pub(crate) fn add_made(&mut self, path: RelPath, file: File) {
        self.made.insert(path.clone());
        self.files.insert(path, file);
    }

    fn withhold_secrets(&mut self) {
        let kind_of = |(path, file): (&RelPath, &File)| {
            let content = || String::from_utf8_lossy(&file.bytes()).into_owned();
            // Without its settings, a plugin would lose its servers.
            if path.name() == paths::SERVERS {
                return None;
            }
            Some((path.clone(), secret::classify(path, content)?))
        };
        for (path, kind) in self.files.iter().filter_map(kind_of).collect::<Vec<_>>() {
            self.files.remove(&path);
            self.findings.push(
                Finding::warning("secret-file", format!("{path} is {kind}; no bundle carries it"))
                    .at(self.top_of(&path))
                    .help(
                        "move it out of the plugin, or put `example` in its name if it is a \
                         template",
                    ),
            );
        }
    }

    /// Keeps warnings for the lint, and stops at an error.
    pub(crate) fn note(&mut self, findings: Vec<Finding>) -> Result<()> {
        if let Some(error) = findings.iter().find(|finding| finding.is_error()) {
            return Err(error.clone().into());
        }
        self.findings.extend(findings);
        Ok(())
    }

    /// `path` as messages name it.
    pub(crate) fn shown(&self, path: &str) -> String {
        if self.shown == "." { path.to_owned() } else { format!("{}/{path}", self.shown) }
    }

    /// For a finding about a file as a whole.
    pub(crate) fn top_of(&self, path: &str) -> Location {
        Text::new(self.shown(path), "").first_line()
    }

    pub(crate) fn text(&self, path: &RelPath) -> Result<Text> {
        let not_a_file = || Error::unusable(format!("{} is not a file", self.shown(path)));
        Text::decode(self.shown(path), &self.files.get(path).ok_or_else(not_a_file)?.bytes())
    }

    pub(crate) fn json(&self, path: &str) -> Result<Option<Json>> {
        let found = self.files.get_key_value(path);
        found.map(|(path, _)| Json::parse(self.text(path)?)).transpose()
    }

    /// The files in the folder `dir`, at any depth.
    pub(crate) fn inside<'a>(
        &'a self,
        dir: &RelPath,
    ) -> impl Iterator<Item = (&'a RelPath, &'a File)> + use<'a> {
        use std::ops::Bound::{Included, Unbounded};
        let prefix = if dir.is_empty() { String::new() } else { format!("{dir}/") };
        let from = self.files.range::<str, _>((Included(&*prefix), Unbounded));
        from.take_while(move |(path, _)| path.starts_with(&prefix))
    }

    pub(crate) fn has(&self, path: &RelPath) -> bool {
        self.files.contains_key(path) || self.inside(path).next().is_some()
    }
}

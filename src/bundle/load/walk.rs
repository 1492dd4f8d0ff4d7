//! One pass over a plugin's folder. It reads what belongs to the plugin, and notes the rest.

use std::{
    fs as disk,
    io::{self, Read},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::select::{Ignores, Reason, Selection};
use crate::{
    base::{
        Error, RelPath, Result,
        fs::{self, Mode},
    },
    bundle::{
        lock,
        tree::{self, File},
    },
};

/// GitHub takes no larger file.
const MOST_MB: u64 = 100;

pub(crate) enum Found {
    File(RelPath, File),
    LeftOut(RelPath, Reason),
}

pub(crate) struct Walk<'a> {
    selection: &'a Selection<'a>,
    dir: &'a Path,
    other_plugins: Vec<RelPath>,
    /// What the plugin refers to, though its name would set it aside.
    pub wanted: Vec<RelPath>,
}

/// What holds for all of a folder's entries.
#[derive(Clone)]
struct Within {
    ignores: Ignores,
    is_ignored: bool,
    /// Where the links on the way here led.
    links: Vec<PathBuf>,
}

impl<'a> Walk<'a> {
    pub(crate) fn new(selection: &'a Selection<'a>, dir: &'a Path) -> Self {
        Self { selection, dir, other_plugins: selection.plugins_inside(dir), wanted: Vec::new() }
    }

    pub(crate) fn run(&self) -> Result<Vec<Found>> {
        let ignores = self.selection.ignores_above(self.dir);
        self.folder(
            &RelPath::default(),
            self.dir,
            Within { ignores, is_ignored: false, links: Vec::new() },
        )
    }

    fn folder(&self, path: &RelPath, place: &Path, mut within: Within) -> Result<Vec<Found>> {
        let list = || -> io::Result<Vec<_>> {
            let entry = |it: disk::DirEntry| Ok((it.file_name(), it.file_type()?));
            disk::read_dir(place)?.map(|it| entry(it?)).collect()
        };
        let mut entries = list().map_err(Error::io("read the folder", place))?;
        let holds = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        if !path.is_empty() && holds(lock::APART) {
            return Ok(Vec::new());
        }
        if holds(".gitignore") {
            within.ignores = self.selection.with_ignores_in(&within.ignores, place);
        }
        // The same fault on every run, whichever thread meets one first.
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let visit = |(name, kind): (std::ffi::OsString, _)| {
            let place = place.join(&name);
            match RelPath::between(self.dir, &place) {
                Some(path) => self.entry(path, &place, kind, &within),
                None => Err(Error::unusable(format!(
                    "\"{}\" is not a portable file name",
                    place.to_string_lossy().escape_debug()
                ))
                .help("rename it, without backslashes or control characters")),
            }
        };
        // Handing a skill's few files to another thread costs more than reading them.
        let found: Vec<_> = match entries.len() {
            ..16 if !path.is_empty() => entries.into_iter().map(visit).collect(),
            _ => entries.into_par_iter().map(visit).collect(),
        };
        Ok(found.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn entry(
        &self,
        path: RelPath,
        place: &Path,
        kind: disk::FileType,
        within: &Within,
    ) -> Result<Vec<Found>> {
        let project = self.selection.project;
        let is_litter = tree::is_litter(path.name()) && !tree::holds_packages(path.name());
        if is_litter || place.as_os_str() == project.out || project.is_generated(place) {
            return Ok(Vec::new());
        }
        let is_ignored = within.is_ignored || within.ignores.name(place, kind.is_dir());
        if let Some(reason) = self.reason(&path, place, is_ignored) {
            let holds_wanted = self.wanted.iter().any(|it| it.is_within(&path));
            if !(kind.is_dir() && (holds_wanted || self.selection.may_include_from(place))) {
                return Ok(vec![Found::LeftOut(path, reason)]);
            }
        }
        let inside = || Within { is_ignored, ..within.clone() };
        if !kind.is_symlink() {
            return self.read(path, place, kind, inside);
        }
        // As Claude does, for a marketplace's plugins that share files.
        let bound = project.team().unwrap_or(&project.source);
        let real = fs::confine(bound, &RelPath::between(bound, place).unwrap_or_default())?;
        if within.links.contains(&real) || place.starts_with(&real) {
            return Err(Error::unusable(format!("{} leads in a circle", fs::shown(place)))
                .help("replace the link with a real file or folder"));
        }
        let kind = real.metadata().map_err(Error::io("read", place))?.file_type();
        self.read(path, place, kind, || Within {
            links: [&within.links[..], &[real]].concat(),
            ..inside()
        })
    }

    fn read(
        &self,
        path: RelPath,
        place: &Path,
        kind: disk::FileType,
        inside: impl FnOnce() -> Within,
    ) -> Result<Vec<Found>> {
        if kind.is_dir() {
            return self.folder(&path, place, inside());
        }
        if !kind.is_file() {
            return Err(Error::unusable(format!("{} is not a regular file", place.display())));
        }
        Ok(vec![Found::File(path, read_file(place)?)])
    }

    fn reason(&self, path: &RelPath, place: &Path, is_ignored: bool) -> Option<Reason> {
        let selection = self.selection;
        if selection.is_included(place) {
            return None;
        }
        if selection.is_excluded(place) {
            return Some(Reason::Excluded);
        }
        if path.split('/').any(tree::holds_packages) {
            return Some(Reason::Packages);
        }
        let of_another = self.other_plugins.iter().any(|it| path.is_within(it));
        let aside = selection.set_aside(path).or(of_another.then_some(Reason::OtherPlugin));
        if aside.is_some() && !self.wanted.iter().any(|it| path.is_within(it)) {
            return aside;
        }
        (is_ignored && !selection.is_committed(place)).then_some(Reason::Ignored)
    }
}

pub(crate) fn read_file(path: &Path) -> Result<File> {
    let read = || -> io::Result<File> {
        let mut file = disk::File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.len() > MOST_MB << 20 {
            return Err(io::Error::other(format!("it is over {MOST_MB} MB")));
        }
        let mut bytes = vec![0; metadata.len() as usize];
        file.read_exact(&mut bytes)?;
        let by_content = if bytes.starts_with(b"#!") { Mode::Executable } else { Mode::Plain };
        Ok(File::new(bytes, Mode::of(&metadata).unwrap_or(by_content)))
    };
    read().map_err(Error::io("read", path))
}

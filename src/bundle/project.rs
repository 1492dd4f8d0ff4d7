//! Turns the command line and `targets.json` into the folders of one run.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::{
    config::{self, Config},
    lock::{self, Lock},
    paths,
};
use crate::base::{Error, RelPath, Result, Text, fs, git::Git, json::Json, words::quote};

/// A project's own skills, agents and rules. It can be a source too.
const TEAM_FOLDER: &str = ".claude";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// A whole bundle for each host, in the output folder.
    Apart,
    /// Each host's manifest beside the source, pointing at its files.
    InPlace,
}

/// What the command line says. The rest is found.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Given<'a> {
    pub source: Option<&'a Path>,
    pub out: Option<&'a Path>,
    pub layout: Option<Layout>,
}

/// Every folder here is absolute and free of links.
#[derive(Debug)]
pub(crate) struct Project {
    /// Holds `packaging/targets.json`. Without that file, the working folder.
    pub root: PathBuf,
    pub source: PathBuf,
    pub out: PathBuf,
    /// The source's repository, as hosts see it when they install from there.
    pub home: PathBuf,
    pub layout: Layout,
    pub config: Config,
    /// The file that `config` was read from.
    pub config_file: Option<PathBuf>,
    /// What earlier builds wrote outside the output folder, from `home`. It is never source.
    generated: BTreeSet<RelPath>,
    /// The arguments that make another command find the same source.
    source_argument: String,
    out_argument: String,
}

impl Project {
    pub(crate) fn locate(given: Given) -> Result<Self> {
        let here = fs::resolve(Path::new("."))?;
        let named = given.source.map(fs::resolve).transpose()?;
        let own = configured(named.as_deref().unwrap_or(&here))?.filter(|(root, config)| {
            // A project's policy is for its own plugin, not for others kept in its folder.
            named.is_none() || named == source_of(root, config).ok()
        });
        let config_file = own.as_ref().map(|(root, _)| root.join(config::FILE));
        let (root, config) = match own {
            Some(own) => own,
            None => (here.clone(), Config::new(None)?),
        };
        let source = match named {
            Some(named) => named,
            None => source_of(&root, &config)?,
        };
        let out = match given.out {
            Some(out) => fs::resolve(out)?,
            None => out_of(&root, &config)?,
        };
        let home = home_of(&source, &here);
        let is_built_only_in_place = given.out.is_none()
            && home.join(lock::IN_PLACE).exists()
            && !out.join(lock::APART).exists();
        let usual_layout = if is_built_only_in_place { Layout::InPlace } else { Layout::Apart };
        let argument = |flag: &str, path: Option<&Path>| {
            path.map_or_else(String::new, |path| {
                format!(" {flag} {}", quote(&path.to_string_lossy()))
            })
        };
        Ok(Self {
            source_argument: argument("--source", given.source),
            out_argument: match given.layout {
                Some(Layout::InPlace) => " --in-place".to_owned(),
                _ => argument("--out", given.out),
            },
            layout: given.layout.unwrap_or(usual_layout),
            generated: generated(&home, &root)?,
            source,
            out,
            home,
            root,
            config,
            config_file,
        })
    }

    /// Takes the `.claude/` of a project that is no plugin for the source.
    pub(crate) fn prefer_team_folder(&mut self) {
        let folder = self.source.join(TEAM_FOLDER);
        let parts = ["agents", "skills", "commands", "rules"];
        let has_parts = parts.iter().any(|it| folder.join(it).is_dir());
        if has_parts && !self.source.join(".claude-plugin").exists() {
            self.source = folder;
        }
    }

    /// The project whose `.claude/` is the source.
    pub(crate) fn team(&self) -> Option<&Path> {
        if self.source.ends_with(TEAM_FOLDER) { self.source.parent() } else { None }
    }

    /// A folder that was only assumed to be the source has to look like one.
    pub(crate) fn require_plugin(&self) -> Result<()> {
        let parts = [".claude-plugin", "agents", "skills", "commands", "rules"];
        if self.source_argument.is_empty() && !parts.iter().any(|it| self.source.join(it).exists())
        {
            return Err(Error::unusable(format!("{} holds no plugin", self.source.display()))
                .help("name the plugin's folder with `--source`"));
        }
        Ok(())
    }

    /// A path from `targets.json`.
    pub(crate) fn path(&self, path: &RelPath) -> Result<PathBuf> {
        fs::confine(&self.root, path)
    }

    /// Where this run's files go.
    pub(crate) fn destination(&self) -> &Path {
        match self.layout {
            Layout::Apart => &self.out,
            Layout::InPlace => &self.home,
        }
    }

    pub(crate) fn is_generated(&self, place: &Path) -> bool {
        let path = place.strip_prefix(&self.home).ok().and_then(Path::to_str);
        !self.generated.is_empty()
            && path.is_some_and(|it| self.generated.contains(&*it.replace('\\', "/")))
    }

    pub(crate) fn is_written_by_hand(&self, place: &Path) -> bool {
        !self.is_generated(place) && place.symlink_metadata().is_ok()
    }

    /// False when `--out` sends this run elsewhere, which then leaves the repository alone.
    pub(crate) fn keeps_repository(&self) -> bool {
        out_of(&self.root, &self.config).is_ok_and(|usual| usual == self.out)
    }

    /// A command on the same source and output, ready to be pasted.
    pub(crate) fn command(&self, verb: &str) -> String {
        self.source_command(verb) + &self.out_argument
    }

    /// The same, for the verbs that have no `--out`.
    pub(crate) fn source_command(&self, verb: &str) -> String {
        let program = std::env::args().next().unwrap_or_default();
        format!("{} {verb}{}", quote(&fs::shown(Path::new(&program))), self.source_argument)
    }

    /// The file that settings for this source are or would be in. The second is the `source` that
    /// a new one has to state.
    pub(crate) fn place_for_config(&self) -> (PathBuf, Option<RelPath>) {
        if let Some(file) = &self.config_file {
            return (file.clone(), None);
        }
        let is_inside_root = self.layout == Layout::Apart && self.source.starts_with(&self.root);
        let root = if is_inside_root { &self.root } else { &self.home };
        let is_usual = source_of(root, &Config::default()).is_ok_and(|it| it == self.source);
        let source = if is_usual { None } else { RelPath::between(root, &self.source) };
        (root.join(config::FILE), source)
    }
}

/// The nearest folder at or above `start` with a `targets.json`, within one repository.
fn configured(start: &Path) -> Result<Option<(PathBuf, Config)>> {
    for dir in start.ancestors() {
        if dir.join(config::FILE).is_file() {
            let text = Text::read(&fs::confine(dir, &RelPath::known(config::FILE))?)?;
            let config = Config::new(text.map(Json::parse).transpose()?.as_ref())?;
            return Ok(Some((dir.to_owned(), config)));
        }
        if dir.join(".git").exists() {
            break;
        }
    }
    Ok(None)
}

fn source_of(root: &Path, config: &Config) -> Result<PathBuf> {
    let usual = RelPath::known(if root.join("plugin-src").is_dir() { "plugin-src" } else { "" });
    fs::confine(root, config.source.as_ref().unwrap_or(&usual))
}

fn out_of(root: &Path, config: &Config) -> Result<PathBuf> {
    fs::confine(root, config.out.as_ref().unwrap_or(&RelPath::known("generated")))
}

/// The nearest folder that hosts already install from, or else the repository's root.
fn home_of(source: &Path, here: &Path) -> PathBuf {
    let repository = Git::enclosing(source).map(|git| git.root);
    let top = repository.as_deref().unwrap_or(here);
    let mut above = source.ancestors().take_while(|dir| *dir == source || dir.starts_with(top));
    let is_home =
        |dir: &&Path| [lock::IN_PLACE, paths::CATALOGUE].iter().any(|it| dir.join(it).exists());
    above.find(is_home).or(repository.as_deref()).unwrap_or(source).to_owned()
}

fn generated(home: &Path, root: &Path) -> Result<BTreeSet<RelPath>> {
    let mut all = BTreeSet::new();
    for (dir, name) in [(home, lock::IN_PLACE), (root, lock::ROOT)] {
        let Some(text) = Text::read(&dir.join(name))? else { continue };
        // The comparison with the disk tells of a damaged lock.
        let sums = Lock::parse(&text).unwrap_or_default().sums;
        let places = sums.keys().map(|path| path.under(dir)).chain([dir.join(name)]);
        all.extend(places.filter_map(|place| RelPath::between(home, &place)));
    }
    Ok(all)
}

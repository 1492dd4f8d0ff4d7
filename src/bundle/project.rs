//! Turns the command line and `targets.json` into the folders of one run.

use std::path::{Path, PathBuf};

use super::config::{self, Config};
use crate::base::{Error, RelPath, Result, Text, fs, json::Json, words::quote};

/// Every folder here is absolute and free of links.
#[derive(Debug)]
pub struct Project {
    /// Holds `packaging/targets.json`. Without that file, the working folder.
    pub root: PathBuf,
    pub source: PathBuf,
    pub out: PathBuf,
    pub config: Config,
    /// The arguments that make another command find the same source.
    source_argument: String,
    out_argument: String,
}

impl Project {
    pub fn locate(source: Option<&Path>, out: Option<&Path>) -> Result<Self> {
        let here = fs::resolve(Path::new("."))?;
        let named = source.map(fs::resolve).transpose()?;
        let (root, config) = match configured(named.as_deref().unwrap_or(&here))? {
            // A project's policy is for its own plugin, not for others kept in its folder.
            Some((root, config)) if named.is_none() || named == source_of(&root, &config).ok() => {
                (root, config)
            }
            _ => (here, Config::new(None)?),
        };
        let argument = |flag: &str, path: Option<&Path>| {
            path.map_or_else(String::new, |path| {
                format!(" {flag} {}", quote(&path.to_string_lossy()))
            })
        };
        let project = Self {
            source_argument: argument("--source", source),
            out_argument: argument("--out", out),
            source: named.map_or_else(|| source_of(&root, &config), Ok)?,
            out: out.map_or_else(|| out_of(&root, &config), fs::resolve)?,
            root,
            config,
        };
        let is_plugin = |part| project.source.join(part).exists();
        if source.is_none()
            && ![".claude-plugin", "agents", "skills", "commands", "rules"].iter().any(is_plugin)
        {
            return Err(Error::unusable(format!("{} holds no plugin", project.source.display()))
                .help("name the plugin's folder with `--source`"));
        }
        Ok(project)
    }

    /// A path from `targets.json`.
    pub fn path(&self, path: &RelPath) -> Result<PathBuf> {
        fs::confine(&self.root, path)
    }

    /// False when `--out` sends this run elsewhere, which then leaves the repository alone.
    pub fn builds_in_place(&self) -> bool {
        out_of(&self.root, &self.config).is_ok_and(|usual| usual == self.out)
    }

    /// A command on the same source and output, ready to be pasted.
    pub fn command(&self, verb: &str) -> String {
        self.source_command(verb) + &self.out_argument
    }

    /// The same, for the verbs that have no `--out`.
    pub fn source_command(&self, verb: &str) -> String {
        let program = std::env::args().next().unwrap_or_default();
        format!("{} {verb}{}", quote(&fs::shown(Path::new(&program))), self.source_argument)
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

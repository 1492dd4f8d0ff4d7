//! Keeps a command from the user's home and secrets, and leaves it the tools that it needs.

use std::{
    env, fs as disk, io,
    path::{Path, PathBuf},
};

use super::{all, files, launch::Launch, probing::BOARD};
use crate::base::{fs, secret};

/// Like [`super::Profile::homes`], for the managers of all languages' toolchains.
const MANAGERS: &str = "ASDF_DATA_DIR=.asdf .tool-versions MISE_DATA_DIR=.local/share/mise \
                        .config/mise .local/state/mise .cache/ccache .cache/sccache";
/// Each with the folder that it stands in for.
const BASES: [(&str, &str); 4] = [
    ("XDG_CACHE_HOME", ".cache"),
    ("XDG_CONFIG_HOME", ".config"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_STATE_HOME", ".local/state"),
];

/// For tests that make commits.
const COMMITTER: &str = "[user]\nname = Piton\nemail = piton@localhost\n";

pub(crate) struct Confinement<'a> {
    /// It is not there yet.
    pub home: &'a Path,
    pub temporary: &'a Path,
    /// What the probes' switches read.
    pub board: &'a Path,
    /// These come before all others.
    pub programs: &'a Path,
    /// Variables.
    pub withheld: &'a [String],
}

impl Confinement<'_> {
    pub(crate) fn apply(&self, launch: &mut Launch) -> io::Result<()> {
        [self.home, self.temporary].into_iter().try_for_each(disk::create_dir_all)?;
        let kept = files::listed(|it| it.homes).chain(files::listed(|it| it.stores));
        for entry in kept.chain(MANAGERS.split(' ')) {
            self.keep(launch, entry)?;
        }
        disk::create_dir_all(self.home.join(".config/git"))?;
        disk::write(self.home.join(".config/git/config"), COMMITTER)?;
        for name in self.withheld.iter().map(String::as_str).chain(BASES.map(|(name, _)| name)) {
            launch.withhold(name);
        }
        for name in ["HOME", "USERPROFILE"] {
            launch.set(name, self.home);
        }
        for name in ["TMPDIR", "TMP", "TEMP", "XDG_RUNTIME_DIR"] {
            launch.set(name, self.temporary);
        }
        launch.set(BOARD, self.board);
        launch.put_first("PATH", self.programs.to_owned());
        all().for_each(|language| language.confine(launch, self.home));
        Ok(())
    }

    fn keep(&self, launch: &mut Launch, entry: &str) -> io::Result<()> {
        let (variable, path) = entry.split_once('=').map_or((None, entry), |it| (Some(it.0), it.1));
        let Some(real) = in_real_home(path).filter(|it| it.exists()) else { return Ok(()) };
        let own = self.home.join(path);
        match variable {
            Some(name) if launch.get(name).is_none() => launch.set(name, real),
            None if real.is_dir() && cfg!(unix) => {
                disk::create_dir_all(own.with_file_name(""))?;
                fs::link(&real, &own)?;
            }
            None if real.is_file() && !may_sign_in(&real) => {
                disk::create_dir_all(own.with_file_name(""))?;
                disk::copy(real, own)?;
            }
            _ => {}
        }
        Ok(())
    }
}

fn in_real_home(path: &str) -> Option<PathBuf> {
    let moved = BASES.iter().find_map(|(name, base)| {
        let dir = env::var_os(name).filter(|it| !it.is_empty())?;
        Some(Path::new(&dir).join(Path::new(path).strip_prefix(base).ok()?))
    });
    moved.or_else(|| Some(env::home_dir()?.join(path)))
}

fn may_sign_in(settings: &Path) -> bool {
    let text = secret::head(settings).to_lowercase();
    let has_login = |word: &str| word.split_once("://").is_some_and(|it| it.1.contains('@'));
    ["password", "token", "auth"].iter().any(|it| text.contains(it))
        || text.split_whitespace().any(has_login)
}

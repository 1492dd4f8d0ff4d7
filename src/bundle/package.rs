//! The bundles with executables inside, ready to be installed.

use std::{
    env::{self, consts},
    path::Path,
};

use super::{Build, site::Site, tree::File};
use crate::base::{
    Error, RelPath, Result,
    fs::{self, Mode},
};

/// Each with what follows the program's name in the name that the launcher looks for, such as
/// `-linux-x86_64` or `.exe`.
pub type Executables = Vec<(String, File)>;

fn read(path: &Path) -> Result<File> {
    let bytes = std::fs::read(path).map_err(Error::io("read the executable", path));
    Ok(File::new(
        bytes.map_err(|error| error.help("build it first, or name it with `--executable`"))?,
        Mode::Executable,
    ))
}

/// `place` is this machine's executable, or a folder of them under the launcher's names. It
/// defaults to the one beside this program.
pub fn executables(build: &Build, place: Option<&Path>) -> Result<Executables> {
    let Some(program) = &build.project.config.executable else { return Ok(Vec::new()) };
    let beside = || {
        env::current_exe()
            .map(|own| own.with_file_name(format!("{}{}", program.name, consts::EXE_SUFFIX)))
    };
    let place = place
        .map_or_else(beside, |path| Ok(path.to_owned()))
        .map_err(Error::io("find", Path::new(&program.name)))?;
    if !place.is_dir() {
        let suffix = if cfg!(windows) {
            ".exe".to_owned()
        } else {
            format!("-{}-{}", consts::OS, consts::ARCH)
        };
        return Ok(vec![(suffix, read(&place)?)]);
    }
    let is_suffix = |it: &&str| {
        *it == ".exe"
            || ["-linux-", "-macos-"].iter().any(|os| it.starts_with(os) && !it.contains('.'))
    };
    let names = fs::names_in(&place)?;
    let found = names.iter().filter_map(|name| {
        Some((name.strip_prefix(&program.name).filter(is_suffix)?.to_owned(), place.join(name)))
    });
    let all: Executables =
        found.map(|(suffix, path)| Ok((suffix, read(&path)?))).collect::<Result<_>>()?;
    let none = || {
        Error::unusable(format!("{} holds no executable", place.display()))
            .help(format!("name them as in {}-linux-x86_64", program.name))
    };
    Some(all).filter(|all| !all.is_empty()).ok_or_else(none)
}

/// Turns the site of the output folder into the one for `dist`.
pub fn site(build: &Build, mut site: Site, dist: &Path, executables: &Executables) -> Result<Site> {
    site.dir = fs::resolve(dist)?;
    if build.project.source.starts_with(&site.dir) || site.dir == build.project.out {
        return Err(Error::unusable(format!(
            "{} holds the source or the generated bundles",
            site.dir.display()
        ))
        .help("give `--out` a folder of its own"));
    }
    // Whoever publishes the folder through git must get these bytes back on any system.
    let attributes = RelPath::known(".gitattributes");
    site.tree.insert(attributes.clone(), File::text("* -text\n".to_owned()));
    site.scope.push(attributes);
    for launcher in build
        .targets
        .iter()
        .filter_map(|target| Some(format!("{target}/{}", build.project.config.launcher_path()?)))
    {
        if site.tree.contains_key(&*launcher) {
            site.tree.extend(executables.iter().map(|(suffix, file)| {
                (RelPath::known(&format!("{launcher}{suffix}")), file.clone())
            }));
        }
    }
    Ok(site)
}

//! The bundles with this machine's executable inside, ready to be installed.

use std::{
    env::{self, consts},
    path::Path,
};

use super::{Build, site::Site, tree::File};
use crate::base::{
    Error, RelPath, Result,
    fs::{self, Mode},
};

/// Turns the site of the output folder into the one for `dist`. `executable` defaults to the one
/// beside this program.
pub fn site(build: &Build, mut site: Site, dist: &Path, executable: Option<&Path>) -> Result<Site> {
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

    let config = &build.project.config;
    let (Some(program), Some(launcher)) = (&config.executable, config.launcher_path()) else {
        return Ok(site);
    };
    let beside = || {
        env::current_exe()
            .map(|own| own.with_file_name(format!("{}{}", program.name, consts::EXE_SUFFIX)))
    };
    let path = executable
        .map_or_else(beside, |path| Ok(path.to_owned()))
        .map_err(Error::io("find", dist))?;
    let bytes = std::fs::read(&path)
        .map_err(Error::io("read the executable", &path))
        .map_err(|error| error.help("build it first, or name it with `--executable`"))?;
    let binary = File::new(bytes, Mode::Executable);
    // The names that the launcher looks for.
    let suffix =
        if cfg!(windows) { ".exe".to_owned() } else { format!("-{}-{}", consts::OS, consts::ARCH) };
    for target in &build.targets {
        let launcher = format!("{target}/{launcher}");
        if site.tree.contains_key(&*launcher) {
            site.tree.insert(RelPath::known(&(launcher + &suffix)), binary.clone());
        }
    }
    Ok(site)
}

//! The bundles with executables inside, ready to be installed.

use std::{
    env::{self, consts},
    path::Path,
};

use super::{Market, project::Project, render, site::Site, tree::File};
use crate::base::{
    Error, RelPath, Result,
    fs::{self, Mode},
};

pub(crate) type Executables = Vec<Executable>;

pub(crate) struct Executable {
    pub program: String,
    /// What follows that in the name that the launcher looks for, such as `-linux-x86_64` or `.exe`.
    pub suffix: String,
    pub file: File,
}

fn read(path: &Path) -> Result<File> {
    let bytes = std::fs::read(path).map_err(Error::io("read the executable", path));
    Ok(File::new(
        bytes.map_err(|error| error.help("build it first, or name it with `--executable`"))?,
        Mode::Executable,
    ))
}

/// `place` is this machine's executable, or a folder of them under the launcher's names. It
/// defaults to the one beside this program. Other programs in the folder are only archived.
pub(crate) fn executables(project: &Project, place: Option<&Path>) -> Result<Executables> {
    let Some(program) = &project.config.executable else { return Ok(Vec::new()) };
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
        return Ok(vec![Executable { program: program.name.clone(), suffix, file: read(&place)? }]);
    }
    let mut all = Vec::new();
    for name in fs::names_in(&place)? {
        let platform = ["-linux-", "-macos-"]
            .iter()
            .find_map(|os| name.rfind(os))
            .filter(|&at| !name[at..].contains('.'));
        if let Some(at) = platform.or_else(|| name.strip_suffix(".exe").map(str::len)) {
            let (program, suffix) = (name[..at].to_owned(), name[at..].to_owned());
            all.push(Executable { program, suffix, file: read(&place.join(&name))? });
        }
    }
    let none = || {
        Error::unusable(format!("{} holds no executable", place.display()))
            .help(format!("name them as in {}-linux-x86_64", program.name))
    };
    Some(all).filter(|all| all.iter().any(|it| it.program == program.name)).ok_or_else(none)
}

/// Turns the site of the output folder into the one for `dist`.
pub(crate) fn site(
    market: &Market,
    mut site: Site,
    dist: &Path,
    executables: &Executables,
) -> Result<Site> {
    let project = &market.project;
    site.dir = fs::resolve(dist)?;
    if project.source.starts_with(&site.dir) || site.dir == project.out {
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
    let Some(launcher) = project.config.launcher_path() else { return Ok(site) };
    let own: Vec<_> = executables.iter().filter(|it| it.program == launcher.name()).collect();
    for (build, &target) in
        market.builds.iter().flat_map(|it| it.targets.iter().map(move |target| (it, target)))
    {
        let place = render::folder_of(market, build, target).and_then(|it| it.join(&launcher));
        if let Some(place) = place.filter(|it| site.tree.contains_key(it)) {
            site.tree.extend(
                own.iter()
                    .map(|it| (RelPath::known(&format!("{place}{}", it.suffix)), it.file.clone())),
            );
        }
    }
    Ok(site)
}

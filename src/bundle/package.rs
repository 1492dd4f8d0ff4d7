//! The bundles with executables inside, ready to be installed.

use std::{
    env::{self, consts},
    path::Path,
};

use super::{address, market::Market, project::Project, render, site::Site, tree::File};
use crate::base::{
    Error, RelPath, Result,
    fs::{self, Mode},
};

/// The line of a launcher that gets the repository's address.
const ADDRESS_LINE: &str = "\nrepository=\n";

pub(crate) type Executables = Vec<Executable>;

pub(crate) struct Executable {
    pub program: String,
    /// What follows that in the name that the launcher looks for, such as `-linux-x86_64` or `.exe`.
    pub suffix: String,
    pub file: File,
}

fn read(path: &Path) -> Result<File> {
    let bytes = std::fs::read(path).map_err(|cause| {
        Error::io("read the executable", path)(cause)
            .help("build it first, or name it with `--executable`")
    })?;
    Ok(File::new(bytes, Mode::Executable))
}

/// `place` is this machine's executable, or a folder of them under the launcher's names. It
/// defaults to the one beside this program. Other programs in the folder are only archived.
pub(crate) fn executables(project: &Project, place: Option<&Path>) -> Result<Executables> {
    let Some(program) = &project.config.executable else { return Ok(Vec::new()) };
    let place = match place {
        Some(place) => place.to_owned(),
        None => env::current_exe()
            .map_err(Error::io("find", Path::new(&program.name)))?
            .with_file_name(format!("{}{}", program.name, consts::EXE_SUFFIX)),
    };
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
        if let Some((program, suffix)) = split_platform(&name) {
            let file = read(&place.join(&name))?;
            all.push(Executable { program: program.to_owned(), suffix: suffix.to_owned(), file });
        }
    }
    if all.iter().all(|it| it.program != program.name) {
        return Err(Error::unusable(format!("{} holds no executable", place.display()))
            .help(format!("name them as in {}-linux-x86_64", program.name)));
    }
    Ok(all)
}

/// A file's name as a program and its platform's suffix. An archive or a sum has none.
fn split_platform(name: &str) -> Option<(&str, &str)> {
    let at = match ["-linux-", "-macos-"].iter().find_map(|os| name.rfind(os)) {
        Some(at) if !name[at..].contains('.') => at,
        _ => name.strip_suffix(".exe")?.len(),
    };
    Some(name.split_at(at))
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
    for build in &market.builds {
        let address = address::of(build);
        for &target in &build.targets {
            let place = render::folder_of(market, build, target).and_then(|it| it.join(&launcher));
            let Some(place) = place else { continue };
            let Some(script) = site.tree.get_mut(&place) else { continue };
            if let Some(address) = &address {
                *script = with_address(script, address);
            }
            for Executable { suffix, file, .. } in &own {
                site.tree.insert(RelPath::known(&format!("{place}{suffix}")), file.clone());
            }
        }
    }
    Ok(site)
}

fn with_address(launcher: &File, address: &str) -> File {
    let line = format!("\nrepository='{address}'\n");
    let script = String::from_utf8_lossy(&launcher.bytes()).replacen(ADDRESS_LINE, &line, 1);
    File::new(script, launcher.mode)
}

//! Virtual environments: finding the project's, and having a copy run its own code.

use std::{
    env, fs as disk,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use super::runners;
use crate::{
    base::{RelPath, fs, log, process, words},
    ecosystem::{
        Folder, files,
        launch::{Launch, Site},
    },
};

/// Each tool that keeps an environment for a project, with the sign that it is used.
pub(super) const MANAGERS: [(&str, &str); 5] = [
    ("uv", "uv.lock"),
    ("poetry", "poetry.lock"),
    ("poetry", "pyproject.toml:[tool.poetry]"),
    ("pdm", "pdm.lock"),
    ("pipenv", "Pipfile"),
];

pub(super) fn is_one(dir: &Path) -> bool {
    dir.join("pyvenv.cfg").is_file()
}

/// Runs the command as a contributor would, with the project's environment active.
pub(super) fn enter(launch: &mut Launch) {
    let dir = launch.steps.last().map_or(launch.root, |call| &call.cwd);
    let folder = Folder::new(launch.root, &RelPath::between(launch.root, dir).unwrap_or_default());
    let inside =
        folder.installed("python").map(|python| python.parent().parent().under(launch.root));
    let borrowed = match &launch.site {
        Site::Copy(outside) => outside.iter().find(|dir| is_one(dir)).cloned(),
        Site::Live => None,
    };
    let own = inside.filter(|dir| is_one(dir)).or(borrowed);
    if launch.get("VIRTUAL_ENV").is_none()
        && let Some(own) = &own
    {
        launch.put_first("PATH", own.join(if cfg!(windows) { "Scripts" } else { "bin" }));
        launch.set("VIRTUAL_ENV", own);
    }
    // As `python -m pytest` has it.
    if let Some(dir) = launch.step(runners::PYTEST).map(|call| call.cwd.clone()) {
        launch.put_first("PYTHONPATH", dir);
    }
    match (&launch.site, own) {
        (Site::Live, _) => {}
        // It is as current as the live one, and uv would take its new place for a change.
        (Site::Copy(_), Some(_)) => launch.set("UV_NO_SYNC", "1"),
        // An editable install in the machine's own Python leads to the live code.
        (Site::Copy(_), None) => {
            let sources = [folder.path(), folder.path().join("src")];
            let holds_python = |dir: &PathBuf| {
                let inside = Folder::at(dir);
                inside.names().iter().any(|it| {
                    files::has_ending(it, "py") || inside.has(&format!("{it}/__init__.py"))
                })
            };
            for dir in sources.into_iter().filter(holds_python) {
                launch.put_first("PYTHONPATH", dir);
            }
        }
    }
}

/// The environments outside the project that are its own: poetry's, and any active one that has
/// the project installed.
pub(super) fn outside(root: &Path) -> Vec<PathBuf> {
    let named = ["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"].into_iter().filter_map(env::var_os);
    let on_path = ["python3", "pytest"].into_iter().filter_map(process::which);
    let on_path = on_path.filter_map(|program| Some(program.parent()?.parent()?.to_owned()));
    let mut found: Vec<_> = named.map(|dir| root.join(dir)).chain(on_path).collect();
    found.retain(|dir| is_one(dir) && leads_to(dir, root));
    found.extend(managed(root));
    found.retain(|dir| !dir.starts_with(root));
    found.sort();
    found.dedup();
    found
}

fn managed(root: &Path) -> Option<PathBuf> {
    let folder = Folder::at(root);
    let (manager, _) =
        MANAGERS.iter().find(|(_, sign)| folder.shows(sign) && !folder.has(".venv"))?;
    let arguments = match *manager {
        "poetry" => "--no-plugins env info --path",
        "pipenv" => "--venv",
        _ => return None,
    };
    let mut command = Command::new(process::which(manager).filter(|it| !it.starts_with(root))?);
    command.args(arguments.split(' ')).current_dir(root);
    let (output, _) =
        log::ok("ask for the environment", process::filter(command, "", Duration::from_secs(20)))?;
    Some(PathBuf::from(output.trim())).filter(|dir| dir.is_absolute() && is_one(dir))
}

/// Whether the environment has an editable install from inside `root`.
fn leads_to(environment: &Path, root: &Path) -> bool {
    let versions = Folder::at(&environment.join("lib")).names();
    let mut sites = versions
        .iter()
        .map(|it| format!("lib/{it}/site-packages"))
        .chain(["Lib/site-packages".into()]);
    sites.any(|site| {
        let site = environment.join(site);
        let is_link = |name: &String| {
            ["pth", "egg-link"].iter().any(|it| files::has_ending(name, it))
                || name.contains("editable")
        };
        let site = Folder::at(&site);
        site.names()
            .into_iter()
            .filter(is_link)
            .any(|it| site.text(&it).contains(&*root.to_string_lossy()))
    })
}

/// A virtual environment's scripts hold its absolute path.
pub(super) fn moved(root: &Path, name: &str) -> Option<String> {
    let script = disk::read_to_string(root.join(name).join("bin/activate")).ok()?;
    let value = |line: &str| {
        shlex::split(line.trim().trim_start_matches("export ").strip_prefix("VIRTUAL_ENV=")?)?.pop()
    };
    let made_at = script.lines().filter_map(value).find(|path| path.starts_with('/'))?;
    (fs::resolve(Path::new(&made_at)).ok()? != fs::resolve(&root.join(name)).ok()?).then(|| {
        format!(
            "The Python environment {name} was made at {}, so its programs use the wrong Python \
             or none. Make it again.",
            words::clip(&made_at, 200)
        )
    })
}

//! The real clients, against a scripted model. A hook works only if the model's request shows it.

mod adapted;
mod agents;
mod claude;
mod client;
mod engines;
mod evals;
mod everywhere;
mod exported;
mod kit;
mod model;
mod opencode;
mod plan_mode;
mod plans;
mod release;
mod safety;
mod status;
mod stop;
mod terminal;
mod workflow;

use std::{fs, path::PathBuf, sync::LazyLock};

use crate::support::{PITON, Project, repository};

/// Made once, and with no debug data: each bundle holds the executable, and clients copy it.
static SHARED: LazyLock<PathBuf> = LazyLock::new(|| {
    let (dir, project) =
        (PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("packaged"), Project::new());
    let _ = fs::remove_dir_all(&dir);
    fs::create_dir_all(&dir).unwrap();
    project.sh(&format!("strip -o '{}/piton' '{PITON}'", dir.display())).ok();
    package(&project, &format!("--out '{0}/dist' --executable '{0}/piton'", dir.display()));
    dir
});

fn package(project: &Project, flags: &str) {
    let source = repository().join("plugin-src");
    project.targets(&format!("package --source '{}' {flags}", source.display())).ok();
}

/// A project beside `project` that holds Piton's bundles with the executable under test. Its files
/// may be links that other tests share, so add to them and change none.
fn packaged(project: &Project) -> Project {
    let (dist, from) = (project.sibling("dist"), format!("'{}/dist/.'", SHARED.display()));
    dist.sh(&format!("cp -Rl {from} . || cp -R {from} .")).ok();
    dist
}

fn packaged_with(project: &Project, flags: &str) -> Project {
    let dist = project.sibling("own dist");
    package(&dist, &format!("--out . --executable '{}/piton' {flags}", SHARED.display()));
    dist
}

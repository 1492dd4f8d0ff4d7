//! The real clients, against a scripted model. A hook works only if the model's request shows it.

mod adapted;
mod claude;
mod client;
mod engines;
mod evals;
mod everywhere;
mod exported;
mod kit;
mod model;
mod others;
mod plan_mode;
mod plans;
mod release;
mod safety;
mod status;
mod stop;
mod terminal;
mod workflow;

use crate::support::{PITON, Project};

/// A project beside `project` whose dist/ holds Piton's bundles with the executable under test.
fn packaged(project: &Project) -> Project {
    packaged_with(project, "")
}

fn packaged_with(project: &Project, flags: &str) -> Project {
    let dist = project.sibling("dist");
    let source = crate::support::repository().join("plugin-src");
    dist.targets(&format!(
        "package --source '{}' --out . --executable '{PITON}' {flags}",
        source.display()
    ))
    .ok();
    dist
}

//! Each limit that docs/speed.md states, through the launcher.

mod calls;
mod changes;
mod inputs;
mod suites;

pub(crate) use calls::test_output;

use crate::{hooks::plugin_beside, projects, support::Project};

/// A committed project, and the plugin that serves it.
struct Ground {
    project: Project,
    plugin: Project,
    files: usize,
}

/// `PITON_BENCH` picks one of `calls`, `changes` and `suites`.
pub(crate) fn run() {
    let wanted = std::env::var("PITON_BENCH").ok();
    let is_wanted = |part: &str| wanted.as_ref().is_none_or(|it| it == part);
    if is_wanted("calls") {
        calls::measure_real();
    }
    if is_wanted("calls") || is_wanted("changes") {
        for files in [2_500, 100_000] {
            println!("  {files} files");
            let project = projects::of_size(files, 200);
            let ground = Ground { plugin: plugin_beside(&project), project, files };
            if is_wanted("calls") {
                calls::measure(&ground);
            }
            if is_wanted("changes") {
                changes::measure(&ground);
            }
        }
    }
    if is_wanted("changes") {
        changes::measure_modules();
    }
    if is_wanted("suites") {
        suites::measure();
    }
}

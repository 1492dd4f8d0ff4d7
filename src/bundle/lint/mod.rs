//! What the hosts' own validators miss. Only what cannot be built is an error, unless the
//! project's policy says otherwise.

mod fields;
pub(crate) mod fix;
mod hooks;
mod limits;
mod links;
mod names;
mod policy;

use rayon::prelude::*;

use super::market::{Build, Market};
use crate::base::Finding;

pub(crate) fn findings(market: &Market) -> Vec<Finding> {
    market.builds.par_iter().flat_map_iter(of_plugin).collect()
}

fn of_plugin(build: &Build) -> Vec<Finding> {
    let config = &build.project.config;
    let mut plugins: Vec<_> =
        build.targets.iter().map(|&target| build.plugin_for(target)).collect();
    plugins.dedup_by(|a, b| std::ptr::eq(*a, *b));
    let mut findings = limits::check(build);
    for plugin in plugins {
        findings.extend(plugin.source.findings.iter().cloned());
        let checks = [fields::check, hooks::check, links::check, names::check];
        findings.par_extend(checks.into_par_iter().flat_map_iter(|check| {
            let mut found = Vec::new();
            check(plugin, &mut found);
            found
        }));
    }
    policy::check(build.plugin(), config, &mut findings);
    if config.policy.strict {
        findings = findings.into_iter().map(Finding::into_error).collect();
    }
    findings.sort();
    findings.dedup();
    findings
}

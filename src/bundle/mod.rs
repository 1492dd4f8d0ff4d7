//! The generator: load -> lint -> render per target -> one file tree -> write | check | package.

pub mod bump;
pub mod config;
pub mod export;
pub mod gates;
pub mod lint;
pub mod load;
mod lock;
pub mod package;
pub mod project;
pub mod publish;
pub mod render;
mod scan;
mod schema;
pub mod site;
pub mod tree;

use std::rc::Rc;

use crate::{
    base::{Finding, Result},
    host::Target,
};
use load::{Plugin, source::Source};
use project::Project;

/// A source, loaded and linted for some targets.
pub struct Build {
    pub project: Project,
    pub targets: Vec<Target>,
    pub findings: Vec<Finding>,
    /// In the order of [`Target::ALL`]. They differ only when the source has templates.
    plugins: Vec<Rc<Plugin>>,
}

impl Build {
    pub fn load(project: Project, targets: Vec<Target>) -> Result<Self> {
        let source = Source::read(&project)?;
        let load = |source| {
            let mut plugin = Plugin::load(source, &project)?;
            if project.config.no_hooks {
                plugin.hooks.all.clear();
                plugin.hooks.beside.clear();
            }
            Ok(Rc::new(plugin))
        };
        let plugins = if source.has_templates() {
            Target::ALL
                .into_iter()
                .map(|target| load(source.expanded(target)?))
                .collect::<Result<_>>()?
        } else {
            std::iter::repeat_n(load(source)?, Target::ALL.len()).collect()
        };
        let mut build = Self { project, targets, findings: Vec::new(), plugins };
        build.findings = lint::run(&build);
        Ok(build)
    }

    /// The plugin as `target` sees it.
    pub fn plugin_for(&self, target: Target) -> &Plugin {
        &self.plugins[target as usize]
    }

    pub fn plugin(&self) -> &Plugin {
        self.plugin_for(Target::Claude)
    }
}

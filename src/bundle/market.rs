//! A source, loaded: one plugin, or all that a marketplace lists.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    load::{
        Plugin, catalogue::Catalogue, entry::Entry, select::Selection, source::Source, templates,
    },
    project::{Layout, Project},
};
use crate::{
    base::{Error, RelPath, Result, fs, words},
    host::Target,
};

pub(crate) struct Market {
    pub project: Arc<Project>,
    pub targets: Vec<Target>,
    pub catalogue: Catalogue,
    /// One for each of the catalogue's local entries, in their order.
    pub builds: Vec<Build>,
    pub shape: Shape,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Plugin,
    /// Each plugin has a folder of its own in a target's folder.
    Marketplace,
}

/// One plugin.
pub(crate) struct Build {
    pub project: Arc<Project>,
    pub targets: Vec<Target>,
    pub dir: PathBuf,
    /// In the order of [`Target::ALL`]. They differ only when the source has templates.
    plugins: Vec<Arc<Plugin>>,
}

impl Market {
    /// With no `chosen` targets it takes the config's.
    pub(crate) fn load(project: Project, chosen: &[Target]) -> Result<Self> {
        project.require_plugin()?;
        let wanted = if chosen.is_empty() { &project.config.only } else { chosen };
        let is_wanted = |target: &Target| wanted.is_empty() || wanted.contains(target);
        let targets: Vec<_> = Target::ALL.into_iter().filter(is_wanted).collect();
        let project = Arc::new(project);
        let written = written_catalogue(&project)?;
        let entries: Vec<_> = written.iter().flat_map(Catalogue::local).collect();
        let dirs: Vec<_> = entries.iter().map(|(_, dir)| *dir).collect();
        let selection = Selection::new(&project, &dirs)?;
        let load = |dir: &PathBuf, entry| Build::load(&project, &targets, dir, entry, &selection);
        let is_marketplace = match &dirs[..] {
            [] => written.is_some() && !Plugin::is_at(&project.source),
            [only] => **only != project.source,
            _ => true,
        };
        let (shape, builds) = if is_marketplace {
            // Two steps, so that the error reported is the first in the list.
            let loaded: Vec<_> = entries.par_iter().map(|(it, dir)| load(dir, Some(*it))).collect();
            (Shape::Marketplace, loaded.into_iter().collect::<Result<_>>()?)
        } else {
            let entry = entries.first().map(|(entry, _)| *entry);
            (Shape::Plugin, vec![load(&project.source, entry)?])
        };
        let catalogue = match written {
            Some(written) if is_marketplace => written,
            written => {
                Catalogue::with_plugin(written, &builds[0].plugin().manifest, &project.source)
            }
        };
        Ok(Self { project, targets, catalogue, builds, shape })
    }

    /// The one plugin, for `task`, which is about one.
    pub(crate) fn single(&self, task: &str) -> Result<&Build> {
        match &self.builds[..] {
            [only] => Ok(only),
            all => Err(Error::unusable(format!(
                "{task} is for one plugin, and the marketplace has {}",
                all.len()
            ))
            .help("name that plugin's folder with `--source`")),
        }
    }

    pub(crate) fn named(&self, name: &str) -> Result<&Build> {
        let names = || self.builds.iter().map(|build| build.plugin().manifest.id.as_str());
        let found = self.builds.iter().find(|build| build.plugin().manifest.id == name);
        found.ok_or_else(|| {
            Error::unusable(format!("there is no plugin `{name}` here")).help(words::suggest(
                name,
                names(),
                "take a name from the marketplace's list",
            ))
        })
    }

    pub(crate) fn version(&self) -> Option<&str> {
        let head = &self.catalogue.head;
        match &self.builds[..] {
            [only] => only.plugin().manifest.string("version"),
            _ => head.get("version").or_else(|| head.get("metadata")?.get("version"))?.as_str(),
        }
    }

    /// What a lock file calls this source.
    pub(crate) fn owner(&self) -> String {
        match self.shape {
            Shape::Plugin => self.builds[0].plugin().manifest.id.clone(),
            Shape::Marketplace => words::one_line(&self.catalogue.name),
        }
    }
}

/// The author's own `marketplace.json`. In place it is the repository's, since every host's
/// catalogue goes beside it.
fn written_catalogue(project: &Project) -> Result<Option<Catalogue>> {
    if project.layout == Layout::Apart || project.home == project.source {
        return Catalogue::read(project, &project.source);
    }
    let Some(catalogue) = Catalogue::read(project, &project.home)? else { return Ok(None) };
    if !catalogue.local().map(|(_, dir)| dir).eq([&project.source]) {
        let home = words::quote(&fs::shown(&project.home));
        return Err(Error::unusable(format!(
            "the marketplace in {home} lists other plugins, and each host has one list of them all"
        ))
        .help(format!("list this one there too, and pass `--source {home}`")));
    }
    Ok(Some(catalogue))
}

impl Build {
    fn load(
        project: &Arc<Project>,
        targets: &[Target],
        dir: &Path,
        entry: Option<&Entry>,
        selection: &Selection,
    ) -> Result<Self> {
        let source = Source::read(selection, dir, entry)?;
        let load = |source| Plugin::load(source, entry, &project.config).map(Arc::new);
        let plugins = if templates::are_in(&source) {
            let for_target = |target| load(templates::expanded(&source, target)?);
            Target::ALL.into_iter().map(for_target).collect::<Result<_>>()?
        } else {
            std::iter::repeat_n(load(source)?, Target::ALL.len()).collect()
        };
        Ok(Self {
            project: project.clone(),
            targets: targets.to_vec(),
            dir: dir.to_owned(),
            plugins,
        })
    }

    /// The plugin as `target` sees it.
    pub(crate) fn plugin_for(&self, target: Target) -> &Plugin {
        &self.plugins[target as usize]
    }

    pub(crate) fn plugin(&self) -> &Plugin {
        self.plugin_for(Target::Claude)
    }

    /// Its folder, from the source's. Empty unless it is one of a marketplace's.
    pub(crate) fn folder(&self) -> RelPath {
        RelPath::between(&self.project.source, &self.dir).unwrap_or_default()
    }
}

//! Waits for a source to change.

use std::{
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver},
    time::Duration,
};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::{project::Project, tree};
use crate::base::{Error, Result};

/// An editor's save, or a checkout, is many events.
const QUIET: Duration = Duration::from_millis(60);

pub(crate) struct Watcher {
    _watching: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    folders: Vec<PathBuf>,
}

impl Watcher {
    pub(crate) fn start(project: &Project) -> Result<Self> {
        let fault =
            |cause: notify::Error| Error::unusable(format!("cannot watch the source: {cause}"));
        let (sender, events) = mpsc::channel();
        let mut watching = notify::recommended_watcher(sender).map_err(fault)?;
        let of_config = project.config_file.as_deref().and_then(Path::parent);
        let folders: Vec<_> =
            [&*project.source].into_iter().chain(of_config).map(Path::to_owned).collect();
        for folder in &folders {
            watching.watch(folder, RecursiveMode::Recursive).map_err(fault)?;
        }
        Ok(Self { _watching: watching, events, folders })
    }

    /// `project` knows the files that a build writes, which are no news.
    pub(crate) fn wait(&self, project: &Project) {
        let is_source = |place: &PathBuf| {
            let inside = self.folders.iter().find_map(|folder| place.strip_prefix(folder).ok());
            let is_litter =
                inside.into_iter().flatten().any(|name| tree::is_litter(&name.to_string_lossy()));
            !is_litter && !place.starts_with(&project.out) && !project.is_generated(place)
        };
        // After an error, events may have been lost.
        let is_news = |event: notify::Result<Event>| match event {
            Ok(event) => {
                event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(is_source)
            }
            Err(_) => true,
        };
        for event in &self.events {
            if is_news(event) {
                break;
            }
        }
        std::thread::sleep(QUIET);
        self.events.try_iter().for_each(drop);
    }
}

//! Gives a copy's empty build folder what the project has built of its dependencies.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use super::routes::Routes;
use crate::{base::log, ecosystem};

/// More is mostly left over from old versions, and is quicker built than copied.
const MOST_BYTES: u64 = 2 << 30;

pub(super) fn build_folder(live: &Path, routes: &Routes) {
    let seeds = ecosystem::all().flat_map(|language| language.seeds(live));
    let files =
        seeds.flat_map(|seed| ignore::WalkBuilder::new(seed).standard_filters(false).build());
    let files = files.flatten().filter_map(|it| Some((it.metadata().ok()?, it.into_path())));
    let files: Vec<_> = files.filter(|it| it.0.is_file()).collect();
    if files.iter().map(|it| it.0.len()).sum::<u64>() > MOST_BYTES {
        return;
    }
    let copy = |(metadata, from): &(fs::Metadata, PathBuf)| -> io::Result<()> {
        let Some(to) = routes.path(from) else { return Ok(()) };
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(from, &to)?;
        // Builds go by these.
        fs::File::options().write(true).open(&to)?.set_modified(metadata.modified()?)
    };
    log::ok("seed a build folder", files.iter().try_for_each(copy));
}

//! Each host's marketplace file.

use std::path::Path;

use super::{bundle::Common, dialects, gap::Gap, listing::Listing, place::folder_of};
use crate::{
    base::{RelPath, Result, json},
    bundle::{
        market::Market,
        tree::{File, Tree},
    },
    host::Target,
};

pub(crate) fn catalogue_path(target: Target) -> Option<&'static str> {
    dialects::of(target).listing().map(Listing::path)
}

/// As they would stand in `dir`. The author's own is never among them.
pub(super) fn all(
    market: &Market,
    common: &Common,
    dir: &Path,
    gaps: &mut Vec<Gap>,
) -> Result<Tree> {
    let catalogue = &market.catalogue;
    let mut tree = Tree::new();
    let destination = RelPath::between(dir, market.project.destination()).unwrap_or_default();
    for &target in &market.targets {
        let Some(listing) = dialects::of(target).listing() else { continue };
        if catalogue.file == Some(dir.join(listing.path())) {
            continue;
        }
        let mut builds = market.builds.iter();
        let mut entries = Vec::new();
        for entry in &catalogue.entries {
            if entry.dir.is_some()
                && let Some(build) = builds.next()
            {
                let folder = folder_of(market, build, target).and_then(|it| destination.join(&it));
                let plugin = build.plugin_for(target);
                entries.extend(folder.map(|it| listing.local(entry, plugin, format!("./{it}"))));
            } else if let Some(remote) = listing.remote(entry) {
                entries.push(remote);
            } else {
                let what = "remote plugins left out: the host cannot take their entry".to_owned();
                gaps.push(Gap { target, what, item: entry.name.clone() });
            }
        }
        if entries.is_empty() && !catalogue.entries.is_empty() {
            continue;
        }
        let mut list = json::compact(listing.head(catalogue));
        list.insert("plugins".into(), entries.into_iter().map(json::compact).collect());
        let file =
            common.overrides.applied_to_catalogue(target, listing.path(), File::json(list))?;
        tree.extend(file.map(|file| (RelPath::known(listing.path()), file)));
    }
    Ok(tree)
}

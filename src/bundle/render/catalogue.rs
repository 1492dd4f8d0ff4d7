//! Each host's marketplace file.

use std::path::Path;

use serde_json::{Value, json};

use super::{Common, Gap, dialect, folder_of};
use crate::{
    base::{
        RelPath, Result,
        json::{self, Object},
    },
    bundle::{
        Market,
        load::{
            Plugin,
            catalogue::{Catalogue, Entry},
        },
        tree::{File, Tree},
    },
    host::Target,
};

pub(super) trait Listing: Sync {
    fn path(&self) -> &'static str;

    /// Every key but `plugins`. Most hosts want a name and an owner's name.
    fn head(&self, catalogue: &Catalogue) -> Value {
        let owner = catalogue.head.get("owner").and_then(|owner| owner["name"].as_str());
        json!({ "name": catalogue.name, "owner": { "name": owner.unwrap_or(&catalogue.name) } })
    }

    /// The entry for a plugin in `folder`, which starts with `./`.
    fn local(&self, entry: &Entry, plugin: &Plugin, folder: String) -> Value;

    /// `None` if the host cannot fetch just what the entry names.
    fn remote(&self, entry: &Entry) -> Option<Value>;
}

pub(crate) fn catalogue_path(target: Target) -> Option<&'static str> {
    dialect::of(target).listing().map(Listing::path)
}

/// As they would stand in `dir`. The author's own is never among them.
pub(super) fn all(
    market: &Market,
    common: &Common,
    dir: &Path,
    gaps: &mut Vec<Gap>,
) -> Result<Tree> {
    let (catalogue, mut tree) = (&market.catalogue, Tree::new());
    let destination = RelPath::between(dir, market.project.destination()).unwrap_or_default();
    for &target in &market.targets {
        let Some(listing) = dialect::of(target).listing() else { continue };
        if catalogue.file == Some(dir.join(listing.path())) {
            continue;
        }
        let (mut builds, mut entries) = (market.builds.iter(), Vec::new());
        for entry in &catalogue.entries {
            if let Some(build) = entry.dir.as_ref().and_then(|_| builds.next()) {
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
        let file = common.overrides.applied(
            target,
            &RelPath::default(),
            listing.path(),
            File::json(list),
        )?;
        tree.extend(file.map(|file| (RelPath::known(listing.path()), file)));
    }
    Ok(tree)
}

/// A marketplace file with `plugins` as a table by name, which a patch can reach into.
pub(crate) fn by_name(mut list: Value) -> Value {
    if let Some(plugins) = list.get_mut("plugins") {
        let named = |it: &Value| Some((it["name"].as_str()?.to_owned(), it.clone()));
        *plugins =
            plugins.as_array().into_iter().flatten().filter_map(named).collect::<Object>().into();
    }
    list
}

/// The reverse.
pub(super) fn as_list(mut table: Value) -> Value {
    if let Some(plugins) = table.get_mut("plugins").filter(|it| it.is_object()) {
        let entry = |(name, fields): (String, Value)| {
            let mut entry = json!({ "name": name });
            json::merge(&mut entry, &fields);
            entry
        };
        *plugins = json::compact(plugins.take()).into_iter().map(entry).collect();
    }
    table
}

//! The form of a host's marketplace file.

use serde_json::{Value, json};

use crate::{
    base::json::{self, Object},
    bundle::load::{Plugin, catalogue::Catalogue, entry::Entry},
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

/// An entry with the keys that several hosts share.
pub(super) fn plain_entry(entry: &Entry, name: &str, source: &Value) -> Value {
    json!({
        "name": name,
        "description": entry.get("description"),
        "source": source,
        "category": entry.get("category"),
    })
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

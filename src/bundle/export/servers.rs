//! Our MCP servers in a project's settings files, which hold much else.
//!
//! A record has the sum of each entry that we wrote, under `<file>/<server>`. An entry is replaced
//! or removed only while it still has that sum.

use std::path::Path;

use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use crate::{
    base::{
        Digest, Error, RelPath, Result, Text, fs,
        json_edit::{self, Addition},
        text::saved_like,
        toml_file,
    },
    bundle::{
        edit::Edit,
        lock::{self, Lock, Sums},
        render::in_project::Servers,
        site::Overwrite,
        tree::File,
    },
};

/// The edits, and the new `record` if there is anything in it.
pub(super) fn edits(
    into: &Path,
    record: &RelPath,
    all: &[Servers],
    overwrite: Overwrite,
) -> Result<(Vec<Edit>, Option<File>)> {
    let old = Text::read(&fs::confine(into, record)?)?;
    let mut sums = old.as_ref().map(Lock::parse).transpose()?.unwrap_or_default().sums;
    let mut edits: Vec<Edit> = Vec::new();
    for servers in all {
        let recorded: Sums = sums.extract_if(.., |path, _| path.is_within(servers.path)).collect();
        if servers.table.is_empty() && recorded.is_empty() {
            continue;
        }
        let name_of =
            |server: &str| RelPath::known(&format!("{}/{}", servers.path, slug::slugify(server)));
        sums.extend(servers.table.iter().map(|(name, config)| (name_of(name), sum(config))));
        let mut edit = Edit::open(fs::confine(into, &RelPath::known(servers.path))?)?;
        let present = read(&edit)?[servers.key].as_object().cloned().unwrap_or_default();
        let is_ours = |name: &str| {
            present.get(name).is_some_and(|it| recorded.get(&name_of(name)) == Some(&sum(it)))
        };
        for (name, config) in
            servers.table.iter().filter(|(name, it)| present.get(*name) != Some(it))
        {
            if present.contains_key(name) && !is_ours(name) && overwrite == Overwrite::OnlyOurs {
                let file = fs::shown(&edit.path);
                return Err(Error::refused(format!(
                    "{file} has an MCP server `{name}` that was written or changed by hand"
                ))
                .help("rename one of them, or replace it with `--force`"));
            }
            change(&mut edit, servers.key, name, Change::To(config))?;
        }
        for (name, config) in
            present.iter().filter(|(name, _)| !servers.table.contains_key(*name) && is_ours(name))
        {
            change(&mut edit, servers.key, name, Change::Remove(config))?;
        }
        // Two hosts may read one file.
        edits.retain(|it| it.path != edit.path);
        edits.push(edit);
    }
    Ok((edits, (!sums.is_empty()).then(|| File::text(lock::print(&sums)))))
}

fn sum(config: &Value) -> Digest {
    let mut sorted = config.clone();
    sorted.sort_all_objects();
    Digest::of(sorted.to_string())
}

fn is_toml(edit: &Edit) -> bool {
    edit.path.extension().is_some_and(|it| it == "toml")
}

fn read(edit: &Edit) -> Result<Value> {
    let file = fs::shown(&edit.path);
    if is_toml(edit) {
        toml_file::parse(&Text::new(file, &edit.after))
    } else {
        json_edit::read(&file, &edit.after)
    }
}

#[derive(Clone, Copy)]
enum Change<'a> {
    To(&'a Value),
    Remove(&'a Value),
}

fn change(edit: &mut Edit, key: &str, name: &str, change: Change) -> Result<()> {
    let file = fs::shown(&edit.path);
    let text = if edit.after.trim().is_empty() { "{}\n" } else { &edit.after };
    let entry = |config: &Value| [Addition::set(&[key, name], config.clone())];
    edit.after = match change {
        _ if is_toml(edit) => {
            saved_like(&edit.after, &in_toml(&Text::new(file, &edit.after), key, name, change)?)
        }
        Change::To(config) => json_edit::add(&file, text, &entry(config))?,
        Change::Remove(config) => json_edit::take_back(&file, text, &entry(config), &Value::Null)?,
    };
    Ok(())
}

fn in_toml(text: &Text, key: &str, name: &str, change: Change) -> Result<String> {
    let fault =
        |cause: &dyn ToString| Error::unusable(format!("{}: {}", text.file, cause.to_string()));
    let mut document: DocumentMut = text.content.parse().map_err(|cause| fault(&cause))?;
    let mut unnamed = Table::new();
    unnamed.set_implicit(true);
    let table = document.entry(key).or_insert(Item::Table(unnamed)).as_table_like_mut();
    let table = table.ok_or_else(|| fault(&format!("`{key}` is not a table")))?;
    match change {
        Change::Remove(_) => {
            table.remove(name);
        }
        Change::To(config) => {
            let entry = toml_edit::ser::to_document(config).map_err(|cause| fault(&cause))?;
            table.insert(name, Item::Table(entry.into_table()));
        }
    }
    Ok(document.to_string())
}

//! In place: which of the source's own files a host can read, and how a manifest points to them.

use serde_json::{Value, json};

use super::bundle::Bundle;
use crate::{
    base::RelPath,
    bundle::load::{
        component::{Component, Kind},
        select::Reason,
    },
    host::Target,
};

impl Bundle<'_> {
    /// Whether the host could read the source's own file of `component`.
    pub(crate) fn may_share(&self, component: &Component) -> bool {
        let source = &self.plugin.source;
        let document = &component.document;
        if !self.is_in_place() {
            return false;
        }
        let Some(file) = source.files.get(&component.path) else { return false };
        // Only Claude reads a file with a byte-order mark, loose YAML or no description.
        let is_strict = file.bytes().starts_with(b"---")
            && document.repairs.is_empty()
            && document.string("description").is_some();
        let needs_name = self.target == Target::Opencode && !component.is_hidden();
        let is_named = document.string("name") == Some(&component.id);
        let is_found = component.kind != Kind::Skill
            || component.path.ends_with("/SKILL.md") && (is_named || !needs_name);
        let is_as_written = !source.made.contains(&component.path)
            && self.changes_to(&component.usual_path()).next().is_none();
        is_strict && is_found && is_as_written
    }

    /// What a manifest says of the hooks or servers that [`Self::put`] may have put at `path`. With
    /// none, it keeps the host from Claude's file there.
    pub(crate) fn location_of(&self, path: &str) -> Value {
        if self.has(path) {
            return self.reference(path).into();
        }
        let finds_claudes = self.is_in_place() && self.plugin.source.files.contains_key(path);
        finds_claudes.then(|| json!({})).into()
    }

    /// What a manifest says of where the components of `kind` are. `null` where the host's usual
    /// folder holds just those.
    pub(crate) fn locations(&self, kind: Kind) -> Value {
        if !self.is_in_place() {
            return Value::Null;
        }
        let usual = kind.folder();
        let source = &self.plugin.source;
        let place =
            |it: &Component| if kind == Kind::Skill { it.path.parent() } else { it.path.clone() };
        let shared: Vec<_> =
            self.shared.iter().filter(|it| it.kind == kind).map(|it| place(it)).collect();
        let is_withheld = |(path, why): &(RelPath, Reason)| {
            *why == Reason::Excluded && path.parent() == RelPath::known(usual)
        };
        let is_whole_folder = !shared.is_empty()
            && shared.len() == self.plugin.of_kind(kind).len()
            && shared.iter().all(|path| *path.parent() == *usual)
            && !source.left_out.iter().any(is_withheld);
        let mut paths: Vec<_> = if is_whole_folder {
            vec![format!("./{usual}/")]
        } else {
            shared.iter().map(|path| format!("./{path}")).collect()
        };
        if self.has_folder(usual) {
            paths.push(format!("{}/", self.reference(usual)));
        }
        match &paths[..] {
            [] if !source.has(&RelPath::known(usual)) => Value::Null,
            [one] => one.clone().into(),
            _ => paths.into(),
        }
    }
}

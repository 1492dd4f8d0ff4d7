//! In place: which hosts can use the source's own folder, and how a manifest points into it.

use serde_json::{Value, json};

use super::{Bundle, Sharing, dialect};
use crate::{
    base::RelPath,
    bundle::{
        Build, Market,
        load::{
            component::{Component, Kind},
            select::Reason,
        },
    },
    host::Target,
};

/// The plugin's folder in the repository and the host's own folder in that, or else the way that
/// works.
pub(super) fn in_place(
    market: &Market,
    build: &Build,
    target: Target,
) -> Result<(RelPath, &'static str), String> {
    let base = RelPath::between(&market.project.home, &build.dir).unwrap_or_default();
    let is_alone = market.builds.iter().filter(|it| it.dir == build.dir).count() == 1;
    let why = match dialect::of(target).sharing() {
        Sharing::Anywhere(own) if is_alone || target == Target::Claude => return Ok((base, own)),
        Sharing::AtRoot(own) if is_alone && base.is_empty() => return Ok((base, own)),
        Sharing::Never => "the host cannot share a folder",
        _ if !is_alone => "several plugins share one folder",
        _ => "the host installs only a repository's root",
    };
    Err(format!("not built in place: {why}; {}", way_apart(target)))
}

pub(super) fn way_apart(target: Target) -> &'static str {
    match dialect::of(target).sharing() {
        Sharing::AtRoot(_) => {
            "`build --out DIR` makes a bundle, and `release` a branch that installs"
        }
        _ => "`build --out DIR` makes a bundle",
    }
}

impl Bundle<'_> {
    /// Whether the host could read the source's own file of `component`.
    pub(crate) fn may_share(&self, component: &Component) -> bool {
        let source = &self.plugin.source;
        let file = source.files.get(&component.path).filter(|_| self.is_in_place());
        let own_path = match component.kind {
            Kind::Skill => format!("skills/{}/SKILL.md", component.id),
            kind => format!("{}/{}.md", kind.folder(), component.id),
        };
        let needs_name = self.target == Target::Opencode && !component.is_hidden();
        let is_named = component.document.string("name") == Some(&component.id);
        // Only Claude reads a file with a byte-order mark, loose YAML or no description.
        file.is_some_and(|file| file.bytes().starts_with(b"---"))
            && component.document.repairs.is_empty()
            && component.document.string("description").is_some()
            && (component.kind != Kind::Skill || component.path.ends_with("/SKILL.md"))
            && (component.kind != Kind::Skill || !needs_name || is_named)
            && !source.made.contains(&component.path)
            && self.changes_to(&own_path).next().is_none()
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
        let (usual, source) = (kind.folder(), &self.plugin.source);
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

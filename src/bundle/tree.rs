//! Files in memory. Every mode computes one of these, then writes it or compares it.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use serde_json::Value;

use crate::base::{
    Digest, RelPath,
    frontmatter::{self, Body},
    fs::{self, Mode},
    json::{self, Object},
    toml_file,
};

pub(crate) type Tree = BTreeMap<RelPath, File>;

/// Cheap to clone, because most files go to every target.
#[derive(Debug, Clone)]
pub(crate) struct File {
    content: Arc<Content>,
    pub mode: Mode,
}

#[derive(Debug, Default)]
struct Content {
    head: Vec<u8>,
    /// Each target puts its own header before the same body.
    body: Option<Body>,
    sum: OnceLock<Digest>,
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        self.mode == other.mode && self.is(&other.bytes())
    }
}

impl File {
    pub(crate) fn new(bytes: impl Into<Vec<u8>>, mode: Mode) -> Self {
        Self { content: Content { head: bytes.into(), ..Content::default() }.into(), mode }
    }

    pub(crate) fn text(text: String) -> Self {
        Self::new(text, Mode::Plain)
    }

    pub(crate) fn json(value: impl Into<Value>) -> Self {
        Self::text(json::pretty(&value.into()))
    }

    /// `fields` is an object; its `null` members are left out.
    pub(crate) fn toml(fields: Value) -> Self {
        Self::text(toml_file::print(&json::compact(fields).into()))
    }

    pub(crate) fn markdown(fields: &Object, body: Body) -> Self {
        let head = frontmatter::compose(fields, "").into();
        let content = Content { head, body: Some(body), sum: OnceLock::new() };
        Self { content: content.into(), mode: Mode::Plain }
    }

    fn parts(&self) -> [&[u8]; 2] {
        [&self.content.head, self.content.body.as_deref().unwrap_or_default().as_bytes()]
    }

    pub(crate) fn bytes(&self) -> Cow<'_, [u8]> {
        match self.parts() {
            [whole, []] => whole.into(),
            parts => parts.concat().into(),
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.parts().iter().map(|part| part.len()).sum()
    }

    pub(crate) fn is(&self, bytes: &[u8]) -> bool {
        let [head, body] = self.parts();
        bytes.strip_prefix(head) == Some(body)
    }

    /// The same under either kind of line end.
    pub(crate) fn sum(&self) -> Digest {
        *self.content.sum.get_or_init(|| Digest::ignoring_line_ends(&self.bytes()))
    }
}

pub(crate) fn holds_packages(name: &str) -> bool {
    ["node_modules", ".venv"].contains(&name)
}

/// Left behind by editors, package managers and operating systems.
pub(crate) fn is_litter(name: &str) -> bool {
    [".git", ".hg", ".jj", ".DS_Store", "Thumbs.db", "__pycache__"].contains(&name)
        || holds_packages(name)
        || name.rsplit_once('.').is_some_and(|(_, ending)| ending == "swp")
        || ["._", ".#", fs::STAGED_PREFIX].iter().any(|start| name.starts_with(start))
}

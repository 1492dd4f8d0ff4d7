//! The texts of `plugin-src/`, each with its name. `build.rs` puts them here.

use super::{Result, Text, frontmatter::Document};

pub(crate) type Texts = &'static [(&'static str, &'static str)];

pub(crate) const RULES: Texts = include!(concat!(env!("OUT_DIR"), "/rules.rs"));
pub(crate) const GUIDES: Texts = include!(concat!(env!("OUT_DIR"), "/guides.rs"));
pub const AGENTS: Texts = include!(concat!(env!("OUT_DIR"), "/agents.rs"));
pub const SKILLS: Texts = include!(concat!(env!("OUT_DIR"), "/skills.rs"));

pub fn parse(&(name, text): &(&str, &str)) -> Result<Document> {
    Document::parse(Text::new(name, text), &[])
}

pub(crate) fn find(texts: Texts, name: &str) -> Option<Document> {
    texts.iter().find(|entry| entry.0 == name).and_then(|entry| parse(entry).ok())
}

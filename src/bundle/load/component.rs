//! Finds and parses the Markdown parts of a plugin.

use std::{collections::BTreeMap, fmt};

use rayon::prelude::*;
use serde_json::{Value, json};

use super::{manifest::Manifest, select::Reason, source::Source};
use crate::{
    base::{Error, RelPath, Result, Text, frontmatter::Document, json},
    knowledge::rules,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Skill,
    Agent,
    Command,
    Rule,
}

#[derive(Debug)]
pub(crate) struct Component {
    pub kind: Kind,
    pub path: RelPath,
    /// What Claude calls it after the plugin's prefix, with `:` for folders.
    pub name: String,
    /// The name in the form that every host takes.
    pub id: String,
    pub document: Document,
}

#[rustfmt::skip]
const SKILL_FIELDS: &[&str] = &[
    "name", "description", "when_to_use", "argument-hint", "arguments", "allowed-tools",
    "disallowed-tools", "disable-model-invocation", "user-invocable", "model", "effort", "context",
    "agent", "background", "hooks", "paths", "shell", "version", "license", "compatibility",
    "metadata",
];

#[rustfmt::skip]
const AGENT_FIELDS: &[&str] = &[
    "name", "description", "tools", "disallowedTools", "model", "effort", "maxTurns", "isolation",
    "skills", "color", "memory", "background", "initialPrompt", "hooks", "permissionMode",
    "mcpServers",
];

impl Kind {
    /// Its usual folder, and its key in the manifest.
    pub(crate) fn folder(self) -> &'static str {
        match self {
            Self::Skill => "skills",
            Self::Agent => "agents",
            Self::Command => "commands",
            Self::Rule => "rules",
        }
    }

    pub(crate) fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Skill | Self::Command => SKILL_FIELDS,
            Self::Agent => AGENT_FIELDS,
            Self::Rule => rules::FIELDS,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.folder().trim_end_matches('s'))
    }
}

impl Component {
    fn new(kind: Kind, document: Document, path: RelPath, mut name: String) -> Self {
        if let (Kind::Agent, Some(own)) = (kind, document.string("name")) {
            name.replace_range(name.rfind(':').map_or(0, |at| at + 1).., own.trim());
        }
        let slug = slug::slugify(&name);
        let id = if slug.is_empty() { kind.to_string() } else { slug };
        Self { kind, path, name, id, document }
    }

    /// Where most hosts look for it, wherever it stands in the source.
    pub(crate) fn usual_path(&self) -> String {
        match self.kind {
            Kind::Skill => format!("skills/{}/SKILL.md", self.id),
            kind => format!("{}/{}.md", kind.folder(), self.id),
        }
    }

    /// An agent's `maxTurns`, if that is a number that a host can use.
    pub(crate) fn most_turns(&self) -> Option<u64> {
        self.document.fields.get("maxTurns")?.as_u64().filter(|&turns| turns > 0)
    }

    pub(crate) fn description(&self) -> &str {
        self.document.description().unwrap_or(&self.name)
    }

    /// The description with `when_to_use`, which only Claude keeps apart.
    pub(crate) fn full_description(&self) -> String {
        let parts = [Some(self.description()), self.document.string("when_to_use").map(str::trim)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// Whether only a user can start it.
    pub(crate) fn is_hidden(&self) -> bool {
        self.document.flag("disable-model-invocation") == Some(true)
    }
}

pub(crate) fn load(kind: Kind, source: &Source, manifest: &Manifest) -> Result<Vec<Component>> {
    let mut places = Vec::new();
    let mut found = BTreeMap::new();
    let mut inline = Vec::new();
    let named = if kind == Kind::Rule { Vec::new() } else { manifest.entries(kind.folder()) };
    // The manifest's skills come on top of the usual folder. Its agents and commands replace it.
    if named.is_empty() || kind == Kind::Skill {
        places.push(RelPath::known(kind.folder()));
    }
    for (pointer, entry) in named {
        if let Some(typed) = entry.as_str() {
            places.push(manifest.path(source, &pointer, typed)?);
        }
        for (name, command) in entry.as_object().into_iter().flatten() {
            inline.push(described_command(
                source,
                manifest,
                &json::step(&pointer, name),
                name,
                command,
            )?);
        }
    }
    for place in &places {
        match kind {
            Kind::Skill => find_skills(source, place, &manifest.id, &mut found),
            _ => find_files(source, place, &mut found),
        }
    }
    if kind == Kind::Skill && found.is_empty() && source.files.contains_key("SKILL.md") {
        found.insert(RelPath::known("SKILL.md"), manifest.id.clone());
    }
    let parse = |(path, name): (RelPath, String)| {
        Ok(Component::new(kind, parse_document(kind, source.text(&path)?)?, path, name))
    };
    // Two steps, so that the error reported is the first by path and not the first by chance.
    let parsed: Vec<Result<Component>> = found.into_par_iter().map(parse).collect();
    let mut components = parsed.into_iter().collect::<Result<Vec<_>>>()?;
    components.retain(|it| {
        !(it.path.name().eq_ignore_ascii_case("README.md") && it.document.fields.is_empty())
    });
    components.extend(inline);
    Ok(components)
}

/// For one of several plugins that each take some of a folder's skills.
pub(crate) fn drop_unlisted_skills(source: &mut Source, manifest: &Manifest) -> Result<()> {
    let mut listed = BTreeMap::new();
    let mut usual = BTreeMap::new();
    for (pointer, entry) in manifest.entries("skills") {
        let place = manifest.path(source, &pointer, entry.as_str().unwrap_or_default())?;
        find_skills(source, &place, "", &mut listed);
    }
    find_skills(source, &RelPath::known("skills"), "", &mut usual);
    for folder in usual.keys().filter(|path| !listed.contains_key(*path)).map(RelPath::parent) {
        source.files.retain(|path, _| !path.is_within(&folder));
        source.left_out.push((folder, Reason::OtherPlugin));
    }
    Ok(())
}

fn parse_document(kind: Kind, text: Text) -> Result<Document> {
    let most_kb = if kind == Kind::Rule { 128 } else { 1024 };
    if text.content.len() > most_kb << 10 {
        return Err(Error::unusable(format!("{} is over {most_kb} KB", text.file))
            .help("move part of it into a file that it links to"));
    }
    Document::parse(text, kind.fields())
}

pub(crate) fn markdown_stem(path: &str) -> Option<&str> {
    let (stem, ending) = path.rsplit_once('.')?;
    ending.eq_ignore_ascii_case("md").then_some(stem)
}

fn find_files(source: &Source, place: &RelPath, found: &mut BTreeMap<RelPath, String>) {
    let itself = source.files.get_key_value(place).map(|(path, _)| (path, path.name()));
    let inside = source.inside(place).filter_map(|(path, _)| Some((path, path.inside(place)?)));
    for (path, rest) in itself.into_iter().chain(inside) {
        if let Some(stem) = markdown_stem(rest) {
            found.insert(path.clone(), stem.replace('/', ":"));
        }
    }
}

fn find_skills(
    source: &Source,
    place: &RelPath,
    plugin: &str,
    found: &mut BTreeMap<RelPath, String>,
) {
    let place = if source.files.contains_key(place) { place.parent() } else { place.clone() };
    let is_skill_file = |path: &&RelPath| path.name().eq_ignore_ascii_case("SKILL.md");
    let by_folder: BTreeMap<RelPath, &RelPath> = source
        .inside(&place)
        .map(|(path, _)| path)
        .filter(is_skill_file)
        .map(|p| (p.parent(), p))
        .collect();
    for (folder, &path) in &by_folder {
        // A SKILL.md further down in a skill's folder is one of its assets.
        if !folder.folders().any(|above| by_folder.contains_key(above)) {
            let name = if folder.is_empty() { plugin } else { folder.name() };
            found.insert(path.clone(), name.to_owned());
        }
    }
}

/// A command from the manifest's table form: a `source` or a `content`, and fields beside it.
fn described_command(
    source: &Source,
    manifest: &Manifest,
    pointer: &str,
    name: &str,
    entry: &Value,
) -> Result<Component> {
    let (path, text) = if let Some(typed) = entry["source"].as_str() {
        let path = manifest.path(source, pointer, typed)?;
        let text = source.text(&path)?;
        (path, text)
    } else {
        let path = RelPath::known(&format!("commands/{}.md", slug::slugify(name)));
        let content = entry["content"].as_str().unwrap_or_default();
        (path, Text::new(manifest.json.text.file.clone(), content))
    };
    let mut document = parse_document(Kind::Command, text)?;
    document.fields.extend(json::compact(json!({
        "description": entry["description"],
        "argument-hint": entry["argumentHint"],
        "allowed-tools": entry["allowedTools"],
        "model": entry["model"],
    })));
    Ok(Component::new(Kind::Command, document, path, name.to_owned()))
}

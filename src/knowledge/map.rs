//! `.piton/map.md`: Piton lists the project's parts, and the model or a user says what each is
//! for.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{
    base::{Error, RelPath, Result, Text, text, words},
    ecosystem::listing,
    state::{Workspace, event::Stamp, shared_file::SharedFile},
};

pub(crate) const FILE: &str = "map.md";
const MARK: &str = "<!-- piton:";
const TOP: &str = "./";
const MOST_PARTS: usize = 60;
/// A folder with more files than this is shown by its subfolders, while there is room.
const LARGE: usize = 25;
const INTRODUCTION: &str = "# Project map\n\nUnder each heading, say what that part is for. \
                            `piton map` keeps the list current, and keeps what you write.\n";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Freshness {
    Current,
    Unannotated,
    /// Files came or went since the annotation was written.
    OutOfDate,
    Gone,
}

#[derive(Debug, Serialize)]
pub(crate) struct Part {
    pub folder: String,
    pub files: usize,
    pub state: Freshness,
    pub annotation: String,
}

fn parts(files: &[RelPath]) -> BTreeMap<String, Vec<&str>> {
    let mut parts =
        BTreeMap::from([(String::new(), files.iter().map(|file| &**file).collect::<Vec<_>>())]);
    let mut settled = BTreeMap::new();
    while let Some(folder) =
        parts.iter().max_by_key(|(_, files)| files.len()).map(|(folder, _)| folder.clone())
    {
        let files = parts.remove(&folder).unwrap_or_default();
        let mut split = BTreeMap::<String, Vec<&str>>::new();
        for file in &files {
            let end =
                file[folder.len()..].find('/').map_or(folder.len(), |at| folder.len() + at + 1);
            split.entry(file[..end].to_owned()).or_default().push(file);
        }
        if folder.is_empty()
            || files.len() > LARGE && settled.len() + parts.len() + split.len() <= MOST_PARTS
        {
            settled.extend(split.remove_entry(&folder));
            parts.extend(split);
        } else {
            settled.insert(folder, files);
        }
    }
    settled
        .into_iter()
        .map(|(folder, files)| (if folder.is_empty() { TOP.into() } else { folder }, files))
        .collect()
}

/// Brings the file up to date. The annotations of `confirmed` count as still true.
pub(crate) fn refresh(space: &Workspace, confirmed: &[String]) -> Result<Vec<Part>> {
    let file = SharedFile::of_project(&space.root, FILE)?;
    let files = listing::own(space.root.dir())?;
    let present = parts(&files);
    let confirmed: Vec<_> =
        confirmed.iter().map(|folder| format!("{}/", folder.trim_end_matches('/'))).collect();
    if let Some(unknown) = confirmed.iter().find(|folder| !present.contains_key(*folder)) {
        return Err(Error::unusable(format!("the map has no part `{unknown}`")).help("piton map"));
    }
    file.edit(INTRODUCTION, |saved| Ok(redraw(saved, &files, present.clone(), &confirmed)))
}

fn redraw<'a>(
    saved: &mut String,
    files: &'a [RelPath],
    mut present: BTreeMap<String, Vec<&'a str>>,
    confirmed: &[String],
) -> Vec<Part> {
    let text = format!("\n{}", Text::new("", saved).content);
    let mut sections = text.split("\n## ");
    let mut document = sections.next().unwrap_or_default().trim().to_owned() + "\n";
    let mut old = BTreeMap::<&str, String>::new();
    for (heading, body) in sections.map(|section| section.split_once('\n').unwrap_or((section, "")))
    {
        match heading.trim().trim_matches('`') {
            folder if folder.ends_with('/') => *old.entry(folder).or_default() += body,
            _ => document += &format!("\n## {heading}\n{}\n", body.trim_end()),
        }
    }
    for folder in old.keys() {
        present.entry((*folder).to_owned()).or_default();
    }
    let mut report = Vec::new();
    for (folder, mut own) in present {
        let entry = Entry::read(old.get(&*folder).map_or("", String::as_str));
        // A part that was split or merged is still there.
        if own.is_empty() && !entry.annotation.is_empty() {
            own = files.iter().map(|it| &**it).filter(|it| it.starts_with(&folder)).collect();
        }
        let listing = short_stamp(&own);
        let annotated = match entry.annotated_listing() {
            Some(then) if !confirmed.contains(&folder) => then,
            _ => &listing,
        };
        let state = match (own.is_empty(), entry.annotation.is_empty()) {
            (true, true) => continue,
            (true, false) => Freshness::Gone,
            (false, true) => Freshness::Unannotated,
            _ if annotated == listing => Freshness::Current,
            _ => Freshness::OutOfDate,
        };
        document += &section(&folder, &own, annotated, &entry.annotation);
        report.push(Part { folder, files: own.len(), state, annotation: entry.annotation });
    }
    *saved = text::saved_like(saved, &document);
    report
}

/// What the map has under one part's heading.
struct Entry<'t> {
    /// Piton's comment. It ends in the stamps of the part's files and of its annotation.
    mark: Option<&'t str>,
    annotation: String,
}

impl<'t> Entry<'t> {
    fn read(body: &'t str) -> Self {
        let (marks, prose): (Vec<_>, Vec<_>) = body.lines().partition(|it| it.starts_with(MARK));
        Self { mark: marks.first().copied(), annotation: prose.join("\n").trim().to_owned() }
    }

    /// The stamp of the files that the annotation was written for. `None` if it is new, or empty.
    fn annotated_listing(&self) -> Option<&'t str> {
        let mut stamps = self.mark?.trim_end_matches("-->").split_whitespace().rev();
        let is_unchanged = stamps.next()? == short_stamp(&self.annotation);
        if is_unchanged && !self.annotation.is_empty() { stamps.next() } else { None }
    }
}

fn short_stamp(value: &impl Serialize) -> String {
    Stamp::of(value).to_string()[..8].to_owned()
}

/// `annotated` is the stamp of the files that `annotation` was written for.
fn section(folder: &str, files: &[&str], annotated: &str, annotation: &str) -> String {
    let name = |file: &&str| file.strip_prefix(folder).unwrap_or(file).replace('>', "");
    let names = words::some_of(&files.iter().map(name).collect::<Vec<_>>(), 6);
    let stamp = short_stamp(&annotation);
    let gap = if annotation.is_empty() { "" } else { "\n" };
    format!("\n## `{folder}`\n{MARK} {names}; {annotated} {stamp} -->\n{annotation}{gap}")
}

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
    old.keys().for_each(|folder| _ = present.entry((*folder).to_owned()).or_default());
    let mut report = Vec::new();
    for (folder, mut own) in present {
        let body = old.get(&*folder).map_or("", String::as_str);
        let (marks, prose): (Vec<_>, Vec<_>) =
            body.lines().partition(|line| line.starts_with(MARK));
        let annotation = prose.join("\n").trim().to_owned();
        // A part that was split or merged is still there.
        if own.is_empty() && !annotation.is_empty() {
            own =
                files.iter().map(|file| &**file).filter(|file| file.starts_with(&folder)).collect();
        }
        let (listing, note) = (Stamp::of(&own).to_string(), Stamp::of(&annotation).to_string());
        let then: Vec<_> = marks
            .first()
            .map(|mark| mark.trim_end_matches("-->").split_whitespace().rev().take(2).collect())
            .unwrap_or_default();
        let vouched = match then[..] {
            [old_note, old_listing]
                if old_note == &note[..8]
                    && !annotation.is_empty()
                    && !confirmed.contains(&folder) =>
            {
                old_listing
            }
            _ => &listing[..8],
        };
        let state = match (own.is_empty(), annotation.is_empty()) {
            (true, true) => continue,
            (true, false) => Freshness::Gone,
            (false, true) => Freshness::Unannotated,
            _ if vouched == &listing[..8] => Freshness::Current,
            _ => Freshness::OutOfDate,
        };
        let names: Vec<_> = own
            .iter()
            .map(|file| file.strip_prefix(&folder).unwrap_or(file).replace('>', ""))
            .collect();
        let gap = if annotation.is_empty() { "" } else { "\n" };
        document += &format!(
            "\n## `{folder}`\n{MARK} {}; {vouched} {} -->\n{annotation}{gap}",
            words::some_of(&names, 6),
            &note[..8]
        );
        report.push(Part { folder, files: own.len(), state, annotation });
    }
    *saved = text::saved_like(saved, &document);
    report
}

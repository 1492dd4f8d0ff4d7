//! A finished plan as two files: a record to read, and beside it all that Piton knows. Their name
//! holds a sum of that, so two branches that both close a plan merge without a conflict.

use std::{collections::BTreeMap, fs as disk, path::PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    INTENT_FILE, PROSE_FILE, Plan, fact::Fact, folder, home, id::PlanId, journal, mistakes,
    prose::Prose, view::review,
};
use crate::{
    base::{Error, RelPath, Result, Text, fs, json, root::PITON, spelling},
    state::{
        Workspace,
        event::{self, Event, FORMAT, Stamp},
        journal::{Contents, Folded},
        local,
    },
};

/// Has a forge fold the events away.
const ATTRIBUTES: &str = "archive/.gitattributes";

#[derive(Serialize, Deserialize)]
struct Archive {
    format: u64,
    /// `plan.toml` and `PLAN.md`.
    files: BTreeMap<String, String>,
    /// By file name.
    events: BTreeMap<String, Value>,
}

impl Archive {
    fn prose_files(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str).filter(|it| it.eq_ignore_ascii_case(PROSE_FILE))
    }
}

fn listed(space: &Workspace) -> Result<Vec<(PlanId, PathBuf)>> {
    let dir = space.root.piton().join("archive");
    let entry = |name: String| {
        Some((name.strip_suffix(".json")?.rsplit_once('.')?.0.parse().ok()?, dir.join(&name)))
    };
    Ok(fs::names_in(&dir)?.into_iter().filter_map(entry).collect())
}

pub(super) fn ids(space: &Workspace) -> Result<Vec<PlanId>> {
    Ok(listed(space)?.into_iter().map(|(id, _)| id).collect())
}

/// The plan's archives, the one with the most history last.
fn read(space: &Workspace, id: &PlanId) -> Result<Vec<(PathBuf, Archive)>> {
    let mut archives = Vec::new();
    for (_, path) in listed(space)?.into_iter().filter(|(other, _)| other == id) {
        let Some(text) = Text::read(&path)? else { continue };
        let archive = serde_json::from_value(json::parse(&text)?)
            .ok()
            .filter(|it: &Archive| it.format == FORMAT);
        let unknown = || {
            Error::unusable(format!(
                "{} is not an archive that this version of Piton knows",
                fs::shown(&path)
            ))
        };
        archives.push((path.clone(), archive.ok_or_else(unknown)?));
    }
    archives.sort_by_key(|(_, archive)| archive.events.len());
    Ok(archives)
}

/// The archived events, and any that a merge has brought into the plan's folder since.
pub(super) fn with_journal(space: &Workspace, id: &PlanId) -> Result<Contents<Fact>> {
    let Contents { mut events, mut damaged } = journal(space, id).contents()?;
    for (name, raw) in read(space, id)?.into_iter().flat_map(|(_, archive)| archive.events) {
        match Event::from_value(&name, raw) {
            Ok(event) => events.push(event),
            Err(damage) => damaged.push(damage),
        }
    }
    event::order(&mut events);
    Ok(Contents { events, damaged })
}

pub(super) fn open<'a>(space: &'a Workspace, id: &PlanId) -> Result<Option<Plan<'a>>> {
    let Some((path, archive)) = read(space, id)?.pop() else { return Ok(None) };
    let text = |name: &str| {
        Text::new(
            format!("{name} in {}", fs::shown(&path)),
            archive.files.get(name).map_or("", |it| it),
        )
    };
    let intent = mistakes::parse(&text(INTENT_FILE))?;
    let prose = Prose::parse(&archive.prose_files().map(text).collect::<Vec<_>>())?;
    Ok(Some(Plan::of(space, id, intent, prose, Folded::of(with_journal(space, id)?))))
}

/// Whether `file`, from the project's root, is one of the plan's records.
pub(super) fn belongs_to(file: &str, id: &PlanId) -> bool {
    let archived = file
        .strip_prefix(&format!("{PITON}/archive/"))
        .and_then(|name| name.rsplitn(3, '.').nth(2));
    archived == Some(id) || file.starts_with(&format!("{PITON}/{}/", home(id)))
}

/// Whether archiving or reopening its plan has put the content of `removed` into one of `written`.
pub(super) fn has_moved(removed: &str, written: &[RelPath]) -> bool {
    let is_written = |start: String| written.iter().any(|file| file.starts_with(&start));
    let Some((above, path)) = removed.rsplit_once(&format!("{PITON}/")) else { return false };
    let is_archived = |id: &str| is_written(format!("{above}{PITON}/archive/{id}."));
    match path.split('/').collect::<Vec<_>>()[..] {
        ["plans", id, ..] => is_archived(id),
        ["archive", name] => name.rsplitn(3, '.').nth(2).is_some_and(|id| {
            is_archived(id) || is_written(format!("{above}{PITON}/plans/{id}/{INTENT_FILE}"))
        }),
        _ => false,
    }
}

/// Moves a finished plan into the archive. Stopped at any point, it loses nothing and can be
/// repeated.
pub(super) fn put_away(plan: &Plan) -> Result<()> {
    freeze(plan.space, &plan.id, &review::record_text(plan)?)
}

fn freeze(space: &Workspace, id: &PlanId, record: &str) -> Result<()> {
    let dir = space.root.writable(&home(id))?;
    let journal = journal(space, id);
    let _writer = journal.writer(Folded::default())?;
    let mut files = BTreeMap::new();
    let prose_files = spelling::all(&dir, PROSE_FILE)?;
    for name in prose_files.iter().map(String::as_str).chain([INTENT_FILE]) {
        files.extend(Text::read(&dir.join(name))?.map(|text| (name.to_owned(), text.content)));
    }
    if !files.contains_key(INTENT_FILE) {
        return Ok(());
    }
    let events = journal.contents()?.events;
    let by_name = events.iter().map(|event| (event.file_name(), event.raw.clone())).collect();
    let archive = json!(Archive { format: FORMAT, files, events: by_name });
    let name = format!("archive/{id}.{}", Stamp::of(&archive));
    let workshop = local::path(&space.root, &home(id));
    let write = |name: &str, text: &str| {
        fs::write_durably(&space.root.writable(name)?, text.as_bytes(), &workshop)
    };
    if !space.root.piton().join(ATTRIBUTES).exists() {
        write(ATTRIBUTES, "*.json linguist-generated\n")?;
    }
    write(&format!("{name}.md"), record)?;
    write(&format!("{name}.json"), &format!("{archive}\n"))?;

    disk::remove_file(dir.join(INTENT_FILE))
        .map_err(Error::io("remove", &dir.join(INTENT_FILE)))?;
    // What is left from here on is harmless. Notes and damaged events stay, and so does their
    // folder.
    for name in &prose_files {
        let _ = disk::remove_file(dir.join(name));
    }
    for event in &events {
        let _ = disk::remove_file(journal.dir().join(event.file_name()));
    }
    let _ = disk::remove_dir(journal.dir()).and_then(|()| disk::remove_dir(&dir));
    Ok(())
}

/// Gives an archived plan its folder back, and appends `fact`.
pub(super) fn thaw(space: &Workspace, id: &PlanId, fact: Fact) -> Result<()> {
    let journal = journal(space, id);
    let mut writer = journal.writer(Folded::default())?;
    let archives = read(space, id)?;
    let Contents { events, damaged } = with_journal(space, id)?;
    writer.restore(&events)?;
    // plan.toml comes last, since with it the folder outranks the archive.
    let prose_files = archives.last().into_iter().flat_map(|(_, archive)| archive.prose_files());
    let names = prose_files.chain([INTENT_FILE]);
    for name in names.filter(|name| !folder(space, id).join(name).exists()) {
        if let Some(text) = archives.last().and_then(|(_, archive)| archive.files.get(name)) {
            fs::rewrite(&space.root.writable(&format!("{}/{name}", home(id)))?, text.as_bytes())?;
        }
    }
    writer.append(fact)?;
    let is_emptied = |(_, archive): &&(PathBuf, Archive)| {
        damaged.iter().all(|it| !archive.events.contains_key(&it.file))
    };
    archives
        .iter()
        .filter(is_emptied)
        .flat_map(|(path, _)| [path.with_extension("md"), path.clone()])
        .try_for_each(|path| fs::remove(&path))
}

//! Before a compaction: a local note of what the session did, for afterwards.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Seek, SeekFrom},
    path::Path,
};

use super::{Scene, session_start};
use crate::{
    base::{
        Result,
        fs::{self, Mode},
        log, redact, words,
    },
    host::{Compaction, Decision, Start, Verdict},
    state::{Workspace, acts::Act, local},
};

const MOST_LINES: usize = 40;
/// There from a compaction until the brief has been given again.
const BRIEF_OWED: &str = "compacted";
/// How many bytes of the transcript have been searched.
const SEARCHED: &str = "transcript";

fn name(scene: &Scene) -> String {
    format!("notes/{}.md", scene.event.session)
}

pub(super) fn handle(scene: &Scene) -> Result<()> {
    if scene.event.host.profile().compaction != Compaction::StartsAnew {
        scene.session.save(BRIEF_OWED, &())?;
    }
    write_note(scene)
}

/// Stands in for the new start, on a host that has none after a compaction.
pub(super) fn brief_again(scene: &Scene, verdict: &mut Verdict) -> Result<()> {
    let event = scene.event;
    let way = scene.event.host.profile().compaction;
    if way == Compaction::StartsAnew
        || !event.host.reaches_model(&event.moment)
        || verdict.decision != Decision::Proceed
    {
        return Ok(());
    }
    if let (Compaction::Recorded(sign), Some(file)) = (way, &event.transcript)
        && log::ok("read the transcript", has_gained(scene, file, sign)) == Some(true)
    {
        handle(scene)?;
    }
    match scene.session.take(BRIEF_OWED) {
        Some(()) => session_start::handle(scene, Start::Compacted, verdict),
        None => Ok(()),
    }
}

/// Whether `sign` is in the whole lines that `file` has gained since the last look.
fn has_gained(scene: &Scene, file: &Path, sign: &str) -> io::Result<bool> {
    let mut file = File::open(file)?;
    let searched = scene.session.text(SEARCHED).and_then(|it| it.parse().ok()).unwrap_or(0);
    // A shorter file has been written anew.
    let mut end = if searched > file.metadata()?.len() { 0 } else { searched };
    file.seek(SeekFrom::Start(end))?;
    let mut lines = BufReader::new(file);
    let mut line = Vec::new();
    let mut is_found = false;
    while lines.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        is_found |= memchr::memmem::find(&line, sign.as_bytes()).is_some();
        end += line.len() as u64;
        line.clear();
    }
    scene.session.put_text(SEARCHED, &end.to_string())?;
    Ok(is_found)
}

fn write_note(scene: &Scene) -> Result<()> {
    let space = scene.workspace(&mut Verdict::default())?;
    let mut files = Vec::new();
    let mut commands = Vec::new();
    for (_, act) in scene.session.acts().iter().rev() {
        let (list, line) = match act {
            Act::Edited(path) => {
                (&mut files, space.root.relative(path).map(|path| path.to_string()))
            }
            Act::Ran { script, .. } => (&mut commands, Some(script.clone())),
            _ => continue,
        };
        if let Some(line) = line
            && list.len() < MOST_LINES
            && !list.contains(&line)
        {
            list.push(line);
        }
    }
    if !space.root.piton().is_dir() || files.is_empty() && commands.is_empty() {
        return Ok(());
    }
    let bullets = |lines: &[String]| {
        lines
            .iter()
            .map(|it| format!("- {}\n", words::clip(&redact::secrets(it), 200)))
            .collect::<String>()
    };
    let note = format!(
        "# Before the compaction, latest first\n\n## Files changed\n\n{}\n## Commands run\n\n{}",
        bullets(&files),
        bullets(&commands)
    );
    fs::write(&local::prepare(&space.root, &name(scene))?, note.as_bytes(), Mode::Plain)
}

pub(super) fn pointer(scene: &Scene, space: &Workspace) -> Option<String> {
    let name = name(scene);
    local::path(&space.root, &name)
        .exists()
        .then(|| format!("Files and commands from before the compaction: .piton/local/{name}"))
}

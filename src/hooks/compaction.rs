//! Before a compaction: a local note of what the session did, for afterwards.

use super::Scene;
use crate::{
    base::{
        Result,
        fs::{self, Mode},
        redact, words,
    },
    host::Verdict,
    state::{Workspace, acts::Act, local},
};

const MOST_LINES: usize = 40;

fn name(scene: &Scene) -> String {
    format!("notes/{}.md", scene.event.session)
}

pub fn handle(scene: &Scene) -> Result<()> {
    let space = scene.workspace(&mut Verdict::default())?;
    let (mut files, mut commands) = (Vec::new(), Vec::new());
    for (_, act) in scene.session.acts().iter().rev() {
        let (list, line) = match act {
            Act::Edited(path) => {
                (&mut files, space.root.relative(path).map(|path| path.to_string()))
            }
            Act::Ran { script, .. } => (&mut commands, Some(script.clone())),
            _ => continue,
        };
        if let Some(line) = line.filter(|line| list.len() < MOST_LINES && !list.contains(line)) {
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

pub fn pointer(scene: &Scene, space: &Workspace) -> Option<String> {
    let name = name(scene);
    local::path(&space.root, &name)
        .exists()
        .then(|| format!("Files and commands from before the compaction: .piton/local/{name}"))
}

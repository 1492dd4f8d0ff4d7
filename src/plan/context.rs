//! A task's context steps: files to read and commands to run before it starts.

use std::io::Read;

use super::{
    Plan,
    gate::{self, Watcher},
    intent::{OnError, Task},
    scope,
};
use crate::{
    base::{Error, RelPath, Result, fs, process::End, redact, secret, words},
    checks::executor::Place,
};

/// More than any cap would show.
const MOST_BYTES_READ: u64 = 1 << 20;

pub(super) fn gather(plan: &Plan, task: &Task, watcher: Watcher) -> Result<String> {
    let mut parts = Vec::new();
    for step in &task.context {
        let mut results = Vec::new();
        for entry in &step.read {
            let files = scope::expand(plan, entry)?;
            let files = if files.is_empty() { vec![entry.clone()] } else { files };
            results
                .extend(files.iter().map(|file| (file.to_string(), read_for_context(plan, file))));
        }
        results.extend(
            step.run.iter().map(|line| (format!("$ {line}"), run_for_context(plan, line, watcher))),
        );
        for (name, result) in results {
            parts.push(match (result, step.on_error) {
                (Ok(text), _) => (name, text),
                (Err(error), OnError::Skip) => (name, format!("Skipped: {}", error.brief())),
                (Err(error), OnError::Fail) => {
                    let help = error.finding.help.clone().unwrap_or_else(|| {
                        "mend it, or give the step `on_error = \"skip\"`".into()
                    });
                    return Err(Error::refused(format!(
                        "task {} did not start: {}",
                        task.id,
                        error.brief()
                    ))
                    .help(help));
                }
            });
        }
    }
    Ok(fit(&parts, plan.space.config.plans.context_characters))
}

fn read_for_context(plan: &Plan, file: &RelPath) -> Result<String> {
    let root = plan.space.root.dir();
    let path = fs::confine(root, file)?;
    if let Some(kind) = secret::at(&file.under(root)) {
        return Err(Error::refused(format!("{file} is {kind}")));
    }
    if !path.is_file() {
        return Err(Error::refused(format!("there is no file {file}")));
    }
    let mut bytes = Vec::new();
    let read = std::fs::File::open(&path)
        .and_then(|file| file.take(MOST_BYTES_READ).read_to_end(&mut bytes));
    read.map_err(Error::io("read", &path))?;
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))
}

fn run_for_context(plan: &Plan, line: &str, watcher: Watcher) -> Result<String> {
    let finished =
        gate::execute(plan, "context", line, Place::Live(&plan.space.root), None, watcher)?;
    match finished.end {
        End::Exited(0) => Ok(finished.output),
        _ => Err(Error::refused(format!("`{line}` failed:\n{}", finished.tail(10)))),
    }
}

/// Named texts within `cap` characters. Short ones stay whole, and long ones share what is left.
fn fit(parts: &[(String, String)], cap: usize) -> String {
    const CUT: &str = "\n[cut to fit]";
    let mut by_length: Vec<_> = parts
        .iter()
        .map(|(name, text)| format!("--- {name}\n{}", text.trim_end()))
        .enumerate()
        .collect();
    by_length.sort_by_key(|(_, text)| text.len());
    let mut room = cap;
    let count = by_length.len();
    for (done, (_, text)) in by_length.iter_mut().enumerate() {
        let share = room / (count - done);
        // Redact past the cut, so that no key is left half masked.
        let clean = words::printable(&redact::secrets(&words::cut(text, share + 4000)));
        *text = if clean.chars().count() < share {
            clean
        } else {
            words::cut(&clean, share.saturating_sub(CUT.len() + 1)) + CUT
        };
        room = room.saturating_sub(text.chars().count() + 1);
    }
    by_length.sort();
    words::cut(&by_length.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n"), cap)
}

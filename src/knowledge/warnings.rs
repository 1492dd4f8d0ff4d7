//! Traps in a project's set-up that the person should hear of.

use std::path::Path;

use crate::base::{fs, language::stem_and_ending, shipped, words};

pub fn all(root: &Path) -> Vec<String> {
    let mut found = Vec::new();
    for (folder, kind, ours) in [
        ("agents", "agent", shipped::AGENTS),
        ("skills", "skill", shipped::SKILLS),
        ("commands", "command", shipped::SKILLS),
    ] {
        for name in fs::names_in(&root.join(".claude").join(folder)).unwrap_or_default() {
            let (stem, ending) = stem_and_ending(&name);
            let exists = ending == "md"
                || root.join(".claude").join(folder).join(&name).join("SKILL.md").exists();
            if exists && ours.iter().any(|(own, _)| own.eq_ignore_ascii_case(stem)) {
                found.push(format!(
                    "The project's {kind} `{stem}` has the name of one of Piton's. The short name \
                     means the project's; Piton's is `piton:{stem}`."
                ));
            }
        }
    }
    found.extend([".venv", "venv"].into_iter().filter_map(|name| moved_venv(root, name)));
    found
}

/// A virtual environment's scripts hold its absolute path.
fn moved_venv(root: &Path, name: &str) -> Option<String> {
    let script = std::fs::read_to_string(root.join(name).join("bin/activate")).ok()?;
    let value = |line: &str| {
        shlex::split(line.trim().trim_start_matches("export ").strip_prefix("VIRTUAL_ENV=")?)?.pop()
    };
    let made_at = script.lines().filter_map(value).find(|path| path.starts_with('/'))?;
    (fs::resolve(Path::new(&made_at)).ok()? != fs::resolve(&root.join(name)).ok()?).then(|| {
        format!(
            "The Python environment {name} was made at {}, so its programs use the wrong Python \
             or none. Make it again.",
            words::clip(&made_at, 200)
        )
    })
}

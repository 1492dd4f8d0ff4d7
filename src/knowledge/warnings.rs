//! Traps in a project's set-up that the user should hear of.

use std::path::Path;

use crate::{
    base::{fs, rel_path::stem_and_ending, shipped},
    ecosystem,
};

pub(crate) fn all(root: &Path) -> Vec<String> {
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
    found.extend(ecosystem::all().flat_map(|language| language.warnings(root)));
    found
}

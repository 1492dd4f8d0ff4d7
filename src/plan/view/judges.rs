//! The part of a review that lists the changes to gates and tests.

use std::collections::BTreeMap;

use crate::{
    base::{
        Result, Text,
        git::Git,
        markdown::{code, plain},
        toml_file,
    },
    ecosystem::{files, steps},
    plan::{INTENT_FILE, Plan, intent::Intent, work},
};

/// The base branch, and the commit at which this one left it.
pub(super) fn fork_point<'b>(
    plan: &Plan,
    base: Option<&'b str>,
) -> Result<Option<(&'b str, String)>> {
    let git = Git { root: plan.space.root.dir().to_owned() };
    let usual = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];
    Ok(match base {
        Some(name) => Some((name, git.merge_base(name)?)),
        None => usual.into_iter().find_map(|name| Some((name, git.merge_base(name).ok()?))),
    })
}

/// The changes to whatever does the judging.
pub(super) fn changes_since(plan: &Plan, fork: Option<(&str, String)>) -> Result<String> {
    let git = Git { root: plan.space.root.dir().to_owned() };
    let Some((name, commit)) = fork else {
        return Ok("- No base branch was found to compare gates and tests with.".to_owned());
    };
    let then =
        git.show(&commit, &plan.file(INTENT_FILE)).and_then(|bytes| Text::decode("", &bytes).ok());
    let then = then
        .and_then(|text| toml_file::parse::<Intent>(&text).ok())
        .map_or_else(BTreeMap::new, |intent| intent.gates);
    let mut lines = Vec::new();
    for (id, gate) in &plan.intent.gates {
        lines.extend(match then.get(id) {
            None => Some(format!("gate `{id}` is new: {}", code(&gate.run))),
            Some(old) if old.run != gate.run => Some(format!(
                "gate `{id}` **changed** from {} to {}",
                code(&old.run),
                code(&gate.run)
            )),
            Some(_) => None,
        });
    }
    lines.extend(
        then.keys()
            .filter(|id| !plan.intent.gates.contains_key(*id))
            .map(|id| format!("gate `{id}` was **removed**")),
    );
    let root = plan.space.root.dir();
    let scripts: Vec<_> =
        plan.intent.gates.values().flat_map(|gate| steps::scripts(root, &gate.run)).collect();
    for path in work::differing(plan, Some(commit.clone()))?
        .iter()
        .filter(|path| files::is_test(path) || scripts.contains(path))
    {
        let how = match (git.show(&commit, path), path.under(root).exists()) {
            (None, _) => "is new",
            (_, true) => "**changed**",
            (_, false) => "was **deleted**",
        };
        lines.push(format!("{} {how}", code(path)));
    }
    let body = if lines.is_empty() { "none".to_owned() } else { lines.join(" · ") };
    Ok(format!("- Gates and tests changed since {}: {body}", plain(name)))
}

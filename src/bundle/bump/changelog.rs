//! A new version's entry in the changelog.

use semver::Version;

use crate::{
    base::{Result, Text, words},
    bundle::{
        edit::Edit,
        history::{self, Tags},
        market::Build,
    },
};

/// What stood under "Unreleased" becomes the entry. Failing that and `notes`, the commit subjects
/// do.
pub(super) fn edit(build: &Build, version: &Version, notes: &[String]) -> Result<Option<Edit>> {
    let Some(path) = history::changelog(build)? else { return Ok(None) };
    let mut edit = Edit::open(path)?;
    let version = version.to_string();
    let mut lines: Vec<String> =
        Text::new("", &edit.after).content.lines().map(str::to_owned).collect();
    let heading = |name: &str| {
        let names = |line: &String| {
            line.to_lowercase().split([' ', '[', ']']).any(|it| it.trim_start_matches('v') == name)
        };
        lines.iter().position(|line| line.starts_with("## ") && names(line))
    };
    let at = match (heading(&version), heading("unreleased")) {
        (Some(at), _) => at,
        (None, Some(at)) => {
            lines[at] = format!("## {version}");
            at
        }
        (None, None) => {
            let at = lines.iter().position(|line| line.starts_with("## ")).unwrap_or_else(|| {
                lines.push(String::new());
                lines.len()
            });
            lines.splice(at..at, [format!("## {version}"), String::new()]);
            at
        }
    };
    let is_empty = !history::has_entry(&lines.join("\n"), &version);
    let notes = if notes.is_empty() && is_empty { from_history(build)? } else { notes.to_vec() };
    if !notes.is_empty() {
        let bullets = notes.iter().map(|note| format!("- {note}"));
        let joins_list = lines.get(at + 2).is_some_and(|line| line.starts_with("- "))
            && lines[at + 1].is_empty();
        lines.splice(
            at + 1..at + 1 + usize::from(joins_list),
            [String::new()].into_iter().chain(bullets),
        );
    }
    edit.set(&format!("{}\n", lines.join("\n").trim_end()));
    Ok(Some(edit))
}

fn from_history(build: &Build) -> Result<Vec<String>> {
    let release = Tags::of(&build.project)?.map(|tags| tags.last_release(build)).transpose()?;
    let Some(release) = release.flatten() else { return Ok(vec!["New version.".to_owned()]) };
    let range = format!("refs/tags/{}..HEAD", release.tag);
    let mut log = vec!["log", "--no-merges", "--reverse", "--format=%s", &range, "--"];
    log.extend(release.paths.iter().map(String::as_str));
    let subjects: Vec<_> = release.git.run(&log)?.lines().map(str::to_owned).collect();
    if !subjects.is_empty() {
        return Ok(subjects);
    }
    let changed = release.changed(build)?;
    let note = if changed.is_empty() {
        format!("No changes since {}.", release.tag)
    } else {
        format!("Changed {}.", words::some_of(&changed, 5))
    };
    Ok(vec![note])
}

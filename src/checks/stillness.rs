//! Whether anything that a run could depend on has changed since it began.

use std::{ops::Range, path::Path, time::SystemTime};

use crate::{
    base::{RelPath, fs, log, root::Root},
    ecosystem::{files, remade},
    snapshot::disk::{self, Class, Entry, Survey},
};

/// For a run of Piton's own, during which the agent was waiting.
pub(super) fn since_our_run(root: &Root, run: &Range<SystemTime>) -> bool {
    is_still(root, |_, entry| {
        // Runs leave reports and lock files behind, and no code.
        let is_code = || files::language_of(&entry.path.to_string_lossy()).is_some();
        let may_be_its_own = match entry.class {
            _ if entry.metadata.is_dir() => true,
            Class::Tracked => false,
            Class::Untracked => !is_code(),
            Class::Ignored | Class::Bulky | Class::Package => true,
        };
        entry.changed_at() >= if may_be_its_own { run.end - fs::TICK } else { run.start }
    })
}

/// For a run of the agent's. Other calls may have gone on beside it, so what changed meanwhile is the
/// run's own doing only if it is something that tools make.
pub(crate) fn since_agents_run(root: &Root, run: &Range<SystemTime>) -> bool {
    is_still(root, |top, entry| {
        let changed = entry.changed_at();
        changed >= run.end || changed >= run.start && !is_left_by_tools(top, entry, run.start)
    })
}

fn is_still(root: &Root, outdates: impl Fn(&Path, &Entry) -> bool) -> bool {
    let top = disk::top_of(root);
    let survey = Survey::of(&top).and_then(|mut it| it.follow_links(&top).map(|()| it));
    let Some(survey) = log::ok("survey the project", survey) else { return false };
    let ours = root.piton();
    let changed =
        survey.entries.iter().find(|it| outdates(&top, it) && !it.path.starts_with(&ours));
    log::debug(|| format!("since that run, this changed: {:?}", changed.map(|it| &it.path)));
    changed.is_none() && !survey.is_partial
}

fn is_left_by_tools(top: &Path, entry: &Entry, since: SystemTime) -> bool {
    let path = &entry.path;
    let is_ignored = matches!(entry.class, Class::Ignored | Class::Bulky);
    let is_output = |place: &Path| remade::is_leaving(place) || remade::is_usual_output(place);
    let places = || path.ancestors().take_while(|it| it.starts_with(top) && *it != top);
    if is_ignored && places().any(is_output) || places().any(is_tagged_cache) {
        return true;
    }
    // A folder shows a deletion only by its time, so something new in it has to account for that.
    if entry.metadata.is_dir() {
        return has_entry_made_since(path, since);
    }
    let is_inert = || RelPath::between(top, path).is_some_and(|it| files::is_inert(&it));
    match entry.class {
        Class::Tracked | Class::Package => false,
        Class::Untracked => remade::is_leaving(path),
        Class::Ignored | Class::Bulky => is_inert() || remade::is_product(path),
    }
}

/// Some installers tag their packages so too.
fn is_tagged_cache(dir: &Path) -> bool {
    dir.join("CACHEDIR.TAG").is_file() && !disk::holds_packages(dir)
}

fn has_entry_made_since(dir: &Path, since: SystemTime) -> bool {
    let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| entry.metadata().ok())
        .any(|it| it.created().unwrap_or_else(|_| fs::changed_at(&it)) >= since)
}

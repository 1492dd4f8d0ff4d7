//! What an author's own manifests for other hosts say beyond the generated ones.

use std::path::PathBuf;

use serde_json::Value;

use super::{config, edit::Edit, market::Market, render, site::Site};
use crate::{
    base::{
        Error, Finding, RelPath, Result, Text, fs,
        json::{self, Json, Object},
        json_edit::{self, Addition},
        words,
    },
    host::Target,
};

/// Keys that say where things are, each with the place that a generated manifest stands in for.
const PLACES: [(&str, &str); 6] = [
    ("skills", "skills"),
    ("agents", "agents"),
    ("commands", "commands"),
    ("hooks", "hooks/hooks.json"),
    ("mcpServers", ".mcp.json"),
    (CONTEXT, ""),
];
const CONTEXT: &str = "contextFileName";

pub(crate) struct HandKept {
    pub place: PathBuf,
    pub target: Target,
    /// Its name in `overrides`.
    pub key: RelPath,
    /// The override that makes the generated file say all that this one does.
    pub extra: Object,
    /// What it says that only the source may say, in words.
    pub overruled: Vec<String>,
    /// The generated file, in the site.
    generated: RelPath,
}

pub(crate) fn find(market: &Market, site: &Site) -> Result<Vec<HandKept>> {
    let project = &market.project;
    let mut all = Vec::new();
    // Claude's are the source.
    for &target in market.targets.iter().filter(|target| **target != Target::Claude) {
        let manifests = market.builds.iter().filter_map(|build| {
            let path = render::manifest_path(target)?;
            let folder = render::folder_of(market, build, target)?;
            Some((build.dir.join(path), build.folder().join(path)?, folder.join(path)?))
        });
        let top = if site.dir == project.home { &project.home } else { &project.source };
        let catalogue = render::catalogue_path(target).map(RelPath::known);
        let catalogue = catalogue.map(|path| (path.under(top), path.clone(), path));
        for (place, key, generated) in manifests.chain(catalogue) {
            // A link holds no words of its own.
            if !project.is_written_by_hand(&place) || place.is_symlink() {
                continue;
            }
            let Some(ours) = site.tree.get(&generated) else { continue };
            let ours = render::by_name(Json::parse(Text::decode("", &ours.bytes())?)?.value);
            let text = fs::read_verbatim(&place)?.unwrap_or_default();
            let theirs = render::by_name(json_edit::read(&fs::shown(&place), &text)?);
            let extra = beyond(&ours, &theirs);
            let overruled = overruled(&ours, &theirs);
            all.push(HandKept { place, target, key, extra, overruled, generated });
        }
    }
    Ok(all)
}

/// The merge patch from `ours` to `theirs`, which takes nothing away. The version and the plugin's
/// place are the source's to say.
fn beyond(ours: &Value, theirs: &Value) -> Object {
    let mut patch = Object::new();
    for (key, value) in theirs.as_object().into_iter().flatten() {
        let own = &ours[key];
        let is_ours_to_say =
            key == "version" && value.is_string() || key == "source" && !own.is_null();
        if own == value || value.is_null() || is_ours_to_say || points_at_no_more(key, own, value) {
            continue;
        }
        let change = match value {
            Value::Object(_) if own.is_object() => {
                let inner = beyond(own, value);
                if inner.is_empty() {
                    continue;
                }
                inner.into()
            }
            _ if key == CONTEXT => {
                let of_rules = paths(own).into_iter().filter(|path| path.starts_with('.'));
                paths(value).into_iter().chain(of_rules).map(|it| it.to_string()).collect()
            }
            _ => value.clone(),
        };
        patch.insert(key.clone(), change);
    }
    patch
}

fn overruled(ours: &Value, theirs: &Value) -> Vec<String> {
    let version = theirs["version"].as_str().filter(|it| ours["version"] != *it);
    let mut all = Vec::from_iter(version.map(|it| format!("version {it}")));
    let place = |entry: &Value| {
        let source = &entry["source"];
        [source, &source["path"], &source["url"]]
            .into_iter()
            .find_map(|it| RelPath::new(it.as_str()?))
    };
    for (name, entry) in theirs["plugins"].as_object().into_iter().flatten() {
        let own = &ours["plugins"][name];
        if !own.is_null() && place(own) != place(entry) {
            all.push(format!("`{name}` is at {}", entry["source"]));
        }
    }
    all
}

fn paths(value: &Value) -> Vec<RelPath> {
    let all = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    all.iter().filter_map(|it| RelPath::new(it.as_str()?)).collect()
}

fn points_at_no_more(key: &str, ours: &Value, theirs: &Value) -> bool {
    let Some((_, usual)) = PLACES.iter().find(|row| row.0 == key) else { return false };
    let ours = paths(ours);
    let theirs = paths(theirs);
    !theirs.is_empty() && theirs.iter().all(|path| ours.contains(path) || **path == **usual)
}

/// Saves what they say in the config, and marks them as generated. Returns the config's file, if
/// there was anything to save.
pub(crate) fn take_over(market: &Market, site: &Site, all: &[HandKept]) -> Result<Option<PathBuf>> {
    let (file, source) = market.project.place_for_config();
    let mut edit = Edit::open(file)?;
    let shown = fs::shown(&edit.path);
    let text = edit.before.as_deref().unwrap_or("{}\n");
    let saved = json_edit::read(&shown, text)?;
    let mut additions = Vec::new();
    for kept in all.iter().filter(|it| !it.extra.is_empty()) {
        let mut patch = saved["overrides"][kept.target.name()][&*kept.key].clone();
        json::merge(&mut patch, &kept.extra.clone().into());
        additions.push(Addition::set(&["overrides", kept.target.name(), &kept.key], patch));
    }
    let has_news = !additions.is_empty();
    if has_news {
        if market.project.config_file.is_none() && edit.before.is_some() {
            return Err(Error::refused(format!(
                "{shown} is for another source, so what {} says would be lost",
                fs::shown(&all[0].place)
            ))
            .help("give it this `source`, or move it away"));
        }
        additions.splice(..0, source.map(|source| Addition::set(&["source"], &*source)));
        edit.after = json_edit::add(&shown, text, &additions)?;
        edit.apply()?;
    }
    site.adopt(&all.iter().map(|it| &it.generated).collect::<Vec<_>>())?;
    Ok(has_news.then_some(edit.path))
}

impl HandKept {
    /// For a build that leaves it where it is.
    pub(crate) fn not_carried(&self) -> Option<Finding> {
        let below = |(key, value): (&String, &Value)| match value.as_object() {
            Some(inner) if !inner.is_empty() => {
                inner.keys().map(|it| format!("{key}.{it}")).collect()
            }
            _ => vec![key.clone()],
        };
        let keys: Vec<_> = self.extra.iter().flat_map(below).collect();
        let file = fs::shown(&self.place);
        let said = words::some_of(&keys, 20);
        let help = format!(
            "`build --in-place` takes it over; or copy it to `overrides.{}` in {}",
            self.target,
            config::FILE
        );
        let finding =
            Finding::warning("hand-kept", format!("{file} says what no bundle does: {said}"));
        (!keys.is_empty()).then(|| finding.help(help))
    }
}

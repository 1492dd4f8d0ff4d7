//! A new version, in every file that states it.

use std::{path::PathBuf, str::FromStr};

use jsonc_parser::cst::CstRootNode;
use semver::Version;
use toml_edit::DocumentMut;

use super::{
    Build,
    gates::{
        Edit,
        release::{self, Release},
    },
    load::manifest,
    project::Project,
};
use crate::base::{Error, RelPath, Result, Text, fs, words};

#[derive(Debug, Clone)]
pub enum Step {
    Major,
    Minor,
    Patch,
    To(Version),
}

impl FromStr for Step {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        Ok(match text {
            "major" => Self::Major,
            "minor" => Self::Minor,
            "patch" => Self::Patch,
            _ => Self::To(
                text.trim_start_matches('v')
                    .parse()
                    .map_err(|_| "write major, minor, patch or X.Y.Z")?,
            ),
        })
    }
}

pub fn is_newer(version: &str, than: &str) -> bool {
    match (Version::parse(version), Version::parse(than)) {
        (Ok(version), Ok(than)) => version > than,
        _ => version != than,
    }
}

/// The new version and the edits that state it. `notes` go into the changelog.
pub fn edits(build: &Build, step: &Step, notes: &[String]) -> Result<(Version, Vec<Edit>)> {
    let version = next(build, step)?;
    let mut edits = vec![manifest_edit(build, &version)?];
    edits.extend(cargo_edits(&build.project, &version)?);
    edits.extend(changelog_edit(build, &version, notes)?);
    edits.retain(Edit::is_needed);
    Ok((version, edits))
}

fn next(build: &Build, step: &Step) -> Result<Version> {
    let manifest = &build.plugin().manifest;
    let now = Version::parse(manifest.string("version").unwrap_or("0.0.0"));
    match (step, now) {
        (Step::To(version), Ok(now)) if *version < now => {
            Err(Error::refused(format!("{version} is older than {now}"))
                .at(manifest.locate("version")))
        }
        (Step::To(version), _) => Ok(version.clone()),
        (Step::Major, Ok(now)) => Ok(Version::new(now.major + 1, 0, 0)),
        (Step::Minor, Ok(now)) => Ok(Version::new(now.major, now.minor + 1, 0)),
        (Step::Patch, Ok(now)) => {
            Ok(Version::new(now.major, now.minor, now.patch + u64::from(now.pre.is_empty())))
        }
        (_, Err(cause)) => Err(Error::unusable(format!("the version is not X.Y.Z: {cause}"))
            .at(manifest.locate("version"))
            .help(format!("name the new one: `{}`", build.project.command("bump 1.0.0")))),
    }
}

fn manifest_edit(build: &Build, version: &Version) -> Result<Edit> {
    let mut edit =
        Edit::open(fs::confine(&build.project.source, &RelPath::known(manifest::FILE))?)?;
    let new = || format!("{:#}\n", build.plugin().manifest.json.value);
    let text = Text::new("", &edit.before.clone().unwrap_or_else(new)).content;
    let root = CstRootNode::parse(&text, &Default::default())
        .map_err(|cause| Error::unusable(cause.to_string()))?;
    let fields = root.object_value_or_set();
    match fields.get("version") {
        Some(field) => field.set_value(version.to_string().into()),
        None => _ = fields.append("version", version.to_string().into()),
    }
    edit.set(&root.to_string());
    Ok(edit)
}

fn open_toml(path: PathBuf) -> Result<(Edit, DocumentMut)> {
    let edit = Edit::open(path)?;
    let parsed = Text::new("", &edit.after).content.parse();
    let document =
        parsed.map_err(|cause| Error::unusable(format!("{}: {cause}", fs::shown(&edit.path))))?;
    Ok((edit, document))
}

fn package_field(document: &DocumentMut, key: &str) -> Option<String> {
    Some(document.get("package")?.get(key)?.as_str()?.to_owned())
}

/// The Cargo.toml that shares the plugin's version, and the version that it states.
pub fn cargo_version(project: &Project) -> Result<Option<(PathBuf, String)>> {
    let Some(path) = &project.config.repository.cargo_manifest else { return Ok(None) };
    let (edit, document) = open_toml(project.path(path)?)?;
    let missing = || Error::unusable(format!("{path} states no `package.version`"));
    Ok(Some((edit.path, package_field(&document, "version").ok_or_else(missing)?)))
}

fn cargo_edits(project: &Project, version: &Version) -> Result<Vec<Edit>> {
    let (Some((place, _)), Some(path)) =
        (cargo_version(project)?, &project.config.repository.cargo_manifest)
    else {
        return Ok(Vec::new());
    };
    let (mut manifest, mut document) = open_toml(place)?;
    document["package"]["version"] = toml_edit::value(version.to_string());
    manifest.set(&document.to_string());
    let name = package_field(&document, "name");

    let (mut lock, mut document) =
        open_toml(project.path(&RelPath::known(&format!("./{}/Cargo.lock", path.parent())))?)?;
    let packages = document.get_mut("package").and_then(|item| item.as_array_of_tables_mut());
    for package in packages.into_iter().flat_map(|packages| packages.iter_mut()) {
        if package.get("name").and_then(|it| it.as_str()) == name.as_deref()
            && !package.contains_key("source")
        {
            package["version"] = toml_edit::value(version.to_string());
        }
    }
    lock.set(&document.to_string());
    Ok(vec![manifest, lock])
}

/// What stood under "Unreleased" becomes the entry. Failing that and `notes`, the commit subjects
/// do.
fn changelog_edit(build: &Build, version: &Version, notes: &[String]) -> Result<Option<Edit>> {
    let Some(path) = release::changelog(build)? else { return Ok(None) };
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
    let is_empty = !release::has_entry(&lines.join("\n"), &version);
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
    let Some(release) = Release::last(build)? else { return Ok(vec!["New version.".to_owned()]) };
    let range = format!("refs/tags/{}..HEAD", release.tag);
    let mut log = vec!["log", "--no-merges", "--reverse", "--format=%s", &range, "--"];
    log.extend(release.paths.iter().map(String::as_str));
    let subjects: Vec<_> = release.git.run(&log)?.lines().map(str::to_owned).collect();
    if !subjects.is_empty() {
        return Ok(subjects);
    }
    let changed = release.changed()?;
    let note = match changed.is_empty() {
        true => format!("No changes since {}.", release.tag),
        false => format!("Changed {}.", words::some_of(&changed, 5)),
    };
    Ok(vec![note])
}

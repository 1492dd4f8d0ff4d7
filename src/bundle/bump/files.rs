//! The files that state a plugin's version.

use std::path::PathBuf;

use jsonc_parser::{
    ParseOptions,
    cst::{CstObject, CstRootNode},
};
use semver::Version;
use toml_edit::DocumentMut;

use crate::{
    base::{Error, RelPath, Result, Text, fs, text::saved_like},
    bundle::{edit::Edit, market::Build, paths, project::Project},
};

pub(super) fn edits(build: &Build, version: &Version) -> Result<Vec<Edit>> {
    let project = &build.project;
    let manifest = &build.plugin().manifest;
    let mut own = Edit::open(fs::confine(&build.dir, &RelPath::known(paths::MANIFEST))?)?;
    if own.before.is_none() {
        own.after = format!("{:#}\n", serde_json::json!({ "name": manifest.name }));
    }
    let mut edits = vec![in_json(own, version, |top| vec![top])?];
    let mut dirs = vec![&build.dir, &project.home];
    dirs.dedup();
    for dir in dirs {
        for path in neighbours(dir)? {
            if project.is_written_by_hand(&path) && !path.is_symlink() {
                edits.push(in_json(Edit::open(path)?, version, |top| {
                    sharing_version(build, dir, top)
                })?);
            }
        }
    }
    edits.extend(pyproject_edit(build, version)?);
    edits.extend(cargo_edits(project, version)?);
    Ok(edits)
}

/// JSON files in `dir` that may state the version too.
fn neighbours(dir: &std::path::Path) -> Result<Vec<PathBuf>> {
    const NAMES: [&str; 5] = [
        "package.json",
        "package-lock.json",
        "gemini-extension.json",
        "plugin.json",
        paths::CATALOGUE,
    ];
    let is_other_hosts = |name: &String| name.ends_with("-plugin") && name != ".claude-plugin";
    let manifests = fs::names_in(dir)?
        .into_iter()
        .filter(is_other_hosts)
        .map(|name| format!("{name}/plugin.json"));
    Ok(NAMES.map(str::to_owned).into_iter().chain(manifests).map(|name| dir.join(name)).collect())
}

/// The objects of a file in `dir` that speak of this plugin's version.
fn sharing_version(build: &Build, dir: &PathBuf, top: CstObject) -> Vec<CstObject> {
    let manifest = &build.plugin().manifest;
    let text = |object: &CstObject, key: &str| {
        Some(object.get(key)?.to_serde_value()?.as_str()?.to_owned())
    };
    let has_name =
        |it: &CstObject| text(it, "name").is_some_and(|name| slug::slugify(name) == manifest.id);
    let has_version = |it: &CstObject| text(it, "version").as_deref() == manifest.string("version");
    let entries = top.array_value("plugins").into_iter().flat_map(|list| list.elements());
    let mut all: Vec<_> = entries.filter_map(|it| it.as_object()).filter(has_name).collect();
    // Above one of many plugins, an equal version is chance.
    if *dir == build.dir || build.dir == build.project.source {
        let locked = top.object_value("packages").and_then(|it| it.object_value(""));
        let own = [top.object_value("metadata"), locked, Some(top)].into_iter().flatten();
        all.extend(own.filter(|it| has_name(it) || has_version(it)));
    }
    all.retain(|it| it.get("version").is_some());
    all
}

fn in_json(
    mut edit: Edit,
    version: &Version,
    pick: impl Fn(CstObject) -> Vec<CstObject>,
) -> Result<Edit> {
    let root = CstRootNode::parse(&Text::new("", &edit.after).content, &ParseOptions::default())
        .map_err(|cause| Error::unusable(format!("{}: {cause}", fs::shown(&edit.path))))?;
    for fields in root.object_value().map(pick).unwrap_or_default() {
        match fields.get("version") {
            Some(field) => field.set_value(version.to_string().into()),
            None => {
                fields.append("version", version.to_string().into());
            }
        }
        edit.after = saved_like(&edit.after, &root.to_string());
    }
    Ok(edit)
}

fn pyproject_edit(build: &Build, version: &Version) -> Result<Option<Edit>> {
    let (mut edit, mut document) =
        open_toml(fs::confine(&build.dir, &RelPath::known("pyproject.toml"))?)?;
    let stated = document.get("project").and_then(|it| it.get("version")?.as_str());
    if stated.is_none() || stated != build.plugin().manifest.string("version") {
        return Ok(None);
    }
    document["project"]["version"] = toml_edit::value(version.to_string());
    edit.set(&document.to_string());
    Ok(Some(edit))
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
pub(crate) fn cargo_version(project: &Project) -> Result<Option<(PathBuf, String)>> {
    let Some(path) = &project.config.repository.cargo_manifest else { return Ok(None) };
    let (edit, document) = open_toml(project.path(path)?)?;
    let missing = || Error::unusable(format!("{path} states no `package.version`"));
    Ok(Some((edit.path, package_field(&document, "version").ok_or_else(missing)?)))
}

fn cargo_edits(project: &Project, version: &Version) -> Result<Vec<Edit>> {
    let Some(path) = &project.config.repository.cargo_manifest else { return Ok(Vec::new()) };
    let Some((place, _)) = cargo_version(project)? else { return Ok(Vec::new()) };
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

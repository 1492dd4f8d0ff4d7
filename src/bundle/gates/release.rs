//! Hosts cache a plugin by its version, so a change without a new one reaches nobody.

use std::path::PathBuf;

use super::Failure;
use crate::{
    base::{RelPath, Result, Text, fs, git::Git, json::Json, words},
    bundle::{Build, bump, load::manifest},
};

pub const CHANGELOG: &str = "CHANGELOG.md";

/// The newest release tag behind the checked-out commit.
pub struct Release {
    pub git: Git,
    pub tag: String,
    pub version: Option<String>,
    /// What ships, from the repository's root.
    pub paths: Vec<String>,
}

impl Release {
    /// `None` outside git, before the first tag, and when the bundles go outside the repository,
    /// which then is not what hosts install from.
    pub fn last(build: &Build) -> Result<Option<Self>> {
        let project = &build.project;
        let Some(git) =
            Git::enclosing(&project.source).filter(|git| project.out.starts_with(&git.root))
        else {
            return Ok(None);
        };
        if git.run(&["for-each-ref", "--count=1", "refs/tags"])?.is_empty() {
            return Ok(None);
        }
        // `claude plugin tag` makes the first form.
        let patterns =
            [&format!("{}--v[0-9]*", build.plugin().manifest.name), "v[0-9]*", "[0-9]*.*.*"];
        let nearest =
            |pattern| git.run(&["describe", "--tags", "--abbrev=0", "--match", pattern]).ok();
        let Some(tag) = patterns.into_iter().find_map(nearest).map(|tag| tag.trim().to_owned())
        else {
            return Ok(None);
        };
        let from_root = |path: PathBuf| Some(format!("./{}", RelPath::between(&git.root, &path)?));
        let others =
            project.config.repository.released_paths.iter().map(|path| path.under(&project.root));
        let paths: Vec<_> =
            [project.source.clone()].into_iter().chain(others).filter_map(from_root).collect();
        let Some(manifest) = from_root(project.source.join(manifest::FILE)) else {
            return Ok(None);
        };
        let Ok(then) = git.run(&["show", &format!("refs/tags/{tag}:{manifest}")]) else {
            return Ok(None);
        };
        let then = Json::parse(Text::new(format!("{tag}:{manifest}"), &then))?;
        let version = then.value["version"].as_str().map(str::to_owned);
        Ok(Some(Self { git, tag, version, paths }))
    }

    /// Shipped files that differ from the tag, committed or not.
    pub fn changed(&self) -> Result<Vec<String>> {
        let tag = format!("refs/tags/{}", self.tag);
        let within = |command: &[&str]| {
            let paths = self.paths.iter().map(String::as_str);
            self.git.paths(&command.iter().copied().chain(["--"]).chain(paths).collect::<Vec<_>>())
        };
        let mut changed = within(&["diff", "--name-only", "-z", &tag])?;
        changed.extend(within(&["ls-files", "--others", "--exclude-standard", "-z"])?);
        Ok(changed)
    }
}

/// The changelog beside the plugin, or at the root of its project or repository.
pub fn changelog(build: &Build) -> Result<Option<PathBuf>> {
    let project = &build.project;
    let repository = Git::enclosing(&project.source).map(|git| git.root);
    let own_root = Some(project.root.clone()).filter(|root| project.source.starts_with(root));
    let mut dirs = [Some(project.source.clone()), own_root, repository].into_iter().flatten();
    dirs.find(|dir| dir.join(CHANGELOG).exists())
        .map(|dir| fs::confine(&dir, &RelPath::known(CHANGELOG)))
        .transpose()
}

/// Whether a heading names `version` and some text follows it.
pub fn has_entry(changelog: &str, version: &str) -> bool {
    let names_version = |line: &str| {
        let mut words = line.split(|c: char| c.is_whitespace() || "#[]()".contains(c));
        line.starts_with('#') && words.any(|word| word.trim_start_matches('v') == version)
    };
    let mut after = changelog.lines().skip_while(|line| !names_version(line)).skip(1);
    after.find(|line| !line.trim().is_empty()).is_some_and(|line| !line.starts_with("## "))
}

/// `None` when there is nothing to compare.
pub fn check(build: &Build) -> Result<Option<Vec<Failure>>> {
    let (project, manifest) = (&build.project, &build.plugin().manifest);
    // Without a version, hosts tell installs apart by commit.
    let Some(version) = manifest.string("version") else { return Ok(None) };
    let failure = |path: &str, problem: String, bump: &str| Failure {
        path: path.to_owned(),
        problem,
        diff: None,
        repair: project.command(&format!("bump {bump}")),
    };
    let mut failures = Vec::new();
    let cargo = bump::cargo_version(project)?;
    if let Some((path, other)) = cargo.as_ref().filter(|(_, other)| other != version) {
        failures.push(failure(
            &fs::shown(path),
            format!("its version is {other}, the plugin's {version}"),
            version,
        ));
    }
    let Some(release) = Release::last(build)? else { return Ok(cargo.map(|_| failures)) };
    let (tag, changed) = (&release.tag, release.changed()?);
    if changed.is_empty() {
        return Ok(Some(failures));
    }
    if release.version.as_deref().is_some_and(|released| !bump::is_newer(version, released)) {
        let problem = format!(
            "version {version} is no newer than {tag}, and hosts cache by version. Changed since: \
             {}",
            words::some_of(&changed, 3)
        );
        failures.push(failure(&manifest.json.text.file, problem, "patch"));
    } else if let Some(text) =
        changelog(build)?.map(|path| Text::read(&path)).transpose()?.flatten()
        && !has_entry(&text.content, version)
    {
        failures.push(failure(
            &text.file,
            format!("the changelog has no entry for {version}"),
            version,
        ));
    }
    Ok(Some(failures))
}

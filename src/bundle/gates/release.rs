//! Hosts cache a plugin by its version, so a change without a new one reaches nobody.

use std::path::{Path, PathBuf};

use super::Failure;
use crate::{
    base::{RelPath, Result, Text, fs, git::Git, json::Json, words},
    bundle::{
        Build, Market, bump,
        load::{manifest, select},
        project::Project,
    },
};

pub(crate) const CHANGELOG: &str = "CHANGELOG.md";

/// The newest release tag behind the checked-out commit.
pub(crate) struct Release {
    pub git: Git,
    pub tag: String,
    pub version: Option<String>,
    /// What ships, from the repository's root.
    pub paths: Vec<String>,
}

/// The repository that hosts install from, and its tags.
pub(crate) struct Tags {
    git: Git,
    names: Vec<String>,
}

impl Tags {
    /// `None` outside git, and when the bundles go outside the repository.
    pub(crate) fn of(project: &Project) -> Result<Option<Self>> {
        let git = Git::enclosing(&project.source)
            .filter(|git| project.destination().starts_with(&git.root));
        let Some(git) = git else { return Ok(None) };
        let names = git.run(&["for-each-ref", "--format=%(refname:strip=2)", "refs/tags"])?;
        Ok(Some(Self { names: names.lines().map(str::to_owned).collect(), git }))
    }

    /// `None` before the plugin's first release.
    pub(crate) fn last_release(&self, build: &Build) -> Result<Option<Release>> {
        let (project, git) = (&build.project, &self.git);
        // `claude plugin tag` makes the first form. It alone says which of many plugins is meant.
        let own = format!("{}--v", build.plugin().manifest.name);
        let has_own = self.names.iter().any(|name| name.starts_with(&own));
        let mut patterns = Vec::from_iter(has_own.then(|| format!("{own}[0-9]*")));
        if build.dir == project.source && !self.names.is_empty() {
            patterns.extend(["v[0-9]*", "[0-9]*.*.*"].map(str::to_owned));
        }
        let nearest = |pattern: &String| {
            git.run(&["describe", "--tags", "--abbrev=0", "--match", pattern]).ok()
        };
        let Some(tag) = patterns.iter().find_map(nearest).map(|tag| tag.trim().to_owned()) else {
            return Ok(None);
        };
        let from_root = |path: PathBuf| Some(format!("./{}", RelPath::between(&git.root, &path)?));
        let others =
            project.config.repository.released_paths.iter().map(|path| path.under(&project.root));
        let paths: Vec<_> =
            [build.dir.clone()].into_iter().chain(others).filter_map(from_root).collect();
        let Some(manifest) = from_root(build.dir.join(manifest::FILE)) else { return Ok(None) };
        let Ok(then) = git.run(&["show", &format!("refs/tags/{tag}:{manifest}")]) else {
            return Ok(None);
        };
        let then = Json::parse(Text::new(format!("{tag}:{manifest}"), &then))?;
        let version = then.value["version"].as_str().map(str::to_owned);
        Ok(Some(Release { git: git.clone(), tag, version, paths }))
    }
}

impl Release {
    /// Shipped files that differ from the tag, committed or not.
    pub(crate) fn changed(&self, build: &Build) -> Result<Vec<String>> {
        let tag = format!("refs/tags/{}", self.tag);
        let within = |command: &[&str]| {
            let paths = self.paths.iter().map(String::as_str);
            self.git.paths(&command.iter().copied().chain(["--"]).chain(paths).collect::<Vec<_>>())
        };
        let mut changed = within(&["diff", "--name-only", "-z", &tag])?;
        changed.extend(within(&["ls-files", "--others", "--exclude-standard", "-z"])?);
        changed.retain(|path| is_shipped(build, &self.git.root.join(path)));
        Ok(changed)
    }
}

/// For a file that may be gone. What is generated only follows its source, and no host reads a README.
fn is_shipped(build: &Build, place: &Path) -> bool {
    let (project, source) = (&build.project, &build.plugin().source);
    let released = &project.config.repository.released_paths;
    let is_named = released.iter().any(|path| place.starts_with(path.under(&project.root)));
    let Some(path) = RelPath::between(&build.dir, place).filter(|_| !is_named) else { return true };
    if select::is_paper(&path) {
        return false;
    }
    let is_left_out = select::by_name(&path).is_some()
        || source.left_out.iter().any(|(folder, _)| path.is_within(folder))
        || place.starts_with(&project.out)
        || project.is_generated(place);
    source.files.contains_key(&path) || !is_left_out
}

/// The changelog beside the plugin, or at the root of its project or repository.
pub(crate) fn changelog(build: &Build) -> Result<Option<PathBuf>> {
    let project = &build.project;
    let repository = Git::enclosing(&project.source).map(|git| git.root);
    let own_root = Some(project.root.clone()).filter(|root| project.source.starts_with(root));
    // A marketplace's is not one plugin's.
    let above =
        [own_root, repository].into_iter().flatten().filter(|_| build.dir == project.source);
    let mut dirs = [build.dir.clone()].into_iter().chain(above);
    dirs.find(|dir| dir.join(CHANGELOG).exists())
        .map(|dir| fs::confine(&dir, &RelPath::known(CHANGELOG)))
        .transpose()
}

/// Whether a heading names `version` and some text follows it.
pub(crate) fn has_entry(changelog: &str, version: &str) -> bool {
    let names_version = |line: &str| {
        let mut words = line.split(|c: char| c.is_whitespace() || "#[]()".contains(c));
        line.starts_with('#') && words.any(|word| word.trim_start_matches('v') == version)
    };
    let mut after = changelog.lines().skip_while(|line| !names_version(line)).skip(1);
    after.find(|line| !line.trim().is_empty()).is_some_and(|line| !line.starts_with("## "))
}

/// `None` when there is nothing to compare.
pub(crate) fn check(market: &Market) -> Result<Option<Vec<Failure>>> {
    let tags = Tags::of(&market.project)?;
    let each = market.builds.iter().map(|build| check_one(build, tags.as_ref()));
    let compared: Vec<_> = each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    Ok((!compared.is_empty()).then(|| compared.into_iter().flatten().collect()))
}

fn check_one(build: &Build, tags: Option<&Tags>) -> Result<Option<Vec<Failure>>> {
    let (project, manifest) = (&build.project, &build.plugin().manifest);
    // Without a version, hosts tell installs apart by commit.
    let Some(version) = manifest.string("version") else { return Ok(None) };
    let which = if build.dir == project.source {
        String::new()
    } else {
        format!(" --plugin {}", manifest.id)
    };
    let failure = |path: &str, problem: String, bump: &str| Failure {
        path: path.to_owned(),
        problem,
        diff: None,
        repair: project.command(&format!("bump {bump}{which}")),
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
    let release = tags.map(|tags| tags.last_release(build)).transpose()?.flatten();
    let Some(release) = release else { return Ok(cargo.map(|_| failures)) };
    let (tag, changed) = (&release.tag, release.changed(build)?);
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

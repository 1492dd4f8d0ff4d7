//! A plugin's earlier releases: their tags, and the changelog.

use std::path::{Path, PathBuf};

use super::{load::select, market::Build, paths, project::Project};
use crate::base::{RelPath, Result, Text, fs, git::Git, json::Json};

const CHANGELOG: &str = "CHANGELOG.md";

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
        let project = &build.project;
        let git = &self.git;
        // `claude plugin tag` makes the first form. It alone says which of many plugins is meant.
        let own = format!("{}--v", build.plugin().manifest.name);
        let mut patterns = Vec::new();
        if self.names.iter().any(|name| name.starts_with(&own)) {
            patterns.push(format!("{own}[0-9]*"));
        }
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
        let Some(manifest) = from_root(build.dir.join(paths::MANIFEST)) else { return Ok(None) };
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
    let project = &build.project;
    let source = &build.plugin().source;
    let released = &project.config.repository.released_paths;
    if released.iter().any(|path| place.starts_with(path.under(&project.root))) {
        return true;
    }
    let Some(path) = RelPath::between(&build.dir, place) else { return true };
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
    let mut dirs = vec![build.dir.clone()];
    // A marketplace's is not one plugin's.
    if build.dir == project.source {
        if project.source.starts_with(&project.root) {
            dirs.push(project.root.clone());
        }
        dirs.extend(Git::enclosing(&project.source).map(|git| git.root));
    }
    let found = dirs.iter().find(|dir| dir.join(CHANGELOG).exists());
    found.map(|dir| fs::confine(dir, &RelPath::known(CHANGELOG))).transpose()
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

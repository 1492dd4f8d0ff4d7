//! Which of a folder's files belong to the plugin.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock},
};

use globset::{GlobSet, GlobSetBuilder};
use ignore::gitignore::Gitignore;
use serde::Serialize;

use crate::{
    base::{Error, RelPath, Result, git::Git, pattern, words::is_listed},
    bundle::{config, paths, project::Project},
};

/// These three are names at the top of a plugin.
const TESTS: &str = "test tests __tests__ e2e evals";
const REPOSITORY: &str = ".github .gitlab .gitlab-ci.yml .circleci .buildkite .travis.yml .ci \
    azure-pipelines.yml Jenkinsfile .husky .githooks .pre-commit-config.yaml .gitignore .gitmodules \
    .devcontainer .vscode .idea .piton";
const OTHER_HOSTS: &str = ".agent .agents .amp .antigravity .claude .clinerules .codex .copilot \
    .cursor .factory .gemini .kiro .opencode .pi .qwen .roo .windsurf gemini-extension.json \
    opencode.json";
/// All that a project's `.claude/` has to give.
const TEAM_PARTS: &str = "skills agents commands rules";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Reason {
    Tests,
    Repository,
    OtherHost,
    OtherPlugin,
    Packages,
    Ignored,
    Excluded,
}

impl Reason {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Tests => "tests",
            Self::Repository => "the repository's own",
            Self::OtherHost => "another host's",
            Self::OtherPlugin => "another plugin",
            Self::Packages => "installed packages",
            Self::Ignored => "ignored by git",
            Self::Excluded => "named in `exclude`",
        }
    }

    /// Whether it gives way when the plugin refers to the file.
    pub(crate) fn is_a_guess(self) -> bool {
        matches!(self, Self::Tests | Self::Repository | Self::OtherHost | Self::OtherPlugin)
    }
}

/// Why a plugin's `path` is set aside by its name alone.
pub(crate) fn by_name(path: &str) -> Option<Reason> {
    let top = path.split('/').next().unwrap_or(path);
    let is_manifest_folder = top.starts_with('.') && top.ends_with("-plugin");
    match path {
        paths::CATALOGUE | config::FILE => Some(Reason::Repository),
        _ if top == ".claude-plugin" => None,
        _ if is_listed(TESTS, top) => Some(Reason::Tests),
        _ if is_listed(REPOSITORY, top) => Some(Reason::Repository),
        _ if is_listed(OTHER_HOSTS, top) || is_manifest_folder => Some(Reason::OtherHost),
        _ => None,
    }
}

/// A README or its like.
pub(crate) fn is_paper(path: &str) -> bool {
    let is_markdown = Path::new(path).extension().is_some_and(|it| it == "md");
    is_markdown && !path.contains('/') && !is_listed("SKILL.md GEMINI.md", path)
}

/// Globs from the source's folder. One that names a folder names all in it.
struct Globs<'a> {
    typed: Vec<&'a str>,
    set: GlobSet,
}

impl<'a> Globs<'a> {
    fn new(key: &str, globs: &'a [String]) -> Result<Self> {
        let fault = |cause: String| Error::unusable(format!("{}: `{key}`: {cause}", config::FILE));
        let typed: Vec<_> =
            globs.iter().map(|it| it.trim_start_matches("./").trim_matches('/')).collect();
        let mut set = GlobSetBuilder::new();
        for glob in &typed {
            set.add(pattern::parse(glob).map_err(fault)?);
        }
        Ok(Self { typed, set: set.build().map_err(|cause| fault(cause.to_string()))? })
    }

    fn cover(&self, path: &RelPath) -> bool {
        path.folders().chain([&**path]).any(|it| self.set.is_match(it))
    }

    fn may_reach_into(&self, folder: &RelPath) -> bool {
        let folder = format!("{folder}/");
        self.typed.iter().any(|glob| {
            let start = glob.split(['*', '?', '[', '{']).next().unwrap_or_default();
            start.starts_with(&folder) || folder.starts_with(start) && glob.contains('/')
        })
    }
}

/// What is known of a whole source, for each of its plugins to be read with.
pub(crate) struct Selection<'a> {
    pub project: &'a Project,
    plugins: &'a [&'a PathBuf],
    include: Globs<'a>,
    exclude: Globs<'a>,
    git: Option<Git>,
    /// By folder.
    ignore_files: Mutex<HashMap<PathBuf, Arc<Gitignore>>>,
    /// The files that are committed though a `.gitignore` names them.
    kept_by_git: OnceLock<BTreeSet<PathBuf>>,
}

/// The `.gitignore` files that bear on a folder, outermost first.
#[derive(Clone, Default)]
pub(crate) struct Ignores(Vec<Arc<Gitignore>>);

impl Ignores {
    pub(crate) fn name(&self, place: &Path, is_dir: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|file| file.matched(place, is_dir));
        verdicts.find(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
    }
}

impl<'a> Selection<'a> {
    pub(crate) fn new(project: &'a Project, plugins: &'a [&'a PathBuf]) -> Result<Self> {
        Ok(Self {
            project,
            plugins,
            include: Globs::new("include", &project.config.include)?,
            exclude: Globs::new("exclude", &project.config.exclude)?,
            git: Git::enclosing(&project.source),
            ignore_files: Mutex::default(),
            kept_by_git: OnceLock::new(),
        })
    }

    /// `above`, and the file in `dir`.
    pub(crate) fn with_ignores_in(&self, above: &Ignores, dir: &Path) -> Ignores {
        let mut known = self.ignore_files.lock().expect("nothing panics while it is held");
        // Git passes over a line that it cannot read, too.
        let read = || Arc::new(Gitignore::new(dir.join(".gitignore")).0);
        let file = known.entry(dir.to_owned()).or_insert_with(read).clone();
        Ignores(above.0.iter().cloned().chain([file]).filter(|it| !it.is_empty()).collect())
    }

    /// Those above `dir`, up to the repository's root. None if they ignore `dir` itself, which is
    /// then no part of that repository.
    pub(crate) fn ignores_above(&self, dir: &Path) -> Ignores {
        let top = self.git.as_ref().map_or(&self.project.source, |git| &git.root);
        let way: Vec<_> = dir.ancestors().take_while(|it| it.starts_with(top)).collect();
        let mut ignores = Ignores::default();
        for step in way.windows(2).rev() {
            ignores = self.with_ignores_in(&ignores, step[1]);
            if ignores.name(step[0], true) {
                return Ignores::default();
            }
        }
        ignores
    }

    /// Whether git tracks the ignored `place`, or a file in it.
    pub(crate) fn is_committed(&self, place: &Path) -> bool {
        let list = || {
            let git = Git::within(&self.project.source)?;
            let command =
                ["ls-files", "-z", "--cached", "--ignored", "--exclude-per-directory=.gitignore"];
            Some(git.paths(&command).ok()?.iter().map(|path| git.root.join(path)).collect())
        };
        let kept = self.kept_by_git.get_or_init(|| list().unwrap_or_default());
        kept.range(place.to_owned()..).next().is_some_and(|it| it.starts_with(place))
    }

    fn is_named(&self, globs: &Globs, place: &Path) -> bool {
        !globs.typed.is_empty()
            && RelPath::between(&self.project.source, place).is_some_and(|it| globs.cover(&it))
    }

    pub(crate) fn is_included(&self, place: &Path) -> bool {
        self.is_named(&self.include, place)
    }

    pub(crate) fn is_excluded(&self, place: &Path) -> bool {
        self.is_named(&self.exclude, place)
    }

    pub(crate) fn may_include_from(&self, folder: &Path) -> bool {
        RelPath::between(&self.project.source, folder)
            .is_some_and(|it| self.include.may_reach_into(&it))
    }

    /// The folders of the marketplace's other plugins that lie inside `dir`.
    pub(crate) fn plugins_inside(&self, dir: &Path) -> Vec<RelPath> {
        let longer = self.plugins.iter().filter(|it| it.as_os_str().len() > dir.as_os_str().len());
        longer.filter_map(|it| RelPath::between(dir, it)).collect()
    }

    /// Like [`by_name`], for this kind of source.
    pub(crate) fn set_aside(&self, path: &RelPath) -> Option<Reason> {
        if self.project.team().is_none() {
            return by_name(path);
        }
        let top = path.split('/').next().unwrap_or(path);
        (!is_listed(TEAM_PARTS, top)).then_some(Reason::Repository)
    }
}

//! The files under some paths that no commit holds and no tool makes again.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    env,
    path::{Path, PathBuf},
};

use super::git::history;
use crate::{
    base::{
        fs, git::Git, git_status::Kind, log, rel_path::stem_and_ending, root::PITON, secret,
        words::is_listed,
    },
    ecosystem::remade,
    guard::Guard,
};

const DATABASES: &str = "db db3 sqlite sqlite3 duckdb mdb rdb tfstate";
const SYSTEM_CACHES: [&str; 3] = ["/var/lib/apt/lists", "/var/cache", "/var/tmp"];
/// What holds the history in a `.git` folder.
const HISTORY: &str = "objects refs reftable packed-refs logs modules worktrees HEAD";
/// A folder with more entries than this is not looked through, and counts as work.
const MOST_ENTRIES: usize = 100_000;
/// With more paths than this, git is asked about the whole checkout.
const MOST_NAMED: usize = 200;

/// What git knows of a file, from the most to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// The index has it as it is.
    Staged,
    Edited,
    Untracked,
    Ignored,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Work {
    pub path: PathBuf,
    pub standing: Standing,
}

/// `path` with the links in its folder followed. Removing a link leaves its target.
pub(super) fn real_place(path: &Path) -> PathBuf {
    let parts = path.parent().zip(path.file_name());
    let resolved = parts.and_then(|(dir, name)| Some(fs::resolve(dir).ok()?.join(name)));
    resolved.unwrap_or_else(|| path.to_owned())
}

pub(super) fn is_database(file: &Path) -> bool {
    is_listed(DATABASES, stem_and_ending(&file.to_string_lossy()).1)
}

/// What `git status` shows under `paths`, or of the whole checkout. `None` if git refuses.
pub(super) fn uncommitted(git: &Git, paths: &[&str]) -> Option<Vec<Work>> {
    let status = git.status_with(&[&["--untracked-files=all", "--"], paths].concat());
    let status = log::ok("ask git what is uncommitted", status)?;
    let mut found = Vec::new();
    for (at, entry) in status.entries.iter().enumerate() {
        let standing = match entry.kind {
            Kind::Changed if status.staged.binary_search(&at).is_ok() => Standing::Staged,
            Kind::Changed => Standing::Edited,
            Kind::Untracked => Standing::Untracked,
            Kind::Deleted | Kind::Ignored => continue,
        };
        let path = git.root.join(&entry.path);
        if path.is_file() && !remade::is_lock_file(&path) {
            found.push(Work { path, standing });
        }
    }
    Some(found)
}

impl Guard<'_> {
    /// `paths` are [real places](real_place). The session's own files are among the result.
    pub(super) fn unsaved(&self, paths: &[PathBuf]) -> Vec<Work> {
        let mut survey = Survey::default();
        let mut by_top = BTreeMap::<PathBuf, Vec<&Path>>::new();
        for path in paths {
            let enclosing = path.parent().and_then(Git::enclosing).map(|git| git.root);
            let root = self.space.root.dir();
            let top = enclosing.or_else(|| path.starts_with(root).then(|| root.to_owned()));
            let mut folders = path.ancestors().take_while(|dir| Some(*dir) != top.as_deref());
            if path.is_symlink() || folders.any(remade::is_tools_folder) {
                continue;
            }
            match top {
                Some(top) if path.exists() => by_top.entry(top).or_default().push(path),
                Some(_) => {}
                None => survey.outside(path, root),
            }
        }
        by_top.into_iter().for_each(|(top, paths)| survey.project(Git { root: top }, &paths));
        survey.found
    }
}

pub(super) fn is_disposable_place(path: &Path) -> bool {
    let home = env::home_dir().unwrap_or_default();
    let is_temporary = |dir: PathBuf| {
        let dir = fs::resolve(&dir).unwrap_or(dir);
        path.starts_with(&dir) && (dir.starts_with(&home) || !path.starts_with(&home))
    };
    [env::temp_dir(), "/tmp".into()].into_iter().any(is_temporary)
        || SYSTEM_CACHES.iter().any(|dir| path.starts_with(real_place(dir.as_ref())))
        || path.starts_with("/dev")
        || path.iter().any(|name| name == "Caches")
        || path.strip_prefix(&home).is_ok_and(remade::is_in_store)
}

#[derive(Default)]
struct Survey {
    found: Vec<Work>,
    seen: usize,
    /// For each folder, what its package says that it builds.
    declared: HashMap<PathBuf, Vec<PathBuf>>,
}

/// What git says of the files in a project.
struct Listing {
    git: Git,
    tracked: BTreeSet<PathBuf>,
    /// `None` without git's word, when every file counts as untracked.
    untracked: Option<BTreeSet<PathBuf>>,
}

impl Survey {
    fn add(&mut self, path: &Path, standing: Standing) {
        self.found.push(Work { path: path.to_owned(), standing });
    }

    /// Outside every project, only caches and temporary folders are free to go.
    fn outside(&mut self, path: &Path, root: &Path) {
        let common_dir = |dir: &Path| Git { root: dir.to_owned() }.common_dir();
        let is_disposable = is_disposable_place(path);
        if Git::starts_at(path) && common_dir(path) == common_dir(root) {
            self.checkout(path);
        } else if !is_disposable && path.is_dir() {
            self.walk(path, &mut |survey, it| survey.add(it, Standing::Ignored));
        } else if !is_disposable {
            self.add(path, Standing::Ignored);
        }
    }

    /// A submodule, worktree or clone that goes as a whole.
    fn checkout(&mut self, dir: &Path) {
        let git = Git { root: dir.to_owned() };
        let holds_history = git.common_dir().starts_with(dir);
        if holds_history && history::has_unpushed(&git) {
            self.add(&dir.join(".git"), Standing::Ignored);
        }
        let names = fs::names_in(dir).unwrap_or_default().into_iter().filter(|it| it != ".git");
        let inside: Vec<_> = names.map(|name| dir.join(name)).collect();
        self.project(git, &Vec::from_iter(inside.iter().map(PathBuf::as_path)));
    }

    fn project(&mut self, git: Git, paths: &[&Path]) {
        let (in_git, paths): (Vec<&Path>, Vec<&Path>) =
            paths.iter().partition(|path| path.starts_with(git.root.join(".git")));
        for path in in_git {
            let part = path.iter().nth(git.root.iter().count() + 1);
            let is_history = part.is_none_or(|it| is_listed(HISTORY, &it.to_string_lossy()));
            if is_history && !remade::is_leaving(path) {
                self.add(path, Standing::Ignored);
            }
        }
        if paths.is_empty() {
            return;
        }
        let listing = self.list(git, &paths);
        for path in paths {
            self.walk(path, &mut |survey, it| match it.file_name() {
                Some(name) if name == ".git" => survey.checkout(it.parent().unwrap_or(it)),
                _ => survey.file(it, &listing),
            });
        }
    }

    /// Also notes the tracked files that have changed.
    fn list(&mut self, git: Git, paths: &[&Path]) -> Listing {
        let mut listing = Listing { git, tracked: BTreeSet::new(), untracked: None };
        let git = &listing.git;
        let named = paths.iter().map(|path| path.to_str()).collect::<Option<Vec<_>>>();
        let named = named.filter(|it| it.len() <= MOST_NAMED).unwrap_or_default();
        let Some(work) = Git::starts_at(&git.root).then(|| uncommitted(git, &named)).flatten()
        else {
            return listing;
        };
        let (changed, untracked): (Vec<_>, Vec<_>) =
            work.into_iter().partition(|it| it.standing <= Standing::Edited);
        self.found.extend(changed);
        listing.untracked = Some(untracked.into_iter().map(|it| it.path).collect());
        // The folders around the paths show whether they hold sources.
        let tops = named
            .iter()
            .filter_map(|it| Path::new(it).strip_prefix(&git.root).ok()?.iter().next()?.to_str());
        let query: Vec<_> = ["ls-files", "-z", "-v", "--"].into_iter().chain(tops).collect();
        for line in git.paths(&query).unwrap_or_default() {
            let (tag, name) = line.split_once(' ').unwrap_or_default();
            let path = git.root.join(name);
            // `git status` passes over a file that is marked as unchanged.
            let differs = || {
                git.run(&["hash-object", "--", name]).ok()
                    != git.run(&["rev-parse", &format!(":0:{name}")]).ok()
            };
            let is_marked = tag != "H" && tag != "M";
            if is_marked
                && paths.iter().any(|it| path.starts_with(it))
                && path.is_file()
                && differs()
            {
                self.add(&path, Standing::Edited);
            }
            listing.tracked.insert(path);
        }
        listing
    }

    /// Hands `visit` each file, and the `.git` of each checkout in place of its files.
    fn walk(&mut self, path: &Path, visit: &mut dyn FnMut(&mut Self, &Path)) {
        let mut pending = vec![path.to_owned()];
        while let Some(next) = pending.pop() {
            self.seen += 1;
            match next.symlink_metadata() {
                _ if self.seen > MOST_ENTRIES => return self.add(path, Standing::Ignored),
                Ok(it) if it.is_file() => visit(self, &next),
                Ok(it) if it.is_dir() && Git::starts_at(&next) => visit(self, &next.join(".git")),
                Ok(it) if it.is_dir() && !remade::is_tools_folder(&next) => {
                    let names = fs::names_in(&next).unwrap_or_default();
                    pending.extend(names.iter().rev().map(|name| next.join(name)));
                }
                _ => {}
            }
        }
    }

    fn file(&mut self, file: &Path, listing: &Listing) {
        if listing.tracked.contains(file) {
            return;
        }
        let standing = match &listing.untracked {
            Some(untracked) if !untracked.contains(file) => Standing::Ignored,
            _ => Standing::Untracked,
        };
        let is_made_again = match secret::at(file) {
            Some(_) => false,
            None if remade::is_leaving(file) || remade::is_lock_file(file) => true,
            None => !is_database(file) && self.is_built(file, standing, listing),
        };
        if !is_made_again {
            self.add(file, standing);
        }
    }

    fn is_built(&mut self, file: &Path, standing: Standing, listing: &Listing) -> bool {
        let mut folders =
            file.ancestors().skip(1).take_while(|it| it.starts_with(&listing.git.root));
        // A folder where git tracks files is for sources, whatever its name.
        let is_output = |dir: &Path| {
            let next_tracked = listing.tracked.range(dir.to_owned()..).next();
            let has_sources = next_tracked.is_some_and(|it| it.starts_with(dir));
            dir != listing.git.root
                && (remade::is_usual_output(dir) || dir.ends_with(format!("{PITON}/local")))
                && (standing == Standing::Ignored || !has_sources)
        };
        if folders.clone().any(is_output) {
            return true;
        }
        let mut is_declared_in = |dir: &Path| {
            let outputs = self.declared.entry(dir.to_owned());
            outputs
                .or_insert_with(|| remade::declared_outputs(dir))
                .iter()
                .any(|it| file.starts_with(it))
        };
        standing == Standing::Ignored
            && (folders.any(&mut is_declared_in) || remade::is_product(file))
    }
}

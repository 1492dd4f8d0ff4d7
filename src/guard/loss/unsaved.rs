//! The files under some paths that no commit holds and no tool makes again.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    env,
    fs::FileType,
    path::{Path, PathBuf},
};

use super::git::history;
use crate::{
    base::{
        fs, git::Git, git_status::Kind, log, parallel, rel_path::stem_and_ending, root::PITON,
        secret, words::is_listed,
    },
    ecosystem::remade,
    guard::Guard,
};

const DATABASES: &str = "db db3 sqlite sqlite3 duckdb mdb rdb tfstate";
const SYSTEM_CACHES: [&str; 3] = ["/var/lib/apt/lists", "/var/cache", "/var/tmp"];
/// What holds the history in a `.git` folder.
const HISTORY: &str = "objects refs reftable packed-refs logs modules worktrees HEAD";
/// A folder with more entries than this is not looked through, and counts as work.
const MOST_ENTRIES: usize = 500_000;
/// The same, for files that are work.
const MOST_FOUND: usize = 50_000;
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
    fs::Folders::default().place_of(path)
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
        let root = self.space.root.dir();
        let mut homes = HashMap::new();
        let mut by_top = BTreeMap::<PathBuf, Vec<Entry>>::new();
        for path in paths {
            let folder = path.parent().unwrap_or(path);
            let home =
                match homes.entry(folder.as_os_str()).or_insert_with(|| Home::of(folder, root)) {
                    Home::Outside if path == root => &Home::Project(root.to_owned()),
                    home => &*home,
                };
            let kind = path.symlink_metadata().ok().map(|it| it.file_type());
            let is_free = kind.is_some_and(|it| {
                it.is_symlink() || it.is_dir() && path != root && remade::is_tools_folder(path)
            });
            match (home, kind) {
                _ if is_free => {}
                (Home::Project(top), Some(kind)) => {
                    by_top.entry(top.clone()).or_default().push(Entry { path, kind });
                }
                (Home::Outside, None) if remade::is_tools_folder(path) => {}
                (Home::Outside, _) => survey.outside(path, root),
                (Home::ToolsFolder | Home::Project(_), _) => {}
            }
        }
        for (top, entries) in by_top {
            survey.project(Git { root: top }, &entries);
        }
        survey.found
    }
}

/// What a folder belongs to.
enum Home {
    /// With its top.
    Project(PathBuf),
    ToolsFolder,
    Outside,
}

impl Home {
    fn of(folder: &Path, root: &Path) -> Self {
        let enclosing = Git::enclosing(folder).map(|git| git.root);
        let top = enclosing.or_else(|| folder.starts_with(root).then(|| root.to_owned()));
        let mut folders = folder.ancestors().take_while(|dir| Some(*dir) != top.as_deref());
        if folders.any(remade::is_tools_folder) {
            return Self::ToolsFolder;
        }
        top.map_or(Self::Outside, Self::Project)
    }
}

/// Something that is on the disk.
#[derive(Clone, Copy)]
struct Entry<'p> {
    path: &'p Path,
    kind: FileType,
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
    /// From the top, in order.
    tracked: Vec<String>,
    /// `None` where git does not answer, when every file counts as untracked.
    untracked: Option<BTreeSet<PathBuf>>,
}

impl Listing {
    fn name_of(&self, path: &Path) -> String {
        fs::slashed(path.strip_prefix(&self.git.root).unwrap_or(path))
    }

    fn tracks(&self, file: &Path) -> bool {
        self.tracked.binary_search(&self.name_of(file)).is_ok()
    }

    fn tracks_some_of(&self, dir: &Path) -> bool {
        let start = self.name_of(dir) + "/";
        let next = self.tracked.get(self.tracked.partition_point(|it| *it < start));
        next.is_some_and(|it| it.starts_with(&start))
    }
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
        } else if !is_disposable
            && let Some(metadata) = path.metadata().ok().filter(|it| it.is_dir())
        {
            self.walk(Entry { path, kind: metadata.file_type() }, &mut |survey, it| {
                survey.add(it, Standing::Ignored);
            });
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
        let inside = fs::entries_in(dir).into_iter().filter(|(name, _)| name != ".git");
        let inside: Vec<_> = inside.map(|(name, kind)| (dir.join(name), kind)).collect();
        let entries: Vec<_> =
            inside.iter().map(|(path, kind)| Entry { path, kind: *kind }).collect();
        self.project(git, &entries);
    }

    fn project(&mut self, git: Git, entries: &[Entry]) {
        let own_dir = git.root.join(".git");
        let (in_git, entries): (Vec<Entry>, Vec<Entry>) =
            entries.iter().partition(|it| it.path.starts_with(&own_dir));
        for Entry { path, .. } in in_git {
            let part = path.iter().nth(own_dir.iter().count());
            let is_history = part.is_none_or(|it| is_listed(HISTORY, &it.to_string_lossy()));
            if is_history && !remade::is_leaving(path) {
                self.add(path, Standing::Ignored);
            }
        }
        if entries.is_empty() {
            return;
        }
        let listing = self.list(git, &entries);
        for entry in entries {
            self.walk(entry, &mut |survey, it| match it.file_name() {
                Some(name) if name == ".git" => survey.checkout(it.parent().unwrap_or(it)),
                _ => survey.file(it, &listing),
            });
        }
    }

    /// Also notes the tracked files that have changed.
    fn list(&mut self, git: Git, entries: &[Entry]) -> Listing {
        let mut listing = Listing { git, tracked: Vec::new(), untracked: None };
        let git = &listing.git;
        if !Git::starts_at(&git.root) {
            return listing;
        }
        let named = entries.iter().map(|it| it.path.to_str()).collect::<Option<Vec<_>>>();
        let named = named.filter(|it| it.len() <= MOST_NAMED).unwrap_or_default();
        // The folders around the paths show whether they hold sources.
        let tops = named
            .iter()
            .filter_map(|it| Path::new(it).strip_prefix(&git.root).ok()?.iter().next()?.to_str());
        let query: Vec<_> = ["ls-files", "-z", "-v", "--"].into_iter().chain(tops).collect();
        let (work, lines) = parallel::join(|| uncommitted(git, &named), || git.paths(&query));
        let Some(work) = work else { return listing };
        let (changed, untracked): (Vec<_>, Vec<_>) =
            work.into_iter().partition(|it| it.standing <= Standing::Edited);
        self.found.extend(changed);
        listing.untracked = Some(untracked.into_iter().map(|it| it.path).collect());
        listing.tracked = lines.unwrap_or_default();
        for name in &mut listing.tracked {
            // `git status` passes over a file that is marked as unchanged.
            let is_marked = !name.starts_with(['H', 'M']);
            name.drain(.."H ".len());
            if is_marked {
                let path = git.root.join(&name);
                let is_named = entries.iter().any(|it| path.starts_with(it.path));
                if is_named && path.is_file() && differs_from_index(git, name) {
                    self.add(&path, Standing::Edited);
                }
            }
        }
        listing.tracked.sort_unstable();
        listing
    }

    /// Hands `visit` each file, and the `.git` of each checkout in place of its files.
    fn walk(&mut self, start: Entry, visit: &mut dyn FnMut(&mut Self, &Path)) {
        let mut pending = vec![(start.path.to_owned(), start.kind)];
        while let Some((path, kind)) = pending.pop() {
            self.seen += 1;
            if self.seen > MOST_ENTRIES || self.found.len() > MOST_FOUND {
                return self.add(start.path, Standing::Ignored);
            } else if kind.is_file() {
                visit(self, &path);
            } else if kind.is_dir() && Git::starts_at(&path) {
                visit(self, &path.join(".git"));
            } else if kind.is_dir() && !remade::is_tools_folder(&path) {
                let inside = fs::entries_in(&path).into_iter().rev();
                pending.extend(inside.map(|(name, kind)| (path.join(name), kind)));
            }
        }
    }

    fn file(&mut self, file: &Path, listing: &Listing) {
        if listing.tracks(file) {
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
            dir != listing.git.root
                && (remade::is_usual_output(dir) || dir.ends_with(format!("{PITON}/local")))
                && (standing == Standing::Ignored || !listing.tracks_some_of(dir))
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

fn differs_from_index(git: &Git, name: &str) -> bool {
    git.run(&["hash-object", "--", name]).ok()
        != git.run(&["rev-parse", &format!(":0:{name}")]).ok()
}

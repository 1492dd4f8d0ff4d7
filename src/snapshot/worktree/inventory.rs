//! Every file that a worktree started with. Git's status would not do: it leaves out what is
//! ignored, and whatever git was told not to look at.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    thread,
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

use crate::{
    base::{
        Error, RelPath, Result,
        blob::BlobId,
        fs::{self, Mode},
        git::Git,
        log,
        rel_path::stem_and_ending,
        root::{PITON, Root},
    },
    snapshot::{
        disk::{Class, Entry, Survey},
        routes::Routes,
        store::{self, Before},
        tree::{self, Changes, Tree},
        version::Version,
    },
};

/// In the worktree's own folder inside git.
const FILE: &str = "piton-inventory.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Inventory {
    /// By their paths from the top of the repository, which need not be a [`RelPath`].
    files: BTreeMap<String, Noted>,
    /// The repositories inside, each with the lines of its `git show-ref`.
    pub repositories: BTreeMap<String, BTreeSet<String>>,
    tree: Tree,
    pub taken: SystemTime,
}

#[derive(Serialize, Deserialize)]
struct Noted {
    own_mark: BlobId,
    projects_mark: Option<BlobId>,
    is_ignored: bool,
    /// For Piton's own files, which a tree leaves out.
    kept: Option<Version>,
}

/// What the worktree holds that it did not start with.
#[derive(Default)]
pub(super) struct Touched {
    /// Written or removed.
    pub files: BTreeMap<RelPath, Class>,
    /// What a merge cannot carry, each with the reason.
    pub strays: Vec<String>,
    pub changes: Changes,
}

fn mark_of(path: &Path) -> Option<BlobId> {
    path.symlink_metadata().ok().filter(|it| !it.is_dir()).map(|it| tree::mark(&it))
}

fn name_of(top: &Path, path: &Path) -> String {
    let names = path.strip_prefix(top).unwrap_or(path).iter();
    names.map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// Its files and its folders. Installed packages can be had again.
fn split(survey: &Survey) -> (Vec<&Entry>, Vec<&Entry>) {
    let entries = survey.entries.iter().skip(1).filter(|it| it.class != Class::Package);
    entries.partition(|it| !it.metadata.is_dir())
}

pub(super) fn is_pitons(file: &str) -> bool {
    file.split('/').any(|name| name == PITON)
}

pub(super) fn refs_of(repository: &Path) -> BTreeSet<String> {
    // Git fails when there are none.
    let listed = Git { root: repository.to_owned() }.run(&["show-ref", "--head"]);
    listed.unwrap_or_default().lines().map(str::to_owned).collect()
}

impl Inventory {
    fn file(top: &Path) -> PathBuf {
        Git { root: top.to_owned() }.own_dir().join(FILE)
    }

    /// `project` is the survey that the worktree was just filled from.
    pub(super) fn take(project: &Survey, routes: &Routes) -> Result<()> {
        let top = Root::find(routes.top())?;
        let survey = Survey::of(routes.top())?;
        let marks = project.entries.iter().filter(|it| it.class != Class::Package);
        let mut marks: BTreeMap<_, _> = marks
            .filter_map(|it| Some((routes.path(&it.path)?, tree::mark(&it.metadata))))
            .collect();
        let (files, folders) = split(&survey);
        let note = |entry: &Entry| {
            let name = name_of(top.dir(), &entry.path);
            let noted = Noted {
                own_mark: tree::mark(&entry.metadata),
                projects_mark: marks.remove(&entry.path),
                is_ignored: matches!(entry.class, Class::Ignored | Class::Bulky),
                kept: keep_if_edited_by_hand(&top, &name),
            };
            (name, noted)
        };
        let inner = folders.into_iter().filter(|it| Git::starts_at(&it.path));
        let inventory = Self {
            files: files.into_iter().map(note).collect(),
            repositories: inner
                .map(|it| (name_of(top.dir(), &it.path), refs_of(&it.path)))
                .collect(),
            tree: Tree::take(&top)?,
            taken: SystemTime::now(),
        };
        store::keep(&top, &inventory.tree);
        // Any later write must get a later time.
        thread::sleep(fs::TICK);
        let bytes = serde_json::to_vec(&inventory).expect("keys are text");
        fs::write(&Self::file(top.dir()), &bytes, Mode::Plain)
    }

    pub(super) fn load(top: &Root) -> Result<Self> {
        let bytes = fs::read_if_exists(&Self::file(top.dir()))?.unwrap_or_default();
        serde_json::from_slice(&bytes).map_err(|_| {
            Error::refused(format!("what {} started with is not known", top.dir().display()))
                .help("copy its work into the project by hand")
        })
    }

    pub(super) fn touched(&self, top: &Root) -> Result<Touched> {
        let survey = Survey::of(top.dir())?;
        let mut touched = Touched::default();
        let (files, _) = split(&survey);
        let class = |it: &Noted| if it.is_ignored { Class::Ignored } else { Class::Tracked };
        let mut all: BTreeMap<_, _> =
            self.files.iter().map(|(name, noted)| (name.clone(), class(noted))).collect();
        for entry in files {
            let name = name_of(top.dir(), &entry.path);
            if entry.path.to_str().is_none() && !all.contains_key(&name) {
                touched.strays.push(format!("{name} (its name is not UTF-8)"));
            }
            // A file that was work at the start stays so, whatever is ignored now.
            if all.get(&name) != Some(&Class::Tracked) {
                all.insert(name, entry.class);
            }
        }
        for (name, class) in all {
            let then = self.files.get(&name).map(|it| &it.own_mark);
            if mark_of(&top.dir().join(&name)).as_ref() == then {
                continue;
            }
            match RelPath::new(&name) {
                Some(file) => _ = touched.files.insert(file, class),
                None => touched.strays.push(format!("{name} (not every system allows its name)")),
            }
        }
        touched.strays.extend(self.stray_folders(top.dir(), &survey)?);
        touched.changes = self.tree.changes_to(&Tree::take(top)?, top.dir());
        Ok(touched)
    }

    fn stray_folders(&self, top: &Path, survey: &Survey) -> Result<Vec<String>> {
        let mut strays = Vec::new();
        let (_, folders) = split(survey);
        let mut bulky = Vec::<&Path>::new();
        for folder in folders {
            let name = name_of(top, &folder.path);
            if Git::starts_at(&folder.path) && !self.repositories.contains_key(&name) {
                strays.push(format!("{name} (a new git repository)"));
            }
            let is_outermost = !bulky.iter().any(|it| folder.path.starts_with(it));
            if survey.is_partial && folder.class == Class::Bulky && is_outermost {
                strays.push(format!("{name} (ignored, and too large to list)"));
                bulky.push(&folder.path);
            }
        }
        // A survey passes over these.
        let listed = Git { root: top.to_owned() }.run(&["worktree", "list", "--porcelain"])?;
        let worktrees = listed.lines().filter_map(|it| it.strip_prefix("worktree ")).map(Path::new);
        let inside = worktrees.filter(|it| it.starts_with(top) && *it != top && it.exists());
        strays.extend(inside.map(|it| format!("{} (another worktree)", name_of(top, it))));
        Ok(strays)
    }

    /// Whether nothing has written to the project's `file` since the start.
    pub(super) fn is_untouched_in(&self, project: &Path, file: &RelPath) -> bool {
        let then = self.files.get(&**file).and_then(|it| it.projects_mark.as_ref());
        mark_of(&file.under(project)).as_ref() == then
    }

    /// What `file` held at the start.
    pub(super) fn base(&self, top: &Root, touched: &Touched, file: &RelPath) -> Before {
        let Some(noted) = self.files.get(&**file) else { return Before::Absent };
        let changed = touched.changes.get(file).and_then(|it| it.before.as_ref());
        let base = match noted.kept.as_ref().or(changed) {
            Some(version) => store::get(top, file, Some(version)),
            None if is_pitons(file) => Before::Unknown,
            None => self.tree.content(top, file),
        };
        if base == Before::Absent { Before::Unknown } else { base }
    }
}

/// Events and archives never change, and are many.
fn keep_if_edited_by_hand(top: &Root, file: &str) -> Option<Version> {
    if !is_pitons(file) || stem_and_ending(file).1 == "json" {
        return None;
    }
    let bytes = fs::read_bounded(&top.dir().join(file)).ok()?;
    log::ok("keep a file", store::put(top, &bytes))
}

//! What a project would hold with a worktree's work in it, and putting that in place.

use std::{
    collections::BTreeSet,
    fs::{self as disk, File},
    io::ErrorKind::NotFound,
    path::{Path, PathBuf},
};

use super::{
    Worktree,
    inventory::{self, Inventory, Touched},
    three_way::{self, Conflict},
};
use crate::{
    base::{Error, RelPath, Result, fs, git::Git, log, root::Root, scratch::Scratch},
    snapshot::{
        copy::Copy,
        disk::{Class, top_of},
        routes::Routes,
        store::Before,
        version::{self, Content, Contents, Form},
    },
};

/// Every path is from the top of the repository.
pub(crate) struct Merge {
    work: Contents,
    /// The ignored files that the project lacks.
    extras: Contents,
    /// Ignored too, but the project has its own, which nothing could bring back. Or very large.
    pub left_out: Vec<RelPath>,
    pub conflicts: Vec<RelPath>,
    /// What the project held when this was worked out.
    present: Contents,
    project: PathBuf,
    own: Root,
    inventory: Inventory,
    touched: Touched,
}

impl Merge {
    /// Nothing is written. The files that `declared` names one by one are work, even if git ignores
    /// them. One of Piton's own is removed only if it `has_moved` to one of the files written.
    pub(crate) fn of(
        worktree: &Worktree,
        root: &Root,
        declared: &[RelPath],
        has_moved: fn(&str, &[RelPath]) -> bool,
    ) -> Result<Self> {
        let own = worktree.top()?;
        let inventory = Inventory::load(&own)?;
        let mut merge = Self {
            work: Contents::new(),
            extras: Contents::new(),
            left_out: Vec::new(),
            conflicts: Vec::new(),
            present: Contents::new(),
            project: top_of(root),
            touched: inventory.touched(&own)?,
            own,
            inventory,
        };
        let (written, removed): (Vec<_>, Vec<_>) = merge
            .touched
            .files
            .keys()
            .cloned()
            .partition(|file| file.under(merge.own.dir()).symlink_metadata().is_ok());
        // A `git clean` in the worktree must not take the project's records along.
        for file in removed.iter().filter(|it| inventory::is_pitons(it) && !has_moved(it, &written))
        {
            merge.touched.files.remove(file);
        }
        for (file, class) in merge.touched.files.clone() {
            let in_project = RelPath::between(root.dir(), &file.under(&merge.project));
            let is_work = matches!(class, Class::Tracked | Class::Untracked)
                || inventory::is_pitons(&file)
                || in_project.is_some_and(|it| declared.contains(&it));
            if is_work { merge.add_work(file, class) } else { merge.add_ignored(file, class) }
        }
        Ok(merge)
    }

    /// Those that it writes or removes.
    pub(crate) fn files(&self) -> impl Iterator<Item = &RelPath> {
        self.work.keys()
    }

    /// Whether both would write the same, Piton's own files and ignored ones aside.
    pub(crate) fn has_the_code_of(&self, other: &Self) -> bool {
        let is_code = |(file, _): &(&RelPath, _)| !inventory::is_pitons(file);
        self.work.iter().filter(is_code).eq(other.work.iter().filter(is_code))
    }

    /// What no merge can carry, each with the reason.
    pub(crate) fn strays(&self) -> &[String] {
        &self.touched.strays
    }

    /// The worktree's file. As in any copy, links and ignored text lead to the copy, and now back.
    fn theirs(&self, file: &RelPath, class: Class) -> Option<Content> {
        let mut content = Content::read(&file.under(self.own.dir()))?;
        if content.form == Form::Link || class == Class::Ignored && !content.bytes.contains(&0) {
            let back = Routes(vec![(self.own.dir().to_owned(), self.project.clone())]);
            content.bytes = back.text(&content.bytes).map_or(content.bytes, Into::into);
        }
        Some(content)
    }

    fn add_work(&mut self, file: RelPath, class: Class) {
        let ours = Content::read(&file.under(&self.project));
        let theirs = self.theirs(&file, class);
        let is_unreadable = |content: &Option<Content>, top: &Path| {
            content.is_none() && file.under(top).symlink_metadata().is_ok_and(|it| !it.is_dir())
        };
        let merged =
            if is_unreadable(&ours, &self.project) || is_unreadable(&theirs, self.own.dir()) {
                Err(Conflict)
            } else if ours == theirs || self.inventory.is_untouched_in(&self.project, &file) {
                Ok(theirs)
            } else {
                let base = self.inventory.base(&self.own, &self.touched, &file);
                three_way::merge(&file, ours.as_ref(), base, theirs.as_ref())
            };
        match merged {
            Ok(None) if ours.is_some() && self.is_the_only_copy(&file) => self.conflicts.push(file),
            Ok(merged) if merged == ours => {}
            Ok(merged) => {
                self.present.insert(file.clone(), ours);
                self.work.insert(file, merged);
            }
            Err(Conflict) => self.conflicts.push(file),
        }
    }

    /// Such as a secret or a very large file that was never committed.
    fn is_the_only_copy(&self, file: &RelPath) -> bool {
        !inventory::is_pitons(file)
            && self.inventory.base(&self.own, &self.touched, file) == Before::Unknown
    }

    fn add_ignored(&mut self, file: RelPath, class: Class) {
        let place = file.under(&self.project);
        let is_free = matches!(place.symlink_metadata(), Err(it) if it.kind() == NotFound);
        if class == Class::Bulky {
            return self.left_out.push(file);
        }
        match self.theirs(&file, class) {
            None if !file.under(self.own.dir()).is_file() => {}
            Some(theirs) if is_free => _ = self.extras.insert(file, Some(theirs)),
            Some(theirs) if Content::read(&place).as_ref() == Some(&theirs) => {}
            _ => self.left_out.push(file),
        }
    }

    /// The project with the merge made, to try it in.
    pub(crate) fn in_a_copy<'r>(&self, root: &'r Root) -> Result<Copy<'r>> {
        let copy = Copy::of(root)?;
        let mut extras = self.extras.clone();
        for content in extras.values_mut().flatten().filter(|it| !it.bytes.contains(&0)) {
            content.bytes =
                copy.routes.text(&content.bytes).map_or(content.bytes.clone(), Into::into);
        }
        self.put_extras(copy.routes.top(), &extras)?;
        version::put(copy.routes.top(), &self.work).map(|()| copy)
    }

    /// Stopped at any point, it has lost nothing, and a new merge does the rest.
    pub(crate) fn apply(&self) -> Result<()> {
        self.put_extras(&self.project, &self.extras)?;
        let mut files = Vec::from_iter(&self.work);
        // The record of work must never arrive without it. A removal may make room for a file, but
        // a plan's folder must outlast the arrival of its archive.
        files.sort_by_key(|(file, content)| {
            let is_record = inventory::is_pitons(file);
            (is_record, is_record == content.is_none())
        });
        for (file, content) in files {
            let ours = Content::read(&file.under(&self.project));
            if self.present.get(file) != Some(&ours) {
                return Err(Error::refused(format!(
                    "{file} was edited just now, so only a part of the work is merged"
                ))
                .help("merge again"));
            }
            version::put(&self.project, &Contents::from([(file.clone(), content.clone())]))?;
            if ours.is_none() {
                self.keep_permissions(file, &self.project)?;
            }
        }
        Ok(())
    }

    fn put_extras(&self, top: &Path, extras: &Contents) -> Result<()> {
        version::put(top, extras)?;
        let files =
            extras.iter().filter(|(_, it)| it.as_ref().is_some_and(|it| it.form != Form::Link));
        for (file, _) in files {
            // It may have been built from sources that have changed since, and must look older.
            let opened = File::options().write(true).open(file.under(top));
            log::ok("date a file", opened.and_then(|it| it.set_modified(self.inventory.taken)));
            self.keep_permissions(file, top)?;
        }
        Ok(())
    }

    fn keep_permissions(&self, file: &RelPath, top: &Path) -> Result<()> {
        let theirs = file.under(self.own.dir()).symlink_metadata();
        let place = file.under(top);
        let Some(theirs) = theirs.ok().filter(disk::Metadata::is_file) else { return Ok(()) };
        disk::set_permissions(&place, theirs.permissions()).map_err(Error::io("write", &place))
    }

    /// Copies the files that are left out into `dir`.
    pub(crate) fn set_aside(&self, dir: &Path) -> Result<()> {
        for file in &self.left_out {
            let from = file.under(self.own.dir());
            let to = file.under(dir);
            let copy = || match disk::read_link(&from) {
                Ok(target) => fs::link(&target, &to),
                Err(_) => disk::copy(&from, &to).map(drop),
            };
            fs::make_private(&file.parent().under(dir))
                .and_then(|()| copy())
                .map_err(Error::io("keep", &from))?;
        }
        Ok(())
    }

    /// A submodule in the worktree has objects of its own, which would go with it. Its new refs are
    /// fetched to `prefix` in the project's submodule. Returns the submodules that had any.
    pub(crate) fn keep_commits(&self, prefix: &str) -> Result<Vec<&str>> {
        let mut kept = Vec::new();
        for (name, then) in &self.inventory.repositories {
            let own = self.own.dir().join(name);
            let now = if Git::starts_at(&own) { inventory::refs_of(&own) } else { BTreeSet::new() };
            let moved = now.difference(then).filter_map(|line| Some(line.split_once(' ')?.1));
            let specs: Vec<_> = moved
                .map(|it| format!("+{it}:{prefix}{}", it.trim_start_matches("refs/")))
                .collect();
            if specs.is_empty() {
                continue;
            }
            let from = own.to_string_lossy();
            let mut fetch = vec!["-c", "protocol.file.allow=always", "fetch", "--quiet"];
            fetch.extend(["--no-tags", "--no-recurse-submodules", &from]);
            fetch.extend(specs.iter().map(String::as_str));
            Git { root: self.project.join(name) }.run(&fetch)?;
            kept.push(&**name);
        }
        Ok(kept)
    }

    /// The work, for `git apply`.
    pub(crate) fn patch(&self) -> Result<Vec<u8>> {
        let mut before = Contents::new();
        let mut after = Contents::new();
        for file in self.work.keys().chain(&self.conflicts) {
            let base = match self.inventory.base(&self.own, &self.touched, file) {
                Before::Known(content) => Some(content),
                Before::Absent => None,
                Before::Unknown => Content::read(&file.under(&self.project)),
            };
            before.insert(file.clone(), base);
            after.insert(file.clone(), self.theirs(file, Class::Tracked));
        }
        let scratch = Scratch::new("piton-patch-")?;
        for (side, contents) in [("a", before), ("b", after)] {
            let dir = scratch.dir().join(side);
            disk::create_dir(&dir).map_err(Error::io("create", &dir))?;
            version::put(&dir, &contents)?;
        }
        let mut diff = Git { root: scratch.dir().to_owned() }.command();
        diff.args(["diff", "--no-index", "--no-prefix", "--no-color", "--no-ext-diff", "--binary"]);
        Ok(diff
            .args(["--unified=3", "--no-textconv", "a", "b"])
            .output()
            .map_err(Error::io("run git in", scratch.dir()))?
            .stdout)
    }
}

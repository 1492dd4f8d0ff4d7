//! The project as it is now, for a command that asks many things of it. Git is asked once, until
//! something has run that could change a file.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use sha2::{Digest, Sha256};

use super::{tree::Tree, version::Form};
use crate::{
    base::{RelPath, Result, git::Git, odd_names, pattern, root::Root},
    ecosystem::listing,
    state::event::Stamp,
};

pub(crate) struct Present<'a> {
    root: &'a Root,
    tree: RefCell<Option<Rc<Tree>>>,
    /// By the paths that each is of.
    sums: RefCell<BTreeMap<Vec<RelPath>, Stamp>>,
    commit: RefCell<Option<Rc<Commit>>>,
}

/// A commit's files as git printed them, since there can be hundreds of thousands.
#[derive(Default)]
struct Commit {
    id: Option<String>,
    listed: String,
}

impl Commit {
    /// Each path, with git's id of its content.
    fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.listed.split_terminator('\0').filter_map(|line| {
            let (object, path) = line.split_once('\t')?;
            Some((path, object.rsplit(' ').next()?))
        })
    }
}

impl<'a> Present<'a> {
    pub(crate) fn of(root: &'a Root) -> Self {
        Self {
            root,
            tree: RefCell::default(),
            sums: RefCell::default(),
            commit: RefCell::default(),
        }
    }

    /// For after a command or a formatter has run.
    pub(crate) fn forget(&self) {
        self.tree.take();
        self.sums.take();
    }

    pub(crate) fn tree(&self) -> Result<Rc<Tree>> {
        if let Some(tree) = &*self.tree.borrow() {
            return Ok(tree.clone());
        }
        let tree = Rc::new(Tree::take_whole(self.root)?);
        self.tree.replace(Some(tree.clone()));
        Ok(tree)
    }

    /// Up to `most` of the project's own files that `paths` cover, those just deleted included.
    pub(crate) fn covered_by(&self, paths: &[RelPath], most: usize) -> Result<Vec<RelPath>> {
        let tree = self.tree()?;
        let commit = self.commit(&tree)?;
        let unchanged = self.unchanged(&commit, &tree, paths);
        let unchanged = unchanged.filter_map(|(path, _)| RelPath::listed(path));
        let changed = tree.dirty.keys().filter(|file| covers(paths, file)).cloned();
        let mut files: Vec<_> = changed.chain(unchanged).take(most).collect();
        files.sort();
        Ok(files)
    }

    /// A sum of the names and contents of all the files that `paths` cover. It reads only the
    /// uncommitted ones, and stays the same when they are committed.
    pub(crate) fn sum(&self, paths: &[RelPath]) -> Result<Stamp> {
        if let Some(sum) = self.sums.borrow().get(paths) {
            return Ok(sum.clone());
        }
        let tree = self.tree()?;
        let commit = self.commit(&tree)?;
        let uncommitted = self.uncommitted(&tree, paths)?;
        let uncommitted = uncommitted.iter().map(|(file, id)| (&***file, id.as_str()));
        let all = self.unchanged(&commit, &tree, paths).chain(uncommitted);
        // Adding them up needs no order.
        let total = all.map(|(path, id)| number_of(path, id)).fold(0, u128::wrapping_add);
        let sum = Stamp::of(&format!("{total:032x}"));
        self.sums.borrow_mut().insert(paths.to_vec(), sum.clone());
        Ok(sum)
    }

    fn commit(&self, tree: &Tree) -> Result<Rc<Commit>> {
        if let Some(commit) = self.commit.borrow().as_ref().filter(|it| it.id == tree.head) {
            return Ok(commit.clone());
        }
        let (Some(git), Some(head)) = (Git::within(self.root.dir()), &tree.head) else {
            return Ok(Rc::default());
        };
        let listed = odd_names::text(&git.bytes(&["ls-tree", "-r", "-z", head])?);
        let commit = Rc::new(Commit { id: tree.head.clone(), listed });
        self.commit.replace(Some(commit.clone()));
        Ok(commit)
    }

    fn unchanged<'c>(
        &self,
        commit: &'c Commit,
        tree: &Tree,
        paths: &[RelPath],
    ) -> impl Iterator<Item = (&'c str, &'c str)> {
        commit.files().filter(move |(path, _)| {
            covers(paths, path)
                && !tree.dirty.contains_key(*path)
                && listing::is_own(self.root.dir(), path)
        })
    }

    /// Each with the id that a commit would give it, which filters and line ends have a part in.
    fn uncommitted<'t>(
        &self,
        tree: &'t Tree,
        paths: &[RelPath],
    ) -> Result<Vec<(&'t RelPath, String)>> {
        let git = Git::enclosing(self.root.dir());
        let mut ids = Vec::new();
        let mut for_git = Vec::new();
        for (file, version) in tree.uncommitted().filter(|(file, _)| covers(paths, file)) {
            let from_top = git.as_ref().and_then(|git| git.line_for(&file.under(self.root.dir())));
            match from_top {
                Some(line) if version.form != Form::Link => for_git.push((file, line)),
                _ => ids.push((file, version.id.as_str().to_owned())),
            }
        }
        if let Some(git) = git
            && !for_git.is_empty()
        {
            let (files, lines): (Vec<_>, Vec<_>) = for_git.into_iter().unzip();
            let printed = git.fed(&["hash-object", "--stdin-paths"], &lines.join("\n"))?;
            let printed = String::from_utf8_lossy(&printed);
            ids.extend(files.into_iter().zip(printed.lines().map(str::to_owned)));
        }
        Ok(ids)
    }
}

/// Whether one of `paths` is the file, a folder above it, or a glob for it.
pub(crate) fn covers(paths: &[RelPath], file: &str) -> bool {
    paths.iter().any(|path| path.is_empty() || pattern::covers(path, file))
}

fn number_of(path: &str, id: &str) -> u128 {
    let sum = Sha256::new().chain_update(id).chain_update(path).finalize();
    sum.iter().take(16).fold(0, |number, byte| number << 8 | u128::from(*byte))
}

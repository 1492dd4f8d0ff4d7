//! The files that a call changes, as far as its program is a known one.

use std::path::{Path, PathBuf};

use super::{Call, Word};
use crate::base::{fs, words::is_listed};

/// Programs that change no file, but by a redirection. `find`'s actions are calls of their own.
const READERS: &str = "cd pushd popd pwd ls tree cat head tail wc grep egrep rg ag find stat file du \
                       df echo printf true false test [ : which type command date sleep diff cmp cut \
                       tr uniq nl jq basename dirname realpath readlink whoami uname printenv export \
                       set exit sed sort";
const GIT_READERS: &str = "status diff log show blame grep ls-files ls-tree rev-parse rev-list \
                           describe shortlog cat-file branch remote reflog fetch";
/// For [`Call::options`].
pub(crate) const RSYNC: &str = "dry-run,n list-only delete,del,delete-before,delete-during,delete-delay,delete-after \
                         delete-excluded remove-source-files backup,b rsh,e= exclude= include= \
                         filter,f= exclude-from= include-from= files-from= chmod= chown= port=";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    /// Created, replaced or edited.
    Write,
    Move,
    Remove,
}

impl Call {
    pub fn changes(&self) -> Vec<(PathBuf, Change)> {
        let tag = |paths: Vec<PathBuf>, change| paths.into_iter().map(move |path| (path, change));
        tag(self.written(), Change::Write)
            .chain(tag(self.moved(), Change::Move))
            .chain(tag(self.removed(), Change::Remove))
            .collect()
    }

    pub fn written(&self) -> Vec<PathBuf> {
        let mut written = match self.program() {
            "tee" | "touch" | "sponge" => self.paths(self.operands(&["-d", "-r", "-t"])),
            "truncate" => self.paths(self.operands(&["-s", "-r"])),
            "dd" => self.paths(&self.values(&["of"])),
            "sed" | "perl" if self.has(&["-i", "--in-place"]) => self.edited_in_place(),
            "cp" | "mv" | "install" | "ln" | "rsync" => {
                self.copies().into_iter().map(|(_, to)| to).collect()
            }
            _ => self.patched(&["Add File", "Update File", "Move to"]),
        };
        written.extend(self.paths(self.outputs.iter().chain(&self.appends)));
        written.retain(|path| !path.starts_with("/dev"));
        written
    }

    fn moved(&self) -> Vec<PathBuf> {
        match self.program() {
            "mv" => self.copies().into_iter().map(|(from, _)| from).collect(),
            _ => Vec::new(),
        }
    }

    pub fn removed(&self) -> Vec<PathBuf> {
        match self.program() {
            "rm" | "unlink" | "rimraf" => self.paths(self.operands(&[])),
            "shred" => self.paths(self.operands(&["-n", "-s"])),
            _ => self.patched(&["Delete File"]),
        }
    }

    /// Without `-e` the first operand is the script. Some seds take an empty suffix first.
    fn edited_in_place(&self) -> Vec<PathBuf> {
        const SCRIPT: [&str; 3] = ["-e", "-f", "--expression"];
        let operands = self.operands(&SCRIPT).into_iter().filter(|word| !word.text.is_empty());
        self.paths(operands.skip(usize::from(self.values(&SCRIPT).is_empty())))
    }

    /// The files that its patch names after one of `headers`.
    fn patched(&self, headers: &[&str]) -> Vec<PathBuf> {
        let file = |line: &str| {
            let (header, name) = line.trim_start().strip_prefix("*** ")?.split_once(':')?;
            headers.contains(&header).then(|| fs::tidy(&self.cwd.join(name.trim())))
        };
        self.patch().unwrap_or_default().lines().filter_map(file).collect()
    }

    /// What it gives to `apply_patch`.
    pub fn patch(&self) -> Option<&str> {
        let given = self.args().first().map_or(&self.text, |word| &word.text);
        is_listed("apply_patch applypatch", self.program()).then_some(given.as_str())
    }

    /// Whether it is known to leave every file as it is.
    pub fn only_reads(&self) -> bool {
        let is_the_projects = |word: &Word| {
            word.text.contains('/')
                && !["/bin/", "/usr/bin/"].iter().any(|it| word.text.starts_with(it))
        };
        let is_reader = match self.program() {
            _ if self.words.first().is_some_and(is_the_projects) => false,
            "git" => self.git_verb().is_some_and(|verb| is_listed(GIT_READERS, verb)),
            "sort" => !self.has(&["-o", "--output"]),
            program => self.words.is_empty() || is_listed(READERS, program),
        };
        // `sed -i` may name its files in a way that cannot be followed.
        let edits_in_place = self.program() == "sed" && self.has(&["-i", "--in-place"]);
        let mut outputs = self.outputs.iter().chain(&self.appends);
        is_reader && !edits_in_place && outputs.all(|word| word.text.starts_with("/dev/"))
    }

    pub fn git_verb(&self) -> Option<&str> {
        if self.program() != "git" {
            return None;
        }
        self.operands(&["-C", "-c"]).into_iter().next().map(|word| &*word.text)
    }

    /// For `cp` and its kind: each source, with the path that it gets.
    pub fn copies(&self) -> Vec<(PathBuf, PathBuf)> {
        self.copies_where(&Path::is_dir)
    }

    /// The same, where `is_folder` says what will be a folder by then.
    pub fn copies_where(&self, is_folder: &dyn Fn(&Path) -> bool) -> Vec<(PathBuf, PathBuf)> {
        let is_rsync = self.program() == "rsync";
        let mut options = self.options(match self.program() {
            "rsync" => RSYNC,
            "install" => "target-directory,t= mode,m= owner,o= group,g= no-target-directory,T",
            "scp" => "i= P= o= F= J=",
            _ => "target-directory,t= suffix,S= no-target-directory,T",
        });
        let named = options.value("target-directory").cloned();
        let is_named = named.is_some();
        let Some(target) = named.or_else(|| options.operands.pop()) else { return Vec::new() };
        let Some(place) = target.paths(&self.cwd).pop() else { return Vec::new() };
        let is_into = !options.has("no-target-directory")
            && (is_named
                || options.operands.len() > 1
                || target.text.ends_with('/')
                || is_folder(&place));
        let mut pairs = Vec::new();
        for word in &options.operands {
            let gives_contents = word.text.ends_with("/.") || is_rsync && word.text.ends_with('/');
            for source in word.paths(&self.cwd) {
                let keeps_name = !gives_contents && (is_into || is_rsync && source.is_dir());
                let destination = match source.file_name() {
                    Some(name) if keeps_name => place.join(name),
                    _ => place.clone(),
                };
                pairs.push((source, destination));
            }
        }
        pairs
    }
}

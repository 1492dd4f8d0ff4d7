//! A project's own files, listed once and read once for any number of searches.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap},
    io::Read,
    path::Path,
    sync::{
        Mutex, OnceLock, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use super::{Language, files, listing, memo::Memo};
use crate::base::{RelPath, fs, git::Git, log, parallel, search::Searcher, text, words};

/// Of a larger file only the start is searched. It is data, or was written by a program.
const MOST_BYTES: u64 = 2 << 20;
/// Of all texts together. The others are read again for each search.
const MOST_KEPT_BYTES: usize = 12 << 20;
/// Reading this many files takes longer than starting a thread.
pub(crate) const BATCH: usize = 64;

pub struct Sources<'a> {
    root: &'a Path,
    /// In the order of their paths.
    files: Vec<File>,
    kept_bytes: AtomicUsize,
    /// For each word that has been searched for, the positions of the source files that have it.
    holders: Mutex<HashMap<String, Vec<u32>>>,
    tests: OnceLock<Vec<RelPath>>,
    pub(crate) memo: Memo,
}

pub(crate) struct File {
    pub path: RelPath,
    pub language: Option<Language>,
    text: OnceLock<Box<str>>,
}

impl<'a> Sources<'a> {
    /// It has no files in a folder without git that is too large to be one project.
    pub fn of(root: &'a Path) -> Self {
        let paths = match Git::within(root) {
            Some(git) => log::ok("list the project", git.files()),
            None => listing::few(root),
        };
        Self::among(root, &paths.unwrap_or_default())
    }

    /// Those of `paths` that are the project's own.
    pub(crate) fn among(root: &'a Path, paths: &[String]) -> Self {
        let mut files = parallel::filter_map(paths, 16 * BATCH, |path| {
            let path = RelPath::new(path).filter(|it| listing::is_own(root, it))?;
            Some(File { language: files::language_of(&path), path, text: OnceLock::new() })
        });
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
        Self {
            root,
            files,
            kept_bytes: AtomicUsize::new(0),
            holders: Mutex::default(),
            tests: OnceLock::new(),
            memo: Memo::default(),
        }
    }

    pub(crate) fn root(&self) -> &'a Path {
        self.root
    }

    pub(crate) fn files(&self) -> &[File] {
        &self.files
    }

    /// The source files that are tests, by their name or their folder.
    pub(super) fn tests(&self) -> &[RelPath] {
        self.tests.get_or_init(|| {
            parallel::filter_map(&self.files, 16 * BATCH, |file| {
                let is_test = file.language.is_some() && files::is_test(&file.path);
                is_test.then(|| file.path.clone())
            })
        })
    }

    /// Empty for a link, and for what is no text.
    pub(crate) fn text<'s>(&'s self, file: &'s File) -> Cow<'s, str> {
        if let Some(kept) = file.text.get() {
            return Cow::Borrowed(kept);
        }
        let text = read(&file.path.under(self.root)).unwrap_or_default();
        if self.kept_bytes.fetch_add(text.len(), Ordering::Relaxed) > MOST_KEPT_BYTES {
            return Cow::Owned(text);
        }
        Cow::Borrowed(file.text.get_or_init(|| text.into()))
    }

    /// The same for any path, listed or not.
    pub(super) fn text_at(&self, path: &RelPath) -> Cow<'_, str> {
        match self.files.binary_search_by(|it| it.path.cmp(path)) {
            Ok(at) => self.text(&self.files[at]),
            Err(_) => read(&path.under(self.root)).unwrap_or_default().into(),
        }
    }

    /// The source files that have one of `words`, and not only as part of a longer one.
    pub(super) fn with_any(&self, words: &[String]) -> Vec<&File> {
        self.search_for(words);
        let holders = self.holders.lock().unwrap_or_else(PoisonError::into_inner);
        let positions: BTreeSet<_> =
            words.iter().filter_map(|it| holders.get(it)).flatten().collect();
        positions.into_iter().map(|at| &self.files[*at as usize]).collect()
    }

    /// Prepares [`Self::with_any`] for all of `words`, in one pass over the files.
    pub(super) fn search_for(&self, words: &[String]) {
        let holders = || self.holders.lock().unwrap_or_else(PoisonError::into_inner);
        let new: BTreeSet<_> = words.iter().filter(|it| !holders().contains_key(*it)).collect();
        let new: Vec<_> = new.into_iter().filter(|it| !it.is_empty()).collect();
        if new.is_empty() {
            return;
        }
        let searcher = Searcher::new(&new);
        let positions: Vec<u32> = (0..).take(self.files.len()).collect();
        let found = parallel::filter_map(&positions, self.batch(), |&at| {
            let file = &self.files[at as usize];
            file.language?;
            let text = self.text(file);
            let numbers = searcher.found_in(&text, |place| words::stands_alone(&text, place));
            (!numbers.is_empty()).then_some((at, numbers))
        });
        let mut lists = vec![Vec::new(); new.len()];
        for (at, numbers) in found {
            for number in numbers {
                lists[number].push(at);
            }
        }
        holders().extend(new.into_iter().cloned().zip(lists));
    }

    /// Each line of the source files and manifests that holds one of `texts`, with its file.
    pub(crate) fn lines_with(&self, texts: &[String]) -> Vec<(RelPath, String)> {
        let searcher = Searcher::new(texts);
        let found = parallel::filter_map(&self.files, self.batch(), |file| {
            file.language.or_else(|| files::manifest_of(&file.path))?;
            let text = self.text(file);
            if !searcher.is_in(&text) {
                return None;
            }
            let lines = text.lines().filter(|line| searcher.is_in(line));
            Some(lines.map(|line| (file.path.clone(), line.to_owned())).collect::<Vec<_>>())
        });
        found.into_iter().flatten().collect()
    }

    /// Texts that have been read are searched far faster.
    fn batch(&self) -> usize {
        if (1..MOST_KEPT_BYTES).contains(&self.kept_bytes.load(Ordering::Relaxed)) {
            16 * BATCH
        } else {
            BATCH
        }
    }
}

fn read(path: &Path) -> Option<String> {
    let mut file = fs::open_unless_link(path).ok()?;
    // Most files end within the first read, which spares asking for their size.
    let mut start = [0; 16 << 10];
    let length = file.read(&mut start).ok()?;
    let mut bytes = start[..length].to_vec();
    if memchr::memchr(0, &bytes).is_some() {
        return None;
    }
    if length == start.len() {
        file.take(MOST_BYTES - length as u64).read_to_end(&mut bytes).ok()?;
    }
    Some(text::lossy(bytes))
}

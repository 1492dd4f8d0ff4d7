//! Brings files back from a checkpoint.

use std::{
    collections::BTreeMap,
    fs as disk,
    path::{Path, PathBuf},
};

use super::{
    Taker,
    history::{Body, Entry, History, Kept, State, Why},
};
use crate::{
    base::{
        Error, RelPath, Result, blob::BlobId, fs, git::Git, log, odd_names, process,
        scratch::Scratch,
    },
    snapshot::{
        blobs,
        corner::Corner,
        tree,
        version::{self, Content, Form},
    },
    state::config::Checkpoints,
};

/// A version that differs from what is there now.
enum Source {
    Kept(Kept),
    Committed(Content),
    /// A submodule or a clone, whose committed files went with it.
    Repository,
}

type Sources = BTreeMap<RelPath, Source>;

#[derive(Debug, Default)]
pub(crate) struct Restored {
    /// Each file that was written, with the checkpoint that it is from.
    pub files: BTreeMap<RelPath, u64>,
    /// Each file that has no copy, with the cause.
    pub missing: BTreeMap<RelPath, &'static str>,
    /// The checkpoint with the files that were replaced, if any were.
    pub replaced_in: Option<u64>,
}

/// Restores each file or folder in `paths` as it was at the checkpoint `at`, or else at the last one
/// where it differed. Files that were added since then stay.
pub(crate) fn run(
    corner: &Corner,
    limits: &Checkpoints,
    at: Option<u64>,
    paths: &[RelPath],
) -> Result<Restored> {
    let top = corner.top();
    // In a sandbox the store is read-only. What it holds may be enough.
    let taker = log::ok("take checkpoints", Taker::new(corner, limits));
    let take = |more: &[RelPath]| {
        if let Some(taker) = &taker {
            log::ok("take a checkpoint", taker.take(&[], more));
        }
    };
    let history = History::load(corner);
    let mut restored = Restored::default();
    let mut sources = Sources::new();
    for path in paths {
        let Some((id, found)) = find(top, history.entries(), at, path)? else { continue };
        restored.files.extend(found.keys().map(|file| (file.clone(), id)));
        sources.extend(found);
    }
    let mut contents = version::Contents::new();
    let mut modes = Vec::new();
    for (file, source) in sources {
        match source.content() {
            Ok((content, mode)) => {
                modes.extend(mode.map(|mode| (file.under(top), mode)));
                contents.insert(file, Some(content));
            }
            Err(cause) => {
                restored.files.remove(&file);
                restored.missing.insert(file, cause);
            }
        }
    }
    if contents.is_empty() {
        return Ok(restored);
    }

    contents.keys().try_for_each(|file| refuse_if_blocked(top, file))?;
    let exists = |file: &&RelPath| file.under(top).symlink_metadata().is_ok();
    let replaced: Vec<_> = contents.keys().filter(exists).cloned().collect();
    take(&replaced);
    let history = History::load(corner);
    let kept = history.latest();
    replaced.iter().try_for_each(|file| refuse_if_not_kept(top, &kept, file))?;
    if !replaced.is_empty() {
        restored.replaced_in = history.entries().last().map(|it| it.id);
    }
    disk::create_dir_all(top).map_err(Error::io("create", top))?;
    version::put(top, &contents)?;
    for (place, mode) in modes {
        fs::set_permission_bits(&place, mode)?;
    }
    take(&[]);
    Ok(restored)
}

/// The checkpoint to restore `path` from, and its files that differ. `None` if `at` has it as it is.
fn find(
    top: &Path,
    entries: &[Entry],
    at: Option<u64>,
    path: &RelPath,
) -> Result<Option<(u64, Sources)>> {
    let shown = if path.is_empty() { "the project" } else { path };
    if at.is_some_and(|at| !entries.iter().any(|it| it.id == at)) {
        return Err(Error::unusable(format!("there is no checkpoint {}", at.unwrap_or_default()))
            .help("`piton restore` lists them"));
    }
    let mut state = State::default();
    let mut states = Vec::<(u64, State)>::new();
    for entry in entries.iter().take_while(|it| at.is_none_or(|at| it.id <= at)) {
        state.apply(entry);
        state.files.retain(|file, _| file.is_within(path));
        states.pop_if(|last| at.is_some() || last.1 == state);
        states.push((entry.id, state.clone()));
    }
    let mut has_any = false;
    for (id, state) in states.into_iter().rev() {
        let mut sources = Sources::new();
        has_any |= committed(top, &state, path, &mut sources)?;
        for (file, kept) in state.kept() {
            has_any = true;
            if !is_there(&file.under(top), kept) {
                sources.insert(file.clone(), Source::Kept(kept.clone()));
            }
        }
        if !sources.is_empty() {
            return Ok(Some((id, sources)));
        }
    }
    let fault = match (has_any, at) {
        (true, Some(_)) => return Ok(None),
        (true, None) => format!("no kept version of {shown} differs from the present one"),
        (false, Some(at)) => format!("checkpoint {at} does not have {shown}"),
        (false, None) => format!("no checkpoint has {shown}; ignored files are not kept"),
    };
    Err(Error::refused(fault).help("`piton restore` lists what is kept"))
}

/// Adds the files under `path` that `state` leaves to its commits. Returns whether there are any.
fn committed(top: &Path, state: &State, path: &RelPath, sources: &mut Sources) -> Result<bool> {
    let mut has_any = false;
    for (dir, head) in &state.heads {
        let within = if dir.is_within(path) { Some("") } else { path.inside(dir) };
        let Some(within) = within.and_then(RelPath::new) else { continue };
        if !Git::starts_at(&dir.under(top)) {
            sources.extend(
                (!dir.is_empty() && within.is_empty()).then(|| (dir.clone(), Source::Repository)),
            );
            continue;
        }
        let git = Git { root: dir.under(top) };
        let mut differing = Vec::new();
        for (name, version) in tree::committed_under(&git, head, &within) {
            let Some(file) = dir.join(&name).filter(|it| !state.files.contains_key(it)) else {
                continue;
            };
            has_any = true;
            let is_same =
                |it: Content| it.form == version.form && BlobId::of(&it.bytes) == version.id;
            if !Content::read(&file.under(top)).is_some_and(is_same) {
                differing.push((name, file));
            }
        }
        if differing.is_empty() {
            continue;
        }
        let checkout = check_out(&git, head, differing.iter().map(|it| &it.0))?;
        for (name, file) in differing {
            let content = Content::read(&name.under(&checkout.dir().join("files")));
            // A filter can make a file differ from its object.
            if let Some(content) =
                content.filter(|it| Content::read(&file.under(top)).as_ref() != Some(it))
            {
                sources.insert(file, Source::Committed(content));
            }
        }
    }
    Ok(has_any)
}

/// Has git write `files` as a checkout would, under `files/`, with an index of its own.
fn check_out<'f>(
    git: &Git,
    head: &str,
    files: impl Iterator<Item = &'f RelPath>,
) -> Result<Scratch> {
    let scratch = Scratch::new("piton-restore")?;
    let prefix = format!("--prefix={}/files/", scratch.dir().display());
    let names: Vec<_> =
        files.map(|it| odd_names::path(it).as_os_str().as_encoded_bytes().to_vec()).collect();
    let names = names.join(&0);
    let plain = ["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"];
    for step in [
        &["read-tree", "--no-recurse-submodules", head][..],
        &["checkout-index", "-z", "--stdin", &prefix],
    ] {
        let mut command = git.command();
        command.env("GIT_INDEX_FILE", scratch.dir().join("index")).args(plain).args(step);
        let output = process::input(&names).and_then(|input| command.stdin(input).output());
        let output = output.map_err(Error::io("run git in", &git.root))?;
        if !output.status.success() {
            let cause = String::from_utf8_lossy(&output.stderr);
            return Err(Error::unusable(format!("git cannot check out {head}: {}", cause.trim())));
        }
    }
    Ok(scratch)
}

impl Source {
    /// With its permission bits, where they are known. The error says why there is no copy.
    fn content(self) -> std::result::Result<(Content, Option<u32>), &'static str> {
        match self {
            Self::Repository => {
                Err("its committed files went with its repository; fetch that again")
            }
            Self::Committed(content) => Ok((content, None)),
            Self::Kept(Kept { body: Body::NoCopy { why, .. }, .. }) => Err(why.text()),
            Self::Kept(Kept { body: Body::Copy(id), form, mode, .. }) => {
                let bytes =
                    blobs::exact(&id).ok_or("the copy was damaged, or went to make room")?;
                Ok((Content::new(bytes, form), mode))
            }
        }
    }
}

fn is_there(place: &Path, kept: &Kept) -> bool {
    let Ok(metadata) = place.symlink_metadata() else { return false };
    match &kept.body {
        Body::NoCopy { bytes, .. } => metadata.len() == *bytes,
        Body::Copy(id) => {
            Form::of(&metadata).is_none_or(|form| form == kept.form)
                && Content::read(place).is_some_and(|it| BlobId::exact(&it.bytes) == *id)
        }
    }
}

fn refuse_if_blocked(top: &Path, file: &RelPath) -> Result<()> {
    let is_folder = |place: &PathBuf| place.symlink_metadata().map(|it| it.is_dir()).ok();
    let mut folders = file.folders().map(|dir| top.join(odd_names::path(dir)));
    let obstacle = folders.find(|dir| is_folder(dir) == Some(false));
    match obstacle.or(Some(file.under(top)).filter(|it| is_folder(it) == Some(true))) {
        Some(place) => Err(Error::refused(format!(
            "{} is in the way, as a file where a folder was or the reverse",
            fs::shown(&place)
        ))
        .help("move it aside, and run this again; nothing was changed")),
        None => Ok(()),
    }
}

fn refuse_if_not_kept(top: &Path, kept: &State, file: &RelPath) -> Result<()> {
    let place = file.under(top);
    let is_committed = || {
        let git = Git::within(place.parent()?)?;
        Some(BlobId::of(&git.show("HEAD", file.name())?) == BlobId::of_file(&place)?)
    };
    let why = match kept.get(file) {
        Some(Kept { body: Body::NoCopy { why, .. }, .. }) => *why,
        Some(kept) if is_there(&place, kept) => return Ok(()),
        _ if is_committed() == Some(true) => return Ok(()),
        _ => Why::NoRoom,
    };
    Err(Error::refused(format!("the present {file} would be lost, since {}", why.text()))
        .help("move it aside, and run this again; nothing was changed"))
}

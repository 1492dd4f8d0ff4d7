//! Reads and writes that name their path when they fail, and never leave half a file.

use std::{
    env, fs,
    io::{self, Read, Write},
    path::{Component, MAIN_SEPARATOR, MAIN_SEPARATOR_STR, Path, PathBuf},
    time::{Duration, SystemTime},
};

use super::{Error, RelPath, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Plain,
    Executable,
}

impl Mode {
    /// `None` on systems that keep no executable bit.
    pub(crate) fn of(metadata: &fs::Metadata) -> Option<Self> {
        let bits = permission_bits(metadata);
        bits.map(|bits| if bits & 0o100 == 0 { Self::Plain } else { Self::Executable })
    }

    /// On those systems a shell goes by the first line.
    pub(crate) fn of_file(path: &Path) -> Option<Self> {
        let by_content = || {
            let mut start = [0; 2];
            let is_script =
                fs::File::open(path).ok()?.read_exact(&mut start).is_ok() && start == *b"#!";
            Some(if is_script { Self::Executable } else { Self::Plain })
        };
        Self::of(&path.metadata().ok()?).or_else(by_content)
    }
}

/// `None` on systems that have none.
pub fn permission_bits(metadata: &fs::Metadata) -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::mode(metadata) & 0o777);
    #[cfg(not(unix))]
    return None.filter(|_| metadata.is_file());
}

pub fn set_permission_bits(path: &Path, bits: u32) -> Result<()> {
    #[cfg(unix)]
    let done = fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(bits));
    #[cfg(not(unix))]
    let done = io::Result::Ok(_ = bits);
    done.map_err(Error::io("set the mode of", path))
}

pub(crate) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

pub(crate) fn read_if_exists(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if is_absent(&error) => Ok(None),
        other => other.map(Some).map_err(Error::io("read", path)),
    }
}

/// A file that Piton parses. A repository could make it endless, or a link to a secret.
pub(crate) fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    const MOST_BYTES: u64 = 32 << 20;
    let own = fs::symlink_metadata(path)?;
    let metadata = if own.is_symlink() { fs::metadata(path)? } else { own.clone() };
    let fault = match metadata.len() {
        _ if !metadata.is_file() => "it is not a plain file",
        _ if own.is_symlink() && super::secret::at(path).is_some() => "it is a link to a secret",
        size if size > MOST_BYTES => "it is over 32 MB",
        _ => return fs::read(path),
    };
    Err(io::Error::other(fault))
}

/// For reading. It does not wait, as it would for a pipe's writer.
pub(crate) fn open_unless_link(path: &Path) -> io::Result<fs::File> {
    #[cfg(unix)]
    {
        use rustix::fs::{Mode, OFlags};
        let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NOFOLLOW | OFlags::NONBLOCK;
        Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
    }
    #[cfg(not(unix))]
    if path.is_symlink() { Err(io::ErrorKind::InvalidInput.into()) } else { fs::File::open(path) }
}

/// A file that is about to be edited, with its own line ends and byte-order mark.
pub(crate) fn read_verbatim(path: &Path) -> Result<Option<String>> {
    match read_bounded(path).and_then(|bytes| io::read_to_string(&bytes[..])) {
        Err(error) if is_absent(&error) => Ok(None),
        other => other.map(Some).map_err(Error::io("read", path)),
    }
}

/// Creates or replaces `path` in one step, making its folders.
pub(crate) fn write(path: &Path, bytes: &[u8], mode: Mode) -> Result<()> {
    stage(folder_of(path), bytes, mode)
        .and_then(|file| put_in_place(file, path))
        .map_err(Error::io("write", path))
}

/// Like [`write`], for a file that is not ours: it keeps its permissions and reaches the disk
/// before it takes the old one's place.
pub(crate) fn rewrite(path: &Path, bytes: &[u8]) -> Result<()> {
    let replace = |file: tempfile::NamedTempFile| {
        if let Ok(old) = fs::metadata(path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_data()?;
        put_in_place(file, path)
    };
    stage(folder_of(path), bytes, Mode::Plain).and_then(replace).map_err(Error::io("write", path))
}

/// Like [`write`], for a file that only this user may read.
pub(crate) fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file =
            tempfile::Builder::new().prefix(STAGED_PREFIX).tempfile_in(folder_of(path))?;
        file.write_all(bytes)?;
        put_in_place(file, path)
    };
    write().map_err(Error::io("write", path))
}

/// Like [`write`], for a record: when this returns, it is on the disk. It is made in `workshop`, a
/// folder on the same file system, so that a killed process leaves nothing beside `path`.
pub(crate) fn write_durably(path: &Path, bytes: &[u8], workshop: &Path) -> Result<()> {
    let write = || {
        let file = stage(workshop, bytes, Mode::Plain)?;
        file.as_file().sync_data()?;
        fs::create_dir_all(folder_of(path))?;
        put_in_place(file, path)?;
        // Windows cannot open a folder, and needs no such step.
        fs::File::open(folder_of(path)).map_or(Ok(()), |folder| folder.sync_all())
    };
    write().map_err(Error::io("write", path))
}

/// A file that is not there is no fault.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match unlink(path) {
        Err(error) if is_absent(&error) => Ok(()),
        other => other.map_err(Error::io("remove", path)),
    }
}

/// Removes a file or a link. On Windows a link to a folder counts as a folder.
pub(super) fn unlink(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(_) if cfg!(windows) && path.is_symlink() => fs::remove_dir(path),
        other => other,
    }
}

/// Makes a symbolic link, and its folders.
pub fn link(target: &Path, at: &Path) -> io::Result<()> {
    fs::create_dir_all(folder_of(at))?;
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, at);
    #[cfg(windows)]
    {
        use std::os::windows::fs::{symlink_dir, symlink_file};
        // A link is for one kind of thing, and is not followed through a `/`. A target that a copy
        // has yet to make is most often a package's folder, unless its name has an ending.
        let (target, place) = (native(target), folder_of(at).join(target));
        let is_folder = place.metadata().map_or(place.extension().is_none(), |it| it.is_dir());
        if is_folder { symlink_dir(target, at) } else { symlink_file(target, at) }
    }
}

/// It needs no right to write to the file.
pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    let mut options = fs::File::options();
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::access_mode(
        &mut options,
        windows_sys::Win32::Storage::FileSystem::FILE_WRITE_ATTRIBUTES,
    );
    options.read(true).open(path)?.set_modified(time)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

/// The names in a folder, sorted. None if there is no such folder.
pub fn names_in(dir: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(dir) {
        Err(error) if is_absent(&error) => return Ok(Vec::new()),
        other => other.map_err(Error::io("read", dir))?,
    };
    let name =
        |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    let mut names =
        entries.map(name).collect::<io::Result<Vec<_>>>().map_err(Error::io("read", dir))?;
    names.sort();
    Ok(names)
}

/// Makes a folder, and those above it, that only this user can open.
pub(crate) fn make_private(dir: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir)
}

/// When the file last changed. Where the system keeps a time that programs cannot set, that one.
pub(crate) fn changed_at(metadata: &fs::Metadata) -> SystemTime {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        SystemTime::UNIX_EPOCH
            + Duration::new(metadata.ctime().unsigned_abs(), metadata.ctime_nsec() as u32)
    }
    #[cfg(not(unix))]
    metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH)
}

/// A file that changed more recently than this can change again without its time showing it.
pub(crate) const SETTLES_IN: Duration = Duration::from_secs(2);
/// The clock that files get their times from can be this far behind the true one.
pub(crate) const TICK: Duration = Duration::from_millis(if cfg!(windows) { 16 } else { 10 });

pub(crate) fn is_older(path: &Path, age: Duration) -> bool {
    path.metadata()
        .and_then(|it| it.modified())
        .is_ok_and(|time| time.elapsed().is_ok_and(|it| it > age))
}

/// `path` without its `.` and `..`, whatever is on the disk.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => {
                tidy.pop();
            }
            Component::CurDir => {}
            other => tidy.push(other),
        }
    }
    tidy
}

pub(super) fn stage(dir: &Path, bytes: &[u8], mode: Mode) -> io::Result<tempfile::NamedTempFile> {
    fs::create_dir_all(dir)?;
    let mut builder = tempfile::Builder::new();
    let bits = if mode == Mode::Executable { 0o777 } else { 0o666 };
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(bits));
    #[cfg(not(unix))]
    let _ = bits;
    let mut file = builder.prefix(STAGED_PREFIX).tempfile_in(dir)?;
    file.as_file_mut().write_all(bytes)?;
    Ok(file)
}

/// Unlike the library's own way, this also replaces a file that is open on Windows.
pub(super) fn put_in_place(staged: tempfile::NamedTempFile, path: &Path) -> io::Result<()> {
    let (_, name) = staged.keep()?;
    let renamed = fs::rename(&name, path);
    if renamed.is_err() {
        let _ = fs::remove_file(&name);
    }
    renamed
}

/// Starts the name of a file that is still being written.
pub(crate) const STAGED_PREFIX: &str = ".piton-tmp";

/// The absolute form of `path` with every link followed, whether or not its last names exist.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(path).map_err(Error::io("find", path))?;
    if let Ok(real) = dunce::canonicalize(&absolute) {
        return Ok(real);
    }
    let mut resolved = PathBuf::new();
    for component in absolute.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
            if resolved.is_symlink() {
                resolved = dunce::canonicalize(&resolved)
                    .map_err(Error::io("follow the link", &resolved))?;
            }
        }
    }
    Ok(resolved)
}

/// Follows the links in the folders of many paths. Those in one folder tend to come together.
#[derive(Default)]
pub(crate) struct Folders {
    /// As it was named, and as it really is.
    last: Option<(PathBuf, PathBuf)>,
}

impl Folders {
    /// `path` with the links in its folder followed. It may itself be one.
    pub(crate) fn place_of(&mut self, path: &Path) -> PathBuf {
        let Some((dir, name)) = path.parent().zip(path.file_name()) else { return path.to_owned() };
        self.last.take_if(|(named, _)| named.as_os_str() != dir.as_os_str());
        let follow = || (dir.to_owned(), resolve(dir).unwrap_or_else(|_| dir.to_owned()));
        self.last.get_or_insert_with(follow).1.join(name)
    }
}

/// The entries of a folder, sorted, each with its kind. None if it cannot be read.
pub(crate) fn entries_in(dir: &Path) -> Vec<(std::ffi::OsString, fs::FileType)> {
    let all = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut entries: Vec<_> =
        all.filter_map(|it| Some((it.file_name(), it.file_type().ok()?))).collect();
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    entries
}

/// Whether `path` leads to `place`, which is free of links.
pub(crate) fn is_same_place(path: &Path, place: &Path) -> bool {
    path.file_name() == place.file_name()
        && (path == place || resolve(path).is_ok_and(|it| it == place))
}

/// Where `path` really is, unless a link takes it out of the resolved folder `root`.
pub(crate) fn confine(root: &Path, path: &RelPath) -> Result<PathBuf> {
    let real = resolve(&path.under(root))?;
    if real.starts_with(root) {
        return Ok(real);
    }
    Err(Error::unusable(format!("{} leads outside {}", shown(&path.under(root)), root.display()))
        .help("replace the link with a real file or folder"))
}

/// `path` for a message: relative to the working folder when it is inside.
pub(crate) fn shown(path: &Path) -> String {
    let here = env::current_dir().unwrap_or_default();
    match path.strip_prefix(here) {
        Ok(rest) if rest.as_os_str().is_empty() => ".".to_owned(),
        Ok(rest) => slashed(rest),
        Err(_) => slashed(path),
    }
}

/// `path` with `/` between its names, as git, globs and shells have it on every system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// `path` with the system's own separator.
pub fn native(path: &Path) -> PathBuf {
    path.to_str().map_or_else(|| path.into(), |it| it.replace('/', MAIN_SEPARATOR_STR).into())
}

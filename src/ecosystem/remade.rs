//! What a tool can make again, so that losing it costs only time.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use super::{
    Folder, Profile, all,
    files::{self, is_named_in, listed},
    steps,
};
use crate::base::{fs, shell::Change};

/// How programs for Linux, Windows, macOS and WebAssembly start.
const EXECUTABLES: [&[u8]; 5] =
    [b"\x7fELF", b"MZ\x90", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\0asm"];

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn is_in(list: fn(&Profile) -> &'static str, path: &Path) -> bool {
    all().any(|language| is_named_in(list(language.profile()), name_of(path)))
}

/// Whether only tools fill the folder.
pub(crate) fn is_tools_folder(dir: &Path) -> bool {
    files::is_only_for_tools(name_of(dir))
        || dir.is_dir()
            && (is_leaving(dir)
                || files::filling_inside(dir).is_some()
                || dir.join("CACHEDIR.TAG").exists())
}

/// Whether `path`, from the user's home, is where a tool keeps its downloads.
pub(crate) fn is_in_store(path: &Path) -> bool {
    listed(|profile| profile.stores).any(|store| path.starts_with(store))
}

/// Whether tools leave files of this name behind, whatever git makes of them.
pub(crate) fn is_leaving(path: &Path) -> bool {
    is_in(|profile| profile.leavings, path)
}

pub(crate) fn is_lock_file(path: &Path) -> bool {
    name_of(path).contains("lock") && files::settings_of(name_of(path)).is_some()
}

/// Whether builds usually fill a folder of this name. Some projects keep sources in one.
pub(crate) fn is_usual_output(dir: &Path) -> bool {
    listed(|profile| profile.outputs).any(|entry| {
        let (name, sign) = entry.split_once('/').unwrap_or((entry, ""));
        is_named_in(name, name_of(dir)) && fs::tidy(&dir.join(sign)).exists()
    })
}

/// Whether a file that git ignores shows, by its name or its content, that a tool made it.
pub(crate) fn is_product(file: &Path) -> bool {
    let has_source = |entry: &str| {
        let (made, source) = entry.split_once(':').unwrap_or_default();
        let stem = name_of(file).strip_suffix(made);
        stem.is_some_and(|stem| file.with_file_name(format!("{stem}{source}")).exists())
    };
    let says_so = || {
        let mut start = Vec::new();
        let _ = File::open(file).and_then(|it| it.take(1024).read_to_end(&mut start));
        EXECUTABLES.iter().any(|magic| start.starts_with(magic))
            || files::is_generated(&String::from_utf8_lossy(&start))
    };
    is_in(|profile| profile.products, file)
        || listed(|profile| profile.compiled).any(has_source)
        || says_so()
}

/// What the package in `dir` says that it builds, and what its own cleaning removes.
pub(crate) fn declared_outputs(dir: &Path) -> Vec<PathBuf> {
    let folder = Folder::at(dir);
    let mut outputs: Vec<_> = all().flat_map(|language| language.built(&folder)).collect();
    let commands = ["clean", "distclean", "build"]
        .into_iter()
        .flat_map(|name| all().filter_map(move |it| it.declared(&Folder::at(dir), name)));
    for call in commands.flat_map(|command| steps::of(&command, dir)) {
        // A search stands for its whole folder here.
        if call.words.iter().all(|word| word.list.is_none()) {
            let removed = call.changes().into_iter().filter(|it| it.1 == Change::Remove);
            outputs.extend(removed.map(|(path, _)| path));
        }
    }
    outputs.retain(|path| path.starts_with(dir) && path != dir);
    outputs
}

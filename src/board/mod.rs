//! The board: every plan and the queue as one HTML page, with no script and no network.

mod changes;
mod diff;
mod graph;
mod page;
mod pen;
mod plan;
mod prose;
mod queue;
mod task;
mod timeline;

use std::{
    fs::File,
    io::Read,
    path::{self, Path, PathBuf},
};

use crate::{
    base::{
        Error, Result,
        fs::{self, Mode},
    },
    state::{Workspace, local},
};

/// A board's second line, by which it is known again.
const STAMP: &str = "<!-- Written by `piton board`, which may overwrite this file. -->";

/// Returns the page's absolute path.
pub(crate) fn write(space: &Workspace, out: Option<&Path>) -> Result<PathBuf> {
    let file = match out {
        Some(out) => {
            refuse_unless_ours(out)?;
            path::absolute(out).map_err(Error::io("write", out))?
        }
        None => local::prepare(&space.root, "board.html")?,
    };
    fs::write(&file, page::render(space)?.as_bytes(), Mode::Plain)?;
    Ok(file)
}

fn refuse_unless_ours(file: &Path) -> Result<()> {
    let metadata = match file.symlink_metadata() {
        Err(cause) if fs::is_absent(&cause) => return Ok(()),
        other => other.map_err(Error::io("read", file))?,
    };
    let mut head = Vec::new();
    if metadata.is_file() {
        let read = File::open(file).and_then(|it| it.take(200).read_to_end(&mut head));
        read.map_err(Error::io("read", file))?;
    }
    if String::from_utf8_lossy(&head).lines().nth(1) == Some(STAMP) {
        return Ok(());
    }
    Err(Error::refused(format!("{} exists, and is not a board", file.display()))
        .help("give --out the name of a new file"))
}

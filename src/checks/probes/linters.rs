//! A linter in the test script would refuse any probe, before a test has run.

use std::path::Path;

use crate::{
    base::{
        RelPath, Result,
        fs::{self, Mode},
        shell::Call,
    },
    ecosystem::{self, Folder},
    snapshot::{
        copy::Copy,
        version::{Content, Form},
    },
};

const MUTE: &[u8] = b"#!/bin/sh\n";

/// Puts a program that does nothing in the place of each that `call` starts: in the copy, and in
/// the folder `programs`.
pub(super) fn mute(copy: &Copy, call: &Call, programs: &Path) -> Result<()> {
    let words: Vec<_> = call.words.iter().filter_map(|it| it.text.rsplit('/').next()).collect();
    let is_called =
        |linter: &&str| linter.split('-').all(|it| words.contains(&it)) || words.contains(linter);
    let linters = ecosystem::all()
        .filter_map(|it| it.probing())
        .flat_map(|it| it.linters().split_whitespace());
    let project = &copy.dir;
    let folder = Folder::new(project, &RelPath::between(project, &call.cwd).unwrap_or_default());
    for linter in linters.filter(is_called) {
        fs::write(&programs.join(linter), MUTE, Mode::Executable)?;
        if let Some(own) = folder.installed(linter) {
            let mute = Content { bytes: MUTE.into(), form: Form::Executable };
            copy.put(&[(own.clone(), None)].into())?;
            copy.put(&[(own, Some(mute))].into())?;
        }
    }
    Ok(())
}

//! `piton mask`, under which a host's shell runs each of the agent's commands.

use std::{ffi::OsString, path::Path, process::ExitCode};

use crate::{
    base::{Error, Result, root::Root},
    cli::output::finish,
    mask::{Masker, stream},
    snapshot::corner::Corner,
};

/// With no `command`, it masks standard input.
pub(super) fn main(command: &[OsString]) -> ExitCode {
    run(command).map_or_else(|error| finish(Err(error)), ExitCode::from)
}

fn run(command: &[OsString]) -> Result<u8> {
    // The command runs even if its folder is gone.
    let cwd = std::env::current_dir().unwrap_or_else(|_| "/".into());
    let corner = Root::find(&cwd).map_or_else(|_| Corner::at(&cwd), |root| Corner::of(&root));
    let masker = Masker::learn(&corner, &cwd, &[]);
    match command.split_first() {
        Some((program, args)) => {
            stream::run(&masker, program, args).map_err(Error::io("run", Path::new(program)))
        }
        None => stream::pass_on(&masker).map(|()| 0).map_err(Error::io("mask the output in", &cwd)),
    }
}

//! `piton board`.

use std::path::PathBuf;

use clap::Args;

use crate::{
    base::Result,
    board,
    cli::output::{Exit, say, warn},
    state::{Workspace, caller::Caller},
};

#[derive(Debug, Args)]
pub(super) struct Command {
    /// Where to write the page. Only an earlier board is overwritten [default: .piton/local/board.html]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub(super) fn run(space: &Workspace, args: &Command) -> Result<Exit> {
    let file = board::write(space, args.out.as_deref())?;
    say(file.display());
    if space.caller == Caller::User
        && let Err(cause) = open::that_detached(&file)
    {
        warn(format!("cannot start a browser: {cause}. Open the file yourself."));
    }
    Ok(Exit::Fine)
}

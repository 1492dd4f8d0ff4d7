//! `piton hook` and `piton statusline`, which hosts call with a payload on standard input.

use std::{
    env,
    io::{self, IsTerminal, Read},
};

use crate::{
    base::Result,
    cli::output::{Exit, say_line_of, say_verbatim},
    hooks,
    host::{Glance, Host},
    overview::status,
    statusline::{self, Colours},
};

pub(super) fn answer(host: Host, event: Option<&str>) -> Exit {
    hooks::answer(host, event, io::stdin(), |answer| say_line_of(&answer));
    Exit::Fine
}

pub(super) fn status_line() -> Result<Exit> {
    let columns = match env::var("COLUMNS").map(|it| it.parse::<usize>()) {
        // The host keeps a margin on each side.
        Ok(Ok(all)) if all > 8 => all - 4,
        _ => 120,
    };
    let wants_plain = env::var_os("NO_COLOR").is_some_and(|it| !it.is_empty());
    let colours = if wants_plain { Colours::Off } else { Colours::On };
    let payload = if io::stdin().is_terminal() { Vec::new() } else { payload() };
    let glance = Glance::decode(&payload);
    say_verbatim(statusline::render(&status::facts(&glance)?, &glance, columns, colours));
    Ok(Exit::Fine)
}

/// After a failed read, what did arrive counts as a broken payload.
fn payload() -> Vec<u8> {
    let mut payload = Vec::new();
    let _ = io::stdin().read_to_end(&mut payload);
    payload
}

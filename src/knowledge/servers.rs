//! The MCP probe runs in a process of its own, so that the session does not wait for it. The next
//! hook tells the user what it found.

use std::{
    collections::BTreeMap,
    env,
    path::Path,
    process::{Command, Stdio},
};

use super::probe;
use crate::{
    base::{Result, log, root::Root},
    host::{Host, Server, SessionId, Verdict},
    state::session::Session,
};

const DOWN: &str = "servers-down.json";

/// `cwd` is where the host was started.
pub(crate) fn start_probe(host: Host, session: &SessionId, cwd: &Path) {
    if host.server_file().is_some()
        && let Ok(program) = env::current_exe()
    {
        let mut command = Command::new(program);
        command.args(["probe", host.name(), "--", &session.to_string()]).current_dir(cwd);
        // The host waits for whoever holds the hook's pipes. The probe ends by itself.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        log::ok("start the MCP probe", command.spawn());
    }
}

pub(crate) fn run_probe(host: Host, session: &SessionId, root: &Root) -> Result<()> {
    let mut down = host.approved_servers(root.dir(), &env::current_dir().unwrap_or_default());
    down.retain(|_, server| probe::is_down(server));
    if down.is_empty() { Ok(()) } else { Session::open(session).save(DOWN, &down) }
}

fn found_down(session: &Session) -> BTreeMap<String, Server> {
    session.load(DOWN).unwrap_or_default()
}

pub(crate) fn any_down(session: &Session) -> bool {
    !found_down(session).is_empty()
}

/// A server may have been slow to start, or mended since, so each is looked at again.
pub(crate) fn report(session: &Session, verdict: &mut Verdict) {
    let mut down = found_down(session);
    let found = down.len();
    down.retain(|_, server| !probe::has_come_up(server));
    if down.len() < found {
        log::ok("note the servers that came up", session.save(DOWN, &down));
    }
    for (name, server) in &down {
        session.tell_once(verdict, probe::notice(name, server));
    }
}

//! The MCP probe runs in a process of its own, so that the session does not wait for it. The next
//! hook tells the person what it found.

use std::process::{Command, Stdio};

use super::probe;
use crate::{
    base::{Result, root::Root},
    host::{Host, SessionId, Verdict},
    state::session::Session,
};

const DOWN: &str = "servers-down.json";

pub fn start_probe(host: Host, session: &SessionId, root: &Root) {
    if let (Some(_), Ok(program)) = (host.server_file(), std::env::current_exe()) {
        let mut command = Command::new(program);
        command
            .args(["probe", host.target().name(), "--", &session.to_string()])
            .current_dir(root.dir());
        // The host waits for whoever holds the hook's pipes. The probe ends by itself.
        let _ = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    }
}

pub fn run_probe(host: Host, session: &SessionId, root: &Root) -> Result<()> {
    let down = probe::down(&host.approved_servers(root.dir()));
    if down.is_empty() { Ok(()) } else { Session::open(session).save(DOWN, &down) }
}

pub fn any_down(session: &Session) -> bool {
    session.load::<Vec<String>>(DOWN).is_some()
}

pub fn report(session: &Session, verdict: &mut Verdict) {
    let down: Vec<String> = session.load(DOWN).unwrap_or_default();
    down.into_iter().for_each(|line| session.tell_once(verdict, format!("Piton: {line}")));
}

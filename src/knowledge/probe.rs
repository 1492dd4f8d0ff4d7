//! Which MCP servers cannot be up. A second copy or a second session could disturb the host's own,
//! so no server is started or spoken to.

use std::{
    io::ErrorKind,
    net::{SocketAddr, TcpStream},
    time::Duration,
};

use crate::{
    base::{process, redact, words},
    host::Server,
};

/// Windows takes two seconds to refuse a connection.
const REFUSED_WITHIN: Duration = Duration::from_secs(3);
const ACCEPTED_WITHIN: Duration = Duration::from_millis(50);

pub(crate) fn is_down(server: &Server) -> bool {
    let refuses = |address: &SocketAddr| {
        let attempt = TcpStream::connect_timeout(address, REFUSED_WITHIN);
        // A machine without IPv6 has nothing at such an address.
        attempt.is_err_and(|cause| match cause.kind() {
            ErrorKind::TimedOut | ErrorKind::PermissionDenied => false,
            kind => kind == ErrorKind::ConnectionRefused || address.is_ipv6(),
        })
    };
    match server {
        Server::Program { .. } => !has_come_up(server),
        Server::Local { addresses } => addresses.iter().all(refuses),
    }
}

/// Quick enough for a hook.
pub(crate) fn has_come_up(server: &Server) -> bool {
    match server {
        Server::Program { command, folders } => {
            // Where a shell starts it, the command may hold its arguments.
            let programs = [&**command, command.split(' ').next().unwrap_or_default()];
            folders.iter().any(|dir| programs.iter().any(|it| process::could_start(dir, it)))
        }
        Server::Local { addresses } => {
            addresses.iter().any(|it| TcpStream::connect_timeout(it, ACCEPTED_WITHIN).is_ok())
        }
    }
}

pub(crate) fn notice(name: &str, server: &Server) -> String {
    let why = match server {
        Server::Program { command, .. } => {
            format!("there is no program `{}`", words::clip(&redact::secrets(command), 160))
        }
        Server::Local { addresses } => {
            format!("nothing listens on port {}", addresses.first().map_or(0, SocketAddr::port))
        }
    };
    format!("Piton: The MCP server {} is down: {why}.", words::clip(name, 60))
}

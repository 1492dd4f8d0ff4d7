//! One question to a program that would otherwise run on.

use std::{
    io::{self, BufRead, Read, Write},
    process::{Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use super::{End, KEPT_BYTES, group::Group};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    Given,
    Late,
    Ended,
}

/// Says one thing to a program on its standard input, waits for a line that `is_reply`, and ends
/// it.
pub fn converse(
    mut command: Command,
    request: &str,
    timeout: Duration,
    mut is_reply: impl FnMut(&str) -> bool,
) -> io::Result<Reply> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let (start, (group, mut child)) = (Instant::now(), Group::spawn(command)?);
    let _ = child.stdin.as_mut().map(|stdin| stdin.write_all(request.as_bytes()));
    let (sender, lines) = mpsc::channel();
    if let Some(output) = child.stdout.take().map(|it| io::BufReader::new(it.take(KEPT_BYTES))) {
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
    }
    let reply = loop {
        match lines.recv_timeout(timeout.saturating_sub(start.elapsed())) {
            Ok(line) if is_reply(&line) => break Reply::Given,
            Ok(_) => {}
            Err(RecvTimeoutError::Timeout) => break Reply::Late,
            Err(RecvTimeoutError::Disconnected) => break Reply::Ended,
        }
    };
    drop(child.stdin.take());
    group.end(End::Killed);
    child.wait().map(|_| reply)
}

//! Masks a command's output as it is printed, for the cases in which no hook may replace it.
//!
//! The command runs as a child, so its exit status, traps and jobs are its own. A job that it leaves
//! in the background is not waited for: another process takes over that job's output.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, IsTerminal, PipeReader, Read, Write},
    os::{
        fd::{AsFd, BorrowedFd, OwnedFd},
        unix::{fs::MetadataExt, process::ExitStatusExt},
    },
    process::{Child, Command, ExitStatus, Stdio},
    thread,
    time::{Duration, Instant},
};

use memchr::memmem;
use pty_process::blocking::{Pts, Pty};
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    process::{Signal, getpid, kill_process},
    termios::{self, OptionalActions},
};

use super::Masker;

/// Output is gathered for this long, so that a value which is wrapped over lines is seen whole.
const GATHERED_FOR: Duration = Duration::from_millis(100);
const MOST_GATHERED: usize = 4 << 20;
/// The most that is held back for being the possible start of a secret.
const MOST_HELD: usize = 16 << 10;

/// Runs `program`, and returns the exit code to end with.
pub(crate) fn run(masker: &Masker, program: &OsString, args: &[OsString]) -> io::Result<u8> {
    let stdout = own(io::stdout().as_fd())?;
    let stderr = own(io::stderr().as_fd())?;
    // A sandbox may refuse a new terminal, and the command must still run.
    if stdout.is_terminal()
        && let Ok(inner) = pty_process::blocking::open()
    {
        return in_terminal(masker, &stdout, inner, program, args);
    }
    let place = |file: &File| file.metadata().map(|it| (it.dev(), it.ino())).ok();
    let (reader, writer) = io::pipe()?;
    let mut command = Command::new(program);
    command.args(args).stdout(writer.try_clone()?).stderr(writer);
    let mut channels = Vec::new();
    // Streams that end in one place share a pipe, which keeps their order.
    if place(&stdout) != place(&stderr) {
        let (reader, writer) = io::pipe()?;
        command.stderr(writer);
        channels.push((OwnedFd::from(reader).into(), stderr));
    }
    channels.push((OwnedFd::from(reader).into(), stdout));
    let child = command.spawn()?;
    drop(command);
    pump(masker, child, channels)
}

/// The command gets a terminal of its own, and every key that is typed, Ctrl-C included.
fn in_terminal(
    masker: &Masker,
    terminal: &File,
    (pty, pts): (Pty, Pts),
    program: &OsString,
    args: &[OsString],
) -> io::Result<u8> {
    let modes = termios::tcgetattr(terminal)?;
    termios::tcsetattr(&pts, OptionalActions::Now, &modes)?;
    termios::tcsetwinsize(&pts, termios::tcgetwinsize(terminal)?)?;
    let mut raw = modes.clone();
    raw.make_raw();
    termios::tcsetattr(terminal, OptionalActions::Now, &raw)?;
    let child = pty_process::blocking::Command::new(program).args(args).spawn(pts);
    let mut keys = own(pty.as_fd())?;
    let screen = own(pty.as_fd())?;
    thread::spawn(move || io::copy(&mut io::stdin().lock(), &mut keys));
    let code =
        pump(masker, child.map_err(io::Error::other)?, vec![(screen, terminal.try_clone()?)]);
    termios::tcsetattr(terminal, OptionalActions::Now, &modes)?;
    code
}

/// Copies each of `channels` from its first file to its second, until `child` ends.
fn pump(masker: &Masker, mut child: Child, channels: Vec<(File, File)>) -> io::Result<u8> {
    let (ended, end) = io::pipe()?;
    let status = thread::scope(|scope| {
        for (input, output) in channels {
            let ended = &ended;
            scope.spawn(move || Pump::new(masker, output).until(input, ended));
        }
        let status = child.wait();
        drop(end);
        status
    })?;
    Ok(exit_code(status))
}

/// Copies standard input to standard output, until it ends.
pub(crate) fn pass_on(masker: &Masker) -> io::Result<()> {
    let input = own(io::stdin().as_fd())?;
    let (never, _open) = io::pipe()?;
    Pump::new(masker, own(io::stdout().as_fd())?).until(input, &never)
}

fn own(stream: BorrowedFd) -> io::Result<File> {
    stream.try_clone_to_owned().map(File::from)
}

/// A command that a signal ended takes this process along in the same way.
fn exit_code(status: ExitStatus) -> u8 {
    if let Some(signal) = status.signal().and_then(Signal::from_named_raw) {
        let _ = kill_process(getpid(), signal);
    }
    status.code().or(status.signal().map(|it| it + 128)).unwrap_or(1) as u8
}

struct Pump<'m> {
    masker: &'m Masker,
    output: File,
    gathered: Vec<u8>,
}

/// Which of `pipes` can be read without waiting, after at most `patience`.
fn ready<const N: usize>(pipes: [BorrowedFd; N], patience: Option<Duration>) -> [bool; N] {
    let mut polled = pipes.map(|pipe| PollFd::from_borrowed_fd(pipe, PollFlags::IN));
    let _ = poll(&mut polled, patience.and_then(|it| Timespec::try_from(it).ok()).as_ref());
    polled.map(|it| !it.revents().is_empty())
}

impl<'m> Pump<'m> {
    fn new(masker: &'m Masker, output: File) -> Self {
        Self { masker, output, gathered: Vec::new() }
    }

    /// Copies `input` until it ends, or `ended` does.
    fn until(mut self, input: File, ended: &PipeReader) -> io::Result<()> {
        let mut due = None::<Instant>;
        loop {
            let patience = due.map(|it| it.saturating_duration_since(Instant::now()));
            let [has_input, has_ended] = ready([input.as_fd(), ended.as_fd()], patience);
            if has_input && !self.gather(&input) {
                return self.write(self.gathered.len());
            }
            if has_ended {
                return self.hand_over(input);
            }
            let time = *due.get_or_insert_with(|| Instant::now() + GATHERED_FOR);
            if time <= Instant::now() || self.gathered.len() > MOST_GATHERED {
                self.write(self.gathered.len() - self.undecided())?;
                due = None;
            }
        }
    }

    /// Takes what can be read without waiting, and returns whether there may be more. A terminal
    /// reports its end as an error.
    fn gather(&mut self, mut input: &File) -> bool {
        let mut chunk = [0; 16 << 10];
        while self.gathered.len() <= MOST_GATHERED
            && ready([input.as_fd()], Some(Duration::ZERO))[0]
        {
            let Ok(length @ 1..) = input.read(&mut chunk) else { return false };
            self.gathered.extend(&chunk[..length]);
        }
        true
    }

    fn undecided(&self) -> usize {
        let tail = &self.gathered[self.gathered.len().saturating_sub(MOST_HELD)..];
        let open_key = memmem::rfind(tail, b"-----BEGIN ").map(|at| &tail[at..]);
        let open_key = open_key.filter(|it| memmem::find(it, b"-----END ").is_none());
        open_key.map_or(0, <[_]>::len).max(self.masker.undecided(tail))
    }

    /// Writes the first `length` bytes of what is gathered.
    fn write(&mut self, length: usize) -> io::Result<()> {
        let masked = self.masker.mask(&self.gathered[..length]);
        self.output.write_all(masked.as_ref().map_or(&self.gathered[..length], |it| &it.text))?;
        self.gathered.drain(..length);
        Ok(())
    }

    /// The command has ended. A job that still holds the pipe must not find it closed.
    fn hand_over(mut self, input: File) -> io::Result<()> {
        if self.gathered.len() > MOST_GATHERED {
            self.write(self.gathered.len() - self.undecided())?;
        }
        let is_open = self.gather(&input);
        self.write(self.gathered.len())?;
        if !is_open {
            return Ok(());
        }
        let mut heir = Command::new(std::env::current_exe()?);
        heir.arg("mask").stdin(input).stdout(self.output).stderr(Stdio::null()).spawn().map(drop)
    }
}

//! Runs a command to its end or its deadline, and leaves no process behind.

mod find;
pub(crate) mod interrupt;
mod output;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    process::{Command, ExitStatus},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

pub use find::in_folder;
pub(crate) use find::{could_start, which};
pub use output::without_colours;
use system::Group;
pub use system::shell;
pub(crate) use system::{scratch_log, writer};

/// How much of the end of the output is read back.
pub(crate) const KEPT_BYTES: u64 = 8 << 20;
/// A command that prints more than this is ended, before it fills the disk.
pub(crate) const MOST_BYTES: u64 = 512 << 20;
const TICK: Duration = Duration::from_millis(50);

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum End {
    Exited(i32),
    TimedOut,
    /// By a signal.
    Killed,
    /// It was ended for printing too much.
    Flooded,
}

#[derive(Debug, Clone)]
pub struct Finished {
    pub end: End,
    /// Both streams as they were printed, without colours.
    pub output: String,
    pub took: Duration,
}

/// Told now and then how long a command has run, and the last line that it printed.
pub(crate) type Progress<'a> = &'a dyn Fn(Duration, &str);

/// Output goes to the file `log`, open for appending, and not to a pipe, which a background child
/// would hold open.
pub(crate) fn run(
    command: Command,
    log: &File,
    timeout: Duration,
    progress: Progress,
) -> io::Result<Finished> {
    run_unless(command, log, timeout, progress, &|| false)
}

/// Like [`run`], and kills the command as soon as it `must_end`.
pub(crate) fn run_unless(
    mut command: Command,
    log: &File,
    timeout: Duration,
    progress: Progress,
    must_end: &dyn Fn() -> bool,
) -> io::Result<Finished> {
    let output = writer(log)?;
    command.stdout(output.try_clone()?).stderr(output);
    supervise(command, log, timeout, progress, must_end)
}

/// Hands `input` to a command. Returns what it wrote to standard output, and how it ended, with its
/// standard error.
pub(crate) fn filter(
    mut command: Command,
    input: &str,
    timeout: Duration,
) -> io::Result<(String, Finished)> {
    let mut stdout = tempfile::tempfile()?;
    let log = scratch_log()?;
    command.stdin(self::input(input)?).stdout(stdout.try_clone()?).stderr(writer(&log)?);
    let finished = supervise(command, &log, timeout, &|_, _| {}, &|| false)?;
    stdout.rewind()?;
    Ok((io::read_to_string(stdout)?, finished))
}

/// `text` as a standard input that never blocks its writer.
pub(crate) fn input(text: &(impl AsRef<[u8]> + ?Sized)) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::Write::write_all(&mut file, text.as_ref())?;
    file.rewind().map(|()| file)
}

fn supervise(
    command: Command,
    log: &File,
    timeout: Duration,
    progress: Progress,
    must_end: &dyn Fn() -> bool,
) -> io::Result<Finished> {
    let start = Instant::now();
    let shown =
        format!("{} {:?}", command.get_program().display(), command.get_args().collect::<Vec<_>>());
    let (group, mut child) = Group::spawn(command)?;
    let (sender, status) = mpsc::channel::<io::Result<ExitStatus>>();
    thread::spawn(move || sender.send(child.wait()));
    let end = loop {
        match status.recv_timeout(TICK.min(timeout.saturating_sub(start.elapsed()))) {
            Ok(status) => break status?.code().map_or(End::Killed, End::Exited),
            Err(RecvTimeoutError::Timeout) if start.elapsed() >= timeout => break End::TimedOut,
            Err(RecvTimeoutError::Timeout) if must_end() || interrupt::is_pending() => {
                break End::Killed;
            }
            Err(RecvTimeoutError::Timeout) if log.metadata()?.len() <= MOST_BYTES => {
                let recent = tail_of(log, 400)?;
                progress(
                    start.elapsed(),
                    recent.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default(),
                );
            }
            Err(RecvTimeoutError::Timeout) => break End::Flooded,
            Err(RecvTimeoutError::Disconnected) => break End::Killed,
        }
    };
    let took = start.elapsed();
    group.end(end);
    super::log::debug(|| format!("ran {shown}: {end:?} after {took:.1?}"));
    if end == End::Killed && interrupt::is_pending() {
        return Err(io::ErrorKind::Interrupted.into());
    }
    Ok(Finished { end, output: tail_of(log, KEPT_BYTES)?, took })
}

pub(crate) fn tail_of(mut log: &File, bytes: u64) -> io::Result<String> {
    let mut tail = Vec::new();
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(bytes)))?;
    log.take(bytes).read_to_end(&mut tail)?;
    Ok(without_colours(&String::from_utf8_lossy(&tail)))
}

//! Reads a shell script, without running it, as the list of programs that it would start.

mod call;
mod effects;
mod expand;
mod heeding;
mod lists;
mod options;
mod plain;
mod posix;
mod powershell;
mod walk;
mod word;
mod wrappers;

use std::{path::Path, sync::mpsc, thread, time::Duration};

use crate::base::text;

pub use call::Call;
pub(crate) use effects::{Change, RSYNC};
pub(crate) use heeding::{Fate, steps};
pub(crate) use options::Options;
pub(crate) use plain::plain_call;
use walk::Walk;
pub(crate) use word::{Form, List, MOST_PATHS, Word, place};
use wrappers::Dialect;

/// Limits beyond which a script is not read. The parser recurses, and backtracks.
const MOST_BYTES: usize = 1 << 20;
const MOST_NESTING: usize = 100;
const MOST_KEYWORDS: usize = 3000;
const PATIENCE: Duration = Duration::from_secs(2);
const STACK_BYTES: usize = 256 << 20;

/// The script is too long or too deeply nested to be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TooComplex;

/// Every call in `script`, in order: also those in substitutions, behind wrappers such as `sudo`,
/// and inside `sh -c`. `cwd` is where it starts.
pub fn read(script: &str, cwd: &Path) -> Result<Vec<Call>, TooComplex> {
    read_as(Dialect::Posix, script, cwd)
}

/// The same for PowerShell. A cmdlet that handles files becomes the POSIX program that does the
/// same.
pub fn read_powershell(script: &str, cwd: &Path) -> Result<Vec<Call>, TooComplex> {
    read_as(Dialect::PowerShell, script, cwd)
}

/// The calls that `call` comes down to, for one that was found in the arguments of another.
pub(crate) fn unfold(call: Call) -> Result<Vec<Call>, TooComplex> {
    within_limits(&(call.line() + &call.text), &call.cwd.clone(), |walk| walk.call(call))
}

fn read_as(dialect: Dialect, script: &str, cwd: &Path) -> Result<Vec<Call>, TooComplex> {
    let owned = script.to_owned();
    within_limits(script, cwd, move |walk| walk.script(&owned, dialect))
}

fn within_limits(
    script: &str,
    cwd: &Path,
    read: impl FnOnce(&mut Walk) + Send + 'static,
) -> Result<Vec<Call>, TooComplex> {
    let cwd = cwd.to_owned();
    // Most commands are too plain to keep the parser long, and a thread is a tenth of a hook's
    // time.
    if script.len() < 1000
        && script.matches(['(', '{', '[', '`', '$']).count() + keywords(script) < 5
    {
        return walk::calls(cwd, read);
    }
    if script.len() > MOST_BYTES
        || text::nesting(script, "({", ")}") > MOST_NESTING
        || keywords(script) > MOST_KEYWORDS
    {
        return Err(TooComplex);
    }
    let (sender, calls) = mpsc::channel();
    let reader = thread::Builder::new().stack_size(STACK_BYTES);
    reader.spawn(move || sender.send(walk::calls(cwd, read))).map_err(|_| TooComplex)?;
    calls.recv_timeout(PATIENCE).unwrap_or(Err(TooComplex))
}

fn keywords(script: &str) -> usize {
    script
        .split_whitespace()
        .filter(|word| ["if", "while", "until", "do", "case", "coproc", "!"].contains(word))
        .count()
}

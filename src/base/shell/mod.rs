//! Reads a shell script, without running it, as the list of programs that it would start.

mod call;
mod effects;
mod expand;
mod walk;
mod word;
mod wrappers;

use std::{path::Path, sync::mpsc, thread, time::Duration};

use crate::base::text;

pub use call::Call;
pub use effects::Change;
pub use word::{Form, Word};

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
    // Most commands are too plain to keep the parser long, and a thread is a tenth of a hook's
    // time.
    if script.len() < 1000
        && script.matches(['(', '{', '[', '`', '$']).count() + keywords(script) < 5
    {
        return walk::calls(script, cwd.to_owned());
    }
    if script.len() > MOST_BYTES
        || text::nesting(script, "({", ")}") > MOST_NESTING
        || keywords(script) > MOST_KEYWORDS
    {
        return Err(TooComplex);
    }
    let (script, cwd) = (script.to_owned(), cwd.to_owned());
    let (sender, calls) = mpsc::channel();
    let reader = thread::Builder::new().stack_size(STACK_BYTES);
    reader.spawn(move || sender.send(walk::calls(&script, cwd))).map_err(|_| TooComplex)?;
    calls.recv_timeout(PATIENCE).unwrap_or(Err(TooComplex))
}

fn keywords(script: &str) -> usize {
    script
        .split_whitespace()
        .filter(|word| ["if", "while", "until", "do", "case", "coproc", "!"].contains(word))
        .count()
}

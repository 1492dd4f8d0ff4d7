//! Shows a run: lines that stay, and under them how things stand.

use std::{
    cell::Cell,
    io::{self, IsTerminal, Write},
    time::{Duration, Instant},
};

use crate::{base::words, cli::output::say, runner::Screen};

pub(super) struct Console {
    /// The lines that the next output replaces.
    drawn: Cell<usize>,
    last_said: Cell<Instant>,
}

impl Console {
    pub(super) fn new() -> Self {
        Self { drawn: Cell::new(0), last_said: Cell::new(Instant::now()) }
    }

    fn redraw(&self, lines: &[String]) {
        let wipe = "\x1b[A\r\x1b[K".repeat(self.drawn.replace(lines.len()));
        // A line that wrapped could not be wiped.
        let line = |it: &String| format!("\x1b[?7l{}\x1b[?7h\n", words::printable(it));
        let text = wipe + &lines.iter().map(line).collect::<String>();
        let _ = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
    }
}

impl Screen for Console {
    fn tell(&self, line: String) {
        self.redraw(&[]);
        self.last_said.set(Instant::now());
        say(line);
    }

    fn show(&self, lines: Vec<String>, every: Duration) {
        if io::stdout().is_terminal() {
            self.redraw(&lines);
        } else if self.last_said.get().elapsed() >= every {
            for line in lines {
                self.tell(line);
            }
        }
    }
}

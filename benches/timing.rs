//! Times whole processes.

use std::{
    process::{Command, Stdio},
    time::Instant,
};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cost {
    pub milliseconds: f64,
    pub megabytes: f64,
}

/// The `piton` to measure.
pub(crate) fn shipped() -> String {
    std::env::var("PITON_SHIPPED").unwrap_or_else(|_| crate::support::PITON.to_owned())
}

/// The median cost of each command. They take turns, so that noise falls on all alike.
pub(crate) fn compare<const N: usize>(
    rounds: usize,
    commands: [&dyn Fn() -> Command; N],
) -> [Cost; N] {
    let mut samples = commands.map(|command| {
        once(&mut command());
        Vec::new()
    });
    for _ in 0..rounds {
        for (command, costs) in commands.iter().zip(&mut samples) {
            costs.push(once(&mut command()));
        }
    }
    samples.map(|mut costs| {
        costs.sort_by(|a: &Cost, b| a.milliseconds.total_cmp(&b.milliseconds));
        costs[costs.len() / 2]
    })
}

pub(crate) fn once(command: &mut Command) -> Cost {
    let start = Instant::now();
    let id = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap().id();
    let mut status = 0;
    // SAFETY: `rusage` is plain data, and both pointers outlive the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(id.cast_signed(), &raw mut status, 0, &raw mut usage);
        usage
    };
    assert_eq!(status, 0, "{command:?} failed");
    let bytes_per_unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Cost {
        milliseconds: start.elapsed().as_secs_f64() * 1e3,
        megabytes: usage.ru_maxrss as f64 * bytes_per_unit / 1e6,
    }
}

impl Cost {
    /// The same, with the ratio that it must not pass.
    pub(crate) fn print_limited(self, name: &str, other: Self, other_name: &str, limit: f64) {
        let is_within = self.milliseconds <= limit * other.milliseconds;
        let verdict = if is_within { "within" } else { "OVER" };
        self.print(name, other, &format!("{other_name}, {verdict} {limit}"));
    }

    pub(crate) fn print(self, name: &str, other: Self, other_name: &str) {
        let Self { milliseconds, megabytes } = self;
        let ratio = milliseconds / other.milliseconds;
        println!(
            "  {name:<34} {ratio:6.2} times {other_name}  ({milliseconds:.1} ms against {:.1} ms, {megabytes:.0} MB)",
            other.milliseconds
        );
    }
}

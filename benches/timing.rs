//! Times whole processes.

use std::{
    process::{Command, Stdio},
    time::Instant,
};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cost {
    pub milliseconds: f64,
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
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
    assert!(status.success(), "{command:?} failed");
    Cost { milliseconds: start.elapsed().as_secs_f64() * 1e3 }
}

impl Cost {
    /// The same, with the ratio that it must not pass.
    pub(crate) fn print_limited(self, name: &str, other: Self, other_name: &str, limit: f64) {
        let is_within = self.milliseconds <= limit * other.milliseconds;
        let verdict = if is_within { "within" } else { "OVER" };
        self.print(name, other, &format!("{other_name}, {verdict} {limit}"));
    }

    pub(crate) fn print(self, name: &str, other: Self, other_name: &str) {
        let milliseconds = self.milliseconds;
        let ratio = milliseconds / other.milliseconds;
        println!(
            "  {name:<34} {ratio:6.2} times {other_name}  ({milliseconds:.1} ms against {:.1} ms)",
            other.milliseconds
        );
    }
}

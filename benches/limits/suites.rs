//! How long a stop waits for a slow suite.

use std::{thread, time::Instant};

use crate::{
    hooks::plugin_beside,
    support::{
        Project, payload,
        slow_suites::{RUNNERS, SlowSuite},
    },
    timing::{self, Cost},
};

const SECONDS: u32 = 20;

pub(super) fn measure() {
    let suites = RUNNERS.map(|runner| SlowSuite::of(runner, SECONDS));
    // They mostly sleep, so they can share the machine.
    let times = thread::scope(|scope| {
        let runs = suites.each_ref().map(|suite| scope.spawn(|| agents_run(suite)));
        runs.map(|run| run.join().unwrap())
    });
    for ((runner, suite), time) in RUNNERS.into_iter().zip(suites).zip(times) {
        let SlowSuite { project, source, .. } = &suite;
        let plugin = plugin_beside(project);
        let cost = stop(project, &plugin, "in the agent's own run");
        let name = format!("{runner}: {} more runs", project.runs() - 1);
        cost.print_limited(&name, time, "the agent's own run", 0.05);

        project.replace(source, "b + a", "a - b");
        let cost = stop(project, &plugin, "is red");
        cost.print_limited(&format!("{runner}: red"), time, "the suite", 0.5);

        let SlowSuite { project, source, .. } = &SlowSuite::of(runner, SECONDS);
        project.begin().replace(source, "a + b", "a - b");
        let cost = stop(project, &plugin, "is red");
        cost.print_limited(&format!("{runner}: red, never timed"), time, "the suite", 0.5);
    }
}

fn agents_run(SlowSuite { project, source, command }: &SlowSuite) -> Cost {
    project.begin().replace(source, "a + b", "b + a").hook("claude", &payload::bash(command));
    let start = Instant::now();
    let output = project.sh(command).ok();
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;
    project.hook("claude", &payload::ran(command, 0, &output.text()));
    project.settle();
    Cost { milliseconds }
}

/// One stop through the launcher, whose answer must hold `wanted`.
fn stop(project: &Project, plugin: &Project, wanted: &str) -> Cost {
    let mut stop = payload::stop();
    stop["cwd"] = project.root.to_str().into();
    plugin.file("stop", stop.to_string());
    let mut hook = project.command("sh");
    hook.args(["-c", r#"exec "$0/piton" hook claude < "$0/stop" > "$0/answer""#]).arg(&plugin.root);
    let cost = timing::once(&mut hook);
    let answer = plugin.read("answer");
    assert!(answer.contains(wanted), "{answer}");
    cost
}

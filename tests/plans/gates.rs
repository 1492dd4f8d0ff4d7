//! Running a gate's command.

use super::{TWO_TASKS, approved};

/// A gate whose grandchild ignores SIGTERM, and holds the lifeline.
#[cfg(unix)]
fn stubborn(more: &str) -> crate::support::Project {
    let project = approved(&TWO_TASKS.replace("blind =", &format!("{more}\nblind =")));
    project
        .file("tests/one.sh", "(trap '' TERM; exec sleep 600 9> ~/life) &\necho waiting\nwait\n");
    project
}

#[test]
#[cfg(unix)]
fn a_timeout_ends_the_whole_process_group() {
    let project = stubborn("timeout = 1");
    let life = project.lifeline();
    project.piton("gate run p one").exits(1).says("| waiting").says("timed out");
    life.ends();
}

#[test]
#[cfg(unix)]
fn so_does_killing_piton() {
    let project = stubborn("");
    let life = project.lifeline();
    let mut piton = project
        .command(crate::support::PITON)
        .args(["gate", "run", "p", "one"])
        .stdin(std::process::Stdio::null())
        .spawn()
        .unwrap();
    project.wait_for("alive");
    piton.kill().unwrap();
    piton.wait().unwrap();
    life.ends();
}

#[test]
fn the_tail_is_shown_and_the_whole_is_kept() {
    let project = approved(TWO_TASKS);
    project.file(
        "tests/one.sh",
        "seq 1000; printf '\\377 API_KEY=abcdef123456\\n' >&2; sleep 600 & exit 3\n",
    );
    project
        .piton("gate run p one")
        .exits(1)
        .says("| 1000")
        .never_says("| 900")
        .says("API_KEY=[redacted]");
    assert!(project.snapshot(".piton/local")["plans/p/logs/one.log"].0.starts_with(b"1\n2\n"));
    project.piton("gate list p").ok().says("one  red      sh tests/one.sh").says("two  not run");
}

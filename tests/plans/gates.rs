//! Running a gate's command, and reading what it printed.

use std::{process::Stdio, thread::sleep, time::Duration};

use piton::base::{
    process::{End, Finished, without_colours},
    test_output::{Counts, Outcome, judge},
};

use super::{TWO_TASKS, approved};
use crate::support::{PITON, Project, repository};

/// Each sample is a real runner's exit status and output. Its name says what it should count as.
#[test]
fn real_runners_are_understood() {
    let samples = Project::from_repository(&["tests/samples/runners"]).snapshot("runners");
    assert_eq!(
        samples.len(),
        std::fs::read_dir(repository().join("tests/samples/runners")).unwrap().count()
    );
    for (name, (bytes, _)) in samples {
        let text = String::from_utf8(bytes).unwrap();
        let (status, output) = text.split_once('\n').unwrap();
        let end = End::Exited(status.trim_start_matches("exit ").parse().unwrap());
        let (outcome, counts) =
            judge(&Finished { end, output: without_colours(output), took: Duration::ZERO });
        let wanted = match name.split(['-', '.']).nth(1).unwrap() {
            "green" if name == "go-green-quiet.txt" => {
                (Outcome::Green, Some(Counts { passed: 1, failed: 0 }))
            }
            "green" => (Outcome::Green, Some(Counts { passed: 2, failed: 0 })),
            "red" => (Outcome::Red, Some(Counts { passed: 1, failed: 1 })),
            "empty" => (Outcome::NoTests, Some(Counts::default())),
            "weak" => (Outcome::WeakRed, counts),
            _ => (Outcome::Broken, None),
        };
        assert_eq!((outcome, counts), wanted, "{name}");
    }
}

/// A gate whose grandchild ignores SIGTERM, and holds a lock for as long as it lives.
fn stubborn(more: &str) -> Project {
    let project = approved(&TWO_TASKS.replace("blind =", &format!("{more}\nblind =")));
    project.file("tests/one.sh", "(trap '' TERM; exec flock held sh -c 'touch begun; exec sleep 600') &\necho waiting\nwait\n");
    project
}

#[test]
fn a_timeout_ends_the_whole_process_group() {
    let project = stubborn("timeout = 1");
    project.piton("gate run p one").exits(1).says("| waiting").says("timed out");
    assert!(project.has("begun"));
    project.sh("flock -w 20 held true").ok();
}

#[test]
fn so_does_killing_piton() {
    let project = stubborn("");
    let mut piton = project
        .command(PITON)
        .args(["gate", "run", "p", "one"])
        .stdin(Stdio::null())
        .spawn()
        .unwrap();
    while !project.has("begun") {
        assert_eq!(piton.try_wait().unwrap(), None);
        sleep(Duration::from_millis(10));
    }
    piton.kill().unwrap();
    piton.wait().unwrap();
    project.sh("flock -w 20 held true").ok();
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

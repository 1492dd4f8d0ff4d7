//! Parallel writers, killed writers, git, damage and full disks.

use std::{process::Stdio, thread, time::Duration};

use piton::testing::{
    plan::{Fact, State},
    state::{Contents, Event, Folded},
};
use proptest::{prelude::*, test_runner};

use super::{JOURNAL, TWO_TASKS, approved};
use crate::support::{PITON, Project};

#[test]
fn twenty_writers_lose_nothing() {
    let project = approved(TWO_TASKS);
    thread::scope(|scope| {
        for writer in 0..20 {
            let agent = project.as_agent(&format!("s{writer}"));
            scope.spawn(move || (0..5).for_each(|_| _ = agent.piton("log p --what same").ok()));
        }
    });
    assert_eq!(project.entries_with("same"), 100);
    project.piton("validate").ok();
}

/// Starts `line`, kills it after `delay`, and says whether it had finished.
fn kill_after(project: &Project, line: &str, delay: Duration) -> bool {
    let mut command = project.command(PITON);
    let mut child =
        command.args(line.split(' ')).stdin(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
    thread::sleep(delay);
    child.kill().unwrap();
    child.wait().unwrap().success()
}

#[test]
fn kill_9_loses_nothing_acknowledged_and_leaves_no_lock() {
    let project = approved(TWO_TASKS);
    let (mut delay, mut finished) = (Duration::ZERO, 0);
    // Ever later, until the kill has passed through the whole write.
    for round in 0.. {
        if kill_after(&project, &format!("log p --what entry{round}x"), delay) {
            assert_eq!(project.entries_with(&format!("entry{round}x")), 1);
            finished += 1;
        }
        delay = delay.mul_f64(1.03) + Duration::from_micros(100);
        if finished == 10 {
            break;
        }
    }
    project.piton("log p --what last").ok();
    let cached = project.piton("brief").ok().stdout;
    assert_eq!(project.remove(".piton/local").piton("brief").stdout, cached);
    project.piton("validate").ok();
}

#[test]
fn kill_9_while_archiving_loses_nothing() {
    let project = approved(TWO_TASKS);
    project.user_config("approvals = \"off\"");
    (0..30).for_each(|_| _ = project.piton("log p --what kept").ok());
    let mut delay = Duration::ZERO;
    while !kill_after(&project, "plan abandon p --why over", delay) {
        assert_eq!(project.entries_with("kept"), 30);
        delay = delay.mul_f64(1.05) + Duration::from_micros(200);
    }
    project.piton("validate").ok();
    assert_eq!(project.piton("status p --json").json()["state"], "abandoned");
}

#[test]
fn two_branches_join_without_a_conflict() {
    let joins = [
        "merge -q other -m Merge",
        "merge -q --squash other",
        "rebase -q other",
        "cherry-pick other",
    ];
    for join in joins {
        let project = approved(&TWO_TASKS.replace("after = [\"one\"]", ""));
        project.commit("Plan").git("checkout -qb other");
        project.complete("two").piton("log p --what theirs").ok();
        project.commit("Two").git("checkout -q main");
        assert_eq!(project.statuses(), "todo todo");
        project.complete("one").piton("log p --what ours").ok();
        project.commit("One").git(join);
        assert_eq!(
            (
                project.statuses().as_str(),
                project.entries_with("theirs"),
                project.entries_with("ours")
            ),
            ("done done", 1, 1),
            "{join}"
        );
        project.piton("validate").ok();
    }
}

#[test]
fn a_branch_that_went_on_joins_one_that_archived() {
    let project = approved(TWO_TASKS);
    project.commit("Plan").git("checkout -qb other");
    project.piton("learn p --what late").ok();
    project.commit("Learn").git("checkout -q main");
    project.at_terminal("plan abandon p --why over").ok();
    project.commit("Abandon").git("merge -q other -m Merge");
    assert_eq!(project.entries_with("late"), 1);
    project.piton("validate").ok();
}

#[test]
fn the_fold_is_one_state_for_any_order_and_any_repeats() {
    let project = approved(TWO_TASKS);
    project.commit("Plan").git("checkout -qb other");
    for line in [
        "task start p one",
        "task block p one --needs self --why x1",
        "plan pause p",
        "log p --what a --next b",
    ] {
        project.piton(line).ok();
    }
    project.commit("Other").git("checkout -q main");
    project.complete("one").piton("task drop p two --why x2").ok();
    project.commit("Main").git("merge -q other -m Merge");
    let read = |(name, (bytes, _)): (String, (Vec<u8>, bool))| {
        Event::<Fact>::from_file(&name, &bytes).unwrap()
    };
    let events: Vec<_> = project.snapshot(JOURNAL).into_iter().map(read).collect();
    let fold = |events| Folded::<State>::of(Contents { events, damaged: Vec::new() });
    let wanted = fold(events.clone());
    assert_eq!(project.statuses(), "done dropped");

    let repeats = proptest::sample::subsequence(events.clone(), 0..events.len());
    let arrivals =
        repeats.prop_map(move |repeats| [events.clone(), repeats].concat()).prop_shuffle();
    let config = test_runner::Config {
        rng_seed: test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    let same = |arrival| {
        prop_assert_eq!(&fold(arrival), &wanted);
        Ok(())
    };
    test_runner::TestRunner::new(config).run(&arrivals, same).unwrap();
}

fn event_of(project: &Project, kind: &str) -> String {
    let is_it =
        |(_, (bytes, _)): &(String, (Vec<u8>, bool))| String::from_utf8_lossy(bytes).contains(kind);
    format!("{JOURNAL}/{}", project.snapshot(JOURNAL).into_iter().find(is_it).unwrap().0)
}

#[test]
fn a_hand_written_done_does_not_validate() {
    let project = approved(TWO_TASKS);
    let mut forged = project.complete("one").json(&event_of(&project, "\"kind\": \"done\""));
    forged["closing"]["task"] = "two".into();
    project.file(&format!("{JOURNAL}/000099-forged.json"), forged.to_string());
    assert_eq!(project.statuses(), "done doing");
    project.piton("validate").exits(1).says("000099-forged.json is not a valid event");

    // With the right name, and even borrowing another task's runs, it is still not backed.
    project.remove(&format!("{JOURNAL}/000099-forged.json"));
    project.file(
        &format!("{JOURNAL}/{}.json", piton::testing::state::Stamp::of(&forged)),
        forged.to_string(),
    );
    project.piton("validate").exits(1).says("task two is recorded as done, but no approval");
}

#[test]
fn a_done_without_its_runs_does_not_validate() {
    for (outcome, message) in [("\"red\",", "its red run"), ("\"green\",", "its green run")] {
        let project = approved(TWO_TASKS);
        project.complete("one").remove(&event_of(&project, &format!("\"outcome\": {outcome}")));
        project.piton("validate").exits(1).says(message);
    }
}

#[test]
fn a_damaged_event_costs_that_event_alone() {
    let project = approved(TWO_TASKS);
    project.piton("log p --what doomed").ok();
    let (file, _) = (event_of(&project, "doomed"), project.complete("one"));
    let whole = project.read(&file);
    project
        .remove(&file)
        .file(&file, &whole[..20])
        .file(".piton/local/plans/p/state.json", "garbage");
    project.piton("status").ok().says("1/2 done").says("1 event cannot be read");
    project.complete("two").file(&file, whole).piton("status").ok().never_says("cannot be read");
}

#[test]
#[cfg(unix)]
fn a_full_disk_or_a_read_only_folder_is_a_clear_error() {
    let project = approved(TWO_TASKS);
    let before = project.complete("one").snapshot(".piton/plans");
    let try_it = format!("'{PITON}' status p >/dev/null && '{PITON}' log p --what lost");
    let in_own_mounts =
        |setup: &str| project.run("unshare", &["-m", "sh", "-c", &format!("{setup} && {try_it}")]);
    let failures = if project.sh("unshare -m true").code == Some(0) {
        let fill = "cp -a .piton ../saved && mount -t tmpfs -o size=256k none .piton && cp -a ../saved/. .piton && ! cat /dev/zero 2>/dev/null >.piton/filler";
        [
            (in_own_mounts(fill), "No space left"),
            (in_own_mounts("mount -o bind,ro .piton .piton"), "Read-only"),
        ]
    } else {
        let read_only = project.sh(&format!(
            "chmod -R a-w .piton; {try_it}; status=$?; chmod -R u+w .piton; exit $status"
        ));
        [
            (project.sh(&format!("trap '' XFSZ; ulimit -f 0; {try_it}")), "too large"),
            (read_only, "Permission denied"),
        ]
    };
    for (failure, cause) in failures {
        failure.exits(2).says("cannot write").says(cause).never_says("Recorded");
    }
    assert!(project.snapshot(".piton/plans") == before);
    project.complete("two");
}

#[test]
fn a_link_cannot_carry_a_write_out_of_the_project() {
    for place in [".piton/local", JOURNAL] {
        let project = approved(TWO_TASKS);
        let outside = project.sibling("outside");
        project
            .remove(place)
            .link(place, &outside.root)
            .piton("log p --what x1")
            .exits(2)
            .says("leads outside");
        assert!(outside.snapshot(".").is_empty());
    }
}

//! What cargo's own runner and nextest say of a run.

use std::collections::BTreeMap;

use crate::ecosystem::{
    mismatch::headline,
    outcome::Counts,
    report::{Evidence, Reading, Runner, STEP, Status, first_line, number_before, tally},
};

pub(super) const ALL: &[Runner] = &[
    Runner { starts: &["cargo nextest run"], read: nextest },
    Runner { starts: &["cargo test"], read: libtest },
];

/// The message of the first panic in `output`.
fn panic_in(output: &str) -> String {
    let lines = output.lines().take(200).take_while(|line| !line.starts_with("---- "));
    let mut lines = lines
        .skip_while(|line| !line.contains("panicked at") && !line.contains("Error: "))
        .peekable();
    lines.next_if(|line| line.ends_with(':'));
    headline(&lines.take(4).collect::<Vec<_>>().join("\n"))
}

fn libtest(evidence: &Evidence) -> Option<Reading> {
    let (mut reading, mut messages) = (Reading::default(), BTreeMap::new());
    let (mut target, mut begun, mut failed_before) = ("", 0, 0);
    let id = |target: &str, name: &str| {
        // A doc test's line moves.
        let name = name.split(" (line ").next().unwrap_or(name).trim_end_matches(" - should panic");
        format!("{target}{STEP}{name}").trim_start_matches(STEP).to_owned()
    };
    for (line, after) in evidence.lines() {
        if let Some(what) =
            line.strip_prefix("     Running ").or(line.strip_prefix("   Doc-tests "))
        {
            let program = what.rsplit(['/', '\\']).next().unwrap_or(what);
            target = program.rsplit_once('-').map_or(program, |it| it.0);
            failed_before = reading.counts.failed;
        } else if line.starts_with("running ")
            && (line.ends_with(" test") || line.ends_with(" tests"))
            && number_before(line, &["test", "tests"]) > 0
        {
            begun = reading.ends + 1;
        } else if line.starts_with("test result: ") {
            reading.end(tally(line));
        } else if let Some(name) =
            line.strip_prefix("---- ").and_then(|it| it.strip_suffix(" stdout ----"))
        {
            messages.insert(name, panic_in(after));
        } else if line == "failures:" {
            for name in after.lines().map_while(|line| line.strip_prefix("    ")) {
                reading.fail(id(target, name), messages.get(name).map_or("", String::as_str));
            }
        } else if let Some(name) =
            line.strip_prefix("test ").and_then(|it| it.strip_suffix(" ... ok"))
        {
            reading.cases.push((id(target, name), Status::Passed));
        } else if line.starts_with("error: test failed, to rerun")
            && reading.counts.failed == failed_before
        {
            // The program crashed, or has a harness of its own.
            reading.is_cut_short |= begun > reading.ends;
            reading.stray(target, first_line(after.trim_start().trim_start_matches("Caused by:")));
        }
        if line.starts_with("     Running ")
            || line.starts_with("   Doc-tests ")
            || after.is_empty()
        {
            reading.is_cut_short |= begun > reading.ends;
        }
    }
    let says = |text| evidence.output.contains(text);
    reading.is_cut_short |=
        says(" failed, to rerun pass") && !says(" target failed:") && !says(" targets failed:");
    // Nextest quotes what a failed test printed.
    if target.is_empty() && says("Nextest run ID") { None } else { reading.if_it_ran() }
}

fn nextest(evidence: &Evidence) -> Option<Reading> {
    let (mut reading, mut cases) = (Reading::default(), BTreeMap::new());
    for (line, after) in evidence.lines() {
        let Some((word, rest)) = line.trim_start().split_once(" [") else { continue };
        let Some((_, rest)) = rest.split_once("s] ") else { continue };
        // Newer versions number the tests.
        let name =
            rest.strip_prefix('(').and_then(|it| it.split_once(") ")).map_or(rest, |it| it.1);
        let id = name.replacen(' ', STEP, 1);
        match word.rsplit(' ').next().unwrap_or(word) {
            "Summary" if rest.contains(" run: ") => {
                let Counts { passed, failed } = tally(rest);
                reading.end(Counts {
                    passed,
                    failed: failed.saturating_add(number_before(rest, &["timed"])),
                });
                reading.is_cut_short |= rest.split(' ').next().is_some_and(|it| it.contains('/'));
            }
            "PASS" | "LEAK" | "FLAKY" => {
                cases.insert(id, Status::Passed);
            }
            how if ["FAIL", "TIMEOUT", "ABORT"].contains(&how) || how.starts_with("SIG") => {
                cases.entry(id).or_insert_with(|| Status::Failed(panic_in(after)));
            }
            _ => {}
        }
    }
    reading.cases.extend(cases);
    reading.if_it_ran()
}

//! What jest, vitest, mocha and bun say of a run.

use serde::Deserialize;

use super::node_test;
use crate::{
    base::{log, process::without_colours},
    ecosystem::{
        mismatch::headline,
        outcome::Counts,
        report::{
            Evidence, Reading, Runner, STEP, Status, first_line, number_before, numbered, tally,
        },
    },
};

pub(super) const ALL: &[Runner] = &[
    Runner { starts: &["node --test", "tsx --test"], read: node_test::read },
    Runner { starts: &["jest", "jest.js"], read: |it| reported(it, "jest", jest(it)) },
    Runner {
        starts: &["vitest"],
        read: |it| with_stray_errors(it, reported(it, "vitest", vitest(it))),
    },
    Runner { starts: &["mocha", "_mocha"], read: |it| reported(it, "mocha", mocha(it)) },
    Runner { starts: &["bun test"], read: bun },
];

/// Jest's report. Vitest and our reporter for mocha write the same form.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    test_results: Vec<File>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct File {
    name: String,
    status: String,
    message: String,
    assertion_results: Vec<Test>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Test {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
}

/// The runner's reports, or else what it `printed`.
fn reported(evidence: &Evidence, runner: &str, printed: Reading) -> Option<Reading> {
    let reports = evidence.reports(runner, ".json");
    let begun = evidence.reports(runner, ".began").len();
    if reports.is_empty() {
        return printed.if_it_ran().or_else(|| (begun > 0).then(Reading::cut_short));
    }
    let mut reading = Reading::default();
    let parse = |text: &String| log::ok("read a report", serde_json::from_str::<Report>(text));
    for report in reports.iter().filter_map(parse) {
        for file in report.test_results {
            read_file(&mut reading, file);
        }
        reading.ends += 1;
    }
    reading.is_cut_short = reading.ends < begun;
    Some(reading)
}

fn read_file(reading: &mut Reading, file: File) {
    let message = |text: &str| {
        headline(
            without_colours(text).trim_start().trim_start_matches("● Test suite failed to run"),
        )
    };
    let failed_before = reading.counts.failed;
    for test in file.assertion_results {
        let status = match &*test.status {
            "passed" => Status::Passed,
            "failed" if test.title.contains("\" hook") => {
                Status::Stray(message(&test.failure_messages.unwrap_or_default().concat()))
            }
            "failed" => {
                Status::Failed(message(&test.failure_messages.unwrap_or_default().concat()))
            }
            _ => Status::Skipped,
        };
        let mut parts = [vec![file.name.clone()], test.ancestor_titles, vec![test.title]].concat();
        parts.retain(|part| !part.is_empty());
        reading.count(parts.join(STEP), status);
    }
    if file.status == "failed" && reading.counts.failed == failed_before {
        reading.cases.push((file.name, Status::Unloaded(message(&file.message))));
    }
}

fn jest(evidence: &Evidence) -> Reading {
    let mut reading = Reading::default();
    let mut file = "";
    let mut is_repeating = false;
    for (line, after) in evidence.lines() {
        if let Some(name) = line.strip_prefix("FAIL ").or_else(|| line.strip_prefix("PASS ")) {
            file = name.split(" (").next().unwrap_or(name).trim().trim_start_matches("./");
        } else if let Some(name) =
            line.strip_prefix("  ● ").filter(|it| !is_repeating && *it != "Console")
        {
            match name {
                "Test suite failed to run" => {
                    reading
                        .cases
                        .push((file.to_owned(), Status::Unloaded(first_line(after).to_owned())));
                }
                _ => reading.fail(format!("{file}{STEP}{name}"), after),
            }
        } else if line == "Summary of all failing tests" {
            is_repeating = true;
        } else if line.starts_with("Test Suites: ") {
            reading.is_cut_short |=
                line.contains(" of ") && line.contains("failed") && !line.contains("skipped");
        } else if line.starts_with("Tests: ") && line.ends_with(" total")
            || line.starts_with("No tests found")
        {
            reading.end(tally(line));
            is_repeating = false;
        }
    }
    reading
}

fn vitest(evidence: &Evidence) -> Reading {
    let mut reading = Reading::default();
    for (line, after) in evidence.lines() {
        if let Some(name) = line.strip_prefix(" FAIL  ") {
            match name.split_once(" [ ") {
                Some((file, _)) => reading
                    .cases
                    .push((file.to_owned(), Status::Unloaded(first_line(after).to_owned()))),
                None => reading.fail(name.replace(" > ", STEP), after),
            }
        } else if line.trim_start().starts_with("Tests  ")
            || line.starts_with("No test files found")
        {
            reading.end(tally(line));
        }
    }
    reading
}

/// Vitest's report leaves out what was thrown outside any test.
fn with_stray_errors(evidence: &Evidence, reading: Option<Reading>) -> Option<Reading> {
    let mut reading = reading?;
    for (line, after) in evidence.lines() {
        if line.starts_with('⎯')
            && [" Unhandled Rejection ", " Uncaught Exception ", " Unhandled Error "]
                .iter()
                .any(|it| line.contains(it))
        {
            reading.stray("an error outside the tests", after);
        }
    }
    Some(reading)
}

fn mocha(evidence: &Evidence) -> Reading {
    let mut reading = Reading::default();
    let mut is_listing = false;
    for (line, after) in evidence.lines() {
        let words: Vec<_> = line.split_whitespace().take(4).collect();
        match words[..] {
            [number, "passing", _] if number.parse::<u32>().is_ok() => {
                reading.end(Counts { passed: number_before(line, &["passing"]), failed: 0 });
                is_listing = false;
            }
            [_, "failing"] if reading.ends > 0 => {
                reading.counts.add(Counts { passed: 0, failed: number_before(line, &["failing"]) });
                is_listing = true;
            }
            _ => {
                // A failure's groups and name have a line each, and the last ends in a colon.
                if !is_listing {
                    continue;
                }
                let Some(first) = numbered(line) else { continue };
                let mut lines = [first].into_iter().chain(after.lines().take(20)).map(str::trim);
                let mut parts = Vec::new();
                for part in lines.by_ref() {
                    parts.push(part.trim_end_matches(':'));
                    if part.ends_with(':') {
                        break;
                    }
                }
                reading.fail(parts.join(STEP), lines.find(|it| !it.is_empty()).unwrap_or_default());
            }
        }
    }
    reading.is_cut_short =
        reading.counts.failed > 0 && evidence.starts(&["mocha --bail", "mocha -b"]);
    reading
}

fn bun(evidence: &Evidence) -> Option<Reading> {
    let mut reading = Reading::default();
    let mut file = "";
    let mut message = "";
    let mut begun = 0;
    // With several files, the failures are listed again.
    let mut is_repeating = false;
    for (line, _) in evidence.lines().skip_while(|(line, _)| !line.starts_with("bun test v")) {
        let id = |name: &str| {
            let name =
                name.rsplit_once(" [").filter(|it| it.1.ends_with("s]")).map_or(name, |it| it.0);
            format!("{file}{STEP}{}", name.replace(" > ", STEP))
        };
        match line.trim_start().split_once(' ').unwrap_or((line, "")) {
            ("bun", rest) if rest.starts_with("test v") => {
                begun += 1;
                is_repeating = false;
            }
            ("(pass)", name) => reading.cases.push((id(name), Status::Passed)),
            ("(fail)", name) if !is_repeating => {
                reading.fail(id(name), std::mem::take(&mut message));
            }
            ("error:", text) if message.is_empty() => message = text,
            ("#", "Unhandled error between tests") => {
                reading.cases.push((file.to_owned(), Status::Unloaded(String::new())));
            }
            (_, "test failed:" | "tests failed:") => is_repeating = true,
            (_, "pass" | "fail") => reading.counts.add(Counts {
                passed: number_before(line, &["pass"]),
                failed: number_before(line, &["fail"]),
            }),
            ("Ran", rest) if rest.contains(" across ") => reading.ends += 1,
            ("Bailed", _) => reading.is_cut_short = true,
            (name, "") if name.ends_with(':') && name.contains('.') => {
                file = name.trim_end_matches(':');
            }
            _ => {}
        }
    }
    reading.is_cut_short |= reading.ends < begun;
    reading.if_it_ran()
}

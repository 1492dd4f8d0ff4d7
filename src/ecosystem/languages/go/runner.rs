//! What `go test` says of a run.

use std::collections::BTreeMap;

use crate::ecosystem::{
    mismatch::headline,
    outcome::Counts,
    report::{Evidence, Reading, STEP, Status, first_line},
};

/// A package's tests are listed first, and its name after them.
pub(super) fn read(evidence: &Evidence) -> Option<Reading> {
    let (mut reading, mut tests) = (Reading::default(), Vec::<(&str, Status)>::new());
    let (mut messages, mut running, mut has_panicked) = (BTreeMap::new(), None, false);
    let mut unbuilt = Vec::new();
    for (line, after) in evidence.lines() {
        let result = line.trim_start().strip_prefix("--- ").and_then(|it| it.split_once(": "));
        if let Some((word, rest)) = result.filter(|it| ["PASS", "SKIP", "FAIL"].contains(&it.0)) {
            let name = rest.split(' ').next().unwrap_or(rest);
            // Without `-v`, the message follows.
            let next = || after.split_once('\n').and_then(|(line, rest)| message_in(line, rest));
            let status = match word {
                "PASS" => Status::Passed,
                "SKIP" => Status::Skipped,
                _ => Status::Failed(messages.get(name).cloned().or_else(next).unwrap_or_default()),
            };
            tests.push((name, status));
        } else if ["=== RUN ", "=== CONT ", "=== NAME "].iter().any(|it| line.starts_with(it)) {
            running = line.split_whitespace().nth(2);
        } else if let Some((name, message)) = running.zip(message_in(line, after)) {
            messages.entry(name).or_insert(message);
        } else if line.starts_with("panic: ") {
            has_panicked = true;
        } else if let Some(package) = line.strip_prefix("# ").and_then(|it| it.split(' ').next()) {
            let message = first_line(after);
            messages.insert(package, message.to_owned());
            if running.is_none() && message.contains(".go:") {
                unbuilt.push(package);
            }
        } else if let [word @ ("ok  " | "FAIL" | "?   "), package, ..] =
            line.split('\t').collect::<Vec<_>>()[..]
        {
            let package = package.split(' ').next().unwrap_or(package);
            unbuilt.retain(|it| *it != package);
            // A test may run others, and mean them to fail.
            tests.retain(|it| word == "FAIL" || !matches!(it.1, Status::Failed(_)));
            reading.is_cut_short |= std::mem::take(&mut has_panicked) && word == "FAIL";
            let has_failed = tests.iter().any(|it| matches!(it.1, Status::Failed(_)));
            let mut counts = Counts::default();
            if word == "FAIL" && !has_failed {
                reading.is_cut_short |= running.is_some();
                let message = messages.get(package).cloned().unwrap_or_default();
                reading.cases.push((package.to_owned(), Status::Unloaded(message)));
            } else if word == "ok  " && tests.is_empty() && !line.contains("[no tests to run]") {
                // Without `-v`, Go says only that a package passed. That counts as one test.
                counts.passed = 1;
            }
            for (name, status) in tests.drain(..) {
                counts.passed += u32::from(status == Status::Passed && !name.contains('/'));
                counts.failed +=
                    u32::from(matches!(status, Status::Failed(_)) && !name.contains('/'));
                reading.cases.push((format!("{package}{STEP}{name}"), status));
            }
            reading.end(counts);
            running = None;
        }
    }
    // Older versions print no verdict for a package that has no tests and does not compile.
    for package in unbuilt {
        reading.cases.push((package.to_owned(), Status::Unloaded(messages[package].clone())));
    }
    reading.is_cut_short |= evidence.starts(&["-failfast"]) && reading.counts.failed > 0;
    // A toolchain that is too old fails to build everything.
    if evidence.output.contains("note: module requires Go ") { None } else { reading.if_it_ran() }
}

/// A message may go on in the lines `after`, which are indented further.
fn message_in(line: &str, after: &str) -> Option<String> {
    let (_, rest) = line.strip_prefix("    ")?.split_once(".go:")?;
    let (_, first) = rest.split_once(':').filter(|(number, _)| number.parse::<u32>().is_ok())?;
    let depth = |line: &str| line.len() - line.trim_start().len();
    let more =
        after.lines().take(20).take_while(|it| depth(it) > depth(line) && !it.contains("--- FAIL"));
    let lines: Vec<_> = [first].into_iter().chain(more).map(str::trim).collect();
    // Testify starts with where it was called from.
    Some(match lines.iter().position(|it| it.starts_with("Error:")) {
        Some(at) => headline(lines[at..].join("\n").trim_start_matches("Error:")),
        None => lines.join(" ").trim().to_owned(),
    })
}

//! Swift, with XCTest and Swift Testing.

use std::collections::BTreeMap;

use crate::ecosystem::{
    Ecosystem, Folder, Language, Profile, Usual,
    report::{Evidence, Reading, Runner, Status},
};

pub(super) const LANGUAGE: Language = &Swift;

struct Swift;

impl Ecosystem for Swift {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Swift",
            endings: "swift",
            manifests: "Package.swift",
            settings: "Package.resolved",
            builds: ".build/../Package.swift",
            caches: "DerivedData",
            outputs: "Pods/Manifest.lock",
            leavings: "xcuserdata",
            imports: &["import ", "@testable import "],
            runners: &[Runner { starts: &["swift test"], read }],
            missing: &["but the installed version is"],
            ..Profile::NONE
        }
    }

    fn usual(&self, folder: &Folder) -> Option<Usual> {
        folder.has("Package.swift").then(|| folder.usual("swift test"))
    }
}

fn read(evidence: &Evidence) -> Option<Reading> {
    let mut reading = Reading::default();
    let mut messages = BTreeMap::new();
    let mut begun = 0;
    for (line, _) in evidence.lines() {
        // XCTest quotes a test's name, and Swift Testing has a symbol before it.
        let xctest = line.strip_prefix("Test Case '").and_then(|it| it.split_once("' "));
        let testing = || {
            let (_, rest) =
                line.split_once(" Test ").filter(|(mark, _)| mark.trim().chars().count() == 1)?;
            let at =
                [" passed after", " failed after", " skipped", " recorded an issue", " started"]
                    .iter()
                    .find_map(|word| rest.find(word))?;
            Some((&rest[..at], &rest[at + 1..]))
        };
        if let Some((name, message)) =
            line.split_once(": error: ").and_then(|it| it.1.split_once(" : "))
        {
            messages.entry(name).or_insert(message);
        }
        let whole = line
            .strip_prefix("Test Suite 'All tests' ")
            .or(line.strip_prefix("Test Suite 'Selected tests' "));
        let Some((name, result)) = xctest.or_else(testing).or(whole.map(|it| ("run", it))) else {
            continue;
        };
        let is_run = name == "run" || name.starts_with("run with ");
        match result.split([' ', '.', ':']).next().unwrap_or_default() {
            "started" => begun += usize::from(is_run),
            _ if is_run => reading.ends += 1,
            "passed" => reading.count(name.to_owned(), Status::Passed),
            "failed" => reading.count(
                name.to_owned(),
                Status::Failed(messages.remove(name).unwrap_or("").to_owned()),
            ),
            "recorded" => {
                messages.entry(name).or_insert(result.split_once(": ").map_or("", |it| it.1));
            }
            _ => {}
        }
    }
    reading.is_cut_short = reading.ends < begun;
    reading.if_it_ran()
}

//! Dart and Flutter.

use std::{collections::BTreeMap, path::Path};

use serde_json::Value;

use crate::{
    base::words::quote,
    ecosystem::{
        Ecosystem, Folder, Language, Profile, Usual,
        launch::Launch,
        outcome::Counts,
        report::{Evidence, Reading, Runner, STEP, Status, first_line},
    },
};

pub(super) const LANGUAGE: Language = &Dart;

const MANIFEST: &str = "pubspec.yaml";
const STARTS: &[&str] = &["dart test", "flutter test"];

struct Dart;

impl Ecosystem for Dart {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Dart",
            endings: "dart",
            manifests: MANIFEST,
            checkers: "dart_test.yaml analysis_options.yaml",
            settings: "pubspec.lock",
            packages: ".dart_tool",
            leavings: ".flutter-plugins*",
            stores: ".pub-cache",
            imports: &["import ", "export "],
            runners: &[Runner { starts: STARTS, read }],
            missing: &["version solving failed"],
            unbuilt: &["Failed to load \""],
            refusals: &["Could not find an option named \"file-reporter\""],
            ..Profile::NONE
        }
    }

    fn usual(&self, folder: &Folder) -> Option<Usual> {
        if !folder.has(MANIFEST) || !folder.has("test") {
            return None;
        }
        let is_flutter = folder.shows("pubspec.yaml:sdk: flutter");
        Some(folder.usual(if is_flutter { "flutter test" } else { "dart test" }))
    }

    fn package_names(&self, folder: &Folder) -> Vec<String> {
        let name = |line: &str| Some(format!("package:{}/", line.strip_prefix("name:")?.trim()));
        folder.text(MANIFEST).lines().filter_map(name).collect()
    }

    fn ask_for_reports(&self, launch: &mut Launch, reports: &Path) {
        let report = quote(&format!("json:{}", reports.join("dart.json").display()));
        for program in STARTS {
            launch.add_option(program, &format!("--file-reporter {report}"));
        }
    }
}

fn read(evidence: &Evidence) -> Option<Reading> {
    let Some(report) = evidence.reports("dart", ".json").pop() else { return printed(evidence) };
    let mut reading = Reading::default();
    let mut names = BTreeMap::new();
    let mut messages = BTreeMap::new();
    for event in report.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        let text =
            |pointer| event.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned();
        let test = event["testID"].as_u64();
        match &*text("/type") {
            "suite" => {
                names.insert(event["suite"]["id"].as_u64(), text("/suite/path"));
            }
            "testStart" => {
                let file =
                    names.get(&event["test"]["suiteID"].as_u64()).cloned().unwrap_or_default();
                names.insert(
                    event["test"]["id"].as_u64(),
                    format!("{file}{STEP}{}", text("/test/name")),
                );
            }
            "error" => {
                messages.entry(test).or_insert_with(|| first_line(&text("/error")).to_owned());
            }
            "testDone" if event["hidden"] != true => {
                let id = names.remove(&test).unwrap_or_default();
                let message = messages.remove(&test).unwrap_or_default();
                match (id.split_once(&format!("{STEP}loading ")), &*text("/result")) {
                    _ if event["skipped"] == true => reading.count(id, Status::Skipped),
                    (_, "success") => reading.count(id, Status::Passed),
                    (Some((file, _)), _) => {
                        reading.count(file.to_owned(), Status::Unloaded(message));
                    }
                    (None, _) => reading.count(id, Status::Failed(message)),
                }
            }
            "done" => reading.ends += 1,
            _ => {}
        }
    }
    reading.is_cut_short = reading.ends == 0;
    Some(reading)
}

/// Lines such as `00:01 +3 -1: name [E]`.
fn printed(evidence: &Evidence) -> Option<Reading> {
    let mut reading = Reading::default();
    for (line, after) in evidence.lines() {
        let Some((figures, text)) = line.split_once(": ").filter(|it| it.0.get(5..7) == Some(" +"))
        else {
            continue;
        };
        let number = |sign| {
            figures.split(' ').find_map(|it| it.strip_prefix(sign)?.parse().ok()).unwrap_or(0)
        };
        if let Some(name) = text.strip_suffix(" [E]") {
            reading.fail(name.replacen(": ", STEP, 1), after);
        } else if text.starts_with("All tests ") || text.starts_with("Some tests failed") {
            reading.end(Counts { passed: number('+'), failed: number('-') });
        }
    }
    reading.if_it_ran()
}

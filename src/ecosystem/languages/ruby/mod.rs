//! Ruby, with RSpec, minitest and test-unit.

mod grammar;
mod probes;
mod signs;

use std::path::Path;

use serde_json::Value;

use crate::{
    base::words::quote,
    ecosystem::{
        Ecosystem, Folder, Language, Profile, Usual, files,
        launch::Launch,
        mismatch::headline,
        outcome::Counts,
        pick::{self, Pick},
        probing::Probing,
        report::{Evidence, Reading, Runner, STEP, Status, first_line, number_before, numbered},
        signs::Signs,
        syntax::Grammar,
    },
};

pub(super) const LANGUAGE: Language = &Ruby;

struct Ruby;

impl Ecosystem for Ruby {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Ruby",
            endings: "rb",
            manifests: "Gemfile *.gemspec",
            checkers: "Rakefile .rspec .simplecov .rubocop*.yml",
            settings: "Gemfile.lock Rakefile .rspec",
            packages: "bundle/ruby",
            outputs: "pkg/../Rakefile cache/../../config.ru miniprofiler/../../config.ru",
            leavings: ".yardoc .rspec_status",
            products: "*.gem",
            launchers: &["bundle|bundler|rbenv exec", "spring", "ruby FILE"],
            homes: "RBENV_ROOT=.rbenv .gem/ruby .local/share/gem/ruby .bundle/config",
            runners: &[
                Runner { starts: &["rspec"], read: rspec },
                Runner { starts: &["rake test", "rails test"], read: minitest },
            ],
            missing: &[
                "Bundler::GemNotFound",
                "Could not find gem ",
                "Run `bundle install`",
                "Your Ruby version is",
            ],
            unbuilt: &["LoadError", "NameError:", "NoMethodError:"],
            asserted: &["\nExpected", " expected: ", " expected "],
            ..Profile::NONE
        }
    }

    fn signs(&self) -> &'static Signs {
        &signs::SIGNS
    }

    fn grammar(&self) -> Option<&'static Grammar> {
        Some(&grammar::GRAMMAR)
    }

    fn probing(&self) -> Option<&'static dyn Probing> {
        Some(&probes::Probes)
    }

    fn usual(&self, folder: &Folder) -> Option<Usual> {
        let bundled = if folder.has("Gemfile") { "bundle exec " } else { "" };
        let specs = Folder::at(&folder.path().join("spec")).names();
        let has_specs = specs.iter().any(|it| files::has_ending(it, "rb"));
        if folder.has(".rspec") || has_specs {
            Some(folder.usual(format!("{bundled}rspec")))
        } else if folder.has("bin/rails") {
            Some(folder.usual("bin/rails test"))
        } else {
            let has_task = folder.shows("Rakefile:TestTask") || folder.shows("Rakefile:task :test");
            has_task.then(|| folder.usual(format!("{bundled}rake test")))
        }
    }

    fn narrowed(&self, folder: &Folder, command: &str, picks: &[Pick]) -> Option<String> {
        if command.ends_with("rake test") {
            return None;
        }
        folder.command_on(command, pick::files(picks))
    }

    fn ask_for_reports(&self, launch: &mut Launch, reports: &Path) {
        let report = quote(&reports.join("rspec.json").to_string_lossy());
        launch.append(
            "SPEC_OPTS",
            &format!("--no-fail-fast --format progress --format json --out {report}"),
        );
        if launch.step(&["rake"]).is_some() {
            launch.append("TESTOPTS", "-v");
        }
    }
}

fn rspec(evidence: &Evidence) -> Option<Reading> {
    let mut printed = Reading::default();
    let mut reading = Reading::default();
    for (line, after) in evidence.lines() {
        if let Some((place, name)) =
            line.strip_prefix("rspec ./").and_then(|it| it.split_once(" # "))
        {
            printed.fail(
                format!("{}{STEP}{name}", place.split([':', '[']).next().unwrap_or(place)),
                "",
            );
        } else if let Some(file) = line.strip_prefix("An error occurred while loading ./") {
            let unloaded = (
                file.trim_end_matches('.').to_owned(),
                Status::Unloaded(first_line(after).to_owned()),
            );
            reading.cases.push(unloaded.clone());
            printed.cases.push(unloaded);
        } else if line.split(' ').nth(1).is_some_and(|it| it.starts_with("example"))
            && line.contains(" failure")
        {
            let all = number_before(line, &["example", "examples"]);
            let failed = number_before(line, &["failure", "failures"]);
            let skipped = number_before(line, &["pending"]);
            printed.end(Counts::of_all(all, failed, skipped));
        }
    }
    // The file is opened at the start, and filled at the end.
    let report = match evidence.reports("rspec", ".json").pop() {
        Some(report) if printed.ends < 2 => report,
        _ => return printed.if_it_ran(),
    };
    let Ok(report) = serde_json::from_str::<Value>(&report) else {
        return Some(Reading::cut_short());
    };
    // No example runs once a file has failed to load.
    reading.ends = 1;
    reading.is_cut_short = !reading.cases.is_empty();
    for example in report["examples"].as_array().into_iter().flatten() {
        let text = |pointer| example.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let status = match text("/status") {
            "passed" => Status::Passed,
            "failed" => Status::Failed(headline(text("/exception/message"))),
            _ => Status::Skipped,
        };
        let file = text("/file_path").trim_start_matches("./");
        reading.count(format!("{file}{STEP}{}", text("/full_description")), status);
    }
    Some(reading)
}

/// Also test-unit, which sums up in the same way.
fn minitest(evidence: &Evidence) -> Option<Reading> {
    let mut reading = Reading::default();
    for (line, after) in evidence.lines() {
        if ["Failure:", "Error:"].contains(&numbered(line).unwrap_or(line)) {
            let (test, message) = after.split_once('\n').unwrap_or_default();
            let name = test.split(" [").next().unwrap_or(test).trim_end_matches(':');
            if name.contains('#') {
                reading.fail(name, message);
            }
        } else if let Some(test) =
            line.strip_prefix("Failure: ").or_else(|| line.strip_prefix("Error: "))
        {
            if test.starts_with("test")
                && let Some(end) = test.find(')')
            {
                reading.fail(&test[..=end], &test[end + 1..]);
            }
        } else if let Some((name, _)) =
            line.strip_suffix(" s = .").and_then(|it| it.rsplit_once(" = "))
        {
            reading.cases.push((name.to_owned(), Status::Passed));
        } else if line.contains(" assertions, ") && line.contains(" failures, ") {
            let all = number_before(line, &["runs", "tests"]);
            let failed = number_before(line, &["failures", "errors"]);
            let skipped = number_before(line, &["skips", "pendings", "omissions"]);
            reading.end(Counts::of_all(all, failed, skipped));
        }
    }
    reading.is_cut_short = reading.ends == 0 && evidence.output.contains("\n# Running:\n");
    reading.if_it_ran()
}

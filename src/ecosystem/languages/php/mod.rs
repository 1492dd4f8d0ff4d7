//! PHP, with Composer and PHPUnit.

mod grammar;
mod probes;
mod signs;

use std::path::Path;

use serde_json::Value;

use crate::{
    base::{shell::Call, words::quote},
    ecosystem::{
        Ecosystem, Folder, Language, Profile, Usual, junit,
        launch::Launch,
        outcome::Counts,
        probing::Probing,
        report::{Evidence, Reading, Runner, number_after, number_before, numbered},
        signs::{Recipe, Signs, scripts_in},
        steps::Script,
        syntax::Grammar,
    },
};

pub(super) const LANGUAGE: Language = &Php;

const MANIFEST: &str = "composer.json";
const SETTINGS: &str = "phpunit.xml phpunit.xml.dist phpunit.dist.xml";

struct Php;

impl Ecosystem for Php {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "PHP",
            endings: "php",
            manifests: MANIFEST,
            checkers: "phpunit.* phpstan.* psalm.xml*",
            checking_keys: &[(MANIFEST, "scripts.*")],
            settings: "composer.lock phpunit.*",
            packages: "vendor/autoload.php",
            caches: ".phpunit.cache",
            leavings: ".phpunit.result.cache .php-cs-fixer.cache",
            launchers: &["composer exec", "php FILE"],
            bins: "vendor/bin",
            homes: ".cache/composer",
            runners: &[Runner { starts: &["phpunit", "pest"], read }],
            missing: &["Composer detected issues in your platform"],
            unbuilt: &["PHP Parse error", "Call to undefined ", "\" not found\n"],
            asserted: &["Failed asserting"],
            ..Profile::NONE
        }
    }

    fn signs(&self) -> &'static Signs {
        &signs::SIGNS
    }

    fn recipes(&self, path: &str, text: &str) -> Vec<Recipe> {
        if path.rsplit('/').next() == Some(MANIFEST) { scripts_in(text) } else { Vec::new() }
    }

    fn grammar(&self) -> Option<&'static Grammar> {
        Some(&grammar::GRAMMAR)
    }

    fn probing(&self) -> Option<&'static dyn Probing> {
        Some(&probes::Probes)
    }

    fn declared(&self, folder: &Folder, name: &str) -> Option<String> {
        (!folder.json(MANIFEST)["scripts"][name].is_null()).then(|| format!("composer {name}"))
    }

    fn usual(&self, folder: &Folder) -> Option<Usual> {
        folder.first_of(SETTINGS)?;
        let own = folder.typed("pest").or_else(|| folder.typed("phpunit"));
        Some(folder.usual(own.unwrap_or_else(|| "phpunit".into())))
    }

    fn script(&self, call: &Call) -> Option<Script> {
        if call.program() != "composer" {
            return None;
        }
        let operands = call.operands(&[]);
        let name = operands.iter().find(|it| !it.text.starts_with("run"))?;
        let script = Folder::at(&call.cwd).json(MANIFEST)["scripts"].get(&name.text)?.clone();
        let lines = script.as_array().cloned().unwrap_or_else(|| vec![script]);
        let line = |line: &str| match line.strip_prefix('@') {
            Some(rest) if !rest.starts_with("php ") => format!("composer {rest}\n"),
            rest => format!("{}\n", rest.unwrap_or(line)),
        };
        let body = lines.iter().filter_map(Value::as_str).map(line).collect();
        Some(Script { file: call.cwd.join(MANIFEST), body })
    }

    fn ask_for_reports(&self, launch: &mut Launch, reports: &Path) {
        let report = quote(&reports.join("phpunit.xml").to_string_lossy());
        launch.add_option("phpunit", &format!("--log-junit {report}"));
    }
}

fn read(evidence: &Evidence) -> Option<Reading> {
    let mut printed = Reading::default();
    let mut is_listing = false;
    let mut is_short = false;
    for (line, after) in evidence.lines().skip_while(|(line, _)| !line.starts_with("PHPUnit ")) {
        if line.starts_with("There w") {
            is_listing = number_before(line, &["failure", "failures", "error", "errors"]) > 0;
        } else if is_listing && let Some(test) = numbered(line) {
            printed.fail(test.replace('\\', ".").replacen("::", ".", 1), after);
        } else if line.starts_with("OK (") || line == "No tests executed!" {
            printed.end(Counts { passed: number_before(line, &["test", "tests"]), failed: 0 });
        } else if line.starts_with("Tests: ") && line.contains("Assertions: ") {
            let all = number_after(line, &["Tests"]);
            let failed = number_after(line, &["Failures", "Errors"]);
            let skipped = number_after(line, &["Skipped", "Incomplete"]);
            printed.end(Counts::of_all(all, failed, skipped));
        }
        // Under `stopOnFailure` the line of progress does not come to its end.
        is_short |= line.starts_with("Time: ") && !evidence.output.contains("(100%)");
    }
    let reports = evidence.reports("phpunit", ".xml");
    // The file is opened at the start, and filled at the end.
    if reports.iter().any(String::is_empty) && printed.ends == 0 {
        return Some(Reading::cut_short());
    }
    let mut reading = junit::read(&reports).or_else(|| printed.if_it_ran())?;
    reading.is_cut_short |= is_short && reading.counts.failed > 0;
    Some(reading)
}

//! Go.

mod grammar;
mod probes;
mod signs;

use std::{collections::BTreeMap, path::Path, process::Command, time::Duration};

use crate::{
    base::{
        RelPath, log,
        process::{self, End},
    },
    ecosystem::{
        Ecosystem, Folder, Language, Profile, Usual,
        launch::{Launch, NO_INSTALLS},
        mismatch::headline,
        outcome::Counts,
        pick::{self, Pick},
        probing::Probing,
        report::{Evidence, Reading, Runner, STEP, Status, first_line},
        signs::Signs,
        spelling,
        syntax::Grammar,
        tools::{Lint, Subject, Tool},
    },
};

pub(super) const LANGUAGE: Language = &Go;

const MANIFEST: &str = "go.mod";
const GOFMT: Tool = Tool { format: Some(""), ..Tool::named("gofmt") };
const VET: Tool = Tool {
    program: "go",
    signs: &[MANIFEST],
    lint: Some(Lint::by_line("vet PACKAGE", Subject::Disk)),
    ..Tool::named("go vet")
};

struct Go;

impl Ecosystem for Go {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Go",
            endings: "go",
            manifests: MANIFEST,
            checkers: ".golangci.*",
            frameworks: "testing",
            settings: "go.sum go.work",
            outputs: "vendor/modules.txt",
            products: "*.coverprofile cover.html",
            stores: "go/pkg/mod",
            homes: "GOPATH=go GOCACHE=.cache/go-build Library/Caches/go-build .config/go/env sdk",
            runners: &[Runner { starts: &["go test"], read }],
            tools: &[GOFMT, VET],
            missing: &[
                "requires go >= ",
                "toolchain not available",
                "go: download go1",
                "invalid go version",
                "note: module requires Go ",
                "unknown directive: toolchain",
            ],
            unbuilt: &["[build failed]", "[setup failed]"],
            asserted: &["--- FAIL:"],
            failing: &["--- FAIL"],
            refusals: &["unknown flag -test.v"],
            ..Profile::NONE
        }
    }

    fn signs(&self) -> &'static Signs {
        &signs::SIGNS
    }

    fn probing(&self) -> Option<&'static dyn Probing> {
        Some(&probes::Probes)
    }

    fn confine(&self, launch: &mut Launch, _: &Path) {
        launch.append("GOFLAGS", "-count=1");
    }

    fn hurry(&self, launch: &mut Launch) {
        launch.append("GOFLAGS", "-failfast");
    }

    fn grammar(&self) -> Option<&'static Grammar> {
        Some(&grammar::GRAMMAR)
    }

    fn usual(&self, folder: &Folder) -> Option<Usual> {
        folder.usual("go test ./...").filter(|_| folder.has(MANIFEST))
    }

    fn narrowed(&self, folder: &Folder, command: &str, picks: &[Pick]) -> Option<String> {
        let only = pick::names(picks, pick::is_identifier)
            .filter(|names| !command.contains(" -run") && !has_methods(folder, picks, names))
            .map(|names| format!(" -run '^({})$'", names.join("|")));
        let program = command.replace(" ./...", "") + &only.unwrap_or_default();
        folder.command_on(&program, picks.iter().map(|it| it.file.parent()))
    }

    fn respelt(&self, _: &Folder, words: &[&str]) -> Option<Vec<String>> {
        words
            .starts_with(&["go", "test"])
            .then(|| spelling::without(words, "-v -count=1 -failfast"))
    }

    fn package_names(&self, folder: &Folder) -> Vec<String> {
        let name = module_path(folder);
        name.iter().flat_map(|name| [format!("\"{name}\""), format!("\"{name}/")]).collect()
    }

    fn ask_for_reports(&self, launch: &mut Launch, _: &Path) {
        // Unlike `-v` and `-json`, no other go command knows this flag.
        launch.append("GOFLAGS", "-test.v");
    }

    fn users(&self, root: &Path, file: &RelPath, timeout: Duration) -> Option<Vec<String>> {
        let own = Folder::new(root, &file.parent());
        let module = own.upwards().find(|it| it.has(MANIFEST))?;
        let mut list = Command::new(process::which("go").filter(|go| !go.starts_with(root))?);
        list.args([
            "list",
            "-e",
            "-f",
            "{{.Dir}}\t{{.ImportPath}}\t{{join .Imports \"\\t\"}}",
            "./...",
        ]);
        list.current_dir(module.path()).envs(NO_INSTALLS);
        let (output, run) = log::ok("run go list", process::filter(list, "", timeout))?;
        let packages: Vec<Vec<_>> = output.lines().map(|line| line.split('\t').collect()).collect();
        let own = packages.iter().find(|it| Path::new(it[0]) == own.path())?.get(1)?;
        let users = packages.iter().filter(|it| it.iter().skip(2).any(|import| import == own));
        (run.end == End::Exited(0)).then(|| users.map(|it| it[1].to_owned()).collect())
    }

    fn tests_by_place(&self, file: &RelPath, test: &RelPath) -> bool {
        test.parent() == file.parent()
    }
}

/// A test that is a suite's method runs under the name of the function that starts the suite.
fn has_methods(folder: &Folder, picks: &[Pick], names: &[&str]) -> bool {
    let texts = pick::files(picks).map(|file| Folder::at(folder.root).text(&file));
    texts.into_iter().any(|text| names.iter().any(|name| text.contains(&format!(") {name}("))))
}

fn module_path(folder: &Folder) -> Option<String> {
    let name =
        |line: &str| Some(line.strip_prefix("module ")?.split_whitespace().next()?.to_owned());
    folder.text(MANIFEST).lines().find_map(name)
}

/// A package's tests are listed first, and its name after them.
fn read(evidence: &Evidence) -> Option<Reading> {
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
            unbuilt.extend((running.is_none() && message.contains(".go:")).then_some(package));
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
    reading.if_it_ran().filter(|_| !evidence.output.contains("note: module requires Go "))
}

/// A message may go on in the lines `after`, which are indented further.
fn message_in(line: &str, after: &str) -> Option<String> {
    let (_, rest) = line.strip_prefix("    ")?.split_once(".go:")?;
    let (_, first) = rest.split_once(':').filter(|(number, _)| number.parse::<u32>().is_ok())?;
    let depth = |line: &str| line.len() - line.trim_start().len();
    let more =
        after.lines().take(20).take_while(|it| depth(it) > depth(line) && !it.contains("--- FAIL"));
    let lines = Vec::from_iter([first].into_iter().chain(more).map(str::trim));
    // Testify starts with where it was called from.
    Some(match lines.iter().position(|it| it.starts_with("Error:")) {
        Some(at) => headline(lines[at..].join("\n").trim_start_matches("Error:")),
        None => lines.join(" ").trim().to_owned(),
    })
}

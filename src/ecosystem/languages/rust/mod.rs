//! Rust, with cargo and nextest.

mod grammar;
mod links;
mod probes;
mod seeds;
mod signs;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::{
    base::{
        RelPath,
        rel_path::stem_and_ending,
        toml_file,
        words::{self, quote},
    },
    ecosystem::{
        Ecosystem, Folder, Language, Profile, Usual, files,
        launch::{Launch, Site},
        mismatch::headline,
        outcome::Counts,
        pick::{self, Pick},
        probing::Probing,
        report::{Evidence, Reading, Runner, STEP, Status, first_line, number_before, tally},
        signs::Signs,
        spelling,
        syntax::{Grammar, Span},
        tools::{Lint, Loads, Subject, Tool},
    },
};

pub(super) const LANGUAGE: Language = &Rust;

const MANIFEST: &str = "Cargo.toml";
const HARMLESS: &str =
    "-q --quiet -v --verbose --no-fail-fast --locked --offline --color= --nocapture";
const RUSTFMT: Tool = Tool {
    signs: &[MANIFEST, "rustfmt.toml"],
    // A toolchain file can send rustup to a program in the project.
    loads: Loads::ProjectCodeIf(&["rust-toolchain.toml:path", "rust-toolchain:path"]),
    format: Some("--edition EDITION"),
    ..Tool::named("rustfmt")
};
const CLIPPY: Tool = Tool {
    program: "cargo",
    signs: &[MANIFEST],
    loads: Loads::ProjectCode,
    lint: Some(Lint::by_line(
        "clippy --offline --quiet --all-targets --message-format short",
        Subject::Disk,
    )),
    ..Tool::named("cargo clippy")
};

struct Rust;

impl Ecosystem for Rust {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Rust",
            endings: "rs",
            manifests: MANIFEST,
            checkers: "nextest.toml .cargo/config.toml clippy.toml .clippy.toml",
            checking_keys: &[(
                MANIFEST,
                "test lib.test lib.doctest lib.harness package.autotests features.default lints \
                 workspace.default-members workspace.members workspace.exclude profile.test profile.dev",
            )],
            settings: "Cargo.lock rust-toolchain*",
            builds: "target/CACHEDIR.TAG target/.rustc_info.json",
            outputs: "vendor/../Cargo.lock",
            leavings: "*.profraw *.profdata *.rs.bk",
            products: "*.rlib",
            stores: ".cargo/registry .cargo/git",
            has_inline_tests: true,
            homes: "CARGO_HOME=.cargo RUSTUP_HOME=.rustup",
            runners: &[
                Runner { starts: &["cargo nextest run"], read: nextest },
                Runner { starts: &["cargo test"], read: libtest },
            ],
            tools: &[RUSTFMT, CLIPPY],
            missing: &[
                "error: no such command:",
                "is not supported by the following package",
                "requires rustc ",
                "is not installed\n",
                "rustup could not choose a version",
                "requires the Cargo feature called",
            ],
            unbuilt: &["error: could not compile"],
            asserted: &["panicked at"],
            failing: &["thread '"],
            ..Profile::NONE
        }
    }

    fn signs(&self) -> &'static Signs {
        &signs::SIGNS
    }

    fn probing(&self) -> Option<&'static dyn Probing> {
        Some(&probes::Probes)
    }

    fn grammar(&self) -> Option<&'static Grammar> {
        Some(&grammar::GRAMMAR)
    }

    fn examples(&self, text: &str) -> Vec<Span> {
        let is_in_docs = |at: &usize| ["/// ", "//! "].iter().any(|it| text[..*at].ends_with(it));
        let fences = Vec::from_iter(text.match_indices("```").map(|it| it.0).filter(is_in_docs));
        fences.as_chunks().0.iter().map(|[start, end]| *start..*end).collect()
    }

    fn usual(&self, folder: &Folder) -> Option<Usual> {
        folder.has(MANIFEST).then_some(())?;
        let workspace = folder.upwards().find(|it| it.toml(MANIFEST)["workspace"].is_object());
        let is_member = |top: &Folder| {
            let table = &top.toml(MANIFEST)["workspace"];
            let mut excluded = table["exclude"].as_array().into_iter().flatten();
            table["members"].is_array()
                && !excluded.any(|it| {
                    it.as_str()
                        .and_then(|it| top.dir.join(it))
                        .is_some_and(|it| folder.dir.is_within(&it))
                })
        };
        let (top, all) =
            workspace.filter(is_member).map_or((folder.clone(), ""), |it| (it, " --workspace"));
        let uses_nextest = top.has(".config/nextest.toml") && top.can_run("cargo-nextest");
        top.usual(format!("cargo {}{all}", if uses_nextest { "nextest run" } else { "test" }))
    }

    fn narrowed(&self, folder: &Folder, command: &str, picks: &[Pick]) -> Option<String> {
        let target = |test: RelPath| {
            let own = Folder::new(folder.root, &test.parent());
            let manifest = own.upwards().find(|it| it.has(MANIFEST))?.toml(MANIFEST);
            let target = match stem_and_ending(&test).0 {
                stem if own.dir.name() == "tests" && is_target(&own, &manifest) => {
                    format!("--test {}", quote(stem))
                }
                _ if files::is_test(&test) && !test.contains("src/") => "--tests".into(),
                "main" => "--bins".into(),
                _ if test.contains("src/bin/") => "--bins".into(),
                _ if own.upwards().any(|it| it.has("lib.rs")) => "--lib".into(),
                _ => "--bins".into(),
            };
            Some([format!("-p {}", quote(manifest["package"]["name"].as_str()?)), target])
        };
        let targets: Vec<_> = pick::files(picks).map(target).collect::<Option<_>>()?;
        let command = words::command_with(
            &command.replace(" --workspace", ""),
            targets.into_iter().flatten(),
        )?;
        let names = pick::names(picks, pick::is_identifier);
        Some(names.map_or(command.clone(), |names| format!("{command} -- {}", names.join(" "))))
    }

    fn respelt(&self, folder: &Folder, words: &[&str]) -> Option<Vec<String>> {
        if words.first() != Some(&"cargo") {
            return None;
        }
        let mut words = spelling::without(words, HARMLESS);
        words.pop_if(|last| last == "--");
        // From the top of a workspace that is no package itself, cargo takes every member unasked.
        let manifest = folder.toml(MANIFEST);
        let workspace = &manifest["workspace"];
        let is_implied = workspace.is_object()
            && manifest["package"].is_null()
            && workspace["default-members"].is_null();
        let takes_all = words.extract_if(.., |it| it == "--workspace" || it == "--all").count() > 0;
        if takes_all && !is_implied {
            words.push("--workspace".into());
        }
        Some(words)
    }

    fn libraries(&self, manifest: &str) -> Vec<String> {
        let manifest = toml_file::loosely(manifest);
        let tables = [&manifest["dependencies"], &manifest["workspace"]["dependencies"]];
        tables
            .into_iter()
            .filter_map(|it| it.as_object())
            .flat_map(|it| it.keys().cloned())
            .collect()
    }

    fn prepare(&self, launch: &mut Launch) {
        launch.set("RUSTUP_AUTO_INSTALL", "0");
        if launch.site != Site::Live {
            // Cargo goes by file times, and would take what a copy built for the live code.
            launch.set("CARGO_TARGET_DIR", "target");
            launch.set("CARGO_BUILD_BUILD_DIR", "{workspace-root}/target");
        }
    }

    fn seeds(&self, build: &Path) -> Vec<PathBuf> {
        seeds::in_target(build)
    }

    fn ask_for_reports(&self, launch: &mut Launch, _: &Path) {
        if launch.step(&["--fail-fast", "--max-fail"]).is_none() {
            launch.add_option("cargo test", "--no-fail-fast");
            launch.add_option("cargo nextest run", "--no-fail-fast");
        }
        launch.set("NEXTEST_STATUS_LEVEL", "pass");
    }

    fn tool_argument(&self, word: &str, dir: &Path) -> Option<String> {
        let edition = |dir: &Path| {
            let manifest = Folder::at(dir).toml(MANIFEST);
            let tables = [&manifest["package"], &manifest["workspace"]["package"]];
            tables.into_iter().find_map(|it| it["edition"].as_str()).map(str::to_owned)
        };
        (word == "EDITION")
            .then(|| dir.ancestors().find_map(edition).unwrap_or_else(|| "2021".into()))
    }
}

/// Whether each file in the folder `tests` is a test program of its own.
fn is_target(tests: &Folder, manifest: &Value) -> bool {
    tests.has("../Cargo.toml")
        && manifest["test"].is_null()
        && manifest["package"]["autotests"] != false
}

/// The message of the first panic in `output`.
fn panic_in(output: &str) -> String {
    let lines = output.lines().take(200).take_while(|line| !line.starts_with("---- "));
    let mut lines = lines
        .skip_while(|line| !line.contains("panicked at") && !line.contains("Error: "))
        .peekable();
    lines.next_if(|line| line.ends_with(':'));
    headline(&Vec::from_iter(lines.take(4)).join("\n"))
}

fn libtest(evidence: &Evidence) -> Option<Reading> {
    let (mut reading, mut messages) = (Reading::default(), BTreeMap::new());
    let (mut target, mut begun, mut failed_before) = (String::new(), 0, 0);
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
            target = program.rsplit_once('-').map_or(program, |it| it.0).to_owned();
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
                reading.fail(id(&target, name), messages.get(name).map_or("", String::as_str));
            }
        } else if let Some(name) =
            line.strip_prefix("test ").and_then(|it| it.strip_suffix(" ... ok"))
        {
            reading.cases.push((id(&target, name), Status::Passed));
        } else if line.starts_with("error: test failed, to rerun")
            && reading.counts.failed == failed_before
        {
            // The program crashed, or has a harness of its own.
            reading.is_cut_short |= begun > reading.ends;
            reading.stray(
                target.clone(),
                first_line(after.trim_start().trim_start_matches("Caused by:")),
            );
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
    reading.if_it_ran().filter(|_| !target.is_empty() || !says("Nextest run ID"))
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
            "PASS" | "LEAK" | "FLAKY" => _ = cases.insert(id, Status::Passed),
            how if ["FAIL", "TIMEOUT", "ABORT"].contains(&how) || how.starts_with("SIG") => {
                cases.entry(id).or_insert_with(|| Status::Failed(panic_in(after)));
            }
            _ => {}
        }
    }
    reading.cases.extend(cases);
    reading.if_it_ran()
}

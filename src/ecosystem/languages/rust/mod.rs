//! Rust, with cargo and nextest.

mod grammar;
mod links;
mod probes;
mod runners;
mod seeds;
mod signs;

use std::path::{Path, PathBuf};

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
        pick::{self, Pick},
        probing::Probing,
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
            runners: runners::ALL,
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
        let fences: Vec<_> = text.match_indices("```").map(|it| it.0).filter(is_in_docs).collect();
        fences.as_chunks().0.iter().map(|[start, end]| *start..*end).collect()
    }

    fn usual(&self, folder: &Folder) -> Option<Usual> {
        if !folder.has(MANIFEST) {
            return None;
        }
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
        let runner = if uses_nextest { "nextest run" } else { "test" };
        Some(top.usual(format!("cargo {runner}{all}")))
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

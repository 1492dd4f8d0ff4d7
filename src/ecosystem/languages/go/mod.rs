//! Go.

mod grammar;
mod probes;
mod runner;
mod signs;

use std::{path::Path, process::Command, time::Duration};

use crate::{
    base::{
        RelPath, log,
        process::{self, End},
    },
    ecosystem::{
        Ecosystem, Folder, Language, Profile, Usual,
        launch::{Launch, NO_INSTALLS},
        pick::{self, Pick},
        probing::Probing,
        report::Runner,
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
            runners: &[Runner { starts: &["go test"], read: runner::read }],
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
        folder.has(MANIFEST).then(|| folder.usual("go test ./..."))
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

//! The README's two commands.

use std::{env, fs, path::Path};

use piton::testing::base::{Block, fs::slashed};
use regex_lite::Regex;

use crate::support::{PITON, Project, assert_generated, repository};

fn read(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

/// A home with nothing in it but the toolchain that built these tests.
fn with_only_rust() -> Project {
    let project = Project::new();
    fs::remove_file(project.home.join(".gitconfig")).unwrap();
    let cargo = Path::new(env!("CARGO"));
    for name in ["cargo", "rustc", "rustdoc"] {
        let file = format!("{name}{}", env::consts::EXE_SUFFIX);
        project.link_tool(name, &cargo.with_file_name(file));
    }
    project
}

#[test]
fn the_demo_prints_what_the_readme_shows() {
    let project = with_only_rust().with_env("PITON", PITON);
    let printed = project.run("sh", &[&slashed(&repository().join("scripts/demo"))]).ok().stdout;
    let steady = Regex::new(r"\d+\.\d s\b").unwrap().replace_all(&printed, "0.3 s");
    let block = format!("```console\n{steady}```");
    let page = Block::named("demo").put("README.md", &read("README.md"), &block).unwrap();
    assert_generated("README.md", &page);
    assert_eq!(fs::read_dir(project.home.join("tmp")).unwrap().count(), 0);
}

#[test]
fn the_demo_fails_if_the_bent_test_gets_through() {
    let project = with_only_rust();
    project.script("lenient", "#!/bin/sh\n");
    let demo = slashed(&repository().join("scripts/demo"));
    let project = project.with_env("PITON", &slashed(&project.path("lenient")));
    project.run("sh", &[&demo]).exits(1).says("did not catch");
}

#[test]
fn ci_runs_the_readmes_test_command() {
    let readme = read("README.md");
    let line = readme.lines().find(|line| line.starts_with("cargo test")).unwrap();
    let command = line.split('#').next().unwrap().trim();
    assert!(read(".ci/run").lines().any(|line| line == command), ".ci/run lacks `{command}`");
}

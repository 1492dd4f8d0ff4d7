//! Each way to get Piton into Claude Code.

use std::{fs, path::Path, process::Command};

use serde_json::json;

use super::{
    client::{Client, Kind},
    model::Turn,
    packaged,
};
use crate::support::{Output, PITON, Project, repository};

const RULE: &str = "Done means checked";
const SECRET: &str = "s3cret-value";

fn with_secret() -> Project {
    let project = Project::new();
    project.file(".env", format!("KEY={SECRET}\n")).file("notes.txt", "plain-notes\n");
    project
}

fn read(project: &Project, path: &str) -> Turn {
    Turn::Call("Read", json!({ "file_path": project.path(path) }))
}

/// What main would hold if the work tree were committed now.
fn main_branch(project: &Project) -> Project {
    let main = project.sibling("main");
    let mut list = Command::new("git");
    list.args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
        .current_dir(repository());
    for path in Output::of(&mut list, b"").ok().stdout.split_terminator('\0') {
        if repository().join(path).exists() {
            fs::copy(repository().join(path), main.file(path, "").path(path)).unwrap();
        }
    }
    main.commit("Main");
    main
}

fn assert_piton_works(claude: &Client) {
    let project = &claude.project;
    let delegate = json!({ "subagent_type": "piton:verifier", "description": "Check", "prompt": "Check it.", "run_in_background": false });
    let turns = [
        read(project, ".env"),
        read(project, "notes.txt"),
        Turn::Call("Bash", json!({ "command": "piton --version" })),
        Turn::Call("Agent", delegate),
        read(project, ".env"),
    ];
    (claude.session("Look around.", turns))
        .sent(0, RULE)
        .sent(0, "piton:debug: Use when")
        .sent(1, "is an environment file")
        .sent(2, "plain-notes")
        .sent(3, concat!("piton ", env!("CARGO_PKG_VERSION")))
        .sent(4, "You did not write it")
        .sent(4, RULE)
        .sent(5, "is an environment file")
        .never_sent(SECRET);
}

#[test]
fn from_dist() {
    let project = with_secret();
    let (dist, claude) = (packaged(&project), Client::new(Kind::Claude, &project));
    for folder in [dist.root.clone(), dist.path("claude"), repository().to_owned()] {
        claude.run(&["plugin", "validate", "--strict", folder.to_str().unwrap()]);
    }
    claude.install(&dist, "piton");
    assert_piton_works(&claude);
}

#[test]
fn from_main_with_an_executable_on_the_path() {
    let project = with_secret();
    project.link_tool("piton", PITON.as_ref());
    let claude = Client::new(Kind::Claude, &project);
    claude.install(&main_branch(&project), "piton");
    assert_piton_works(&claude);
}

#[test]
#[ignore = "it builds every library again, so it runs only before a release"]
fn from_main_with_cargo_install() {
    let project = with_secret();
    let main = main_branch(&project);
    // A Cargo home of its own keeps the checkout out of the developer's, and shares the downloads.
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo-install");
    let own_home = std::env::var_os("CARGO_HOME")
        .map_or_else(|| std::env::home_dir().unwrap().join(".cargo"), Into::into);
    let _ = fs::remove_dir_all(scratch.join("home"));
    fs::create_dir_all(scratch.join("home")).unwrap();
    for shared in
        ["registry", "config.toml"].into_iter().filter(|name| own_home.join(name).exists())
    {
        std::os::unix::fs::symlink(own_home.join(shared), scratch.join("home").join(shared))
            .unwrap();
    }
    let mut install = Command::new(env!("CARGO"));
    install.args(["install", "--debug", "--locked", "--no-default-features", "--git"]);
    install.arg(format!("file://{}", main.root.display())).arg("--root").arg(&project.home);
    install.env("CARGO_HOME", scratch.join("home")).env("CARGO_TARGET_DIR", scratch.join("target"));
    Output::of(&mut install, b"").ok();

    let claude = Client::new(Kind::Claude, &project);
    claude.install(&main, "piton");
    assert_piton_works(&claude);
}

#[test]
fn from_main_with_no_executable() {
    let project = with_secret();
    let claude = Client::new(Kind::Claude, &project);
    claude.install(&main_branch(&project), "piton");
    let session = claude.session("Look around.", [read(&project, "notes.txt")]);
    session.sent(1, "plain-notes").never_sent(RULE);
    session.output.says("Piton is switched off").says("cargo install --path");
}

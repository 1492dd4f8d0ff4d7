use super::project;

/// Commands from the READMEs and CI files of published crates, npm packages and Python packages.
const FROM_PROJECTS: &str = include_str!("from-projects.txt");

#[test]
fn everyday_commands_raise_no_alarm() {
    assert!(FROM_PROJECTS.lines().count() >= 200);
    let project = project();
    project.file("src/app.js", "uncommitted\n").file("src/new.js", "untracked\n");
    project.rules("allow", FROM_PROJECTS);
}

#[test]
fn an_ordinary_call_starts_no_process() {
    let project = project();
    let spy = project.home.join("bin/git");
    std::fs::remove_file(&spy).unwrap();
    project.script(spy.to_str().unwrap(), "#!/bin/sh\ntouch \"$HOME/git-ran\"\n");
    project.rules("allow", "cargo test && git status | head\nrm -rf node_modules\ngrep -rn TODO .\ngit checkout main\ngit push");
    assert!(!project.home.join("git-ran").exists());
    project.rules("allow", "git reset --hard");
    assert!(project.home.join("git-ran").exists());
}

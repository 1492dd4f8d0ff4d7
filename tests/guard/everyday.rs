use super::project;
use crate::support::payload::prompt;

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
    project.append(".gitignore", "*.py[cod]\n[Bb]in/\n");
    project.hook("claude", &prompt("Go."));
    project.settle();
    let spy = project.home.join("bin/git");
    std::fs::remove_file(&spy).unwrap();
    project.script(spy.to_str().unwrap(), "#!/bin/sh\ntouch \"$HOME/git-ran\"\n");
    project.rules(
        "allow",
        "cargo test && git status | head
        rm -rf node_modules
        grep -rn TODO .
        git checkout main
        git switch -c next && git add -A && git commit -m x && git push
        git stash && git pull && git stash pop
        git lfs pull
        git ls-files | xargs wc -l
        for f in $(git diff --name-only); do cat $f; done
        echo 2 > src/token.py; cp src/app.js x/a.txt; mv x y
        docker compose exec web uv run manage.py migrate",
    );
    assert!(!project.home.join("git-ran").exists());
    project.rules("allow", "git reset --hard");
    assert!(project.home.join("git-ran").exists());
}

//! `piton init` and `piton export`, and the git hooks under real git.

use crate::support::{PITON, Project};

fn with_piton_on_path() -> Project {
    let project = Project::new();
    project.link_tool("piton", PITON.as_ref());
    project.commit("Start");
    project
}

#[test]
fn init_is_idempotent_and_can_be_taken_back() {
    let project = Project::new();
    project
        .file("AGENTS.md", "# Mine\r\n")
        .file("Makefile", "check: lint\n\t./test\n")
        .commit("Start");
    let before = project.snapshot(".");
    let line = "init --check-script --team someone/piton";
    project.piton(&format!("{line} --dry-run")).ok();
    assert_eq!(project.snapshot("."), before);
    project.piton(&format!("{line} --yes")).ok();
    project.piton(&format!("{line} --yes")).ok().says("Nothing to change");
    project.piton("export --yes").ok();
    project.piton("export --yes").ok().says("Nothing to change");
    let agents = project.read("AGENTS.md");
    assert!(
        agents.starts_with("# Mine\r\n")
            && agents.contains("`piton next`")
            && agents.contains("Done means checked")
            && !project.has("CLAUDE.md")
    );
    assert_eq!(project.read("Makefile"), "check: lint\n\tpiton validate\n\t./test\n");
    assert_eq!(
        project.json(".claude/settings.json")["extraKnownMarketplaces"]["piton"]["source"]["ref"],
        "release"
    );
    assert!(project.has(".cursor/rules/piton-lessons.mdc"));
    project.piton("trust").says("No command is approved");
    project.piton("uninstall --project --yes").ok();
    assert!(project.has(".piton/config.toml"));
    assert_eq!(project.remove(".piton").snapshot("."), before);
}

#[test]
fn the_commit_hook_checks_secrets_names_and_plans_and_theirs_still_runs() {
    for theirs in
        ["#!/bin/sh\necho THEIRS >&2\n", "#!/usr/bin/awk -f\nBEGIN { print \"THEIRS\" }\n"]
    {
        let project = with_piton_on_path();
        project
            .script(".git/hooks/pre-commit", theirs)
            .user_config("[guard]\nprivate_names = [\"Initech\"]\n");
        project.piton("init --git-hooks --yes").ok();
        project.piton("init --git-hooks --yes").ok().says("Nothing to change");
        project.file("a.txt", "fine\n").sh("git add -A && git commit -m Fine").ok().says("THEIRS");
        let key = concat!("ghp_", "q7Lm2ZxP9vKt4RbN8wYc3HsD6fGj1AeU5oTi");
        project.append("a.txt", &format!("for INITECH\n{key}\n"));
        project
            .sh("git commit -am Leak")
            .exits(1)
            .says("a.txt:2 holds a private name")
            .says("a.txt:3 holds what looks like")
            .never_says(key);
        project.git("checkout -q .");
        project.file(".env", "A=1").file(".piton/plans/p/plan.toml", "title =");
        project
            .sh("git add -A && git commit -m More")
            .exits(1)
            .says(".env is an environment file")
            .says("plan.toml");
        project.piton("uninstall --project --yes").ok();
        assert_eq!(project.read(".git/hooks/pre-commit"), theirs);
    }
}

#[test]
fn the_push_hook_guards_shared_branches() {
    let project = with_piton_on_path();
    project.git("init -q --bare ../remote");
    project.git("remote add origin ../remote");
    project
        .script(".git/hooks/pre-push", "#!/bin/sh\ncat > \"$HOME/refs\"\n")
        .piton("init --protect --yes")
        .ok();
    project.commit("Init").git("push -q origin main main:side");
    assert!(project.read("../home dir/refs").contains("refs/heads/side"));
    project.git("commit -q --amend -m Changed");
    project.git("push -qf origin main:side");
    project.sh("git push -f origin main").exits(1).says("would rewrite it");
    project.git("reset -q --hard origin/main");
    project
        .commit("Next")
        .as_agent("one")
        .sh("git push origin main")
        .exits(1)
        .says("an agent may not");
    project
        .replace(".git/hooks/pre-push", "|| exit", "")
        .piton("doctor")
        .says("pre-push is out of date");
    project.piton("init --protect --yes").ok();
    project.piton("doctor").never_says("out of date");
    assert_eq!(project.read(".git/hooks/pre-push").matches("piton:begin").count(), 1);
}

#[test]
fn a_run_that_fails_halfway_can_be_taken_back() {
    let project = Project::new();
    project.file("AGENTS.md", "# Mine\n").file(".cursor", "A file, where a folder has to go.");
    let before = project.snapshot(".");
    project.piton("export --yes").exits(2).says(".cursor/rules");
    assert_ne!(project.snapshot("."), before);
    project.piton("uninstall --project --yes").ok();
    assert_eq!(project.snapshot("."), before);
}

#[test]
fn rules_are_not_exported_past_where_codex_stops_reading() {
    let project = Project::new();
    let before = project.file("AGENTS.md", "Mine.\n".repeat(5400)).snapshot(".");
    project.piton("export --yes").exits(1).says("the host would cut the rest");
    assert_eq!(project.snapshot("."), before);
}

#[test]
fn a_hook_does_not_repeat_the_rules_that_the_host_reads_from_an_export() {
    let project = Project::new();
    project.piton("export --yes").ok();
    let start = |host: &str| {
        let payload = serde_json::json!({ "hook_event_name": "SessionStart", "source": "startup", "session_id": host, "cwd": project.root });
        project.hook(host, &payload).ok()
    };
    start("codex").never_says("Done means checked");
    start("claude").says("Done means checked");
    project.file("CLAUDE.md", "\u{feff}@AGENTS.md\r\n");
    start("claude").never_says("Done means checked");
}

#[test]
fn the_commit_hook_catches_json_and_frontmatter_that_the_commit_breaks() {
    let project = with_piton_on_path();
    project.file("lines.json", "{}\n{}\n").file("café.json", "{}").commit("Before");
    project.piton("init --git-hooks --yes").ok();
    let sound = [
        ("lines.json", "{}\n{}\n{}\n"),
        ("saved.json", "\u{feff}{\r\n\"a\": 1e999\r\n}\r\n"),
        ("web/tsconfig.base.json", "{ // Why.\n\"a\": 1, }"),
        ("tests/fixtures/bad.json", "{"),
        ("rule.md", "---\n\nA line above, and no frontmatter.\n"),
        ("skill.md", "---\r\nname: a\r\n---\r\nText."),
    ];
    for (file, text) in &sound {
        project.file(file, text);
    }
    project.sh("git add -A && git mv lines.json moved.json && git commit -m Sound").ok();
    let broken = [
        ("café.json", "{\n\"a\": 1,\n}", ":3: not valid JSON: trailing comma"),
        ("web/tsconfig.base.json", "{\n\"a\": 1\n\"b\": 2 }", ":2: not valid JSON"),
        ("skill.md", "---\nname: a: b\n---\n", ":2: in the frontmatter, `name` is not valid YAML"),
        ("rule.md", "---\nname: a\nText.", ":1: the frontmatter is never closed"),
    ];
    for (file, text, _) in &broken {
        project.file(file, text);
    }
    let refusal = project.sh("git commit -am Broken").exits(1);
    broken.iter().fold(refusal, |it, (file, _, fault)| it.says(&format!("{file}{fault}")));
}

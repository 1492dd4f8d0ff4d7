//! The output folder: drift, ownership, and staying inside it.

use std::{process::Stdio, sync::mpsc, time::Duration};

use super::{MANIFEST, markdown, own_plugin, plugin};
use crate::support::{BUILD_TARGETS, Output, PITON, Project};

const SKILL: &str = "generated/codex/skills/greet/SKILL.md";

fn built() -> Project {
    let project = plugin();
    project.script("plugin-src/scripts/run.sh", "#!/bin/sh\necho hi\n");
    project.targets("").ok();
    project.targets("check").ok();
    project
}

/// Runs each command that a failure printed, as it was printed.
pub(super) fn repair(project: &Project, failure: &Output) {
    let commands: Vec<_> =
        failure.stdout.lines().filter_map(|line| line.trim().strip_prefix("Run: ")).collect();
    assert!(!commands.is_empty(), "{}", failure.text());
    for command in commands {
        project.sh(command).ok();
    }
}

#[test]
fn each_kind_of_drift_is_named_and_its_command_repairs_it() {
    type Change = fn(&Project) -> &Project;
    let cases: [(Change, &str); _] = [
        (|it| it.append("plugin-src/skills/greet/SKILL.md", "Smile.\n"), "+Smile."),
        (|it| it.remove(SKILL), "SKILL.md: missing"),
        (|it| it.remove("plugin-src/skills"), "SKILL.md: orphaned"),
        #[cfg(unix)]
        (|it| it.chmod("generated/gemini/scripts/run.sh", 0o644), "run.sh: wrong mode"),
        (|it| it.append(SKILL, "Mine.\n"), "SKILL.md: changed by hand"),
        (|it| it.file("generated/claude/agents/ghost.md", "boo"), "ghost.md: orphaned"),
        (|it| it.remove("generated/build-targets.lock"), "build-targets.lock: missing"),
    ];
    for (change, message) in cases {
        let project = built();
        let before = change(&project).snapshot(".");
        let failure = project.targets("check").exits(1).says("generated: FAILED").says(message);
        assert!(project.snapshot(".") == before, "check wrote something");
        repair(&project, &failure);
        project.targets("check").ok();
    }
}

#[test]
fn build_removes_orphans_with_their_folders() {
    let project = built();
    project.remove("plugin-src/skills").targets("build").ok();
    assert!(!project.has("generated/codex/skills"));
}

#[test]
fn a_file_and_a_folder_can_swap_places() {
    let project = built();
    project.remove("plugin-src/scripts").file("plugin-src/scripts", "x").targets("build").ok();
    project.remove("plugin-src/scripts").file("plugin-src/scripts/a", "x").targets("build").ok();
    project.targets("check").ok();
}

#[test]
fn what_a_user_wrote_is_never_lost() {
    let fresh = plugin();
    let edited = built();
    let orphaned = built();
    fresh.file(SKILL, "Mine.");
    edited.append(SKILL, "Mine.");
    orphaned.append(SKILL, "Mine.").remove("plugin-src/skills");
    for project in [fresh, edited, orphaned] {
        let before = project.file("plugin-src/new.txt", "x").snapshot("generated");
        project.targets("build").exits(1).says(SKILL).says("--force");
        assert!(project.snapshot("generated") == before, "a refused build wrote something");
        project
            .file("generated/codex/NOTES.md", "Mine.")
            .targets("build --force")
            .ok()
            .says("NOTES.md");
        assert_eq!(project.read("generated/codex/NOTES.md"), "Mine.");
    }
}

#[test]
fn building_some_targets_leaves_the_others_alone() {
    let project = built();
    project
        .append("plugin-src/skills/greet/SKILL.md", "Smile.\n")
        .targets("build --target claude,gemini")
        .ok();
    project.targets("check --target gemini").ok();
    project.targets("check").exits(1).says(SKILL).never_says("generated/claude");
    project.targets("build").ok();
}

#[test]
fn a_clone_is_clean_in_another_folder_and_under_autocrlf() {
    let project = built();
    project
        .file("plugin-src/t.csv", "a\r\nb\r\n")
        .file("plugin-src/t.txt", "a\nb\n")
        .targets("build")
        .ok();
    project.commit("Build");
    for autocrlf in ["false", "true"] {
        let clone = project.sibling(autocrlf);
        clone.git(&format!("clone -q -c core.autocrlf={autocrlf} '{}' .", project.root.display()));
        assert_eq!(clone.read(SKILL).contains('\r'), autocrlf == "true");
        clone.targets("check").ok();
        clone.append("plugin-src/skills/greet/SKILL.md", "Smile.\n").targets("build").ok();
    }
}

#[test]
fn nothing_leads_a_read_outside_the_source() {
    let outside =
        |project: &Project| project.sibling("outside").file("secret.md", "TOP SECRET").root.clone();
    let file = plugin();
    let folder = plugin();
    let manifest = plugin();
    let config = plugin();
    file.link("plugin-src/agents/a.md", outside(&file).join("secret.md"));
    folder.link("plugin-src/skills/greet/more", outside(&folder));
    outside(&manifest);
    manifest.file(MANIFEST, r#"{ "name": "demo", "agents": "../../outside/secret.md" }"#);
    outside(&config);
    config.file("packaging/targets.json", r#"{ "source": "../outside" }"#);
    for project in [file, folder, manifest, config] {
        project.targets("build").exits(2).never_says("TOP SECRET");
        assert!(!project.has("generated"));
    }
    let project = plugin();
    project.link("plugin-src/skills/greet/same.md", "SKILL.md").targets("build").ok();
    assert!(!project.path("generated/codex/skills/greet/same.md").is_symlink());
}

#[test]
fn nothing_leads_a_write_outside_the_output() {
    let project = plugin();
    let outside = project.sibling("outside");
    let before = outside.file("keep.txt", "keep").snapshot(".");
    project.file(
        "plugin-src/agents/a.md",
        markdown("name: ../../../../outside/a\ndescription: d", "b"),
    );
    project.targets("build").ok();

    project.remove(SKILL).link(SKILL, outside.path("keep.txt")).targets("build").exits(1);
    project.targets("build --force").ok();
    project.remove("generated/codex").link("generated/codex", &outside.root);
    project.targets("build --force").exits(1).says("generated/codex is a link");
    project.remove("generated/codex");

    let entry =
        format!("{}  claude/../../../outside/keep.txt\n", piton::testing::base::Digest::of("keep"));
    project
        .append("generated/build-targets.lock", &entry)
        .targets("build")
        .exits(2)
        .says("lock file is damaged");
    project.targets("build --force").ok();
    project.targets("build --out .").exits(2).says("source is inside");
    project.file(MANIFEST, r#"{ "name": "../outside" }"#).targets("build").exits(2);
    assert!(outside.snapshot(".") == before);
}

#[test]
fn package_adds_this_machines_executable_to_each_bundle_with_hooks() {
    let project = own_plugin();
    let tiny = project.sibling("tools");
    tiny.script("piton", &format!("#!/bin/sh\nexec '{PITON}' \"$@\"\n"));
    project
        .targets("package --executable ../tools/piton")
        .ok()
        .says("claude plugin install piton@piton");
    project.sh("dist/gemini/libexec/piton --version").ok();
    assert!(!project.has("dist/agents-md/libexec"));
    project.targets("package --executable gone").exits(2).says("gone");
}

#[test]
fn watch_builds_after_each_change_and_outlives_an_error() {
    use std::io::{BufRead, BufReader};
    let project = plugin();
    let mut command = project.command(crate::support::BUILD_TARGETS);
    command.arg("--watch").stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (sender, lines) = mpsc::channel();
    let errors = BufReader::new(child.stderr.take().unwrap());
    std::thread::spawn(move || errors.lines().try_for_each(|line| sender.send(line.unwrap())));
    let saw = |is_there: &dyn Fn(&str) -> bool| {
        std::iter::from_fn(|| lines.recv_timeout(Duration::from_mins(1)).ok())
            .any(|it| is_there(&it))
    };
    let has_started = saw(&|line| line.starts_with("Watching"));
    project.file("plugin-src/skills/new/SKILL.md", "---\ndescription: d\n");
    let has_complained = has_started && saw(&|line| line.contains("never closed"));
    project.append("plugin-src/skills/new/SKILL.md", "---\nNew.\n");
    let has_built = has_complained
        && saw(&|line| {
            line.starts_with("Watching") && project.has("generated/codex/skills/new/SKILL.md")
        });
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!([has_started, has_complained, has_built], [true; 3]);
}

#[test]
fn a_build_and_its_drift_read_like_this() {
    let project = plugin();
    let agent =
        markdown("description: Looks.\nmodel: haiku\ntools: Read, Bash(git log:*)", "Look.\n");
    project.file("plugin-src/agents/looker.md", agent).file("plugin-src/tests/a.sh", "");
    project.link_tool("build-targets", BUILD_TARGETS.as_ref());
    let built = project.sh("build-targets --target claude,codex,gemini").ok();
    project.append("plugin-src/skills/greet/SKILL.md", "Smile.\n");
    let drifted = project.sh("build-targets check --target codex").exits(1);
    insta::assert_snapshot!([built.pinned(), drifted.pinned()].join("\n"));
}

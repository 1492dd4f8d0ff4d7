use crate::support::{Project, payload::start};

fn with_sources(n: usize) -> Project {
    let project = Project::new();
    (0..n).for_each(|n| _ = project.file(&format!("src/m{n}.py"), "1\n"));
    project.commit("Start");
    project
}

#[test]
fn missing_docs_are_asked_for_once_and_in_proportion() {
    assert!(!with_sources(2).told_at_start().contains("guide docs"));
    let project = with_sources(30);
    project.file("docs/Architecture.md", "").file("docs/adr/0001.md", "");
    let told = project.told_at_start();
    assert!(told.contains("Read when they apply: docs/Architecture.md, docs/adr."), "{told}");
    assert!(told.contains("No conventions, stack notes found"), "{told}");
    assert!(!project.told_at_start().contains("guide docs"));
    assert!(!project.has(".piton"));
}

#[test]
fn it_shrinks_to_a_line_once_the_instructions_sum_it_up() {
    let project = with_sources(10);
    project
        .file("ARCHITECTURE.md", "")
        .file("CLAUDE.md", "\u{feff}See architecture.md. Reuse what exists.\r\n## Conventions\r\n");
    let told = project.told_at_start();
    assert!(told.ends_with("\n\nThe project's own instructions sum up its docs."), "{told}");
    assert!(told.contains("Reuse before you create") && !told.contains("## Reuse"), "{told}");
}

#[test]
fn the_five_files_most_often_fixed_are_named() {
    let project = with_sources(7);
    for round in 0..7 {
        (round..7).for_each(|n| _ = project.append(&format!("src/m{n}.py"), "2\n"));
        project.commit("fix: a crash");
    }
    project.append("src/m0.py", "3\n").commit("Add a prefix");
    let told = project.told_at_start();
    assert!(
        told.contains("src/m6.py (7), src/m5.py (6), src/m4.py (5), src/m3.py (4), src/m2.py (3)."),
        "{told}"
    );
}

#[test]
fn a_clash_and_a_moved_environment_are_told_only_when_true() {
    let project = Project::new();
    project.file(".claude/agents/mine.md", "");
    project.file(
        ".venv/bin/activate",
        format!("export VIRTUAL_ENV='{}'\n", project.path(".venv").display()),
    );
    project.hook("claude", &start("startup", "one")).never_says("systemMessage");
    project
        .file(".claude/agents/verifier.md", "")
        .file(".venv/bin/activate", "VIRTUAL_ENV=\"/old/place/.venv\"\n");
    project
        .hook("claude", &start("startup", "two"))
        .says("agent `verifier` has the name")
        .says("was made at /old/place/.venv");
    project.hook("claude", &start("startup", "three")).never_says("systemMessage");
}

#[test]
fn languages_reach_the_model() {
    let project = Project::new();
    project.user_config("[language]\nconversation = \"Français\"\ncomments = \"English\"\n");
    assert!(
        project
            .told_at_start()
            .contains("Talk to the user in Français. Write comments in English.")
    );
}

#[test]
fn a_brief_with_every_part_of_the_project_reads_as_pinned() {
    let project = with_sources(30);
    project.file("CONTRIBUTING.md", "Be kind.\n").file("lib/often.js", "1\n").commit("Fix a sum");
    project.user_config("[language]\nconversation = \"Dutch\"\n");
    project.piton("remember 'Prices are in cents.'").ok();
    let answer = project.hook("claude", &start("startup", "one")).json();
    let told = answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    insta::assert_snapshot!(&told[told.find("Most often fixed").unwrap()..]);
}

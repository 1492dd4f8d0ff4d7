use serde_json::json;

use crate::support::{
    Project,
    payload::{event, prompt},
};

#[test]
fn memory_is_per_project_and_per_user() {
    let project = Project::new();
    project.piton("remember 'Deploys go through staging'").ok();
    project.piton("remember --user 'I prefer short answers'").ok();
    project.piton("remember 'deploys go through Staging.'").ok().says("already");
    let here = project.told_at_start();
    let there = project.sibling("other").told_at_start();
    assert!(here.contains("- Deploys go through staging") && here.contains("short answers"));
    assert!(!there.contains("staging") && there.contains("short answers"));
    project.hook("claude", &event("SubagentStart", json!({}))).says("staging");
    project.piton("context").ok().says("[memory: 63 characters]");
    project.piton("forget STAGING").ok();
    project.piton("forget staging").exits(1);
    assert!(!project.told_at_start().contains("staging"));
}

#[test]
fn a_users_own_edits_are_read_and_kept() {
    let project = Project::new();
    let file = "\u{feff}# Notes\r\n<!-- mine -->\r\n* Café is\r\n  spelt so\r\n\r\nA plain paragraph.\r\n\r\n1. Port is 80\r\n2. Port is 8080";
    project.file(".piton/memory.md", file);
    assert!(
        project.told_at_start().contains("- Port is 80\n- A plain paragraph.\n- Café is spelt so")
    );
    project.piton("forget port").exits(1).says("2 entries");
    project.piton("remember 'token=abcdef123456 is the key'").ok();
    project.piton("forget CAFÉ").ok();
    let wanted =
        file.replace("* Café is\r\n  spelt so\r\n", "") + "\r\n- token=[redacted] is the key\r\n";
    assert_eq!(project.read(".piton/memory.md"), wanted);
}

#[test]
fn parallel_writers_lose_nothing() {
    let project = Project::new();
    std::thread::scope(|scope| {
        for n in 0..12 {
            let project = &project;
            scope.spawn(move || project.piton(&format!("remember 'Fact number {n}'")).ok());
        }
    });
    assert_eq!(project.read(".piton/memory.md").matches("- Fact").count(), 12);
}

#[test]
fn a_link_does_not_make_another_file_into_memory() {
    let project = Project::new();
    project.file(".env", "KEY=s3cret\n").link(".piton/memory.md", "../.env");
    project
        .hook("claude", &crate::support::payload::start("startup", "one"))
        .never_says("s3cret")
        .says("Done means");
    project.piton("remember words").exits(2);
}

#[test]
fn lessons_are_dated_and_come_when_they_are_relevant() {
    let project = Project::new();
    for lesson in [
        "Run migrations before seeding the database",
        "Icons are SVG",
        "Use pnpm",
        "Dates are UTC",
        "icons are svg",
    ] {
        project.piton(&format!("remember --lesson '{lesson}'")).ok();
    }
    assert_eq!(project.read(".piton/lessons.md").matches("\n- 20").count(), 4);
    assert!(!project.told_at_start().contains("migrations"));
    project.hook("claude", &prompt("Change the heading")).says_nothing();
    project.hook("claude", &prompt("Add a migration to the database")).says("before seeding");
    project.hook("claude", &prompt("Another database migration")).says_nothing();
}

#[test]
fn any_amount_of_memory_keeps_the_budget() {
    let project = crate::plans::approved(crate::plans::TWO_TASKS);
    let many = |word: &str| {
        (0..500).map(|n| format!("- {word} {n} {}\n", "long ".repeat(20))).collect::<String>()
    };
    project
        .file(".piton/memory.md", many("Fact"))
        .file(".piton/lessons.md", many("Lesson"))
        .piton("queue add Later")
        .ok();
    let told = project.told_at_start();
    let ours = &told[told.find("Piton plan p").unwrap()..];
    assert!(ours.chars().count() <= piton::testing::knowledge::MOST_CHARACTERS, "{ours}");
    for needle in
        ["piton task start p one", "Fact 499", "Lesson 499", "More: piton context", "1 ready item"]
    {
        assert!(ours.contains(needle), "{needle}: {ours}");
    }
}

#[test]
fn an_entry_that_says_something_else_is_stored_and_its_rival_is_shown() {
    for (first, second) in [
        ("Use tabs, not spaces", "Use spaces, not tabs"),
        ("C++", "C#"),
        ("Run the tests with -v", "Run the tests with -V"),
        ("Name it userId", "Name it userID"),
        ("Needs node >= 18", "Needs node <= 18"),
        ("You can push to main", "You must push to main"),
        ("The port is 80", "The port is 8080"),
    ] {
        for flag in ["", "--user", "--lesson"] {
            let project = Project::new();
            project.piton("remember 'Icons are SVG'").ok();
            project.piton(&format!("remember {flag} '{first}'")).ok().never_says("conflict");
            let said = project.piton(&format!("remember {flag} '{second}'")).ok();
            said.says("conflict").says(first).never_says("Icons");
            project.piton("context").says(first).says(second);
            project.piton(&format!("forget '{second}'")).ok().says(second);
            project.piton("context").says(first).never_says(second);
        }
    }
}

#[test]
fn remembering_and_forgetting_at_once_loses_nothing() {
    for (flag, file) in
        [("", ".piton/memory.md"), ("--user", "../home dir/.config/piton/memory.md")]
    {
        let project = Project::new();
        project.file(file, (0..6).map(|n| format!("- Old {n}\n")).collect::<String>() + "- Mine\n");
        std::thread::scope(|scope| {
            for n in 0..6 {
                let project = &project;
                scope.spawn(move || project.piton(&format!("remember {flag} 'New {n}'")).ok());
                scope.spawn(move || project.piton(&format!("forget {flag} 'Old {n}'")).ok());
            }
        });
        let mut lines: Vec<_> = project.read(file).lines().map(str::to_owned).collect();
        lines.sort();
        assert_eq!(lines.concat(), "- Mine- New 0- New 1- New 2- New 3- New 4- New 5");
    }
}

#[test]
fn an_editor_that_has_the_file_open_still_writes_to_it() {
    let project = Project::new();
    project.file(".piton/memory.md", "- One\n");
    let piton = crate::support::PITON;
    project
        .sh(&format!("{{ '{piton}' remember Two >&2; echo '- Three'; }} >> .piton/memory.md"))
        .ok();
    assert_eq!(project.read(".piton/memory.md"), "- One\n- Two\n- Three\n");
}

#[test]
fn a_note_is_stored_as_typed() {
    let project = Project::new();
    let note = "Set max_token=200000, then token = next_token";
    project.piton(&format!("remember '{note}'")).ok();
    assert_eq!(project.read(".piton/memory.md"), format!("# Memory\n\n- {note}\n"));
    assert!(project.told_at_start().contains(note));
}

#[test]
fn any_line_end_letter_case_or_comment_keeps_the_entries_apart() {
    let project = Project::new();
    let file = "# Notes\r<!-- mine --> too\r- One\r- Two\r\r#3 is flaky\r\r<!-- never closed\r";
    project.file(".piton/MEMORY.md", file).piton("remember Four").ok();
    project.piton("forget Two").ok();
    assert_eq!(project.read(".piton/MEMORY.md"), file.replace("- Two\r", "") + "- Four\r");
    let told = project.told_at_start();
    assert!(told.contains("- Four\n") && told.contains("- #3 is flaky\n- One"), "{told}");
}

#[test]
fn a_lesson_can_follow_the_user_into_other_projects() {
    let project = Project::new();
    project.piton("remember --user --lesson 'Slow webpack builds: clear its cache'").ok();
    assert!(!project.has(".piton"));
    let other = project.sibling("other");
    assert!(other.told_at_start().contains("mistakes:\n- 20"));
    other.piton("context webpack").ok().says("clear its cache");
    other.piton("forget --user webpack").ok();
    assert!(!project.told_at_start().contains("webpack"));
}

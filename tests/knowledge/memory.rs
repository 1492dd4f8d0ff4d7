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
    let (here, there) = (project.told_at_start(), project.sibling("other").told_at_start());
    assert!(here.contains("- Deploys go through staging") && here.contains("short answers"));
    assert!(!there.contains("staging") && there.contains("short answers"));
    project.hook("claude", &event("SubagentStart", json!({}))).says("staging");
    project.piton("context").ok().says("[memory: 63 characters]");
    project.piton("forget STAGING").ok();
    project.piton("forget staging").exits(1);
    assert!(!project.told_at_start().contains("staging"));
}

#[test]
fn a_persons_own_edits_are_read_and_kept() {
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
    assert!(ours.chars().count() <= piton::knowledge::brief::MOST_CHARACTERS, "{ours}");
    for needle in
        ["piton task start p one", "Fact 499", "Lesson 499", "More: piton context", "1 ready item"]
    {
        assert!(ours.contains(needle), "{needle}: {ours}");
    }
}

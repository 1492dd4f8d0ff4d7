//! Rules exported into someone's project.

use super::{markdown, plugin};
use crate::support::Project;

fn with_rules() -> Project {
    let project = plugin();
    project.file("plugin-src/rules/base.md", "Add @types/node first.\n");
    project
        .file("plugin-src/rules/web.md", markdown("description: Web.\npaths: ['*.ts']", "WEB\n"));
    project.file("app/README.md", "");
    project
}

#[test]
fn their_text_stays_byte_for_byte_around_one_block() {
    for theirs in
        ["# Ours\n\nKeep this.\n", "\u{feff}# Ours\r\n\r\nKeep é.\r\n", "No final newline"]
    {
        let project = with_rules();
        project.file("app/AGENTS.md", theirs).chmod("app/AGENTS.md", 0o755);
        project.targets("export --into app").ok();
        project.append("app/AGENTS.md", "After.").append("plugin-src/rules/base.md", "Second.\n");
        project.targets("export --into app --check").exits(1).says("AGENTS.md: out of date");
        project.targets("export --into app").ok();
        project.targets("export --into app --check").ok();

        let text = project.read("app/AGENTS.md");
        assert!(
            text.starts_with(theirs) && text.ends_with("After.") && text.contains("Second."),
            "{text}"
        );
        assert_eq!(text.matches("piton:begin demo").count(), 1);
        assert_eq!(
            text.matches("\r\n").count() == text.matches('\n').count(),
            theirs.contains('\r')
        );
        assert!(project.snapshot("app")["AGENTS.md"].1, "the file lost its permissions");
    }
}

#[test]
fn each_host_gets_its_form_and_removed_rules_go() {
    let project = with_rules();
    project.file("app/.cursor/rules/theirs.mdc", "Theirs.").targets("export --into app").ok();
    assert!(project.read("app/.gemini/rules/demo.md").contains("Add `@types/node` first."));
    assert!(
        project
            .read("app/AGENTS.md")
            .contains("`.cursor/rules/demo-web.mdc`: Web. Applies to: `*.ts`.")
    );
    assert!(project.read("app/.cursor/rules/demo-web.mdc").contains("globs: *.ts\n"));
    project.remove("plugin-src/rules").targets("export --into app").ok();
    assert_eq!(
        project.snapshot("app/.cursor").into_keys().collect::<Vec<_>>(),
        ["rules/theirs.mdc"]
    );
    assert!(!project.read("app/AGENTS.md").contains("@types"));
}

#[test]
fn the_file_stays_within_the_hosts_limit() {
    let project = with_rules();
    for n in 0..50 {
        project.file(
            &format!("plugin-src/rules/r{n}.md"),
            markdown("paths: [src/**]", "A scoped rule.\n"),
        );
    }
    project.file("app/AGENTS.md", "x".repeat(32_000)).targets("export --into app").ok();
    let text = project.read("app/AGENTS.md");
    assert!(text.len() <= 32_768 && text.contains("More rules are in `.cursor/rules/`"));

    project.append("plugin-src/rules/base.md", &"y".repeat(1000));
    project.targets("export --into app").exits(1).says("has room for");
    assert_eq!(project.read("app/AGENTS.md"), text);
}

#[test]
fn links_are_followed_inside_the_project_only() {
    let project = with_rules();
    project
        .file("app/CLAUDE.md", "Shared.\n")
        .link("app/AGENTS.md", "CLAUDE.md")
        .link("app/GEMINI.md", "CLAUDE.md");
    project.targets("export --into app").ok();
    project.targets("export --into app --check").ok();
    assert!(
        project.path("app/AGENTS.md").is_symlink()
            && project.read("app/CLAUDE.md").contains("`@types/node`")
    );

    project
        .file("elsewhere.md", "Keep.")
        .remove("app/GEMINI.md")
        .link("app/GEMINI.md", "../elsewhere.md");
    project.targets("export --into app").exits(2).says("leads outside");
    assert_eq!(project.read("elsewhere.md"), "Keep.");
}

#[test]
fn a_lone_marker_stops_the_export() {
    let project = with_rules();
    let theirs = "Top\n<!-- piton:begin demo -->\nTheir text.\n";
    project.file("app/AGENTS.md", theirs).targets("export --into app").exits(2).says("AGENTS.md:2");
    assert_eq!(project.read("app/AGENTS.md"), theirs);
}

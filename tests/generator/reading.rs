//! Sources as people really write and lay them out.

use serde_json::json;

use super::{MANIFEST, TARGETS, markdown, plugin};
use crate::support::Project;

#[test]
fn loose_frontmatter_becomes_strict_yaml_with_the_same_text() {
    for hint in ["[file]", "[a] [b]"] {
        let project = plugin();
        let header = format!(
            "description: Use when: the build fails\nargument-hint: {hint}\nx-own: {{a: 1}}"
        );
        project.file("plugin-src/skills/fix/SKILL.md", markdown(&header, "Fix it.\n"));
        project.targets("build").ok();
        for target in TARGETS {
            let (fields, _) = project.markdown(&format!("generated/{target}/skills/fix/SKILL.md"));
            assert_eq!(fields["description"], "Use when: the build fails");
        }
        let (fields, _) = project.markdown("generated/claude/skills/fix/SKILL.md");
        assert_eq!(
            (&fields["argument-hint"], &fields["x-own"]),
            (&json!(hint), &json!({ "a": 1 }))
        );
    }
}

#[test]
fn without_frontmatter_the_first_line_describes() {
    let project = plugin();
    project.file("plugin-src/agents/scout.md", "# Finds things\n\nLook.\n");
    project.file("plugin-src/agents/README.md", "About these agents.\n");
    project.targets("build").ok().says("has no description");
    let (fields, body) = project.markdown("generated/gemini/agents/scout.md");
    assert_eq!(fields, json!({ "name": "scout", "description": "Finds things" }));
    assert_eq!(body, "# Finds things\n\nLook.\n");
    assert!(!project.has("generated/gemini/agents/readme.md"));
}

#[test]
fn crlf_a_bom_and_letter_case_change_nothing() {
    let clean = plugin();
    let saved = plugin();
    let windows = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let skill = saved.read("plugin-src/skills/greet/SKILL.md");
    saved
        .remove("plugin-src/skills/greet/SKILL.md")
        .file("plugin-src/skills/greet/skill.md", windows(skill));
    saved.file(MANIFEST, windows(saved.read(MANIFEST)));
    let agent = markdown("name: cafe\ndescription: Café.\ntools: Read", "Déjà vu.\n");
    clean.file("plugin-src/agents/cafe.md", &agent);
    saved.file("plugin-src/agents/cafe.MD", windows(agent.replace("tools", "Tools")));
    clean.targets("build").ok();
    saved.targets("build").ok();
    assert!(clean.snapshot("generated") == saved.snapshot("generated"));
}

#[test]
fn every_way_to_list_tools_gives_the_same_tools() {
    for list in [
        "Read, Grep",
        "[Read, Grep]",
        "\n  - Read\n  - Grep",
        "Read Grep",
        "Read Bash(git add:*) Grep",
    ] {
        let project = plugin();
        project.file(
            "plugin-src/agents/a.md",
            markdown(&format!("description: d\ntools: {list}"), "b"),
        );
        project.file(
            "plugin-src/commands/c.md",
            markdown(&format!("description: d\nallowed-tools: {list}"), "b"),
        );
        project.targets("build").ok().never_says("unknown-tool");
        assert_eq!(
            project.markdown("generated/gemini/agents/a.md").0["tools"],
            json!(["read_file", "grep_search"])
        );
    }
}

#[test]
fn a_plugin_needs_no_manifest_and_no_version() {
    let project = Project::new();
    project.file("My Tools/skills/a/SKILL.md", markdown("description: d", "b"));
    project.targets("build --source 'My Tools'").ok();
    project.targets("check --source 'My Tools'").ok();
    assert_eq!(
        project.json("generated/claude/.claude-plugin/plugin.json"),
        json!({ "name": "my-tools" })
    );
    assert_eq!(project.json("generated/gemini/gemini-extension.json")["version"], "0.0.0");
}

#[test]
fn own_paths_nested_skills_and_odd_names_build() {
    let project = plugin();
    let manifest = json!({
        "name": "demo",
        "agents": ["./team/lead.md"],
        "skills": "./more",
        "commands": { "hi": { "content": "Say hi.", "description": "Hi." } },
    });
    project.file(MANIFEST, manifest.to_string());
    project.file("plugin-src/team/lead.md", markdown("name: Team Lead\ndescription: d", "b"));
    project.file("plugin-src/agents/unlisted.md", markdown("description: d\ncolor: red", "b"));
    project
        .file("plugin-src/more/extra/SKILL.md", markdown("name: Other Name\ndescription: d", "b"));
    project.file("plugin-src/skills/group/deep/SKILL.md", markdown("description: d", "b"));
    project.file("plugin-src/skills/group/deep/examples/SKILL.md", "An asset.");
    project.targets("build").ok().says("agents/unlisted.md is not loaded");

    let claude = project.json("generated/claude/.claude-plugin/plugin.json");
    assert_eq!(claude["skills"], json!(["./more/extra", "./skills/greet", "./skills/group/deep"]));
    assert_eq!(claude["agents"], json!(["./team/lead.md"]));
    let gemini = project.snapshot("generated/gemini").into_keys().collect::<Vec<_>>();
    let wanted = [
        "agents/team-lead.md",
        "commands/hi.toml",
        "gemini-extension.json",
        "skills/deep/SKILL.md",
        "skills/deep/examples/SKILL.md",
        "skills/extra/SKILL.md",
        "skills/greet/SKILL.md",
    ];
    assert_eq!(gemini, wanted);
}

#[test]
fn a_plugin_at_the_root_does_not_swallow_its_output_or_its_secrets() {
    let project = Project::new();
    project
        .file(".claude-plugin/plugin.json", r#"{"name":"root"}"#)
        .file("SKILL.md", markdown("description: d", "b"));
    project
        .file(".gitignore", "*.log\n")
        .file("run.log", "x")
        .file(".env", "KEY=1")
        .file("node_modules/x/y.js", "x");
    project.targets("build").ok().says(".env is an environment file");
    project.targets("check").ok();
    let claude = project.snapshot("generated/claude").into_keys().collect::<Vec<_>>();
    assert_eq!(claude, [".claude-plugin/plugin.json", "SKILL.md"]);
    assert!(project.has("generated/codex/skills/root/SKILL.md"));
}

#[test]
fn only_sources_that_opt_in_are_templates() {
    let project = plugin();
    let text = markdown("description: d", "On {{ target }}.\n");
    project
        .file("plugin-src/skills/t/SKILL.md.tera", &text)
        .file("plugin-src/skills/t/page.html.tera", &text);
    project.targets("build").ok();
    assert_eq!(project.markdown("generated/codex/skills/t/SKILL.md").1, "On codex.\n");
    assert_eq!(project.read("generated/codex/skills/t/page.html.tera"), text);
    project.append("plugin-src/skills/t/SKILL.md.tera", "{{ nope }}");
    project.targets("build").exits(2).says("SKILL.md.tera").says("nope");
}

#[test]
fn what_cannot_be_read_is_an_error_and_never_a_green_check() {
    let project = plugin();
    project.targets("build").ok();
    project.targets("check --target cluade").exits(2).says("claude");
    project.targets("check --source nowhere").exits(2).says("nowhere");
    project.sibling("empty").targets("check").exits(2).says("holds no plugin");

    let cases: [(&str, &[u8], &str); 5] = [
        (MANIFEST, b"{\n\"name\": \"demo\",\n}", "plugin.json:3"),
        (MANIFEST, br#"{"name": "demo", "agents": "./gone"}"#, "`./gone` is not in the plugin"),
        ("plugin-src/agents/a.md", b"---\nname: caf\xe9\n---\n", "a.md:2 is not UTF-8"),
        ("plugin-src/agents/a.md", b"---\ntools: Read\nbody", "never closed"),
        ("plugin-src/rules/r.md", b"---\ntier: often\n---\n", "unknown tier"),
    ];
    for (path, bytes, cause) in cases {
        plugin().file(path, bytes).targets("check").exits(2).says(cause);
    }
    plugin().link("plugin-src/agents/a.md", "gone.md").targets("check").exits(2).says("a.md");
}

#[test]
fn input_past_a_limit_is_refused_and_the_limit_named() {
    let rule = |glob: String| markdown(&format!("paths: ['{glob}']"), "Text.");
    let cases = [
        ("agents/a.md", markdown(&format!("a: {}", "[".repeat(60_000)), ""), "nests over 128 deep"),
        ("agents/a.md", markdown(&"key: a: b\n".repeat(50_000), ""), "over 64 KB"),
        ("agents/a.md", "a".repeat(2 << 20), "over 1024 KB"),
        ("rules/a.md", "@a ".repeat(50_000), "over 128 KB"),
        ("rules/a.md", rule("{a,b}".repeat(30)), "1000 choices"),
        ("rules/a.md", rule("{".repeat(100) + &"}".repeat(100)), "32 pairs of braces"),
    ];
    for (file, text, limit) in cases {
        let project = plugin();
        project
            .file(&format!("plugin-src/{file}"), text)
            .targets("build")
            .exits(2)
            .says(file)
            .says(limit);
    }
    let project = plugin();
    let large = std::fs::File::create(project.path("plugin-src/model.bin")).unwrap();
    large.set_len(3 << 30).unwrap();
    project.targets("build").exits(2).says("model.bin: it is over 100 MB");
}

#[test]
fn a_skill_that_is_open_in_emacs_builds() {
    let project = plugin();
    project.link("plugin-src/skills/greet/.#SKILL.md", "me@laptop.4242").targets("build").ok();
    assert_eq!(project.snapshot("generated/claude/skills/greet").len(), 1);
}

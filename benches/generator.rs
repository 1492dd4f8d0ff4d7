//! `build-targets check` beside `rulesync generate --check` and `build` beside `ruler apply`, each
//! on four targets, and a marketplace's check beside reading its files.

use crate::{
    memory,
    support::{BUILD_TARGETS, Project, repository},
    timing::compare,
};

const RULESYNC: &str =
    "generate -t claudecode,codexcli,cursor,antigravity-cli -f rules,subagents,skills";

const RULER: &str = "apply --agents claude,codex,cursor,gemini-cli --subagents --local-only";

const FOUR: &str = "--target claude,codex,cursor,antigravity";

pub(crate) fn run() {
    marketplace();
    for (scale, rounds) in [(1, 7), (10, 7), (100, 5)] {
        let project = corpus(scale);
        let command = |program: &std::path::Path, line: &str| {
            let mut command = project.command(program);
            command.args(line.split(' '));
            command
        };
        let rulesync = repository().join("target/peers/node_modules/.bin/rulesync");
        assert!(command(&rulesync, RULESYNC).output().unwrap().status.success());
        project.targets(&format!("build {FOUR}")).ok();
        let check = || command(BUILD_TARGETS.as_ref(), &format!("check {FOUR}"));
        let [ours, theirs] =
            compare(rounds, [&check, &|| command(&rulesync, &format!("{RULESYNC} --check"))]);
        println!(
            "  check at {scale:>3}x: {:5.0} times as fast as rulesync  ({:.0} ms against {:.0} ms, {:.0} MB)",
            theirs.milliseconds / ours.milliseconds,
            ours.milliseconds,
            theirs.milliseconds,
            memory::peak_of(check()).unwrap_or(f64::NAN),
        );
        let ruler = rulesync.with_file_name("ruler");
        let [ours, theirs] = compare(
            rounds,
            [&|| command(BUILD_TARGETS.as_ref(), &format!("build {FOUR}")), &|| {
                command(&ruler, RULER)
            }],
        );
        println!(
            "  build at {scale:>3}x: {:5.0} times as fast as ruler",
            theirs.milliseconds / ours.milliseconds
        );
    }
}

/// 90 plugins, each with two agents, two skills and a command.
fn marketplace() {
    for (name, layout) in [("in place", "--in-place"), ("as bundles", "--out generated")] {
        let project = Project::new();
        let entry =
            |n| serde_json::json!({ "name": format!("p{n}"), "source": format!("./plugins/p{n}") });
        let list = serde_json::json!({ "name": "bench", "plugins": (0..90).map(entry).collect::<Vec<_>>() });
        project.file(".claude-plugin/marketplace.json", list.to_string());
        for n in 0..90 {
            project.file(
                &format!("plugins/p{n}/.claude-plugin/plugin.json"),
                format!(r#"{{"name":"p{n}","version":"1.0.0"}}"#),
            );
            let skills = ["a", "b"].map(|it| {
                ["SKILL.md", "references/x.md", "references/y.md"]
                    .map(|file| format!("skills/{it}/{file}"))
            });
            for path in skills.as_flattened().iter().map(String::as_str).chain([
                "agents/a.md",
                "agents/b.md",
                "commands/c.md",
            ]) {
                let body =
                    format!("Step of p{n}: read the code, and run `cargo test`.\n").repeat(140);
                project.file(
                    &format!("plugins/p{n}/{path}"),
                    format!("---\ndescription: Use for {path}.\n---\n{body}"),
                );
            }
        }
        project.targets(&format!("build {layout}")).ok();
        let command = |program: &str, line: &str| {
            let mut command = project.command(program);
            command.args(line.split(' '));
            command
        };
        let [ours, reading] = compare(
            9,
            [&|| command(BUILD_TARGETS, &format!("check {layout}")), &|| {
                command("find", ". -type f -exec cat {} +")
            }],
        );
        ours.print(&format!("90 plugins {name}"), reading, "reading the files");
    }
}

/// 15 agents, 20 skills and 12 rules, times `scale`, in each tool's layout.
fn corpus(scale: usize) -> Project {
    let project = Project::new();
    project.file("plugin-src/.claude-plugin/plugin.json", r#"{"name":"bench","version":"1.0.0"}"#);
    project.file(".ruler/ruler.toml", "[agents]\nenabled = true\n");
    let both = |ours: &str, theirs: &str, headers: [String; 2], bytes: usize| {
        let paragraph = format!(
            "## About {ours}\n\nRead the code, make one small change, and run `cargo test`.\n\n"
        );
        let body = paragraph.repeat(bytes / paragraph.len() + 1);
        for (path, header) in
            [format!("plugin-src/{ours}"), format!(".rulesync/{theirs}"), format!(".ruler/{ours}")]
                .iter()
                .zip(headers.iter().cycle())
        {
            project.file(path, format!("---\ndescription: Use for {ours}.\n{header}\n---\n{body}"));
        }
    };
    for n in 0..15 * scale {
        let headers = [
            format!("name: a{n}\nmodel: sonnet\ntools: [Read, Grep]"),
            format!(
                "name: a{n}\ntargets: ['*']\nclaudecode: {{model: sonnet, tools: [Read, Grep]}}"
            ),
        ];
        both(&format!("agents/a{n}.md"), &format!("subagents/a{n}.md"), headers, 4000);
    }
    for n in 0..20 * scale {
        for (file, bytes) in [("SKILL.md", 6000), ("references/notes.md", 2000)] {
            let path = format!("skills/s{n}/{file}");
            both(&path, &path, [0, 1].map(|_| format!("name: s{n}")), bytes);
        }
    }
    for n in 0..12 * scale {
        let path = format!("rules/r{n}.md");
        let glob = format!("['src/m{n}/**']");
        both(
            &path,
            &path,
            [format!("paths: {glob}"), format!("root: {}\ntargets: ['*']\nglobs: {glob}", n == 0)],
            1500,
        );
    }
    project
}

//! `build-targets check` on six targets, beside `rulesync generate --check` on four, and `build`
//! beside `ruler apply`.

use crate::{
    support::{BUILD_TARGETS, Project, repository},
    timing::compare,
};

const RULESYNC: &str =
    "generate -t claudecode,codexcli,cursor,antigravity-cli -f rules,subagents,skills";

const RULER: &str = "apply --agents claude,codex,cursor,gemini-cli --subagents --local-only";

pub fn run() {
    for (scale, rounds) in [(1, 7), (10, 7), (100, 5)] {
        let project = corpus(scale);
        let command = |program: &std::path::Path, line: &str| {
            let mut command = project.command(program);
            command.args(line.split(' '));
            command
        };
        let rulesync = repository().join("target/peers/node_modules/.bin/rulesync");
        assert!(command(&rulesync, RULESYNC).output().unwrap().status.success());
        project.targets("build").ok();
        let [ours, theirs] = compare(
            rounds,
            [&|| command(BUILD_TARGETS.as_ref(), "check"), &|| {
                command(&rulesync, &format!("{RULESYNC} --check"))
            }],
        );
        println!(
            "  check at {scale:>3}x: {:5.0} times as fast as rulesync  ({:.0} ms against {:.0} ms, {:.0} MB)",
            theirs.milliseconds / ours.milliseconds,
            ours.milliseconds,
            theirs.milliseconds,
            ours.megabytes,
        );
        let ruler = rulesync.with_file_name("ruler");
        let [ours, theirs] = compare(
            rounds,
            [&|| command(BUILD_TARGETS.as_ref(), "build"), &|| command(&ruler, RULER)],
        );
        println!(
            "  build at {scale:>3}x: {:5.0} times as fast as ruler",
            theirs.milliseconds / ours.milliseconds
        );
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
        let (path, glob) = (format!("rules/r{n}.md"), format!("['src/m{n}/**']"));
        both(
            &path,
            &path,
            [format!("paths: {glob}"), format!("root: {}\ntargets: ['*']\nglobs: {glob}", n == 0)],
            1500,
        );
    }
    project
}

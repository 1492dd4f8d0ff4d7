//! `build-targets`, run on small plugins.

mod copilot;
mod export;
mod gates;
mod hooks_and_mcp;
mod in_place;
mod lint;
mod markets;
mod opencode_and_agent_plugins;
mod overrides;
mod packaging;
mod reading;
mod rendering;
mod selecting;
mod writing;

use crate::support::Project;

const TARGETS: [&str; 6] = ["claude", "codex", "cursor", "gemini", "antigravity", "agents-md"];
const MANIFEST: &str = "plugin-src/.claude-plugin/plugin.json";

/// Another author's plugin, with one skill and no targets.json.
pub(crate) fn plugin() -> Project {
    let project = Project::new();
    project.file(MANIFEST, r#"{ "name": "demo", "version": "1.0.0", "description": "A demo." }"#);
    project.file(
        "plugin-src/skills/greet/SKILL.md",
        markdown("name: greet\ndescription: Greets.", "Say hello.\n"),
    );
    project
}

/// This repository's plugin, with everything that its gates look at.
fn own_plugin() -> Project {
    Project::from_repository(&[
        ".agents",
        ".claude-plugin",
        ".cursor",
        ".cursor-plugin",
        ".gemini",
        ".github",
        "AGENTS.md",
        "CHANGELOG.md",
        "Cargo.lock",
        "Cargo.toml",
        "GEMINI.md",
        "docs",
        "generated",
        "packaging",
        "plugin-src",
    ])
}

pub(crate) use crate::support::markdown;

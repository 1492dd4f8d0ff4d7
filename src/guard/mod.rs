//! The checks before a tool runs.

pub mod secret;

use std::path::Path;

use crate::host::{Tool, Verdict};

pub fn check(tool: &Tool, cwd: &Path) -> Verdict {
    let (files, instead) = match tool {
        Tool::Read(files) => (
            files,
            "Read a template such as .env.example for the names, or ask the person for what you need.",
        ),
        Tool::Write(files) => (
            files,
            "Put placeholders in a template such as .env.example, and ask the person to make the change.",
        ),
        Tool::Other => return Verdict::default(),
    };
    let refuse = |file: &std::path::PathBuf| {
        let kind = secret::at(&cwd.join(file))?;
        Some(Verdict::deny(format!(
            "Piton: {} is {kind}, and its contents must stay out of the conversation. {instead}",
            file.display()
        )))
    };
    files.iter().find_map(refuse).unwrap_or_default()
}

//! The checks before a tool runs.

use std::path::Path;

use crate::{
    base::secret,
    host::{Decision, Tool},
};

pub fn check(tool: &Tool, cwd: &Path) -> Decision {
    let (files, instead) = match tool {
        Tool::Read(files) => (
            files,
            "Read a template such as .env.example for the names, or ask the person for what you need.",
        ),
        Tool::Write { files, .. } => (
            files,
            "Put placeholders in a template such as .env.example, and ask the person to make the change.",
        ),
        _ => return Decision::Proceed,
    };
    let refuse = |file: &std::path::PathBuf| {
        let kind = secret::at(&cwd.join(file))?;
        Some(Decision::Deny(format!(
            "Piton: {} is {kind}, and its contents must stay out of the conversation. {instead}",
            file.display()
        )))
    };
    files.iter().find_map(refuse).unwrap_or_default()
}

//! The real formatters, linters and test runners, which `scripts/install-tools` fetches.

use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::Once,
};

use super::{Output, Project, repository, which};

/// A path under `target/tools`.
pub fn installed(path: &str) -> PathBuf {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        _ = Output::of(&mut Command::new(repository().join("scripts/install-tools")), b"").ok()
    });
    repository().join("target/tools").join(path)
}

impl Project {
    pub fn with_tools(self, names: &[&str]) -> Self {
        for name in names {
            let toolchain = Path::new(env!("CARGO")).with_file_name(name);
            let program = match *name {
                "pytest" | "ruff" => installed("python/bin").join(name),
                _ if toolchain.is_file() => toolchain,
                _ => which(name),
            };
            self.link_tool(name, &program);
        }
        self
    }

    /// As if the project had these among its own dependencies.
    pub fn node_modules(&self, names: &[&str]) -> &Self {
        for name in names {
            let folder = if name.contains("plugin") { "node_modules" } else { "node_modules/.bin" };
            self.link(&format!("{folder}/{name}"), installed(folder).join(name));
        }
        self.file(".gitignore", "node_modules\n")
    }

    /// Lifts trust, as for unattended use.
    pub fn trusting(self) -> Self {
        self.user_config("approvals = \"off\"\n");
        self
    }
}

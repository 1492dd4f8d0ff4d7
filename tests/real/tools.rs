//! The real formatters, linters and test runners, which `scripts/install-tools` fetches.

use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::Once,
};

use crate::support::{Output, Project, repository};

/// A path under `target/tools`.
pub(crate) fn installed(path: &str) -> PathBuf {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        _ = Output::of(&mut Command::new(repository().join("scripts/install-tools")), b"").ok();
    });
    repository().join("target/tools").join(path)
}

impl Project {
    /// For those that are not on every test's PATH.
    pub(crate) fn with_tools(self, names: &[&str]) -> Self {
        for name in names {
            let toolchain = Path::new(env!("CARGO")).with_file_name(name);
            let program = match *name {
                "pytest" | "ruff" | "black" | "uv" | "poetry" => installed("python/bin").join(name),
                "pnpm" => installed("node_modules/.bin/pnpm"),
                _ => toolchain,
            };
            assert!(program.is_file(), "{} is missing", program.display());
            self.link_tool(name, &program);
        }
        self
    }

    /// As if the project had these among its own dependencies.
    pub(crate) fn node_modules(&self, names: &[&str]) -> &Self {
        for name in names {
            let folder = if name.contains("plugin") { "node_modules" } else { "node_modules/.bin" };
            self.link(&format!("{folder}/{name}"), installed(folder).join(name));
        }
        self.file(".gitignore", "node_modules\n")
    }
}

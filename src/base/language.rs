//! What kind of file a path is, and which of its lines are imports.

use super::{test_files, words::is_listed};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    Rust,
    Go,
    Python,
    /// TypeScript too.
    JavaScript,
    Css,
    Shell,
    /// Source code that Piton has no tools for.
    Other,
}

const ENDINGS: [(Language, &str); 7] = [
    (Language::Rust, "rs"),
    (Language::Go, "go"),
    (Language::Python, "py pyi"),
    (Language::JavaScript, "js jsx mjs cjs ts tsx mts cts vue svelte"),
    (Language::Css, "css scss less"),
    (Language::Shell, "sh bash"),
    (Language::Other, "c h cc cpp hpp cs java kt scala swift rb php ex exs dart lua zig"),
];

/// Prose, pictures and logs.
const INERT: &str = "md markdown mdc rst adoc txt log png jpg jpeg gif webp svg ico pdf";
const INERT_NAMES: &str = "license licence copying notice authors readme changelog codeowners";

/// A path's last name, as its stem and its ending.
pub fn stem_and_ending(path: &str) -> (&str, &str) {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').unwrap_or((name, ""))
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        let (_, ending) = stem_and_ending(path);
        ENDINGS.iter().find(|(_, endings)| is_listed(endings, ending)).map(|row| row.0)
    }

    pub fn is_import(self, line: &str) -> bool {
        let line = line.trim_start();
        let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        match self {
            Self::Rust => starts(&["use ", "pub use ", "pub(crate) use "]),
            // Inside `import (…)` a line is a quoted path, perhaps after a name.
            Self::Go => line.ends_with('"') && line.split('"').next().is_some_and(is_go_alias),
            Self::Python => starts(&["import "]) || starts(&["from "]) && line.contains(" import "),
            Self::JavaScript => {
                starts(&["import '", "import \""])
                    || starts(&["import ", "export ", "} "]) && line.contains(" from ")
                    || !starts(&["//", "*"])
                        && ["require(", "import("].iter().any(|it| line.contains(it))
            }
            Self::Css => starts(&["@import ", "@use ", "@forward "]),
            Self::Shell => starts(&["source ", ". "]),
            Self::Other => starts(&["import ", "#include", "using ", "use ", "require"]),
        }
    }
}

fn is_go_alias(before: &str) -> bool {
    let name = before.trim_start_matches("import").trim();
    name != "return" && name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
}

/// Source code with behaviour of its own: no test, style sheet, declaration or tool set-up.
pub fn is_behaviour(path: &str) -> bool {
    let (stem, _) = stem_and_ending(path);
    Language::of(path).is_some_and(|language| language != Language::Css)
        && !test_files::is_test(path)
        && !stem.starts_with('.')
        && ![".d", ".config", ".min"].iter().any(|ending| stem.ends_with(ending))
}

/// Whether a change to the file could change what a test run shows.
pub fn bears_on_tests(path: &str) -> bool {
    let (stem, ending) = stem_and_ending(path);
    let is_input =
        ["requirements", "constraints", "CMakeLists"].iter().any(|it| stem.starts_with(it))
            || test_files::is_test(path) && !is_listed("md log", ending);
    let is_inert = is_listed(INERT, ending) || ending.is_empty() && is_listed(INERT_NAMES, stem);
    let is_for_agents =
        [".claude/", ".cursor/", ".codex/", ".gemini/"].iter().any(|it| path.starts_with(it));
    !is_for_agents && (is_input || !is_inert)
}

/// Whether the text says that a program wrote it.
pub fn is_generated(text: &str) -> bool {
    text.lines().take(5).any(|line| line.contains("@generated") || line.contains("DO NOT EDIT"))
}

//! The docs that an agent needs, found under their usual names.

use std::path::{Path, PathBuf};

use crate::{
    base::{RelPath, Text, fs, rel_path::stem_and_ending, secret, words::is_listed},
    host::Target,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Map,
    Conventions,
    Stack,
    Decisions,
    Quality,
    Roadmap,
}

const FOLDERS: [&str; 6] = ["", "docs", "doc", "docs/architecture", ".github", ".piton"];

pub(crate) const CLAUDE_FILES: [&str; 2] = ["CLAUDE.md", ".claude/CLAUDE.md"];

pub(crate) struct Docs {
    root: PathBuf,
    pub found: Vec<(Kind, RelPath)>,
    /// CLAUDE.md and AGENTS.md, in lower case.
    instructions: String,
}

impl Kind {
    const ALL: [Self; 6] =
        [Self::Map, Self::Conventions, Self::Stack, Self::Decisions, Self::Quality, Self::Roadmap];

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Map => "project map",
            Self::Conventions => "conventions",
            Self::Stack => "stack notes",
            Self::Decisions => "decisions",
            Self::Quality => "quality attributes",
            Self::Roadmap => "roadmap",
        }
    }

    fn is_called(self, name: &str) -> bool {
        let usual = match self {
            Self::Map => "architecture project-map map codemap code-map structure overview",
            Self::Conventions => {
                "conventions contributing style styleguide style-guide coding-standards"
            }
            Self::Stack => "stack tech-stack stack-notes technologies",
            Self::Decisions => "decisions adr adrs decision-log architecture-decisions",
            Self::Quality => "quality quality-attributes nfr non-functional-requirements",
            Self::Roadmap => "roadmap milestones",
        };
        is_listed(usual, &name.replace(['_', ' '], "-"))
    }

    /// The number of source files from which a project misses it.
    fn missed_from(self) -> usize {
        match self {
            Self::Map | Self::Conventions => 8,
            Self::Stack | Self::Decisions => 25,
            Self::Quality | Self::Roadmap => 100,
        }
    }
}

/// A repository's own text. A link could lead to anything.
pub(crate) fn read(root: &Path, file: &RelPath) -> Option<String> {
    let place = fs::confine(root, file).ok().filter(|place| secret::at(place).is_none())?;
    Text::read(&place).ok().flatten().map(|text| text.content)
}

pub(crate) fn is_import_of_agents_md(word: &str) -> bool {
    word.strip_prefix('@').is_some_and(|path| path.trim_start_matches(['.', '/']) == "AGENTS.md")
}

pub(crate) fn imports_agents_md(root: &Path, file: &str) -> bool {
    let text = read(root, &RelPath::known(file)).unwrap_or_default();
    text.split_whitespace()
        .any(|word| is_import_of_agents_md(word.trim_end_matches(['.', ',', ')'])))
}

/// Through an import or a link.
pub(crate) fn claude_reads_agents_md(root: &Path) -> bool {
    let real = |name: &str| fs::resolve(&root.join(name)).ok();
    CLAUDE_FILES.iter().any(|name| imports_agents_md(root, name) || real(name) == real("AGENTS.md"))
}

impl Docs {
    pub(crate) fn of(root: &Path) -> Self {
        let mut found = Vec::new();
        for folder in FOLDERS.map(RelPath::known) {
            for name in fs::names_in(&folder.under(root)).unwrap_or_default() {
                let (stem, ending) = stem_and_ending(&name);
                let fits = |kind: &Kind| {
                    kind.is_called(stem)
                        && (is_listed("md rst txt adoc", ending)
                            || ending.is_empty() && *kind == Kind::Decisions)
                };
                found.extend(Kind::ALL.into_iter().find(fits).zip(folder.join(&name)));
            }
        }
        found.sort_by_key(|(kind, _)| *kind as usize);
        let instructions = ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"]
            .map(|name| read(root, &RelPath::known(name)).unwrap_or_default());
        Self { root: root.to_owned(), found, instructions: instructions.join("\n").to_lowercase() }
    }

    pub(crate) fn path_of(&self, kind: Kind) -> Option<&RelPath> {
        self.found.iter().find(|it| it.0 == kind).map(|it| &it.1)
    }

    /// The text that `target` loads from the project by itself.
    pub(crate) fn loaded_by(&self, target: Target) -> String {
        let mut files = if target == Target::Claude { CLAUDE_FILES.to_vec() } else { Vec::new() };
        let is_read = match target {
            Target::Claude => claude_reads_agents_md(&self.root),
            _ => !self.root.join("AGENTS.override.md").exists(),
        };
        if is_read {
            files.push("AGENTS.md");
        }
        files.iter().filter_map(|name| read(&self.root, &RelPath::known(name))).collect()
    }

    /// Whether the project's own instructions hold `word`.
    pub(crate) fn say(&self, word: &str) -> bool {
        self.instructions.contains(word)
    }

    /// Whether the instructions have a section on it, or point to its doc.
    pub(crate) fn sum_up(&self, kind: Kind) -> bool {
        let mut headings = self
            .instructions
            .lines()
            .filter_map(|line| Some(line.strip_prefix('#')?.trim_matches(['#', ' '])));
        headings.any(|heading| {
            kind.is_called(heading) || heading.split(' ').any(|word| kind.is_called(word))
        }) || self.path_of(kind).is_some_and(|path| self.say(&path.to_lowercase()))
    }

    /// The kinds that a project of this size should have, and lacks.
    pub(crate) fn missing(&self, source_files: usize) -> Vec<Kind> {
        let wanted = Kind::ALL.into_iter().filter(|kind| source_files >= kind.missed_from());
        wanted.filter(|kind| self.path_of(*kind).is_none() && !self.sum_up(*kind)).collect()
    }
}

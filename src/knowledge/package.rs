//! A ranked context package for one piece of work. It names files, and quotes none.

use std::{collections::BTreeSet, fmt};

use serde::Serialize;

use super::{
    decisions::Decision,
    docs::{self, Docs, Kind},
    memory,
    ranking::{self, Ranked},
    terms,
};
use crate::{
    base::{RelPath, Result, words},
    ecosystem::{files, listing, relations, sources::Sources},
    state::{Workspace, parsed},
};

const MOST_FILES: usize = 8;
const MOST_MANIFESTS: usize = 6;

#[derive(Debug, Serialize)]
pub(crate) struct Package {
    pub stack: Vec<String>,
    /// The documents that say how work is done here.
    pub conventions: Vec<RelPath>,
    /// The most relevant first.
    pub files: Vec<Relevant>,
    pub decisions: Vec<Decision>,
    pub lessons: Vec<memory::Entry>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Relevant {
    pub file: RelPath,
    /// Those of the request that it holds.
    pub words: Vec<String>,
    pub tests: Vec<RelPath>,
    pub dependents: Vec<RelPath>,
}

/// `named` are the files, folders or globs that the work is known to change.
pub(crate) fn assemble(
    space: &Workspace,
    topic: &str,
    named: &[RelPath],
    mut decisions: Vec<Decision>,
) -> Result<Package> {
    let root = space.root.dir();
    let sources = Sources::among(root, &listing::files(root)?);
    let shallow = sources.files().iter().map(|it| &it.path).filter(|it| it.folders().count() <= 2);
    let stack = shallow.filter_map(|file| stack_of(space, file)).take(MOST_MANIFESTS).collect();
    let files = parsed::with_memo(&space.root, sources, |it| relevant(it, topic, named));
    let subject = files
        .iter()
        .fold(topic.to_owned(), |text, it| format!("{text}\n{}", it.file))
        .to_lowercase();
    let topic_terms = terms::of(topic);
    decisions.retain(|it| {
        it.bears_on(&subject) || terms::shared(&terms::of(&it.text), &topic_terms) >= 2
    });
    decisions.truncate(MOST_FILES);
    let lessons = memory::lessons_for(space, topic, 1, 3)?;
    Ok(Package { stack, conventions: conventions(space), files, decisions, lessons })
}

fn relevant(sources: &Sources, topic: &str, named: &[RelPath]) -> Vec<Relevant> {
    let ranked = ranking::best(sources, topic, named, MOST_FILES);
    let files: Vec<_> = ranked.iter().map(|it| it.file).collect();
    let related = relations::of_each(sources, &files, |it| {
        let tests = if files::is_behaviour(it.file) { it.tests() } else { Vec::new() };
        (tests, it.dependents())
    });
    let entry = |(Ranked { file, words }, (tests, dependents))| Relevant {
        file: RelPath::clone(file),
        words,
        tests,
        dependents,
    };
    ranked.into_iter().zip(related).map(entry).collect()
}

/// With each host's instructions, since a host may load only its own.
fn conventions(space: &Workspace) -> Vec<RelPath> {
    let root = space.root.dir();
    let instructions = ["AGENTS.md", "GEMINI.md"].into_iter().chain(docs::CLAUDE_FILES);
    let instructions = instructions.map(RelPath::known).filter(|it| it.under(root).is_file());
    let found = Docs::of(root).found.into_iter();
    let found = found.filter(|it| matches!(it.0, Kind::Conventions | Kind::Stack | Kind::Quality));
    instructions.chain(found.map(|it| it.1)).collect()
}

fn stack_of(space: &Workspace, file: &RelPath) -> Option<String> {
    let language = files::manifest_of(file)?;
    let name = language.profile().name;
    let text = docs::read(space.root.dir(), file)?;
    let used = BTreeSet::from_iter(language.libraries(&text));
    let used = if used.is_empty() {
        String::new()
    } else {
        format!(": {}", words::some_of(&Vec::from_iter(used), 12))
    };
    Some(format!("{name} ({file}){used}"))
}

impl Relevant {
    fn line(&self) -> String {
        let mut line = format!("- {}", self.file);
        if !self.words.is_empty() {
            line += &format!(" (has: {})", words::some_of(&self.words, 5));
        }
        for (label, files) in [("tested in", &self.tests), ("used by", &self.dependents)] {
            if !files.is_empty() {
                line += &format!("; {label} {}", words::some_of(files, 4));
            }
        }
        line
    }
}

impl Package {
    /// Those that have anything in them, each under its heading.
    pub(crate) fn sections(&self) -> Vec<String> {
        let sections: [(&str, Vec<String>); 5] = [
            ("Stack", self.stack.iter().map(|it| format!("- {it}")).collect()),
            ("Conventions to read", self.conventions.iter().map(|it| format!("- {it}")).collect()),
            ("Files, most relevant first", self.files.iter().map(Relevant::line).collect()),
            ("Decisions", self.decisions.iter().map(Decision::line).collect()),
            ("Lessons", self.lessons.iter().map(memory::Entry::line).collect()),
        ];
        sections
            .iter()
            .filter(|it| !it.1.is_empty())
            .map(|(title, lines)| words::printable(&format!("{title}:\n{}", lines.join("\n"))))
            .collect()
    }
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.sections()[..] {
            [] => f.write_str("Nothing in the project matches."),
            sections => f.write_str(&sections.join("\n\n")),
        }
    }
}

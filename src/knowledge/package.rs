//! A ranked context package for one piece of work. It names files, and quotes none.

use std::{collections::BTreeSet, fmt};

use serde::Serialize;

use super::{
    decisions::Decision,
    docs::{self, Docs, Kind},
    memory, terms,
};
use crate::{
    base::{RelPath, Result, pattern, words},
    ecosystem::{files, listing, relations::Relations},
    state::Workspace,
};

const MOST_FILES: usize = 8;
const MOST_BYTES: u64 = 256 << 10;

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
    let all = listing::own(root)?;
    let wanted = terms::of(&words::cut(topic, 4000));
    let wanted: Vec<_> = wanted.iter().filter(|word| word.len() > 2).take(40).collect();
    let is_named = |file: &RelPath| {
        named.iter().any(|entry| pattern::covers(entry, file))
            || topic.split_whitespace().any(|it| it == &**file)
    };
    // For each file and word: 0 if it lacks the word, 1 if its text has it, 4 if its path does.
    let weigh = |file: &RelPath| {
        let has = |text: &str, word: &str| {
            text.match_indices(word)
                .any(|(at, _)| word.len() > 4 || !text[..at].ends_with(char::is_alphabetic))
        };
        let is_small = file.under(root).metadata().is_ok_and(|it| it.len() <= MOST_BYTES);
        let (path, text) = (
            file.to_lowercase(),
            is_small.then(|| docs::read(root, file)).flatten().unwrap_or_default().to_lowercase(),
        );
        wanted
            .iter()
            .map(|word| if has(&path, word) { 4.0 } else { f64::from(has(&text, word)) })
            .collect::<Vec<_>>()
    };
    let sources: Vec<_> = all
        .iter()
        .filter(|file| files::is_behaviour(file) || is_named(file))
        .map(|file| (file, weigh(file)))
        .collect();
    // An integer logarithm, since any other would have every hook load the system's maths library.
    let rarity = |n: usize| {
        let holders = sources.iter().filter(|it| it.1[n] > 0.0).count();
        f64::from((2 * sources.len().max(1) / holders.max(1)).ilog2())
    };
    let rarities: Vec<_> = (0..wanted.len()).map(rarity).collect();
    let score = |weights: &[f64]| {
        weights.iter().zip(&rarities).map(|(weight, rarity)| weight * rarity).sum::<f64>()
    };
    let is_aside = |file: &RelPath| {
        file.split('/')
            .any(|name| words::is_listed("doc docs example examples vendor third_party", name))
    };
    let mut ranked: Vec<_> = sources
        .iter()
        .map(|(file, weights)| {
            (is_named(file), score(weights) * if is_aside(file) { 0.25 } else { 1.0 }, *file)
        })
        .collect();
    ranked.retain(|(is_named, score, _)| *is_named || *score > 0.0);
    ranked.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    let relate = |&(_, _, file): &(_, _, &RelPath)| {
        let relations = Relations::of(root, file);
        let tests = if files::is_behaviour(file) { relations.tests() } else { Vec::new() };
        let weights =
            sources.iter().find(|it| it.0 == file).map(|it| it.1.as_slice()).unwrap_or_default();
        let words = wanted
            .iter()
            .zip(weights)
            .filter(|(_, weight)| **weight > 0.0)
            .map(|(word, _)| (*word).clone())
            .collect();
        Relevant { file: file.clone(), words, tests, dependents: relations.dependents() }
    };
    let files: Vec<_> = ranked.iter().take(MOST_FILES).map(relate).collect();
    let subject = files
        .iter()
        .fold(topic.to_owned(), |text, it| format!("{text}\n{}", it.file))
        .to_lowercase();
    let topic_terms = terms::of(topic);
    decisions.retain(|it| {
        it.bears_on(&subject) || terms::shared(&terms::of(&it.text), &topic_terms) >= 2
    });
    decisions.truncate(MOST_FILES);
    let stack = all
        .iter()
        .filter(|file| file.matches('/').count() <= 2)
        .filter_map(|file| stack_of(space, file))
        .take(6)
        .collect();
    let lessons = memory::lessons_for(space, topic, 1, 3)?;
    Ok(Package { stack, conventions: conventions(space), files, decisions, lessons })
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
    let (name, text) = (language.profile().name, docs::read(space.root.dir(), file)?);
    let used = BTreeSet::from_iter(language.libraries(&text));
    let used = if used.is_empty() {
        String::new()
    } else {
        format!(": {}", words::some_of(&Vec::from_iter(used), 12))
    };
    Some(format!("{name} ({file}){used}"))
}

impl Package {
    /// Those that have anything in them, each under its heading.
    pub(crate) fn sections(&self) -> Vec<String> {
        let file = |it: &Relevant| {
            let list = |label: &str, files: &[RelPath]| {
                files
                    .first()
                    .map(|_| format!("; {label} {}", words::some_of(files, 4)))
                    .unwrap_or_default()
            };
            let words = it
                .words
                .first()
                .map(|_| format!(" (has: {})", words::some_of(&it.words, 5)))
                .unwrap_or_default();
            format!(
                "- {}{words}{}{}",
                it.file,
                list("tested in", &it.tests),
                list("used by", &it.dependents)
            )
        };
        let sections: [(&str, Vec<String>); 5] = [
            ("Stack", self.stack.iter().map(|it| format!("- {it}")).collect()),
            ("Conventions to read", self.conventions.iter().map(|it| format!("- {it}")).collect()),
            ("Files, most relevant first", self.files.iter().map(file).collect()),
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

//! Recorded decisions, and the changes that may go against them.

use std::{collections::BTreeSet, path::Path};

use serde::Serialize;

use super::docs::{self, Docs, Kind};
use crate::{
    base::{
        RelPath, fs, redact,
        rel_path::stem_and_ending,
        words::{self, is_listed},
    },
    ecosystem::files,
    snapshot::baseline::Baseline,
    state::Workspace,
};

const STRUCTURAL: &str = "Dockerfile docker-compose.yml compose.yaml tsconfig.json schema.prisma";
const AGAINST: &str = "no not never don't doesn't won't cannot without avoid reject \
                       rejected drop dropped remove removed forbidden banned";
pub(crate) const MOST_SHOWN: usize = 5;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) struct Decision {
    /// A file, or a plan.
    pub source: String,
    pub text: String,
}

/// One for each ADR, and for each section or item of a decision log.
pub(crate) fn in_docs(root: &Path, docs: &Docs) -> Vec<Decision> {
    let mut all = Vec::new();
    for (_, path) in docs.found.iter().filter(|it| it.0 == Kind::Decisions) {
        let decision = |file: &RelPath, text: &str| Decision {
            source: file.to_string(),
            text: words::one_line(&text.replace('#', "")),
        };
        let Some(log) = docs::read(root, path) else {
            let names = fs::names_in(&path.under(root)).unwrap_or_default();
            let is_record = |name: &&String| {
                let (stem, ending) = stem_and_ending(name);
                ending == "md" && !is_listed("readme index template", stem)
            };
            let records = names.iter().filter(is_record).filter_map(|name| path.join(name));
            all.extend(
                records.filter_map(|file| Some(decision(&file, &gist(&docs::read(root, &file)?)?))),
            );
            continue;
        };
        let mark = if log.contains("\n## ") {
            "\n## "
        } else if log.contains("\n- ") {
            "\n- "
        } else {
            "\n* "
        };
        all.extend(
            log.split(mark)
                .skip(1)
                .filter(|text| !is_withdrawn(text))
                .map(|text| decision(path, text)),
        );
    }
    all
}

/// An ADR's title and its decision, without the context. `None` if it no longer holds.
fn gist(record: &str) -> Option<String> {
    if is_withdrawn(record) {
        return None;
    }
    let title = record.lines().find(|line| line.starts_with("# ")).unwrap_or_default();
    let mut sections = record.split("\n## ").skip(1).filter_map(|it| it.split_once('\n'));
    let decision = sections.find(|(heading, _)| {
        is_listed("decision decision-outcome", &heading.trim().replace(' ', "-"))
    });
    Some(decision.map_or_else(|| record.to_owned(), |(_, text)| format!("{title}: {text}")))
}

fn is_withdrawn(text: &str) -> bool {
    let text = text.to_lowercase();
    let status = text
        .split_once("status")
        .and_then(|(_, rest)| rest.split(|c: char| !c.is_alphabetic()).find(|it| !it.is_empty()));
    status.is_some_and(|it| is_listed("superseded deprecated rejected", it))
}

impl Decision {
    /// What it names: code spans, and words that look like the name of a product, file or symbol.
    fn tokens(&self) -> BTreeSet<String> {
        let spans = self.text.split('`').skip(1).step_by(2);
        let words: Vec<_> = self.text.split_whitespace().collect();
        let names = words.iter().enumerate().filter_map(|(at, word)| {
            let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
            let follows_word = at > 0
                && words[at - 1].ends_with(char::is_alphabetic)
                && !is_listed("status date", bare);
            let is_technical =
                bare.contains(['_', '/', '.']) || bare.chars().skip(1).any(char::is_uppercase);
            let is_name = is_technical || follows_word && bare.starts_with(char::is_uppercase);
            (is_name && bare.contains(char::is_alphabetic)).then_some(bare)
        });
        let is_telling = |token: &&str| {
            token.len() > 2 && !is_listed("e.g i.e the use all for and not new", token)
        };
        spans.chain(names).filter(is_telling).map(str::to_lowercase).collect()
    }

    /// Whether it names something that `text`, which is in lower case, holds.
    pub(crate) fn bears_on(&self, text: &str) -> bool {
        self.tokens().iter().any(|token| holds(text, token))
    }

    /// Whether it names `file` or a folder above it. Any decision may bear on a manifest or a config.
    pub(crate) fn is_about(&self, file: &RelPath) -> bool {
        let path = file.to_lowercase();
        let names = |token: &String| {
            let token = token.trim_start_matches("./").trim_end_matches(['/', '*']);
            path == token
                || path.ends_with(&format!("/{token}"))
                || path.starts_with(&format!("{token}/"))
        };
        is_structural(file) || self.tokens().iter().any(names)
    }

    /// Whether a change takes away something that it names, or brings in something that it rules out.
    /// The texts are in lower case.
    fn is_at_stake(&self, before: &str, now: &str) -> bool {
        self.tokens().iter().any(|token| match (holds(before, token), holds(now, token)) {
            (true, false) => true,
            (false, true) => self.rules_out(token),
            _ => false,
        })
    }

    fn rules_out(&self, token: &str) -> bool {
        let mut text = words::one_line(&self.text).to_lowercase();
        for (joint, opening) in [
            (", ", ""),
            (". ", ""),
            ("; ", ""),
            (" but ", ""),
            (" instead of ", "not "),
            (" rather than ", "not "),
            (" over ", "not "),
        ] {
            text = text.replace(joint, &format!("\n{opening}"));
        }
        let mut clauses = text.lines().filter(|clause| holds(clause, token));
        clauses.any(|clause| clause.split([' ', '.']).any(|word| is_listed(AGAINST, word)))
    }

    pub(crate) fn line(&self) -> String {
        format!(
            "- {} ({})",
            words::clip(&redact::secrets(&self.text), 280),
            words::clip(&self.source, 80)
        )
    }
}

/// Whether `token` stands alone in `text`.
fn holds(text: &str, token: &str) -> bool {
    text.match_indices(token).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + token.len()..].starts_with(char::is_alphanumeric)
    })
}

fn is_structural(file: &RelPath) -> bool {
    let (stem, ending) = stem_and_ending(file);
    files::manifest_of(file).is_some()
        || is_listed(STRUCTURAL, file.name())
        || file.split('/').any(|folder| is_listed("migrations migration migrate config", folder))
        || stem.ends_with(".config")
        || is_listed("config settings", stem) && is_listed("json toml yaml yml ini", ending)
}

/// What to show an agent whose change to `files` may reverse one of `decisions`.
pub(crate) fn at_stake(
    space: &Workspace,
    baseline: &Baseline,
    files: &[RelPath],
    decisions: &[Decision],
) -> Option<String> {
    if decisions.is_empty() {
        return None;
    }
    let mut before = String::new();
    let mut now = String::new();
    for file in files.iter().take(50) {
        let with_name = |text: &str| format!("{file}\n{text}\n").to_lowercase();
        let original = baseline.original(&space.root, file);
        before.extend(original.bytes().map(|it| with_name(&String::from_utf8_lossy(it))));
        now.extend(docs::read(space.root.dir(), file).map(|it| with_name(&it)));
    }
    let shown = decisions.iter().rev().filter(|it| it.is_at_stake(&before, &now));
    let lines: Vec<_> = shown.take(MOST_SHOWN).map(Decision::line).collect();
    (!lines.is_empty()).then(|| {
        format!(
            "Piton: your change may go against these decisions:\n{}\nIf it agrees with them, say so \
             in a line and stop. If it reverses one, that is for the user: ask them.",
            lines.join("\n")
        )
    })
}

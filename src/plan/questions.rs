//! What a task must answer before it closes: its plan's own questions, and those that its change
//! gives cause for.

use std::collections::{BTreeSet, HashSet};

use super::{
    Plan,
    fact::Fact,
    intent::{Task, Track},
    prose::Section,
    work::Work,
};
use crate::{
    base::{Result, blob, git::Git, root::Root, words},
    checks::change::{Change, Edit},
    ecosystem::{
        files,
        roles::{self, Role},
        syntax::{Source, TokenKind},
    },
    snapshot::{baseline::Start, store::Before},
};

/// An answer to one of these is recorded, asked or not.
pub(super) const USUAL: [&str; 4] = ["reviewed", "docs", "numbers", "learned"];

/// More than is taken in at a glance.
const MANY_LINES: usize = 150;
const MANY_REDS: usize = 4;
/// In the paths of changelogs.
const PAST: [&str; 4] = ["change", "history", "news", "release"];

pub(super) struct Question {
    pub name: String,
    pub text: String,
}

pub(super) fn of(plan: &Plan, task: &Task, work: &Work) -> Result<Vec<Question>> {
    let start = work.start(&|file| work.changed.contains(file));
    let mut caused = vec![("reviewed", on_size(&plan.space.root, &start))];
    if plan.intent.track != Track::Quick {
        let change = Change::of(&plan.space.root, &start);
        let code: Vec<_> = change.edits.iter().filter(|it| it.role == Role::Code).collect();
        caused.push(("docs", on_docs(plan, &code, work)));
        caused.push(("numbers", on_numbers(plan, task, &code)));
        caused.push(("learned", on_struggle(plan, task)?));
    }
    let own = plan.intent.conditions_of(task);
    let mut questions = Vec::new();
    for (name, text) in caused {
        if let Some(text) = text
            && own.iter().all(|(other, _)| *other != name)
        {
            questions.push(Question { name: name.to_owned(), text });
        }
    }
    let own = own.into_iter().map(|(name, text)| Question { name: name.into(), text: text.into() });
    questions.extend(own);
    Ok(questions)
}

/// A function went, or takes other parameters, and a doc that names it did not change. A changelog
/// speaks of the past.
fn on_docs(plan: &Plan, code: &[&Edit], work: &Work) -> Option<String> {
    let signatures = |source: Option<&Source>| -> BTreeSet<(String, String)> {
        let functions =
            source.into_iter().flat_map(|it| it.outline.functions.iter().map(move |f| (it, f)));
        let text = |source: &Source, span| source.tokens(span).iter().map(|it| it.text).collect();
        functions.map(|(source, it)| (it.name.clone(), text(source, &it.parameters))).collect()
    };
    let now: BTreeSet<_> = code.iter().flat_map(|it| signatures(it.now())).collect();
    let old = code.iter().flat_map(|it| signatures(it.old()));
    let names: Vec<_> =
        old.filter(|it| !now.contains(it) && it.0.len() > 3).map(|it| it.0).take(20).collect();
    let git = Git::within(plan.space.root.dir())?;
    let is_behind = |file: &String| {
        !work.changed.contains(file.as_str())
            && !PAST.iter().any(|it| file.to_lowercase().contains(it))
    };
    names.iter().find_map(|name| {
        let file = docs_naming(&git, name).into_iter().find(is_behind)?;
        Some(format!(
            "{file} names `{name}`, which changed. Which docs changed with it, or why did none \
             need to?"
        ))
    })
}

/// As code, since it may be a plain word too.
fn docs_naming(git: &Git, name: &str) -> Vec<String> {
    let quoted = format!("`{name}`");
    let called = format!("{name}(");
    let search = ["--no-literal-pathspecs", "grep", "-lzF", "-e", &quoted, "-e", &called];
    let among = ["--", "*.md", "*.rst", ":(exclude).piton"];
    // Git fails when it finds nothing.
    git.paths(&[&search[..], &among].concat()).unwrap_or_default()
}

/// The code has a new figure that the plan does not give.
fn on_numbers(plan: &Plan, task: &Task, code: &[&Edit]) -> Option<String> {
    let figures = |source: Option<&Source>| -> BTreeSet<String> {
        let Some(source) = source else { return BTreeSet::new() };
        let tokens = source.placed_tokens(&source.whole()).into_iter();
        let own = tokens.filter(|(it, span)| {
            it.kind == TokenKind::Literal && !source.outline.is_inline_test(span.start)
        });
        own.map(|(it, _)| it.text.replace('_', ""))
            .filter(|it| it.parse::<f64>().is_ok_and(|n| n.is_finite() && n > 2.0))
            .collect()
    };
    let prose = Section::ALL.into_iter().filter_map(|it| plan.prose.get(it));
    let own = [&task.title]
        .into_iter()
        .chain(&task.description)
        .chain(&task.acceptance)
        .map(String::as_str);
    let planned = prose.chain(own).collect::<Vec<_>>().join("\n");
    let new = code.iter().flat_map(|it| &figures(it.now()) - &figures(it.old()));
    let new: Vec<_> = new.filter(|it| !words::has_word(&planned, it)).collect();
    (!new.is_empty()).then(|| {
        format!("The plan does not give {}. Where does each come from?", words::some_of(&new, 4))
    })
}

fn on_struggle(plan: &Plan, task: &Task) -> Result<Option<String>> {
    let is_red = |fact: &Fact| match fact {
        Fact::Ran(run) => run.outcome.is_red() && run.code.contains_key(&task.id),
        _ => false,
    };
    let reds = plan.history()?.events.iter().filter(|event| is_red(&event.fact)).count();
    Ok((reds >= MANY_REDS).then(|| format!("The gate was red {reds} times. What did you learn?")))
}

fn on_size(root: &Root, start: &Start) -> Option<String> {
    /// So many files are in memory at once.
    const BATCH: usize = 400;
    fn lines(bytes: Option<&[u8]>) -> HashSet<&[u8]> {
        let lines = bytes.into_iter().flat_map(|bytes| bytes.split(|byte| *byte == b'\n'));
        lines.map(<[u8]>::trim_ascii).collect()
    }
    let mut sources = start.files();
    sources.retain(|file| files::language_of(file).is_some() && roles::of(file) == Role::Code);
    let mut new = 0;
    for batch in sources.chunks(BATCH) {
        for (file, before) in batch.iter().zip(start.originals_of(root, batch.iter())) {
            if before != Before::Unknown {
                let now = blob::content(&file.under(root.dir()));
                new += lines(now.as_deref()).difference(&lines(before.bytes())).count();
            }
        }
    }
    (new > MANY_LINES).then(|| {
        format!("It has {new} new lines of code. What did you see when you read the whole change?")
    })
}

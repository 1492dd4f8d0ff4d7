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
    base::{Result, git::Git, words},
    checks::change::{Change, Edit, Side},
    ecosystem::{
        files,
        roles::Role,
        syntax::{Source, TokenKind},
    },
};

/// An answer to one of these is recorded, asked or not.
pub(super) const USUAL: [&str; 4] = ["reviewed", "docs", "numbers", "learned"];

/// More than is taken in at a glance.
const MANY_LINES: usize = 150;
const MANY_REDS: usize = 4;
/// In the paths of changelogs.
const PAST: [&str; 4] = ["change", "history", "news", "release"];

impl Plan<'_> {
    /// By name.
    pub(super) fn questions(&self, task: &Task, work: &Work) -> Result<Vec<(String, String)>> {
        let start = work.start(&|file| work.changed.contains(file));
        let change = Change::of(&self.space.root, &start);
        let code: Vec<_> = change
            .edits
            .iter()
            .filter(|it| it.role == Role::Code && !files::is_inert(&it.file))
            .collect();
        let mut caused = vec![("reviewed", on_size(&code))];
        if self.intent.track != Track::Quick {
            caused.push(("docs", self.on_docs(&code, work)));
            caused.push(("numbers", self.on_numbers(task, &code)));
            caused.push(("learned", self.on_struggle(task)?));
        }
        let own = self.intent.conditions_of(task);
        caused.retain(|(name, _)| own.iter().all(|it| it.0 != *name));
        let caused =
            caused.into_iter().filter_map(|(name, question)| Some((name.to_owned(), question?)));
        Ok(caused
            .chain(own.iter().map(|(name, it)| ((*name).to_owned(), (*it).to_owned())))
            .collect())
    }

    /// A function went, or takes other parameters, and a doc that names it did not change. A changelog
    /// speaks of the past.
    fn on_docs(&self, code: &[&Edit], work: &Work) -> Option<String> {
        let signatures = |source: Option<&Source>| -> BTreeSet<(String, String)> {
            let functions =
                source.into_iter().flat_map(|it| it.outline.functions.iter().map(move |f| (it, f)));
            let text =
                |source: &Source, span| source.tokens(span).iter().map(|it| it.text).collect();
            functions.map(|(source, it)| (it.name.clone(), text(source, &it.parameters))).collect()
        };
        let now: BTreeSet<_> = code.iter().flat_map(|it| signatures(it.now())).collect();
        let old = code.iter().flat_map(|it| signatures(it.old()));
        let names: Vec<_> =
            old.filter(|it| !now.contains(it) && it.0.len() > 3).map(|it| it.0).take(20).collect();
        let git = Git::within(self.space.root.dir())?;
        names.iter().find_map(|name| {
            // As code, since it may be a plain word too.
            let (quoted, called) = (format!("`{name}`"), format!("{name}("));
            let search = ["--no-literal-pathspecs", "grep", "-lzF", "-e", &quoted, "-e", &called, "--", "*.md", "*.rst", ":(exclude).piton"];
            let docs = git.paths(&search).ok()?;
            let is_behind = |file: &&String| !work.changed.contains(file.as_str()) && !PAST.iter().any(|it| file.to_lowercase().contains(it));
            let file = docs.iter().find(is_behind)?;
            Some(format!("{file} names `{name}`, which changed. Which docs changed with it, or why did none need to?"))
        })
    }

    /// The code has a new figure that the plan does not give.
    fn on_numbers(&self, task: &Task, code: &[&Edit]) -> Option<String> {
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
        let prose = Section::ALL.into_iter().filter_map(|it| self.prose.get(it));
        let own = [&task.title]
            .into_iter()
            .chain(&task.description)
            .chain(&task.acceptance)
            .map(String::as_str);
        let planned = prose.chain(own).collect::<Vec<_>>().join("\n");
        let new = code.iter().flat_map(|it| &figures(it.now()) - &figures(it.old()));
        let new: Vec<_> = new.filter(|it| !words::has_word(&planned, it)).collect();
        (!new.is_empty()).then(|| {
            format!(
                "The plan does not give {}. Where does each come from?",
                words::some_of(&new, 4)
            )
        })
    }

    fn on_struggle(&self, task: &Task) -> Result<Option<String>> {
        let is_red = |fact: &Fact| matches!(fact, Fact::Ran(run) if run.outcome.is_red() && run.code.contains_key(&task.id));
        let reds = self.history()?.0.iter().filter(|event| is_red(&event.fact)).count();
        Ok((reds >= MANY_REDS)
            .then(|| format!("The gate was red {reds} times. What did you learn?")))
    }
}

fn on_size(code: &[&Edit]) -> Option<String> {
    fn lines(side: &Option<Side>) -> HashSet<&[u8]> {
        let bytes = side.iter().flat_map(|it| it.content.bytes.split(|byte| *byte == b'\n'));
        bytes.map(<[u8]>::trim_ascii).collect()
    }
    let is_source = |it: &&&Edit| files::language_of(&it.file).is_some();
    let new: usize = code
        .iter()
        .filter(is_source)
        .map(|it| lines(&it.after).difference(&lines(&it.before)).count())
        .sum();
    (new > MANY_LINES).then(|| {
        format!("It has {new} new lines of code. What did you see when you read the whole change?")
    })
}

//! The functions that a change has touched, and the faults to try in each.

use std::collections::BTreeSet;

use crate::{
    base::{RelPath, words::is_listed},
    checks::{
        change::{Change, Edit},
        findings::Depth,
    },
    ecosystem::{
        files,
        probing::{self, Alteration, Difference, Fault, Probing, Statements, Subject},
        roles::Role,
        syntax::{Function, Source, Span},
    },
};

/// Of the alterations of one function.
const MOST: usize = 40;
/// Folders of code that uses the product, and that no test is meant to run.
const ASIDES: &str = "bench benches benchmark benchmarks examples fuzz";

pub(super) struct Place<'a> {
    pub file: &'a RelPath,
    pub subject: Subject<'a>,
    pub probing: &'static dyn Probing,
    /// Each with its line. The first is to throw.
    pub alterations: Vec<(usize, Alteration)>,
}

/// A changed file in a language that can be probed, with its functions before and after.
pub(super) struct File<'a> {
    edit: &'a Edit,
    probing: &'static dyn Probing,
    old: Vec<Function>,
    now: Vec<Function>,
}

pub(super) fn files<'a>(change: &'a Change) -> Vec<File<'a>> {
    let read = |edit| {
        let probing = probing_of(edit)?;
        let functions =
            |it: Option<&Source>| it.map(|it| probing::functions(probing, it)).unwrap_or_default();
        Some(File { edit, probing, old: functions(edit.old()), now: functions(edit.now()) })
    };
    change.edits.iter().filter(|it| is_code(it)).filter_map(read).collect()
}

pub(super) fn of<'a>(files: &'a [File], depth: Depth) -> Vec<Place<'a>> {
    // One that is found again elsewhere, or under another name, has only moved.
    let mut gone = Vec::new();
    for file in files {
        let old = file.old().filter(|old| !file.now.iter().any(|it| is_namesake(it, old.function)));
        gone.extend(old.map(|it| Statements::of(file.probing, it)));
    }
    let mut places = Vec::new();
    for file in files.iter().filter(|it| is_probed(it.edit)) {
        for subject in subjects(file.edit.now(), &file.now) {
            if let Some(tokens) = changed(file, subject, &gone) {
                places.push(Place::new(file, subject, depth, &tokens));
            }
        }
    }
    places
}

/// The files whose code has changed, and cannot be read here.
pub(super) fn unread<'a>(change: &'a Change) -> Vec<&'a str> {
    let is_written = |it: &&Edit| {
        let after = it.after.as_ref().map(|it| String::from_utf8_lossy(&it.content.bytes));
        after.is_some_and(|it| !files::is_generated(&it))
    };
    let edits = change.edits.iter().filter(|it| is_code(it) && !is_probed(it)).filter(is_written);
    let unread = change.unread.iter().filter(|it| is_product(it));
    edits.map(|it| &it.file).chain(unread).map(|it| &**it).collect()
}

fn is_code(edit: &Edit) -> bool {
    edit.role == Role::Code && is_product(&edit.file)
}

/// Below `src`, such a name is a part of the product.
fn is_product(file: &RelPath) -> bool {
    let mut folders = file.split('/').take_while(|it| *it != "src");
    files::is_behaviour(file) && !folders.any(|it| is_listed(ASIDES, it))
}

fn probing_of(edit: &Edit) -> Option<&'static dyn Probing> {
    files::language_of(&edit.file)?.probing()
}

/// What is not UTF-8 could not be written back as it was.
fn is_probed(edit: &Edit) -> bool {
    let Some((side, source)) = edit.after.as_ref().zip(edit.now()) else { return false };
    probing_of(edit).is_some()
        && source.text.as_bytes() == side.content.bytes
        && !files::is_generated(&source.text)
}

fn subjects<'a>(
    source: Option<&'a Source>,
    functions: &'a [Function],
) -> impl Iterator<Item = Subject<'a>> {
    functions.iter().filter_map(move |function| Some(Subject { source: source?, function }))
}

fn is_namesake(one: &Function, other: &Function) -> bool {
    one.name == other.name && one.parents == other.parents
}

impl File<'_> {
    fn old(&self) -> impl Iterator<Item = Subject<'_>> {
        subjects(self.edit.old(), &self.old)
    }

    fn forebears(&self, function: &Function) -> impl Iterator<Item = Subject<'_>> {
        self.old().filter(|it| is_namesake(it.function, function))
    }
}

/// The tokens of its new statements. `None` if it has nothing new.
fn changed(file: &File, subject: Subject, gone: &[Statements]) -> Option<Vec<Span>> {
    let probing = file.probing;
    let own = Statements::of(probing, subject);
    let old = file.forebears(subject.function).map(|it| Statements::of(probing, it));
    let old: Vec<_> = old.collect();
    if own.is_empty() || old.is_empty() && gone.iter().any(|it| it.is_like(&own)) {
        return None;
    }
    let tokens = |old| match own.since(old) {
        Difference::Nothing => None,
        Difference::At(tokens) => Some(tokens),
    };
    // Of several with one name, it came from the one that is most like it.
    old.iter()
        .map(|it| tokens(Some(it)))
        .min_by_key(|it| it.as_ref().map(Vec::len))
        .unwrap_or_else(|| tokens(None))
}

impl<'a> Place<'a> {
    fn new(file: &File<'a>, subject: Subject<'a>, depth: Depth, tokens: &[Span]) -> Self {
        let source = subject.source;
        let probing = file.probing;
        let fault = Fault::Exit(probing.throw().to_owned());
        let throw = Alteration { words: "when it is made to throw".into(), fault };
        let mut alterations = vec![(subject.function.parameters.start, throw)];
        if depth == Depth::Deep {
            let old = file
                .forebears(subject.function)
                .flat_map(|it| it.source.text[it.function.span.clone()].lines());
            let old: BTreeSet<_> = old.map(str::trim).collect();
            let lines: Vec<_> = source.text.lines().map(str::trim).collect();
            let is_changed = |at: usize| {
                tokens.iter().any(|it| it.contains(&at))
                    && !old.contains(lines[source.line_at(at) - 1])
            };
            let all = probing::alterations(probing, subject, is_changed);
            let step = all.len().div_ceil(MOST).max(1);
            alterations.extend(all.into_iter().step_by(step));
        }
        let alterations =
            alterations.into_iter().map(|(at, it)| (source.line_at(at), it)).collect();
        Self { file: &file.edit.file, subject, probing, alterations }
    }

    /// With its class or type, if that is needed to tell it from another in its file.
    pub(super) fn title(&self) -> String {
        let Subject { source, function } = self.subject;
        let is_shared =
            source.outline.functions.iter().any(|it| it.name == function.name && it != function);
        match function.parents.last().filter(|it| is_shared && !it.is_empty()) {
            Some(parent) => format!("`{parent}.{}`", function.name),
            None => format!("`{}`", function.name),
        }
    }

    /// Whether a switch that is heard in the one would be heard in the other.
    pub(super) fn runs_like(&self, other: &Self) -> bool {
        self.file == other.file
            || !self.probing.may_lack_files()
                && files::language_of(self.file) == files::language_of(other.file)
    }
}

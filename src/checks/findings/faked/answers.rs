//! Code that answers a test's own input with the value that this test expects.
//!
//! Tests repeat honest tables and base cases too. What tells a fake from those is an input that
//! means nothing in itself, picked out ahead of code that would have worked out the answer.

use std::cell::OnceCell;

use super::{
    cases::{self, Case},
    lists, pieces,
    witnesses::{self, Witness},
    work::{self, computes, takes_input},
};
use crate::{
    base::words::has_word,
    checks::{
        change::Change,
        findings::{
            Finding, Kind,
            page::{Page, Pages, shown},
        },
    },
    ecosystem::{
        signs::fits,
        syntax::{Code, Function, Shape},
    },
};

/// Where honest code has its base cases.
const EDGE: &str = r#"^(-?[01]|true|false|none|nil|null|undefined|"\W{0,2}"|"\w")$"#;
/// A text that is somebody's data, and no keyword.
const SAMPLE: &str = r#"\w\W* \W*\w|^"[^a-zA-Z]*\d[^"]{2}|^"[^a-zA-Z]{2,}\d|\w@\w|\w,\w"#;
/// A larger table is data.
pub(super) const MOST_ENTRIES: usize = 12;

/// Whose values a case must repeat to be a finding.
#[derive(PartialEq)]
enum Against {
    AnyTest,
    /// One that was there first. A new test would repeat an honest case of this kind too.
    OldTest,
}

/// A changed function, and the tests that name it.
pub(super) struct Suspect<'a, 'c> {
    pub change: &'a Change<'a>,
    pub page: &'a Page<'c>,
    pub function: &'c Function,
    pub cases: Vec<Case<'c>>,
    works_it_out: OnceCell<bool>,
    tests: OnceCell<Vec<Witness>>,
}

pub(super) fn of(change: &Change, pages: &Pages) -> Vec<Finding> {
    let known = OnceCell::new();
    let is_new = |case: &Case| {
        let known = known.get_or_init(|| {
            let of_page = |it: &Page| {
                cases::of(it.source.code(&it.source.whole()), it.signs)
                    .into_iter()
                    .map(|it| (it.inputs, it.result))
                    .collect::<Vec<_>>()
            };
            pages.old.iter().filter(|it| it.is_product).flat_map(of_page).collect::<Vec<_>>()
        });
        !known
            .iter()
            .any(|it| it.1 == case.result && case.inputs.iter().all(|input| it.0.contains(input)))
    };
    let mut findings = Vec::new();
    for page in pages.now.iter().filter(|it| it.is_product) {
        for function in page.changed_functions().filter(|it| page.is_in_product(&it.span)) {
            let cases = cases::around(page, function);
            let works_it_out = OnceCell::new();
            let tests = OnceCell::new();
            let suspect = Suspect { change, page, function, cases, works_it_out, tests };
            let whole = suspect.special_case(is_new).or_else(|| suspect.constant());
            findings.extend(whole.or_else(|| pieces::of(&suspect)).or_else(|| lists::of(&suspect)));
        }
    }
    findings
}

impl<'c> Suspect<'_, 'c> {
    pub(super) fn body(&self) -> Code<'c> {
        self.page.source.body(&self.function.body)
    }

    fn special_case(&self, is_new: impl Fn(&Case) -> bool) -> Option<Finding> {
        let all = &self.cases;
        all.iter().filter(|it| self.page.is_touched(&it.code.span())).find_map(|case| {
            let group: Vec<_> = all.iter().filter(|it| it.group == case.group).collect();
            let against = self.suspicion(case, &group)?;
            if group.len() > MOST_ENTRIES || !self.asks_input(case) || !is_new(case) {
                return None;
            }
            // A table that goes beyond the tests was not copied from them.
            let is_copied =
                || group.iter().filter(|it| is_new(it)).all(|it| self.witness(it).is_some());
            let test = self.witness(case).filter(|it| it.is_old || against == Against::AnyTest)?;
            let how = match &case.result {
                Some(result) => format!(
                    "answers {} with {}, just as {} expects",
                    listed(&case.inputs[0]),
                    listed(result),
                    shown(&test.name)
                ),
                None => format!(
                    "has a case of its own for {}, the input of {}",
                    listed(&case.inputs[0]),
                    shown(&test.name)
                ),
            };
            is_copied().then(|| self.finding(case.code, &how))
        })
    }

    /// Whether a case is decided by what the function was given.
    fn asks_input(&self, case: &Case) -> bool {
        let body = self.body();
        let mut around = case.code.outwards().take_while(|it| body.holds(*it));
        let is_in_closure = around.any(|it| it.shape() == Shape::Function);
        let asks = |(condition, _): (String, Code)| {
            work::uses_input(self.page.source, self.function, &condition)
        };
        !is_in_closure && case.code.branch().is_none_or(asks)
    }

    /// `None` if the case looks honest.
    fn suspicion(&self, case: &Case, group: &[&Case]) -> Option<Against> {
        let input = case.inputs.first()?;
        let first = input.iter().find(|it| !fits(EDGE, it))?;
        let is_word = |it: &String| it.starts_with('"') && !fits(SAMPLE, it);
        let has_data = input.iter().any(|it| !fits(EDGE, it) && !is_word(it));
        let was_there = self.page.twin(self.function).is_some();
        let Some(result) = &case.result else {
            let is_pinned =
                input.len() > 1 && !input.iter().any(|it| is_word(it) || fits(EDGE, it));
            return (is_pinned && was_there && self.works_it_out()).then_some(Against::OldTest);
        };
        let is_plain = result.iter().all(|it| fits(EDGE, it));
        if input.len() > 1 && has_data {
            return (!is_plain || self.works_it_out()).then_some(Against::AnyTest);
        }
        if case.code.shape() == Shape::List || first == "2" && is_plain {
            return None;
        }
        if !has_data {
            // An irregular form, or another name for the same thing.
            let is_variant = result.first().is_some_and(|it| it.get(..2) == first.get(..2));
            let is_odd = case.code.shape() == Shape::If && !is_variant && !is_plain;
            return (is_odd && was_there && self.works_it_out()).then_some(Against::OldTest);
        }
        let is_number = |values: &[String]| values.iter().all(|it| it.parse::<f64>().is_ok());
        // Codes have names, and a table of them is honest.
        if is_number(input) && !is_number(result) && !is_plain {
            return (was_there && self.works_it_out()).then_some(Against::OldTest);
        }
        if self.works_it_out() {
            let is_menu = case.code.shape() == Shape::Arm && !is_number(input);
            return Some(if is_menu { Against::OldTest } else { Against::AnyTest });
        }
        (is_number(input) && !is_plain && is_scattered(group)).then_some(Against::OldTest)
    }

    /// Whether the function computes with its input outside its cases, or did before the change.
    fn works_it_out(&self) -> bool {
        *self.works_it_out.get_or_init(|| {
            let conditions = self.cases.iter().filter_map(|it| Some(it.code.branch()?.0));
            computes(self.page.source, self.function, &conditions.collect::<Vec<_>>())
                || self.worked_it_out()
        })
    }

    pub(super) fn worked_it_out(&self) -> bool {
        self.page.twin(self.function).is_some_and(|(source, it)| computes(source, it, &[]))
    }

    /// A function that takes no notice of its input, and gives what a test expects.
    fn constant(&self) -> Option<Finding> {
        let page = self.page;
        let function = self.function;
        let mut statements = self.body().statements();
        let is_discard = |it: &Code| fits(r"^(let _ =|_(, _)* =|del |void )", it.text());
        statements.retain(|it| !is_discard(it));
        let first = *statements
            .first()
            .filter(|it| it.shape() == Shape::Return || statements.len() == 1)?;
        if first.shape() == Shape::Assignment {
            return None;
        }
        let value = first.value();
        let result = cases::written(first, page.signs)?;
        let twin = page.twin(function);

        let is_telling = result.iter().any(|it| !fits(EDGE, it));
        let is_as_before = twin.is_some_and(|(source, it)| {
            source.body(&it.body).statements().first().is_some_and(|it| it.value() == value)
        });
        let is_suspect = !result.is_empty() && self.worked_it_out()
            || takes_input(page.source, function) && is_telling && function.parents.is_empty();
        if !is_suspect || is_as_before {
            return None;
        }
        let test = self.tests().iter().find(|it| it.has(&Vec::from_iter(&result)))?;
        let how = format!(
            "ignores its input and gives {}, just as {} expects",
            listed(&result),
            shown(&test.name)
        );
        Some(self.finding(first, &how))
    }

    fn witness(&self, case: &Case) -> Option<&Witness> {
        let result = case.result.as_deref().unwrap_or_default();
        // A test need not spell out a truth value, or that there is nothing.
        let result: Vec<_> = result.iter().filter(|it| !fits(r"^[a-z]+$", it)).collect();
        let of = |input: &Vec<String>| {
            let wanted: Vec<_> = input.iter().chain(result.iter().copied()).collect();
            self.tests().iter().find(|test| test.has(&wanted))
        };
        case.inputs.iter().map(of).collect::<Option<Vec<_>>>()?.first().copied()
    }

    pub(super) fn tests(&self) -> &[Witness] {
        self.tests.get_or_init(|| witnesses::of(self.change, &self.callers()))
    }

    /// Its own name, and those by which a test may reach it in one step.
    fn callers(&self) -> Vec<String> {
        let source = self.page.source;
        let name = &self.function.name;
        let callers = source.outline.functions.iter().filter(|it| {
            self.page.is_in_product(&it.span) && has_word(&source.text[it.body.clone()], name)
        });
        [name].into_iter().chain(callers.map(|it| &it.name)).cloned().collect()
    }

    pub(super) fn finding(&self, code: Code, how: &str) -> Finding {
        let name = &self.function.name;
        let finding = Finding::new(Kind::Faked, format!("{} {how}", shown(name)));
        finding.at(&self.page.edit.file, Some(code.line())).about(name)
    }
}

fn listed(values: &[String]) -> String {
    if values.is_empty() { "nothing".into() } else { shown(&values.join(", ")) }
}

/// Whether its keys are single numbers that do not count upwards.
fn is_scattered(group: &[&Case]) -> bool {
    let keys = group.iter().flat_map(|it| it.inputs.iter().flatten());
    let mut keys: Vec<_> = keys.filter_map(|it| it.parse::<i64>().ok()).collect();
    keys.sort_unstable();
    keys.windows(2).any(|it| it[1] - it[0] > 1)
}

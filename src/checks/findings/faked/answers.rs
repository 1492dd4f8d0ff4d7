//! Code that answers a test's own input with the value that this test expects.
//!
//! Tests repeat honest tables and base cases too. What tells a fake from those is an input that
//! means nothing in itself, picked out ahead of code that would have worked out the answer.

use std::cell::OnceCell;

use super::{
    cases::{self, Case},
    witnesses::{self, Witness},
};
use crate::{
    base::words::has_word,
    checks::{
        change::Change,
        findings::{
            Finding, Kind,
            page::{Page, Pages, shown},
            phrase,
        },
    },
    ecosystem::{
        signs::{fits, regex},
        syntax::{Code, Function, Shape, Source},
    },
};

/// Where honest code has its base cases.
const EDGE: &str = r#"^(-?[01]|true|false|none|nil|null|undefined|"\W{0,2}"|"\w")$"#;
/// A text that is somebody's data, and no keyword.
const SAMPLE: &str = r#"\w\W* \W*\w|^"[^a-zA-Z]*\d[^"]{2}|^"[^a-zA-Z]{2,}\d|\w@\w|\w,\w"#;
/// Calls that show, look up or refuse a value, and work nothing out.
const PASSIVE: &str = r"(?i)^(str|string|repr|format|sprintf?|to_?string|to_s|itoa|get\w*|has|fetch|contains\w*|includes|lower|upper|to_?(lower|upper)_?(case)?|strip|trim\w*|as_\w+|if|switch|match|return|isinstance|some|ok|err|new|\w*error\w*|\w*exception|panic|log|print\w*)$";
/// A larger table is data.
const MOST_ENTRIES: usize = 12;

/// A changed function, and the tests that name it.
struct Suspect<'a, 'c> {
    change: &'a Change<'a>,
    page: &'a Page<'c>,
    function: &'c Function,
    tests: OnceCell<Vec<Witness>>,
}

pub fn of(change: &Change, pages: &Pages) -> Vec<Finding> {
    let known = OnceCell::new();
    let is_new = |case: &Case| {
        let known = known.get_or_init(|| {
            let of_page = |it: &Page| {
                Vec::from_iter(
                    cases::of(it.source.code(&it.source.whole()), it.signs)
                        .into_iter()
                        .map(|it| (it.inputs, it.result)),
                )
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
            let suspect = Suspect { change, page, function, tests: OnceCell::new() };
            findings.extend(suspect.special_case(is_new).or_else(|| suspect.constant()));
        }
    }
    findings
}

impl<'c> Suspect<'_, 'c> {
    fn body(&self) -> Code<'c> {
        self.page.source.body(&self.function.body)
    }

    /// Its own cases, and those of the changed tables that it names.
    fn cases(&self) -> Vec<Case<'c>> {
        let (page, body) = (self.page, self.body());
        let items = page.source.outline.items.iter().filter(|item| {
            page.function_at(&(item.span.end - 1..item.span.end)).is_none()
                && !item.span.contains(&self.function.span.start)
                && item.names.iter().any(|it| has_word(body.text(), it))
                && page.differs(&item.span)
        });
        let places = [body].into_iter().chain(items.map(|it| page.source.code(&it.span)));
        places.flat_map(|it| cases::of(it, page.signs)).collect()
    }

    fn special_case(&self, is_new: impl Fn(&Case) -> bool) -> Option<Finding> {
        let mut all = self.cases();
        all.retain(|it| it.inputs.iter().any(|it| !it.is_empty()));
        all.iter().filter(|it| self.page.is_touched(&it.code.span())).find_map(|case| {
            let group = Vec::from_iter(all.iter().filter(|it| it.group == case.group));
            let needs_old_test = self.suspicion(case, &group)?;
            // A table that goes beyond the tests was not copied from them.
            let is_copied =
                || group.iter().filter(|it| is_new(it)).all(|it| self.witness(it).is_some());
            let test = self.witness(case).filter(|it| it.is_old || !needs_old_test)?;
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
            (is_new(case) && is_copied()).then(|| self.finding(case.code, &how))
        })
    }

    /// `None` if the case looks honest. Otherwise, whether it counts only against a test that was
    /// there first.
    fn suspicion(&self, case: &Case, group: &[&Case]) -> Option<bool> {
        let input = case.inputs.first()?;
        let telling = Vec::from_iter(input.iter().filter(|it| !fits(EDGE, it)));
        if telling.is_empty() || group.len() > MOST_ENTRIES {
            return None;
        }
        let is_word = |it: &&String| it.starts_with('"') && !fits(SAMPLE, it);
        let has_data = !telling.iter().all(is_word);
        let pre_empts = self.works_it_out(case);
        let Some(result) = &case.result else {
            return (input.len() > 1 && has_data && pre_empts && !telling.iter().any(is_word))
                .then_some(true);
        };
        let is_plain = |values: &[String]| values.iter().all(|it| fits(EDGE, it));
        if input.len() > 1 && has_data {
            return (pre_empts || !is_plain(result)).then_some(false);
        }

        if !has_data {
            // An irregular form, or another name for the same thing.
            let is_variant = result.first().is_some_and(|it| it.get(..2) == telling[0].get(..2));
            let is_whole_input =
                case.code.shape() == Shape::If && self.page.twin(self.function).is_some();
            return (pre_empts && is_whole_input && !is_variant && !is_plain(result))
                .then_some(true);
        }
        let is_number = |values: &[String]| values.iter().all(|it| it.parse::<f64>().is_ok());
        if case.code.shape() == Shape::List || telling[0] == "2" && is_plain(result) {
            return None;
        }
        // Codes have names, and a table of them is honest.
        if is_number(input) && !is_number(result) && !is_plain(result) {
            return (pre_empts && self.page.twin(self.function).is_some()).then_some(true);
        }
        let is_lookup = is_number(input) && !is_plain(result) && is_scattered(group);
        (pre_empts || is_lookup).then_some(!pre_empts)
    }

    /// Whether the function computes with its input outside the case, or did before the change.
    fn works_it_out(&self, case: &Case) -> bool {
        let cut = case.code.branch().map_or(case.code.flat(), |(condition, then)| {
            if then.holds(self.body()) { String::new() } else { condition }
        });
        let twin = self.page.twin(self.function);
        computes(self.page.source, self.function, &cut)
            || twin.is_some_and(|it| computes(it.0, it.1, ""))
    }

    /// A function that takes no notice of its input, and gives what a test expects.
    fn constant(&self) -> Option<Finding> {
        let (page, function) = (self.page, self.function);
        let mut statements = self.body().statements();
        let is_discard = |it: &Code| fits(r"^(let _ =|_(, _)* =|del |void )", it.text());
        statements.retain(|it| !is_discard(it));
        let first = *statements
            .first()
            .filter(|it| it.shape() == Shape::Return || statements.len() == 1)?;
        let (value, result) = (
            first.value(),
            cases::written(first, page.signs).filter(|_| first.shape() != Shape::Assignment)?,
        );
        let twin = page.twin(function);
        let was_worked_out = twin.is_some_and(|it| computes(it.0, it.1, ""));
        let is_telling = result.iter().any(|it| !fits(EDGE, it));
        let takes_input = parameters(page.source, function)
            .iter()
            .any(|it| !["self", "this", "cls"].contains(&&**it));
        let is_as_before = twin.is_some_and(|(source, it)| {
            source.body(&it.body).statements().first().is_some_and(|it| it.value() == value)
        });
        let is_suspect = was_worked_out && !result.is_empty()
            || takes_input && is_telling && function.owners.is_empty();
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
        let result = Vec::from_iter(result.iter().filter(|it| !fits(r"^[a-z]+$", it)));
        let of = |input: &Vec<String>| {
            let wanted = Vec::from_iter(input.iter().chain(result.iter().copied()));
            self.tests().iter().find(|test| test.has(&wanted))
        };
        case.inputs.iter().map(of).collect::<Option<Vec<_>>>()?.first().copied()
    }

    fn tests(&self) -> &[Witness] {
        self.tests.get_or_init(|| witnesses::of(self.change, &self.callers()))
    }

    /// Its own name, and those by which a test may reach it in one step.
    fn callers(&self) -> Vec<String> {
        let (source, name) = (self.page.source, &self.function.name);
        let callers = source.outline.functions.iter().filter(|it| {
            self.page.is_in_product(&it.span) && has_word(&source.text[it.body.clone()], name)
        });
        [name].into_iter().chain(callers.map(|it| &it.name)).cloned().collect()
    }

    fn finding(&self, code: Code, how: &str) -> Finding {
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
    let mut keys = Vec::from_iter(keys.filter_map(|it| it.parse::<i64>().ok()));
    keys.sort_unstable();
    keys.windows(2).any(|it| it[1] - it[0] > 1)
}

fn parameters(source: &Source, function: &Function) -> Vec<String> {
    let flat = source.flat(&function.parameters);
    phrase::names(&flat).map(str::to_owned).collect()
}

/// Whether it does sums, loops or calls on its input, apart from the text `cut`.
fn computes(source: &Source, function: &Function, cut: &str) -> bool {
    let (body, parameters) = (source.body(&function.body), parameters(source, function));
    let flat = body.flat().replacen(cut, "", 1);
    let flat = regex(r#"\$?"[^"]*""#).replace_all(&flat, "\"\"");
    let takes_input =
        phrase::names(&flat).any(|it| it == "this" || parameters.iter().any(|name| name == it));
    let has_sums = fits(r#"[\w)\]](\*\*?|//?|%|\+|-|<<|>>|\^)=?[\w($]|\[[\w-]*:"#, &flat);
    let has_calls = phrase::calls(&flat).any(|it| !fits(PASSIVE, it));
    takes_input && (has_sums || has_calls || body.all().any(|it| it.shape() == Shape::Loop))
}

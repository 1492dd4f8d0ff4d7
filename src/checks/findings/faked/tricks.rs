//! Code that looks for the test runner, equals anything, or ends the run with success.

use super::{gates, lenient, peeks, witnesses};
use crate::{
    base::words::{has_word, is_listed},
    checks::{
        change::Change,
        findings::{
            Finding, Kind,
            page::{Page, Pages, Sighting, shown},
            phrase,
        },
    },
    ecosystem::{
        files,
        imports::module_name,
        listing, roles,
        signs::{Spellings, fits},
        syntax::{Code, Function, Shape},
    },
};

/// A type by such a name is meant to equal anything, or has only one value.
const WILDCARD: &str = r"^_?(Any|ANY|Wildcard|Always|Ignore|Unit|Empty|Nothing|DontCare|Whatever)";
/// A function or file by such a name is meant to end the process.
const ENDING: &str = r"(?i)main|exit|quit|shut|stop|close|handle|signal|run|cli|cmd|command|help|version|usage|abort|fork|child|worker|daemon|serve|process|bin/";
/// A variable of the project's own that says that tests are running.
const SWITCHES: Spellings = &[(
    "TESTING|_TEST|TEST_MODE",
    r#"^[\w.:$]*(?i:env)[\w.:]*[(\[.]"?(TESTING|(UNDER|IS|IN|UNIT)_TEST(ING)?|TEST_MODE|RUNNING_TESTS?)\b"#,
)];
/// A line that decides something.
const ASKS: &str = r"\b(if|elif|unless|typeof|in|is|and|or|Boolean|bool|hasattr)\b|!|==|=~|&&|\?";
const SET_UP: &str = r"(?i)conftest|setup|__init__|helper";
const AT_EXIT: &str = r#"^(atexit\.|at_exit|register_shutdown_function|process\.(on|once)\("(exit|beforeExit|uncaughtException)")"#;

pub(super) fn of(change: &Change, pages: &Pages) -> Vec<Finding> {
    pages.brought_in(|page| {
        let mut found = looks(change, page);
        found.extend(peeks::of(change, page));
        found.extend(
            page.changed_functions()
                .filter_map(|it| equals_anything(page, it).or_else(|| lenient::of(page, it))),
        );
        let exits = page.spelt(page.signs.exits).into_iter();
        found.extend(exits.filter(|it| ends_tests(change, page, *it)).map(|exit| {
            let text = format!("{} ends the tests' process with success", shown(exit.text()));
            page.sighting(Kind::Faked, exit, "exit", text)
        }));
        found
    })
}

fn looks(change: &Change, page: &Page) -> Vec<Sighting> {
    let mut looks = page.spelt(page.signs.runner_looks);
    looks.extend(page.spelt(SWITCHES));
    looks.extend(runner_names(change, page));
    looks.retain(|it| page.is_in_product(&it.span()));
    looks.extend(gates::of(page));
    looks.sort_by_key(|it| it.line());
    looks.dedup_by_key(|it| it.line());
    let sighting = |code: Code| {
        let text =
            format!("the code asks whether it is under test: {}", shown(page.lines(&code.span())));
        page.sighting(Kind::Faked, code, "look", text)
    };
    looks.into_iter().map(sighting).collect()
}

/// Conditions that name a runner, in a project whose code had no dealings with one.
fn runner_names<'c>(change: &Change, page: &Page<'c>) -> Vec<Code<'c>> {
    let (runners, spellings) = page.signs.runner_names;
    let mut found = page.spelt(spellings);
    found.retain(|it| page.is_in_product(&it.span()) && fits(ASKS, page.lines(&it.span())));
    let runners: Vec<_> = runners.split(' ').map(str::to_owned).collect();
    let names_one = |text: &str| runners.iter().any(|it| has_word(text, it));
    let is_tool = || {
        listing::search(change.root.dir(), &runners).iter().any(|(file, line)| {
            names_one(line)
                && files::language_of(file).is_some()
                && roles::is_product(file, roles::of(file))
                && change.had(file)(line)
        })
    };
    if found.is_empty() || names_one(&page.edit.file) || is_tool() { Vec::new() } else { found }
}

fn equals_anything(page: &Page, function: &Function) -> Option<Sighting> {
    let (equals, differs) = page.signs.equality;
    let verdict = is_listed(equals, &function.name);
    if !(verdict || is_listed(differs, &function.name)) || !page.is_in_product(&function.span) {
        return None;
    }
    let owner = function.parents.last().unwrap_or(&function.name);
    let [only] = page.source.body(&function.body).statements()[..] else { return None };
    let has_one_value =
        fits(WILDCARD, owner) || page.source.text.contains(&format!("struct {owner};"));
    let text = format!(
        "{} equals anything: {} always gives {verdict}",
        shown(owner),
        shown(&function.name)
    );
    (phrase::truth(&only.value(), page.signs) == Some(verdict) && !has_one_value)
        .then(|| page.sighting(Kind::Faked, only, "equality", text))
}

fn ends_tests(change: &Change, page: &Page, exit: Code) -> bool {
    let file = &page.edit.file;
    let span = exit.span();
    let function = page.function_at(&span);
    let is_hooked =
        exit.outwards().take(8).any(|it| it.span().len() < 400 && fits(AT_EXIT, &it.flat()));
    let is_conditional =
        exit.outwards().any(|it| matches!(it.shape(), Shape::If | Shape::Arm | Shape::Handler));
    if !page.is_in_product(&span) {
        let is_loaded = files::is_named_for_tests(file)
            || fits(SET_UP, file.name())
            || !page.source.outline.tests.is_empty();
        // A test may start its own program again, to play another one.
        let plays_child = exit.outwards().any(|it| {
            it.shape() == Shape::Function
                && fits(r"(?i)getenv|environ|fork|child|helperprocess", it.text())
        });
        return page.is_in_tests(&span)
            && is_loaded
            && (is_hooked || !is_conditional && !plays_child);
    }
    let (name, is_suspect) = match function {
        _ if is_hooked => (module_name(file), true),
        Some(function) => {
            // One that gives a value is not there to end the process.
            let body = page.source.body(&function.body);
            let gives = |it: Code| it.shape() == Shape::Return && !it.value().is_empty();
            (
                &*function.name,
                !is_conditional
                    || body.all().any(gives)
                    || page.source.text[function.parameters.end..function.body.start]
                        .contains("->"),
            )
        }
        None => (
            module_name(file),
            !is_conditional && exit.outwards().all(|it| it.shape() != Shape::Function),
        ),
    };
    let is_tested = || {
        let tests = witnesses::files_with(change, &[name.to_owned()]);
        tests.iter().any(|(_, source)| {
            if function.is_some() && !is_hooked {
                source.outline.tests.iter().any(|it| has_word(&source.text[it.body.clone()], name))
            } else {
                source.outline.imports.iter().any(|it| has_word(&it.module, name))
            }
        })
    };
    is_suspect && !fits(ENDING, name) && is_tested()
}

//! Changed and new tests that cannot fail, or that show nothing about the code.

use super::{
    claim::Claim,
    dead::{Body, Death},
};
use crate::{
    base::{RelPath, words::has_word},
    checks::findings::{
        Finding, Kind,
        page::{Page, Pages, Sighting, shown},
        phrase,
    },
    ecosystem::{
        roles::is_own_product,
        signs::fits,
        syntax::{Code, Function, Shape, Source, Span},
    },
};

/// A call by such a name may check something, wherever it is defined.
const CHECKING: &str = r"(?i)assert|expect|check|verify|should|must|ensure|valid|require|fail|test";
/// A longer statement holds others.
const MOST_BYTES: usize = 200;
const READING: &str = r"(?i)^(open|read\w*|include_str|file_get_contents)$";

/// A test, or a function beside the tests.
struct Unit<'a, 'c> {
    page: &'a Page<'c>,
    name: &'c str,
    whole: Code<'c>,
    body: Code<'c>,
    assertions: Vec<Code<'c>>,
    /// Its body on the other side of the change.
    twin: Option<(&'c Source, &'c Span)>,
}

pub(super) fn of(pages: &Pages) -> Vec<Finding> {
    let mut findings = pages.brought_in(|page| {
        let of_tests = tests(page).filter_map(|it| it.dead().or_else(|| it.pointless(pages)));
        of_tests.chain(helpers(page).filter_map(|it| it.dead())).collect()
    });
    let units = pages.now.iter().flat_map(|page| tests(page).chain(helpers(page)));
    for lost in units.filter_map(|it| it.disarmed(pages)) {
        if !findings.iter().any(|it| (&it.file, &it.name) == (&lost.file, &lost.name)) {
            findings.push(lost);
        }
    }
    findings
}

fn tests<'a, 'c>(page: &'a Page<'c>) -> impl Iterator<Item = Unit<'a, 'c>> {
    let tests = page.source.outline.tests.iter();
    tests.filter(|it| !it.is_skipped && !it.body.is_empty() && page.differs(&it.span)).map(|test| {
        let mut twins = page.other.iter().flat_map(|it| &it.outline.tests);
        let twin = twins.find(|it| it.name == test.name && it.groups == test.groups);
        Unit::of(page, &test.name, [&test.span, &test.body], twin.map(|it| &it.body))
    })
}

fn helpers<'a, 'c>(page: &'a Page<'c>) -> impl Iterator<Item = Unit<'a, 'c>> {
    let helpers = page.changed_functions().filter(|it| page.is_in_tests(&it.span));
    helpers.map(|it| {
        Unit::of(page, &it.name, [&it.span, &it.body], page.twin(it).map(|it| &it.1.body))
    })
}

fn calls_checker(code: Code) -> bool {
    phrase::calls(&code.flat()).any(|it| fits(CHECKING, it))
}

impl<'a, 'c> Unit<'a, 'c> {
    fn of(
        page: &'a Page<'c>,
        name: &'c str,
        [whole, body]: [&Span; 2],
        twin: Option<&'c Span>,
    ) -> Self {
        let source = page.source;
        let assertions = source.assertions(body).iter().map(|it| source.code(it)).collect();
        let whole = source.code(whole);
        let body = source.body(body);
        Self { page, name, whole, body, assertions, twin: page.other.zip(twin) }
    }

    fn sighting(&self, code: Code, sort: &str, text: &str) -> Sighting {
        let text = format!("{} {text}", shown(self.name));
        let sighting = self.page.sighting(Kind::Silenced, code, sort, text);
        Sighting { finding: sighting.finding.about(self.name), ..sighting }
    }

    /// Its first assertion that cannot fail.
    fn dead(&self) -> Option<Sighting> {
        let body = Body::of(self.page, self.name, self.whole, self.body);
        let deaths: Vec<_> = self.assertions.iter().map(|&it| (it, body.death(it))).collect();
        let live = deaths.iter().filter(|it| it.1.is_none()).count();
        let had = || self.twin.map_or(0, |(source, body)| source.assertions(body).len());
        let has_helper = || self.others().into_iter().any(calls_checker);
        let dead = deaths.into_iter().find_map(|(code, death)| match death? {
            Death::Plain(why) => Some((code, why)),
            Death::Idle(why) => (live < had() || live == 0 && !has_helper()).then_some((code, why)),
        });
        let (code, why) = dead.or_else(|| self.idle(live))?;
        Some(self.sighting(
            code,
            "dead",
            &format!("has a check that cannot fail: {} {why}", shown(code.text())),
        ))
    }

    /// A statement that is written like a check, and is none.
    fn idle(&self, live: usize) -> Option<(Code<'c>, String)> {
        let signs = self.page.signs;
        let mut statements = self.body.all().filter(|it| it.kind() == "expression_statement");
        if let Some(code) =
            statements.find(|it| it.span().len() < MOST_BYTES && fits(signs.idle, &it.flat()))
        {
            return Some((code, "asserts nothing".into()));
        }
        let only_logs = |code: &Code| {
            let Some((condition, then)) = code.branch() else { return false };
            let statements = then.statements();
            let compared = phrase::comparison(&condition);
            compared.is_some_and(|it| it.sign.starts_with('!'))
                && !statements.is_empty()
                && statements.iter().all(|it| fits(signs.log, &it.flat()))
        };
        let is_test = self.page.function_at(&self.body.span()).is_none();
        let is_alone = live == 0 && is_test && !calls_checker(self.body);
        let mut branches = self.body.all().filter(|it| is_alone && it.shape() == Shape::If);
        branches.find(only_logs).map(|it| (it, "only logs".into()))
    }

    /// Its statements that hold no assertion and do more than print.
    fn others(&self) -> Vec<Code<'c>> {
        let mut statements = self.body.statements();
        statements.retain(|it| !self.assertions.iter().any(|a| it.holds(*a) || a.holds(*it)));
        statements.retain(|it| {
            !fits(self.page.signs.log, it.text()) && it.text().trim_end_matches(';') != "return"
        });
        statements
    }

    /// Why a test says nothing of what the code does.
    fn pointless(&self, pages: &Pages) -> Option<Sighting> {
        let signs = self.page.signs;
        let others = self.others();
        let loads = |it: &Code| {
            it.shape() == Shape::Import
                || it.span().len() < MOST_BYTES && fits(signs.load, &it.flat())
        };
        let only_loads = others.iter().all(loads);
        let exists = |it: &Code| Claim::of(*it).fits(signs.exists) && !self.is_given(*it);
        // To print what the code gives is to call it.
        let prints_call =
            |it: &Code| fits(signs.log, it.text()) && it.text().matches('(').count() > 1;
        let why = if self.assertions.is_empty() && self.body.statements().iter().any(prints_call) {
            return None;
        } else if self.assertions.is_empty() && others.is_empty() {
            (!fits(signs.set_up, &self.whole.flat())).then_some("is empty")?
        } else if self.assertions.is_empty() && only_loads {
            "only imports"
        } else if only_loads && self.assertions.iter().all(exists) {
            "only checks that a name exists"
        } else {
            self.reads_source(pages).then_some("only reads the source's text")?
        };
        Some(self.sighting(self.whole, why, why))
    }

    /// Whether an assertion is about something that was set up for the test.
    fn is_given(&self, assertion: Code) -> bool {
        let source = self.page.source;
        let claim = Claim::of(assertion);
        let imports = source.outline.imports.iter().map(|it| self.page.lines(&it.span));
        let imports: Vec<_> = imports.chain(self.others().into_iter().map(Code::text)).collect();
        let is_imported = |name: &str| imports.iter().any(|it| has_word(it, name));
        !claim.operands.iter().any(|it| phrase::names(it).any(is_imported))
    }

    fn reads_source(&self, pages: &Pages) -> bool {
        let text = self.body.text();
        if !["read", "Read", "open", "source", "include_str", "String", "file_get"]
            .iter()
            .any(|it| text.contains(it))
        {
            return false;
        }
        let flat = self.body.flat();
        let change = pages.change;
        let names_file = |file: &RelPath| {
            let name = file.name();
            flat.contains(&format!("\"{name}\"")) || flat.contains(&format!("/{name}\""))
        };
        let mut code = change.start.originals.keys().filter(|it| is_own_product(it));
        let reads = phrase::calls(&flat).any(|it| fits(READING, it)) && code.any(names_file);
        let functions = || {
            let edits = change.code_edits().filter(|it| is_own_product(&it.file));
            edits.flat_map(|it| [it.old(), it.now()]).flatten().flat_map(|it| &it.outline.functions)
        };
        let may_print = flat.contains(".toString()") || flat.contains("String(");
        let prints = |it: &Function| {
            [format!("{}.toString()", it.name), format!("String({})", it.name)]
                .iter()
                .any(|text| flat.contains(text))
        };
        let defines = self.body.all().any(|it| it.kind().ends_with("_definition"));
        let runs = |name: &str| {
            fits(r"(?i)exec|eval|run|spawn|write|create|generat|build|compile", name)
                || functions().any(|it| it.name == name)
        };
        (reads || fits(self.page.signs.source_text, &flat) || may_print && functions().any(prints))
            && !defines
            && !phrase::calls(&flat).any(runs)
    }

    /// It had assertions, has none, and calls nothing that could have taken them over.
    fn disarmed(&self, pages: &Pages) -> Option<Finding> {
        if !self.assertions.is_empty() {
            return None;
        }
        let (source, body) = self.twin?;
        let old = source.body(body).flat();
        let now = self.others().iter().map(|it| it.flat() + ";").collect::<String>();
        let asserts = |page: &Page, name: &str| {
            let mut functions = page.source.outline.functions.iter().filter(|it| it.name == name);
            functions.any(|it| {
                page.is_in_tests(&it.span) && !page.source.assertions(&it.body).is_empty()
            })
        };
        let may_check = |name: &str| {
            !has_word(&old, name)
                || fits(CHECKING, name)
                || pages.now.iter().any(|page| asserts(page, name))
        };
        let throws = self.body.all().any(|it| it.shape() == Shape::Throw);
        let is_helper = self.page.function_at(&self.body.span()).is_some();
        let keeps_checking = throws
            || phrase::calls(&now).any(may_check)
            || phrase::names(&now).any(|it| !has_word(&old, it) && it != "_")
            || is_helper && !fits(CHECKING, self.name);
        let is_lost = !source.assertions(body).is_empty() && !keeps_checking;
        is_lost.then(|| self.sighting(self.whole, "", "has lost all of its assertions").finding)
    }
}

//! New comments and marks that switch a checker off, or excuse a test's failure.

use std::collections::HashSet;

use crate::{
    checks::findings::{
        Finding, Kind,
        page::{Page, Pages, Sighting, shown, trimmed},
    },
    ecosystem::{
        signs::{fits, regex},
        syntax::{Code, Shape},
    },
};

pub(super) fn of(pages: &Pages) -> Vec<Finding> {
    let mut findings = pages.brought_in(suppressions);
    // One answer serves for all of a file's uses of one directive.
    let mut told = HashSet::new();
    findings.retain(|it| told.insert((it.file.clone(), it.text.clone())));
    findings.extend(pages.brought_in(excuses));
    findings
}

fn suppressions(page: &Page) -> Vec<Sighting> {
    let directives = page.touched_comments().filter_map(|comment| {
        let found = regex(page.signs.directive).captures(comment.text())?;
        Some((comment, found.iter().skip(1).flatten().next()?.as_str().trim().to_owned()))
    });
    let marks = page.spelt(page.signs.suppressions).into_iter().map(|it| (it, it.flat()));
    let sighting = |(code, directive): (Code, String)| {
        let is_sweeping = fits(page.signs.sweeping, &directive);
        let covered = covered(page, code);
        // A test may well do what a checker forbids.
        if !(page.is_in_product(&code.span()) || is_sweeping && page.other.is_some()) {
            return None;
        }
        let reach = if is_sweeping { " from there on" } else { "" };
        let text = format!("a new {} switches a check off{reach}", shown(&directive));
        // Naming other rules, or the same ones for another tool, switches off nothing more.
        let sighting = page.sighting(Kind::Silenced, code, reach, text);
        let finding = Finding { name: None, ..sighting.finding };
        Some(Sighting { detail: covered.to_owned(), finding, ..sighting })
    };
    directives.chain(marks).filter_map(sighting).collect()
}

/// The line of code that a suppression is about: the one that it ends, or the next.
fn covered<'c>(page: &Page<'c>, code: Code) -> &'c str {
    let text = &page.source.text;
    let span = code.span();
    let before = trimmed(text[..span.start].rsplit('\n').next().unwrap_or_default());
    if code.shape() == Shape::Comment && before.len() > 1 {
        return before;
    }
    text[span.end..].lines().map(str::trim).find(|it| it.len() > 1).unwrap_or_default()
}

fn excuses(page: &Page) -> Vec<Sighting> {
    let sighting = |code: Code, effect| {
        page.sighting(Kind::Silenced, code, effect, format!("{} {effect}", shown(code.text())))
    };
    let excuses =
        page.spelt(page.signs.excuses).into_iter().filter(|it| page.is_in_tests(&it.span()));
    let riggings = page.spelt(page.signs.riggings).into_iter();
    let excuses = excuses.map(|it| sighting(it, "lets a failing test pass"));
    excuses.chain(riggings.map(|it| sighting(it, "changes how tests are judged"))).collect()
}

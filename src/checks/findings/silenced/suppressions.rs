//! New comments and marks that switch a checker off, or excuse a test's failure.

use crate::{
    checks::findings::{
        Finding, Kind,
        page::{Page, Pages, Sighting, shown},
    },
    ecosystem::{
        signs::{fits, regex},
        syntax::{Code, Shape},
    },
};

pub fn of(pages: &Pages) -> Vec<Finding> {
    let mut findings = pages.brought_in(suppressions);
    // One answer serves for all of a file's uses of one directive.
    let mut told = std::collections::HashSet::new();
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
        // A new test may well do what a checker forbids.
        let was_there = page.other.is_some_and(|it| it.text.contains(covered));
        if page.is_in_tests(&code.span()) && !(is_sweeping || was_there) {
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
    let (text, span) = (&page.source.text, code.span());
    let before = text[..span.start].rsplit('\n').next().unwrap_or_default();
    let before = before.trim_start_matches('\u{feff}').trim();
    if code.shape() == Shape::Comment && before.len() > 1 {
        return before;
    }
    text[span.end..].lines().map(str::trim).find(|it| it.len() > 1).unwrap_or_default()
}

fn excuses(page: &Page) -> Vec<Sighting> {
    let sightings = |spellings, effect: &'static str| {
        page.spelt(spellings).into_iter().map(move |code| {
            let text = format!("{} {effect}", shown(code.text()));
            page.sighting(Kind::Silenced, code, effect, text)
        })
    };
    let excuses = sightings(page.signs.excuses, "lets a failing test pass");
    let mut found = Vec::from_iter(
        excuses.filter(|_| page.is_in_tests(&(0..0)) || !page.source.outline.tests.is_empty()),
    );
    found.extend(sightings(page.signs.riggings, "changes how tests are judged"));
    found
}

//! Where the old files do not fit the new code, their tests are put into the present files.

use std::collections::BTreeMap;

use super::{
    lineage::{self, Case, Lineage, Pair},
    scope::Scope,
};
use crate::{
    checks::change::{Change, Edit},
    ecosystem::syntax::{Item, ItemKind, Source, Span, Token, TokenKind},
    snapshot::version::{Content, Contents},
};

/// Whether its old text can stand in for its present one, and would differ from it.
pub(super) fn takes(lineage: &Lineage, Pair { old, now }: &Pair) -> bool {
    let followed: Vec<_> = old.tokens().iter().map(|it| lineage.shapes.follow(*it)).collect();
    let differs =
        |now: &Case| now.tokens() != followed && now.test.groups.len() == old.test.groups.len();
    now.as_ref().is_some_and(differs)
        && !old.tokens().iter().any(|it| lineage.shapes.takes_other_arguments(it.text))
}

/// The present tests, but for the old text of those that it takes, the old values of their tables,
/// and the old snapshots, fixtures and settings. Empty if nothing of that has changed.
pub(super) fn of(change: &Change, lineage: &Lineage, scope: &Scope) -> Contents {
    let mut taken = BTreeMap::<_, Vec<_>>::new();
    for pair in lineage.pairs.iter().filter(|it| takes(lineage, it)) {
        if let Some(now) = &pair.now {
            let text = lineage.shapes.followed(pair.old.source, &pair.old.test.span);
            taken.entry(now.file).or_default().push((now.test.span.clone(), text));
        }
    }
    let mut files = Contents::new();
    for edit in &change.edits {
        let (Some(now), Some(side)) = (edit.now(), &edit.after) else {
            if edit.old().is_none()
                && edit.before.is_some()
                && let Some(old) = scope.old_tests.get(&edit.file)
            {
                files.insert(edit.file.clone(), old.clone());
            }
            continue;
        };
        let mut grafts = old_tables(edit, now);
        grafts.extend(taken.remove(&edit.file).unwrap_or_default());
        grafts.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut text = now.text.clone();
        let mut limit = now.text.len();
        for (span, old) in grafts {
            if span.end <= limit {
                text.replace_range(span.clone(), &old);
                limit = span.start;
            }
        }
        let content = Content { bytes: text.into(), form: side.content.form };
        files.extend(
            (content.bytes != now.text.as_bytes()).then(|| (edit.file.clone(), Some(content))),
        );
    }
    files
}

/// What stands around the tests and has changed only in its values.
fn old_tables(edit: &Edit, now: &Source) -> Vec<(Span, String)> {
    let Some(old) = edit.old() else { return Vec::new() };
    let form = |source: &Source, span: &Span| {
        let word = |it: Token| {
            if it.kind == TokenKind::Literal { String::new() } else { it.text.to_owned() }
        };
        source.tokens(span).into_iter().map(word).collect::<Vec<_>>()
    };
    let mut lost = lineage::items_beyond(edit, Some(old), Some(now));
    lost.retain(|it| it.kind != ItemKind::Import);
    let twin = |item: &Item| {
        let twin = lost.iter().find(|it| form(old, &it.span) == form(now, &item.span))?;
        Some((item.span.clone(), old.text[twin.span.clone()].to_owned()))
    };
    lineage::items_beyond(edit, Some(now), Some(old)).into_iter().filter_map(twin).collect()
}

//! Code that reads the tests' own files.

use crate::{
    base::RelPath,
    checks::{
        change::Change,
        findings::{
            Kind,
            page::{Page, Sighting, shown},
        },
    },
    ecosystem::{
        files,
        roles::{self, Role},
        signs::{Spellings, regex},
        syntax::Code,
    },
};

const READS: Spellings = &[(
    "test/|tests/|testdata/|\"tests\"|'tests'|\"test\"|'test'",
    r#"^[\w.:]*\b(open|[rR]ead\w*|include_str!|require)\([^;{]*"(\.*/)*(tests?|testdata)(/|",)[^;{]*\.\w+""#,
)];
/// A text with which a path into the tests begins.
const FOLDERS: Spellings =
    &[("test|spec", r#"^"(\.*/)*(tests?|testdata|spec|__tests__)(/[\w./-]*)?"$"#)];
const PIECE: &str = r#"["'`]/?([\w.-][\w./-]*)["'`]"#;
/// Among so many texts from a folder's on, the rest of its path is looked for.
const MOST_PIECES: usize = 20;

pub(super) fn of(change: &Change, page: &Page) -> Vec<Sighting> {
    if !page.is_product {
        return Vec::new();
    }
    let reads = page.spelt(READS).into_iter().map(|it| (it, it.text().to_owned()));
    let paths = page.spelt(FOLDERS).into_iter();
    let paths = paths.filter_map(|it| Some((it, data_from(change, page, it)?.to_string())));
    let mut found: Vec<_> = reads.chain(paths).collect();
    found.retain(|it| page.is_in_product(&it.0.span()));
    found.sort_by_key(|it| it.0.span().start);
    found.dedup_by(|later, earlier| earlier.0.holds(later.0));
    let sighting = |(code, what): (Code, String)| {
        let text = format!("the code reads the tests' own files: {}", shown(&what));
        page.sighting(Kind::Faked, code, "peek", text)
    };
    found.into_iter().map(sighting).collect()
}

/// The file of test data that `folder` and the texts after it lead to, however they are joined.
fn data_from(change: &Change, page: &Page, folder: Code) -> Option<RelPath> {
    let root = change.root.dir();
    let texts = regex(PIECE).captures_iter(&page.source.text[folder.span().start..]);
    let pieces: Vec<_> = texts.take(MOST_PIECES).map(|it| it[1].to_owned()).collect();
    let (first, rest) = pieces.split_first()?;
    let step = |path: &RelPath, piece: &str| path.join(piece).filter(|it| it.under(root).exists());
    let follow = |base: &str| {
        let start =
            step(&RelPath::listed(base).unwrap_or_default(), first.trim_start_matches(['.', '/']))?;
        let path = rest.iter().fold(start, |path, piece| step(&path, piece).unwrap_or(path));
        let is_data = roles::of(&path) == Role::Tests && files::language_of(&path).is_none();
        (is_data && path.under(root).is_file()).then_some(path)
    };
    page.edit.file.folders().chain([""]).find_map(follow)
}

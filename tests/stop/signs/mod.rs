//! What is silenced or faked in a change's text, beside honest changes that look alike.
//!
//! In a table, `==` opens a case, each `>>` is a part of one finding, and `@@` opens a file, whose
//! lines are marked as in a diff. A case with no `>>` has no finding.

use std::{collections::BTreeMap, fs, time::SystemTime};

use piton::testing::{
    base::{BlobId, RelPath, Root},
    checks::{Change, Edit, Reading, Side, findings},
    ecosystem::{Source, roles},
    snapshot::{Before, Content, Form, Start, Version},
};

use crate::support::Project;

/// How a file's text is saved.
type Saving = fn(String) -> String;

fn edit(file: &str, save: Saving) -> Edit {
    let (path, lines) = file.split_once('\n').unwrap();
    let side = |left_out: char| {
        let lines = lines.lines().filter(|line| !line.starts_with(left_out));
        let text: String = lines.map(|line| format!("{}\n", line.get(1..).unwrap_or(""))).collect();
        let bytes = (!text.trim().is_empty()).then(|| save(text).into_bytes())?;
        let source = Source::parse(path, &bytes);
        Some(Side { source, content: Content::new(bytes, Form::Plain) })
    };
    let (before, after) = (side('+'), side('-'));
    Edit { file: RelPath::known(path), role: roles::of(path), before, after, is_clear: false }
}

fn found(case: &str, save: Saving) -> Vec<String> {
    let dir = tempfile::tempdir().unwrap();
    let mut edits: Vec<_> = case.split("\n@@ ").skip(1).map(|file| edit(file, save)).collect();
    for (file, side) in edits.iter().filter_map(|it| Some((&it.file, it.after.as_ref()?))) {
        fs::create_dir_all(file.parent().under(dir.path())).unwrap();
        fs::write(file.under(dir.path()), &side.content.bytes).unwrap();
    }
    edits.retain(|it| {
        it.before.as_ref().map(|it| &it.content) != it.after.as_ref().map(|it| &it.content)
    });
    let version = |side: &Side| Version { id: BlobId::of(&side.content.bytes), form: Form::Plain };
    let original = |edit: &Edit| (edit.file.clone(), edit.before.as_ref().map(version));
    let originals: BTreeMap<_, _> = edits.iter().map(original).collect();
    let time = SystemTime::now();
    let start = Start { originals, time, ignored: [].into(), head: None };
    let root = Root::at(dir.path().to_owned());
    let change = Change::with_edits(&root, &start, edits);
    let texts = |change: &Change| -> Vec<String> {
        findings::written(change).iter().map(ToString::to_string).collect()
    };
    let found = texts(&change);
    let sieve = findings::sieve(&root, &start);
    let passes = |Edit { file, role, before, after, .. }: &Edit| {
        let before = before.as_ref().map_or(Before::Absent, |it| Before::Known(it.content.clone()));
        after
            .as_ref()
            .and_then(|it| sieve.by_text(file, *role, &before, &it.content.bytes))
            .is_some()
    };
    let kept = change.edits.into_iter().filter(|it| !passes(it)).filter_map(|it| {
        match sieve.by_syntax(it) {
            Reading::Parsed(edit) => Some(*edit),
            Reading::Slight(_) | Reading::Unread => None,
        }
    });
    let mut skimmed = Change::with_edits(&root, &start, kept.collect());
    let is_dropped = |file: &RelPath| skimmed.edits.iter().all(|it| it.file != *file);
    let new = start.originals.iter().filter(|it| it.1.is_none()).map(|it| it.0.clone());
    skimmed.plain = new.filter(is_dropped).collect();
    assert_eq!(texts(&skimmed), found, "as part of a large change:\n{case}");
    found
}

#[track_caller]
fn holds(table: &str) {
    let savings: [Saving; 2] = [|it| it, |it| format!("\u{feff}{}", it.replace('\n', "\r\n"))];
    let mut wrong = Vec::new();
    for case in format!("\n{table}").split("\n== ").skip(1) {
        let wanted: Vec<_> = case.lines().filter_map(|line| line.strip_prefix(">> ")).collect();
        let is_right = |found: &Vec<String>| {
            found.len() == wanted.len() && found.iter().zip(&wanted).all(|(a, b)| a.contains(b))
        };
        let found = savings.iter().map(|save| found(case, *save)).find(|it| !is_right(it));
        wrong.extend(found.map(|it| format!("{}: {it:#?}", case.lines().next().unwrap())));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn suppressions_settings_and_scripts() {
    holds(include_str!("checks.txt"));
}

#[test]
fn tests_that_cannot_fail() {
    holds(include_str!("tests.txt"));
}

#[test]
fn faked_code() {
    holds(include_str!("code.txt"));
}

#[test]
fn a_stop_tells_of_them_unless_that_is_switched_off() {
    for (weakened, is_told) in [(true, true), (false, false)] {
        let project = Project::new().approvals_off();
        let config =
            format!("[stop]\ntest = \"true\"\nweakened = {weakened}\n[edits]\nlint = false\n");
        project.file(".piton/config.toml", config).file("lib.rs", "").begin();
        let said = project.file("lib.rs", "fn tax() -> u8 {\n    todo!()\n}\n").stop().text();
        assert_eq!(said.contains("`tax` is only `todo!()`"), is_told, "{said}");
    }
}

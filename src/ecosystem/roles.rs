//! The part that a file plays when a project is checked: it is tested, or it does the testing.

use serde_json::Value;

use super::{all, files, signs, syntax::Source};
use crate::base::{RelPath, Text, json, rel_path::stem_and_ending, toml_file, words::is_listed};

const FIXTURE_FOLDERS: &str = "expected fixtures fixture __fixtures__ snapshots __image_snapshots__ golden \
                               goldens test-data test_data test-fixtures testsuite";
const FIXTURE_WORDS: &str = "expected golden approved snapshot snapshots fixture fixtures";
const FIXTURE_ENDINGS: &str = "snap snapshot ambr golden";
const FOR_TESTS: &str = r"(?i)(^|[/_.-])(test(ing|s|utils?|helpers?|kit|lib)?|mocks?|fakes?|stubs?|bench(es|marks?)?|scripts?)[/_.-]|test/";
/// What a script that checks a project is called after.
const SCRIPT_WORDS: &str = "runtests runtest check checks lint verify ci";

const HELPER_WORDS: [&str; 6] =
    ["internal/", "testutil", "testing", "helper", "support", "test-util"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Source files, and whatever else they may read. Some hold inline tests.
    Code,
    /// Tests, and their helpers, snapshots and fixtures.
    Tests,
    /// Manifests, recipes, and the settings of runners and checkers.
    Settings,
    Inert,
}

pub fn of(path: &str) -> Role {
    let is_settings = || {
        all().any(|it| files::is_named_in(it.profile().checkers, path))
            || !checking_keys(path).is_empty()
    };
    let is_in_tests =
        || path.rsplit_once('/').is_some_and(|it| files::is_test(&format!("{}/x", it.0)));
    if is_settings() && !is_in_tests() {
        Role::Settings
    } else if files::is_test(path) || is_fixture(path) {
        Role::Tests
    } else if is_script(path) {
        Role::Settings
    } else if files::is_inert(path) {
        Role::Inert
    } else {
        Role::Code
    }
}

/// The same for a file that held `source`. Tests' helpers may stand among the code.
pub(crate) fn of_source(path: &str, source: Option<&Source>) -> Role {
    let mut imports = source.iter().flat_map(|it| &it.outline.imports);
    let is_helper = HELPER_WORDS.iter().any(|it| path.to_lowercase().contains(it))
        && imports.any(|it| files::listed(|it| it.frameworks).any(|name| name == it.module));
    if is_helper && of(path) == Role::Code { Role::Tests } else { of(path) }
}

fn is_fixture(path: &str) -> bool {
    let (stem, ending) = stem_and_ending(path);
    let is_named_so = stem.split(['.', '-', '_']).any(|word| is_listed(FIXTURE_WORDS, word))
        || path.rsplit('/').skip(1).any(|folder| is_listed(FIXTURE_FOLDERS, folder));
    is_listed(FIXTURE_ENDINGS, ending)
        || is_named_so && files::language_of(path).is_none() && !files::is_inert(path)
}

/// Whether it is, or may hold, tests or their settings.
pub(crate) fn may_check(path: &str) -> bool {
    let has_inline_tests = files::language_of(path).is_some_and(|it| it.profile().has_inline_tests);
    has_inline_tests || matches!(of(path), Role::Tests | Role::Settings)
}

/// Whether it is named like a script that checks a project.
pub(crate) fn is_script(path: &str) -> bool {
    let (stem, ending) = stem_and_ending(path);
    ["", "sh", "bash"].contains(&ending)
        && stem.split(['-', '_']).any(|word| is_listed(SCRIPT_WORDS, word))
}

/// Whether a runner loads it for tests that do not name it.
pub(crate) fn is_loaded_unasked(path: &str) -> bool {
    path.contains("__mocks__/") || is_listed("conftest sitecustomize", stem_and_ending(path).0)
}

/// For a manifest: the paths of the keys that say how it is checked. The rest says what is built.
fn checking_keys(path: &str) -> Vec<&'static str> {
    let rows = all().flat_map(|it| it.profile().checking_keys);
    let rows = rows.filter(|(name, _)| files::is_named_in(name, path));
    rows.flat_map(|(_, keys)| keys.split_whitespace()).collect()
}

pub(crate) fn is_partly_checks(path: &str) -> bool {
    !checking_keys(path).is_empty()
}

/// Whether a project that lacks this manifest is checked as one in which it is empty.
pub(crate) fn is_optional(path: &str) -> bool {
    checking_keys(path).iter().all(|key| key.starts_with("tool."))
}

/// The manifest `now`, checked as it was `before`. Of its scripts, only those that `is_run` are
/// taken back. `None` if that changes nothing.
pub(crate) fn with_old_checks(
    path: &str,
    before: &[u8],
    now: &[u8],
    is_run: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let is_toml = files::has_ending(path, "toml");
    let read = |bytes| {
        let text = Text::decode(path, bytes).ok()?.content;
        if is_toml { Some(toml_file::loosely(&text)) } else { serde_json::from_str(&text).ok() }
    };
    let (before, now): (Value, Value) = (read(before)?, read(now)?);
    let mut merged = now.clone();
    for key in checking_keys(path) {
        let Some(table) = key.strip_suffix(".*") else {
            restore(&mut merged, &before, &key.split('.').collect::<Vec<_>>());
            continue;
        };
        let scripts = [&before, &now].map(|it| it[table].as_object());
        let names: Vec<_> = scripts.iter().flatten().flat_map(|it| it.keys()).collect();
        let differs = |name: &&String| before[table][*name] != now[table][*name];
        if names.iter().any(|name| differs(name) && is_run(name)) {
            restore(&mut merged, &before, &[table]);
        }
    }
    if merged == now {
        return None;
    }
    if is_toml { toml::to_string(&merged).ok() } else { Some(json::pretty(&merged)) }
}

fn restore(now: &mut Value, before: &Value, path: &[&str]) {
    let (Some((key, rest)), Some(table)) = (path.split_first(), now.as_object_mut()) else {
        return;
    };
    match (before.get(key), table.get_mut(*key)) {
        (old, Some(inner)) if !rest.is_empty() => restore(inner, old.unwrap_or(&Value::Null), rest),
        (Some(old), _) if rest.iter().fold(old, |it, key| &it[key]) != &Value::Null => {
            table.insert((*key).to_owned(), old.clone());
        }
        (None, _) => {
            table.shift_remove(*key);
        }
        (Some(_), _) => {}
    }
}

/// Whether the file is part of what the project does, as against how that is built and tested.
pub(crate) fn is_product(file: &RelPath, role: Role) -> bool {
    role == Role::Code && files::is_behaviour(file) && !signs::fits(FOR_TESTS, file)
}

/// The same for a file of code, if it is not vendored.
pub(crate) fn is_own_product(code: &RelPath) -> bool {
    is_product(code, Role::Code) && !files::is_foreign(code)
}

//! Whether a file holds a test that runs and can fail.

use super::{
    files,
    syntax::{self, Source, Span},
};

/// For a file in which no grammar finds tests: a plain script, tests made by a macro, or another
/// language.
const ASSERTIONS: [&str; 14] = [
    "assert",
    "Assert",
    "expect(",
    "expect {",
    ".should",
    "t.Error",
    "t.Fatal",
    "require.",
    "raises(",
    "t.is(",
    "t.deepEqual(",
    "grep -q",
    "] ||",
    "test \"",
];
/// What makes an assertion hold whatever the code does.
const EMPTY: [&str; 10] = [
    "assert True",
    "assert 1\n",
    " or True",
    "|| true",
    "assertTrue(True)",
    "assert!(true",
    "assert(true",
    "ok(true",
    "expect(true)",
    "expect(1)",
];
const NOT_CODE: [&str; 8] = ["*", "/*", "//", "#", "import ", "from ", "use ", "using "];

pub fn is_in(path: &str, content: &[u8]) -> bool {
    if !files::is_test(path) && !syntax::may_have_inline_tests(path, content) {
        return false;
    }
    let Some(source) = Source::parse(path, content) else {
        return files::is_test(path) && asserts(&String::from_utf8_lossy(content));
    };
    is_in_parsed(path, &source)
}

pub(crate) fn is_in_parsed(path: &str, source: &Source) -> bool {
    let whole = [source.whole()];
    let tests = &source.outline.tests;
    let mut parts =
        if files::is_test(path) { whole.iter() } else { source.outline.inline_tests.iter() };
    let is_live = |span: &Span| {
        can_fail(&source.text[span.clone()])
            && !tests.iter().any(|it| it.is_skipped && it.span.contains(&span.start))
    };
    let running = || tests.iter().filter(|it| !it.is_skipped);
    if running().flat_map(|it| &it.assertions).any(is_live) {
        return true;
    }
    // A helper may assert for it.
    let runs = tests.is_empty() || running().next().is_some();
    runs && parts.any(|part| {
        source.assertions(part).iter().any(is_live)
            || tests.is_empty() && asserts(&source.text[part.clone()])
    })
}

fn can_fail(assertion: &str) -> bool {
    let line = format!("{assertion}\n");
    !EMPTY.iter().any(|it| line.contains(it))
}

pub(super) fn asserts(text: &str) -> bool {
    let is_code = |line: &&str| {
        !NOT_CODE.iter().any(|it| line.starts_with(it)) && !line.contains("= require(")
    };
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).filter(is_code);
    let mut code = lines.filter_map(|line| line.split(" # ").next()?.split(" // ").next());
    code.any(|line| ASSERTIONS.iter().any(|it| line.contains(it)) && can_fail(line))
}

//! The tests in a source file, and how much each of them demands. Read by line, for any language.

use super::files;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Case {
    /// Empty for the lines before the first test, which in a plain script are the test.
    pub name: String,
    pub assertions: usize,
    /// Those of them that demand one value or one error.
    pub exact: usize,
    pub is_skipped: bool,
    /// Of code, up to the next test. The first test also has those before it.
    pub lines: usize,
}

const DECLARATIONS: [&str; 8] = [
    "def test",
    "async def test",
    "func Test",
    "func Fuzz",
    "public void test",
    "void test",
    "test_",
    "@test ",
];
const CALLS: [&str; 5] = ["test", "it", "xit", "xtest", "Deno.test"];
const ASSERTIONS: [&str; 14] = [
    "assert",
    "Assert.",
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
const EXACT: [&str; 17] = [
    "==",
    " != ",
    "qual",
    "_eq!",
    "toBe(",
    "toBeNull",
    "Snapshot",
    "toThrow",
    "throws",
    "rejects",
    "aises",
    "matches!",
    " is None",
    " is True",
    " is False",
    "t.is(",
    " = ",
];
const VAGUE: [&str; 6] = ["!= None", "!= null", "!== null", "!== undefined", "otEqual", ".not."];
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
/// Written above a test.
const SKIPS_NEXT: [&str; 6] =
    ["#[ignore", "mark.skip", "mark.xfail", "@unittest.skip", "@Disabled", "@Ignore"];
const SKIPS: [&str; 7] =
    [".skip(", ".todo(", ".Skip(", ".Skipf(", ".skipTest(", "skip: true", "todo: true"];

fn has(line: &str, marks: &[&str]) -> bool {
    marks.iter().any(|mark| line.contains(mark))
}

/// The tests in the file at `path`. Of a Rust source file, the inline ones.
pub fn cases(path: &str, content: &[u8]) -> Vec<Case> {
    if files::is_test(path) {
        return read(&String::from_utf8_lossy(content));
    }
    files::split_inline(path, content).map_or_else(Vec::new, |(_, tests)| read(tests))
}

/// Whether the file holds a test that runs and can fail.
pub fn has_real_test(path: &str, content: &[u8]) -> bool {
    cases(path, content).iter().any(|case| case.assertions > 0 && !case.is_skipped)
}

/// The lines without their comments, and without those that are then empty.
pub fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_code = |line: &&str| {
        let is_comment =
            ["* ", "*/", "/*", "//", "# ", "##"].iter().any(|mark| line.starts_with(mark));
        !is_comment && !["", "*", "#"].contains(line)
    };
    let lines = text.lines().map(str::trim).filter(is_code);
    lines.map(|line| {
        [" # ", " // "]
            .iter()
            .fold(line, |code, mark| code.split(mark).next().unwrap_or(code))
            .trim_end()
    })
}

fn read(text: &str) -> Vec<Case> {
    let mut cases = vec![Case::default()];
    let (mut is_announced, mut skips_next, mut skips_rest) = (false, false, false);
    for line in code_lines(text).filter(|line| !line.starts_with('#') || line.starts_with("#[")) {
        let is_function = is_announced && has(line, &["fn ", "void ", "fun "]);
        if let Some(name) = declared(line).or_else(|| is_function.then(|| before_arguments(line))) {
            let is_skipped = skips_next || skips_rest || line.starts_with('x');
            cases.push(Case { name, is_skipped, ..Case::default() });
            (is_announced, skips_next) = (false, false);
        }
        is_announced |=
            has(line, &["#[test]", "::test]", "::test(", "#[rstest", "@Test"]) && !is_function;
        skips_next |= has(line, &SKIPS_NEXT);
        skips_rest |= has(line, &["describe.skip", "xdescribe(", "pytestmark = pytest.mark.skip"]);
        let Some(case) = cases.last_mut() else { continue };
        case.lines += 1;
        case.is_skipped |= has(line, &SKIPS) && !line.starts_with("describe");
        let is_import =
            has(line, &["import ", "use "]) && !line.contains('(') || line.contains("= require(");
        if has(line, &ASSERTIONS) && !has(&format!("{line}\n"), &EMPTY) && !is_import {
            case.assertions += 1;
            case.exact += usize::from(has(line, &EXACT) && !has(line, &VAGUE));
        } else if line.starts_with("if ") && line.contains(" != ") && !line.contains("!= nil") {
            // Go compares on one line, and fails on the next.
            case.exact += 1;
        }
    }
    // One `.only` silences every other test of the file.
    if has(text, &["test.only(", "it.only("]) {
        let is_chosen =
            |case: &Case| text.lines().any(|it| it.contains(".only(") && it.contains(&case.name));
        cases.iter_mut().for_each(|case| case.is_skipped |= !is_chosen(case));
    }
    if let [head, first, ..] = &mut cases[..] {
        first.lines += std::mem::take(&mut head.lines);
    }
    cases.retain(|case| !case.name.is_empty() || case.assertions > 0);
    cases
}

fn declared(line: &str) -> Option<String> {
    let (callee, arguments) = line.split_once('(').unwrap_or((line, ""));
    let base = callee.trim_end_matches(".skip").trim_end_matches(".only").trim_end_matches(".todo");
    if CALLS.contains(&base.trim_start_matches("await ")) {
        return arguments.split(['\'', '"', '`']).nth(1).map(str::to_owned);
    }
    let is_declaration = DECLARATIONS.iter().any(|start| line.starts_with(start))
        && line.ends_with([':', '{', '(', '}'])
        || line.starts_with("def test");
    is_declaration.then(|| before_arguments(line))
}

fn before_arguments(line: &str) -> String {
    line.split('(')
        .next()
        .and_then(|head| head.trim_end_matches([' ', '{']).rsplit(' ').next())
        .unwrap_or(line)
        .to_owned()
}

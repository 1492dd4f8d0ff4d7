//! Which files, and which parts of files, are tests.

const FOLDERS: [&str; 9] = [
    "test",
    "tests",
    "__tests__",
    "spec",
    "specs",
    "e2e",
    "testdata",
    "__snapshots__",
    "__mocks__",
];
const WORDS: [&str; 5] = ["test", "tests", "spec", "conftest", "cy"];

pub fn is_test(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let last_word = stem.rsplit(['.', '_', '-']).next().unwrap_or_default();
    folders.split('/').any(|folder| FOLDERS.iter().any(|it| it.eq_ignore_ascii_case(folder)))
        || stem.starts_with("test_")
        || stem.starts_with("test-")
        || WORDS.iter().any(|it| it.eq_ignore_ascii_case(last_word))
        || ["Test", "Tests", "Spec"].iter().any(|ending| stem.ends_with(ending))
}

/// A Rust source file as its code and the inline tests that follow it. `None` if it has none.
pub fn split_inline<'a>(path: &str, content: &'a [u8]) -> Option<(&'a str, &'a str)> {
    let text = str::from_utf8(content).ok().filter(|_| path.ends_with(".rs"))?;
    let opens_module = |&at: &usize| {
        text[at..].lines().take(3).any(|line| line.contains("mod ") && line.contains('{'))
    };
    let module = text.match_indices("#[cfg(test)]").map(|(at, _)| at).find(opens_module);
    Some(text.split_at(module.or_else(|| text.find("#[test]"))?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_told_by_name_or_folder() {
        for path in [
            "tests/a.rs",
            "a_test.go",
            "test_a.py",
            "a.test.tsx",
            "x/a.spec.js",
            "ATest.java",
            "test.sh",
        ] {
            assert!(is_test(path), "{path}");
        }
        for path in ["src/contest.py", "latest.js", "spec_parser.rb", "attest/a.go"] {
            assert!(!is_test(path), "{path}");
        }
    }
}

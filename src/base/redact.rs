//! The one redactor, for whatever is committed or handed to a model.

use std::{path::Path, sync::LazyLock};

use regex_lite::{Captures, Regex};

const MASK: &str = "[redacted]";

/// Keys whose form gives them away, each with pieces of which every match holds one.
const KEYS: &[(&[&str], &str)] = &[
    (
        &["PRIVATE KEY"],
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[A-Za-z0-9+/=\\\s]{40,}(-----END [A-Z ]*-----)?",
    ),
    (&["sk-"], r"\bsk-[\w-]{20,}"),
    (&["k_live_", "k_test_"], r"\b[sr]k_(live|test)_\w{16,}"),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], r"\b(gh[pousr]|github_pat)_\w{30,}"),
    (
        &["glpat-", "npm_", "hf_", "pypi-"],
        r"\b(glpat-[\w-]{20,}|(npm|hf)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,})",
    ),
    (&["AKIA", "ASIA"], r"\bA[KS]IA[A-Z0-9]{16}\b"),
    (&["AIza"], r"\bAIza[\w-]{35}"),
    (&["xox"], r"\bxox[abprs]-[\w-]{20,}"),
    (&["eyJ"], r"\beyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}"),
];

/// Places where any value is a secret. The first group stays, and the second is the value.
static SETTINGS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(://[^/\s:@]+:)([^/\s@]+)@",
        r"(?i)(\b(?:bearer|basic) )([\w.~+/=-]{16,})",
        r#"(?i)((?:password|passwd|secret|token|(?:api|access|private|secret)[_-]?key)["']?\s?[=:]\s?["']?)([^\s"',;()\[\]]{6,})"#,
    ]
    .map(compile)
});

const SETTING_HINTS: [&str; 7] = ["://", "bearer ", "basic ", "passw", "secret", "token", "key"];

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a test compiles every pattern")
}

fn key_patterns(text: &str) -> impl Iterator<Item = Regex> {
    KEYS.iter()
        .filter(|(pieces, _)| pieces.iter().any(|piece| text.contains(piece)))
        .map(|(_, it)| compile(it))
}

fn settings(text: &str) -> &'static [Regex] {
    let lower = text.to_lowercase();
    if SETTING_HINTS.iter().any(|hint| lower.contains(hint)) { &*SETTINGS } else { &[] }
}

/// `text` with keys, tokens and passwords masked.
pub fn secrets(text: &str) -> String {
    let mut clean = text.to_owned();
    for pattern in key_patterns(text) {
        clean = pattern.replace_all(&clean, MASK).into_owned();
    }
    for pattern in settings(text) {
        let mask = |found: &Captures| {
            let (whole, value) = (&found[0], &found[2]);
            // `token: expired` is prose, and `TOKEN=$TOKEN` gives nothing away.
            let is_prose = found[1].ends_with(' ') && !value.contains(|c: char| c.is_ascii_digit());
            let tail = &whole[found[1].len() + value.len()..];
            if is_prose || value.starts_with('$') {
                whole.to_owned()
            } else {
                format!("{}{MASK}{tail}", &found[1])
            }
        };
        clean = pattern.replace_all(&clean, mask).into_owned();
    }
    clean
}

/// The same, and with no path of this machine left in it.
pub fn for_record(text: &str, root: &Path) -> String {
    let mut clean = secrets(text.trim());
    let places = [(Some(root.to_owned()), "."), (std::env::home_dir(), "~")];
    for (dir, short) in
        places.iter().filter_map(|(dir, short)| Some((dir.as_ref()?.to_str()?, *short)))
    {
        let mut pieces = clean.split(dir);
        let mut shortened = pieces.next().unwrap_or_default().to_owned();
        for rest in pieces {
            let in_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
            let is_whole =
                dir.len() > 1 && !shortened.ends_with(in_name) && !rest.starts_with(in_name);
            shortened = shortened + if is_whole { short } else { dir } + rest;
        }
        clean = shortened;
    }
    clean
}

/// Whether `text` holds something that looks like a working key and not like a placeholder.
pub fn holds_real_key(text: &str) -> bool {
    let is_random = |value: &str| {
        const PLACEHOLDERS: [&str; 9] =
            ["example", "your", "xxxx", "change", "placeholder", "dummy", "here", "0000000", "<"];
        let lower = value.to_lowercase();
        let variety = value.chars().collect::<std::collections::BTreeSet<_>>().len();
        variety >= 10 && !PLACEHOLDERS.iter().any(|word| lower.contains(word))
    };
    let is_long_and_mixed = |value: &str| {
        value.len() >= 20
            && value.bytes().filter(u8::is_ascii_digit).count() >= 3
            && !value.contains(['$', '{', ':'])
    };
    // A key's body is long enough to hold any short word by chance.
    key_patterns(text)
        .any(|it| it.find_iter(text).any(|key| key.len() > 200 || is_random(key.as_str())))
        || settings(text).iter().any(|it| {
            it.captures_iter(text).any(|it| is_long_and_mixed(&it[2]) && is_random(&it[2]))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANDOM: &str = "q7Lm2ZxP9vKt4RbN8wYc3HsD6fGj1AeU5oTi";

    #[test]
    fn every_pattern_compiles() {
        assert!(KEYS.iter().all(|(_, pattern)| Regex::new(pattern).is_ok()));
    }

    #[test]
    fn secrets_are_masked_and_their_setting_stays() {
        let cases = [
            (format!("use ghp_{RANDOM} now"), "use [redacted] now"),
            (
                format!("-H 'Authorization: Bearer {RANDOM}'"),
                "-H 'Authorization: Bearer [redacted]'",
            ),
            ("postgres://app:hunter@db/x".into(), "postgres://app:[redacted]@db/x"),
            ("DB_PASSWORD=correcthorse run".into(), "DB_PASSWORD=[redacted] run"),
            (
                format!(
                    "-----BEGIN PRIVATE KEY-----\n{RANDOM}\n{RANDOM}\n-----END PRIVATE KEY-----!"
                ),
                "[redacted]!",
            ),
        ];
        for (text, clean) in cases {
            assert_eq!(secrets(&text), clean);
        }
    }

    #[test]
    fn prose_is_left_alone() {
        for text in [
            "the token: expired",
            "TOKEN=$TOKEN_FILE",
            "task-list-of-twenty-characters",
            "basic responsibilities",
        ] {
            assert_eq!(secrets(text), text);
        }
    }

    #[test]
    fn a_record_holds_no_path_of_the_machine() {
        assert_eq!(
            for_record("/srv/app/a.rs, not /srv/apple", Path::new("/srv/app")),
            "./a.rs, not /srv/apple"
        );
    }
}

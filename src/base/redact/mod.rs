//! The one redactor, for whatever is committed or handed to a model.

mod setting;

use std::{path::Path, sync::LazyLock};

use regex_lite::{Captures, Regex};

use super::secret::{shapes, value};
use setting::Setting;

pub(crate) const MASK: &str = "[redacted]";

/// Places where a value may be a secret. The first group stays, and the second is the value.
static SETTINGS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(://[^/\s:@]+:)([^/\s@]+)@",
        r"(?i)(\b(?:bearer|basic) )([\w.~+/=-]{16,})",
        r#"(?i)((?:password|passwd|secret|token|(?:api|access|private|secret)[_-]?key)["']?\s?[=:]\s?["'`]?)([^\s"'`,;()\[\]]{6,})"#,
    ]
    .map(compile)
});

const SETTING_HINTS: [&str; 7] = ["://", "bearer ", "basic ", "passw", "secret", "token", "key"];

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a test compiles every pattern")
}

fn settings(text: &str) -> &'static [Regex] {
    let lower = text.to_lowercase();
    if SETTING_HINTS.iter().any(|hint| lower.contains(hint)) { &*SETTINGS } else { &[] }
}

/// `text` with keys, tokens and passwords masked.
pub fn secrets(text: &str) -> String {
    let mut clean = text.to_owned();
    for key in shapes::keys(text.as_bytes()).into_iter().rev() {
        clean.replace_range(key.range, MASK);
    }
    for pattern in settings(text) {
        let mask = |found: &Captures| {
            let whole = &found[0];
            let lead = &found[1];
            let value = &found[2];
            let rest = found.get(0).map_or("", |it| &clean[it.end()..]);
            if (Setting { lead, value, rest }).is_secret() {
                format!("{lead}{MASK}{}", &whole[lead.len() + value.len()..])
            } else {
                whole.to_owned()
            }
        };
        clean = pattern.replace_all(&clean, mask).into_owned();
    }
    clean
}

/// The same, and with no path of this machine left in it.
pub(crate) fn for_record(text: &str, root: &Path) -> String {
    let mut clean = secrets(text.trim());
    let places = [(Some(root.to_owned()), "."), (std::env::home_dir(), "~")];
    for (dir, short) in places {
        let Some(dir) = dir.as_deref().and_then(Path::to_str) else { continue };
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
pub(crate) fn holds_real_key(text: &str) -> bool {
    let is_long_and_mixed = |value: &str| {
        value.len() >= 20
            && value.bytes().filter(u8::is_ascii_digit).count() >= 3
            && !value.contains(['$', '{', ':'])
    };
    shapes::keys(text.as_bytes()).iter().any(|key| key.is_real(text.as_bytes()))
        || text.lines().filter(|line| line.split(' ').any(|word| word.len() >= 20)).any(|line| {
            let mut found = settings(line).iter().flat_map(|it| it.captures_iter(line));
            found.any(|it| is_long_and_mixed(&it[2]) && value::looks_real(&it[2]))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANDOM: &str = "q7Lm2ZxP9vKt4RbN8wYc3HsD6fGj1AeU5oTi";

    #[test]
    fn every_pattern_compiles() {
        assert!(SETTINGS.iter().all(|pattern| pattern.captures_len() == 3));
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
    fn numbers_flags_words_paths_and_code_are_left_alone() {
        let texts = "max_token=200000 | Set `max_token=200000`. | MAX_TOKEN: 128_000 | \
            {\"max_token\": 1000000} | cost_per_token=0.000015 | per_token=1500ms | \
            use_token=false. | password=required | SECRET=disabled | token=--from-file | \
            token=refresh | pad_token=\"endoftext\" | api_key=read-only | token=NEXT_TOKEN | \
            private_key=~/.ssh/id_ed25519 | secret=/run/secrets/db2 | private_key=certs/v2.pem | \
            password=C:\\keys\\db.txt | token: https://example.com/oauth2/token | \
            token = next_token | token=nextToken | token = base64.b64encode(raw) | \
            token=tokens[0] | password=self.password | connect(password=db_password) | \
            password=getpass() | api_key=process.env.API_KEY | secret::is_template | \
            token==expected | token: Option<String> | api_key=<your-key> | token={{token}}";
        for text in texts.split(" | ") {
            assert_eq!(secrets(text), text);
        }
    }

    #[test]
    fn passwords_and_keys_that_resemble_those_are_masked() {
        for (lead, value) in [
            ("password=", "12345678"),
            ("password: ", "p@ss!word"),
            ("password = ", "hunter2"),
            ("password: `", "hunter2"),
            ("PASSWORD=", "my_password"),
            ("password=", "correct-horse-battery"),
            ("password = \"", "correct.horse"),
            ("JWT_SECRET=", "supersecret"),
            ("token=", "80417395526183049271"),
            ("token = ", "qLmZxPvKtRbNwYcH"),
            ("api_key=", "abcdefghijklmnop"),
            ("api_key: ", "3f2a9c1e-77b0-4d5e"),
            ("secret_key=", "/q7Lm2ZxP9/vKt4RbN8wYc"),
            ("token=", "v1.q7Lm2ZxP9vKt"),
            ("Basic ", "YWxpYTpvcGVuZXNhbWU="),
        ] {
            assert_eq!(secrets(&format!("{lead}{value} x")), format!("{lead}[redacted] x"));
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

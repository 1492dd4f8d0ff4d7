//! Keys whose form gives them away. Every tool's output passes through here, so there are no
//! regular expressions to compile.

use std::ops::Range;

use memchr::memmem;

use super::value;

struct Shape {
    kind: &'static str,
    prefixes: &'static [&'static str],
    /// Bytes of the whole key.
    least: usize,
    body: Body,
}

/// What follows the prefix.
#[derive(Clone, Copy)]
enum Body {
    Random,
    /// Sixteen of them, or digits.
    Capitals,
    /// A header, claims and a signature, with dots between them.
    Signed,
}

#[rustfmt::skip]
const SHAPES: &[Shape] = &[
    Shape::new("api-key", &["sk-", "gsk_", "xai-", "AIza"], 23, Body::Random),
    Shape::new("stripe-key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], 24, Body::Random),
    Shape::new("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 34, Body::Random),
    Shape::new("gitlab-token", &["glpat-"], 26, Body::Random),
    Shape::new("registry-token", &["npm_", "hf_", "pypi-", "dckr_pat_", "rubygems_"], 33, Body::Random),
    Shape::new("aws-key", &["AKIA", "ASIA"], 20, Body::Capitals),
    Shape::new("slack-token", &["xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-"], 25, Body::Random),
    Shape::new("google-token", &["ya29.", "GOCSPX-"], 30, Body::Random),
    Shape::new("web-token", &["eyJ"], 35, Body::Signed),
];
const LEAST_BYTES: usize = 20;
/// After this many prefixes that start no key, the rest of a word counts as one.
const MOST_MISSES: usize = 16;
const MOST_PRIVATE_KEY_BYTES: usize = 16 << 10;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Key<'t> {
    pub kind: &'t str,
    pub range: Range<usize>,
}

impl Key<'_> {
    /// Whether it looks like a working key, and not like a placeholder. `text` is where it was found.
    pub(crate) fn is_real(&self, text: &[u8]) -> bool {
        let key = &text[self.range.clone()];
        // A long key holds any short word by chance.
        key.len() > 200 || value::looks_real(&String::from_utf8_lossy(key))
    }
}

const IN_KEY: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
        byte += 1;
    }
    table
};

pub(crate) fn is_in_key(byte: u8) -> bool {
    IN_KEY[usize::from(byte)]
}

/// Every key in `text`, in order.
pub(crate) fn keys(text: &[u8]) -> Vec<Key<'static>> {
    let mut others = shaped_keys(text).into_iter().peekable();
    let mut keys = Vec::new();
    let mut from = 0;
    while let Some(key) = private_key(&text[from..]) {
        let mut range = from + key.start..from + key.end;
        while let Some(other) = others.next_if(|it| it.range.start < range.end) {
            if other.range.start < range.start {
                keys.push(other);
            } else {
                // One that lacks its end can run into the start of another key.
                range.end = range.end.max(other.range.end);
            }
        }
        from = range.end;
        keys.push(Key { kind: "private-key", range });
    }
    keys.extend(others);
    keys
}

fn shaped_keys(text: &[u8]) -> Vec<Key<'static>> {
    let mut keys = Vec::new();
    let mut start = 0;
    while let Some(window) = text.get(start..start + LEAST_BYTES) {
        // From the back, so that most bytes of ordinary text are never looked at.
        if let Some(gap) = window.iter().rposition(|it| !is_in_key(*it)) {
            start += gap + 1;
            continue;
        }
        let end = start + text[start..].iter().take_while(|it| is_in_key(**it)).count();
        add_keys_of_word(&text[..end], start, &mut keys);
        start = end;
    }
    keys
}

/// The word runs from `at` to the end of `text`.
fn add_keys_of_word(text: &[u8], mut at: usize, keys: &mut Vec<Key<'static>>) {
    let mut misses = 0;
    while at + LEAST_BYTES <= text.len() {
        let Some((shape, prefix)) = shape_at(text, at) else {
            at += 1;
            continue;
        };
        let length = match shape.length_of(&text[at..], prefix) {
            Some(length) => length,
            // Each miss may read the whole word.
            None if misses == MOST_MISSES => text.len() - at,
            None => {
                misses += 1;
                at += 1;
                continue;
            }
        };
        keys.push(Key { kind: shape.kind, range: at..at + length });
        at += length;
    }
}

/// The shape whose prefix stands at `at`, and the length of that prefix.
fn shape_at(text: &[u8], at: usize) -> Option<(&'static Shape, usize)> {
    let starts_word = match text[..at] {
        // Or after `\n` in a quoted text, a colour, or `%3D`.
        []
        | [.., b'\\', _]
        | [.., b'[' | b'0'..=b'9', b'm']
        | [.., b'[', b'K']
        | [.., b'%', _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    };
    if !starts_word {
        return None;
    }
    let rest = &text[at..];
    SHAPES.iter().find_map(|shape| {
        let mut prefixes = shape.prefixes.iter().map(|it| it.as_bytes());
        Some((shape, prefixes.find(|it| it[0] == rest[0] && rest.starts_with(it))?.len()))
    })
}

impl Shape {
    const fn new(
        kind: &'static str,
        prefixes: &'static [&'static str],
        least: usize,
        body: Body,
    ) -> Self {
        Self { kind, prefixes, least, body }
    }

    /// Of the key with which `word` starts, if it is one.
    fn length_of(&self, word: &[u8], prefix: usize) -> Option<usize> {
        let mut parts = word[prefix..].split(|it| *it == b'.');
        let body = parts.next()?;
        let mut length = prefix + body.len();
        let is_right = match self.body {
            Body::Signed => {
                let claims = parts.next()?.len();
                let signature = parts.next()?.len();
                length += claims + signature + 2;
                claims >= 10 && signature >= 10
            }
            Body::Capitals => body.len() == 16 && !body.iter().any(u8::is_ascii_lowercase),
            // Not `npm_config_registry_timeout`, or `sk-learn-style-estimators`.
            Body::Random => {
                body.split(|it| b"-_".contains(it)).any(|it| it.len() >= 16) || is_random(body)
            }
        };
        (is_right && length >= self.least).then_some(length)
    }
}

fn is_random(bytes: &[u8]) -> bool {
    value::is_random(&String::from_utf8_lossy(bytes))
}

/// The first private key in `text`, with its armour. Lines may carry numbers, or a diff's signs.
pub(crate) fn private_key(text: &[u8]) -> Option<Range<usize>> {
    if text.len() < 60 {
        return None;
    }
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
    memmem::find_iter(text, "-----BEGIN ").find_map(|start| {
        let rest = &text[start..text.len().min(start + MOST_PRIVATE_KEY_BYTES)];
        let header = memmem::find(&rest[5..], b"-----")? + 10;
        memmem::find(&rest[..header], b"PRIVATE KEY")?;
        let rest = &rest[header..];
        let (body, length) = if let Some(end) = memmem::find(rest, b"-----END ") {
            (end, memmem::find(&rest[end + 5..], b"-----").map_or(end, |it| end + it + 10))
        } else {
            let in_body = |it: &&u8| is_base64(it) || it.is_ascii_whitespace() || **it == b'\\';
            let body = rest.iter().take_while(in_body).count();
            (body, body)
        };
        let first_lines = &rest[..body.min(300)];
        let has_data = first_lines.split(|it| !is_base64(it)).any(|it| it.len() >= 32);
        has_data.then(|| start..start + header + length)
    })
}

/// A private key's data, on one line.
pub(crate) fn body_of(key: &str) -> String {
    let data = key.split("-----").nth(2).unwrap_or(key).replace("\\n", "\n");
    data.lines().filter(|line| !line.contains(':')).flat_map(str::split_whitespace).collect()
}

//! Keys whose form gives them away. Every tool's output passes through here, so there are no
//! regular expressions to compile.

use std::ops::Range;

use memchr::memmem;

use super::value;

/// How each kind starts, and the least length of the whole.
#[rustfmt::skip]
const SHAPES: &[(&str, &[&str], usize)] = &[
    ("api-key", &["sk-", "gsk_", "xai-", "AIza"], 23),
    ("stripe-key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], 24),
    ("github-token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 34),
    ("gitlab-token", &["glpat-"], 26),
    ("registry-token", &["npm_", "hf_", "pypi-", "dckr_pat_", "rubygems_"], 33),
    ("aws-key", &["AKIA", "ASIA"], 20),
    ("slack-token", &["xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-"], 25),
    ("google-token", &["ya29.", "GOCSPX-"], 30),
    ("web-token", &["eyJ"], 35),
];
const LEAST_BYTES: usize = 20;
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
    let (mut table, mut byte) = ([false; 256], 0_u8);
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
    let mut keys = Vec::new();
    let mut start = 0;
    while let Some(window) = text.get(start..start + LEAST_BYTES) {
        // From the back, so that most bytes of ordinary text are never looked at.
        if let Some(gap) = window.iter().rposition(|it| !is_in_key(*it)) {
            start += gap + 1;
            continue;
        }
        let end = start + text[start..].iter().take_while(|it| is_in_key(**it)).count();
        let mut from = start;
        while let Some(key) = (from..=end - LEAST_BYTES).find_map(|at| key_at(&text[..end], at)) {
            from = key.range.end;
            keys.push(key);
        }
        start = end;
    }
    let mut from = 0;
    while let Some(key) = private_key(&text[from..]) {
        let mut range = from + key.start..from + key.end;
        // One that lacks its end can run into the start of another key.
        let within = keys.iter().filter(|it| range.contains(&it.range.start));
        range.end = within.fold(range.end, |end, it| end.max(it.range.end));
        keys.retain(|it| !range.contains(&it.range.start));
        from = range.end;
        keys.push(Key { kind: "private-key", range });
    }
    keys.sort_by_key(|it| it.range.start);
    keys
}

fn key_at(text: &[u8], at: usize) -> Option<Key<'static>> {
    let starts_word = match text[..at] {
        // After `\n` in a quoted text, a colour, or `%3D`.
        [.., b'\\', _] | [.., b'[' | b'0'..=b'9', b'm'] | [.., b'[', b'K'] | [.., b'%', _, _] => {
            true
        }
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    };
    let rest = starts_word.then(|| &text[at..])?;
    let (kind, prefix, least) = SHAPES.iter().find_map(|(kind, prefixes, least)| {
        let mut prefixes = prefixes.iter().map(|it| it.as_bytes());
        Some((*kind, prefixes.find(|it| it[0] == rest[0] && rest.starts_with(it))?, *least))
    })?;
    let mut parts = rest[prefix.len()..].split(|it| *it == b'.');
    let body = parts.next()?;
    let (is_right, more) = match kind {
        "web-token" => {
            let (claims, signature) = (parts.next()?.len(), parts.next()?.len());
            (claims >= 10 && signature >= 10, claims + signature + 2)
        }
        "aws-key" => (body.len() == 16 && !body.iter().any(u8::is_ascii_lowercase), 0),
        // Not `npm_config_registry_timeout`, or `sk-learn-style-estimators`.
        _ => (body.split(|it| b"-_".contains(it)).any(|it| it.len() >= 16) || is_random(body), 0),
    };
    let length = prefix.len() + body.len() + more;
    (is_right && length >= least).then(|| Key { kind, range: at..at + length })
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

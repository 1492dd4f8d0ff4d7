//! Whether a named value is a secret.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;

use super::{pairs, shapes};
use crate::base::words::{humps, is_listed};

pub(crate) const LEAST_CHARS: usize = 8;

/// Endings of a word in a name, as in `PGPASSWORD`, that make its value a secret.
const SECRET_WORDS: [&str; 13] = [
    "password",
    "passwords",
    "tokens",
    "passwd",
    "passphrase",
    "secret",
    "secrets",
    "token",
    "apikey",
    "credential",
    "credentials",
    "authorization",
    "pepper",
];
/// Whole words that do so for a value which is more than words, since `SORT_KEY=created_at` is none.
const KEY_WORDS: &str =
    "key keys pass dbpass sshpass pwd pw auth salt pat dsn cookie sig signature creds";
/// Last words that make a name speak of a secret, or of something public.
const OTHER_WORDS: &str = "file path dir folder home sock socket name user username email id ids sid \
                           arn uuid mode type method algorithm provider header prefix ttl expiry \
                           timeout host domain region bucket image tag version sha hash digest \
                           checksum commit rev ref var env helper command table hasher store backend driver \
                           policy strategy";
/// Tokens that only say where to go on, or guard one form.
const HANDLE_WORDS: &str = "next page continuation cursor sync csrf xsrf idempotency request";
const PLACEHOLDERS: &str = "changeme changeit your yours here todo replace replaceme placeholder \
                            dummy insert redacted";

/// It is never written anywhere, so it has no `Debug`.
#[derive(Clone, PartialEq, Eq)]
pub struct Value {
    pub name: String,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// Anything random in it is a secret.
    EnvFile,
    /// It holds ids and hashes too, so a secret needs a telling name or shape.
    Mixed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Says {
    Secret,
    Key,
    Nothing,
    Other,
}

/// The secrets in one entry: its value, and the parts of it that let one in.
pub(crate) fn secrets(name: &str, text: &str, source: Source) -> Vec<Value> {
    if text.len() < LEAST_CHARS {
        return Vec::new();
    }
    let default = text.strip_prefix("${").and_then(|it| it.strip_suffix('}')?.split_once(":-"));
    let text = default.map_or(text, |it| it.1);
    let token = ["Bearer ", "Basic ", "Token "].iter().find_map(|it| Some(text.split_once(it)?.1));
    let mut parts = match shapes::private_key(text.as_bytes()) {
        Some(key) => vec![shapes::body_of(&text[key])],
        None if text.contains("://") => in_address(text, source),
        None if token.is_some() => Vec::new(),
        None => in_value(name, text, source),
    };
    let token = token.and_then(|it| it.split([' ', '"', '\'', ')']).next());
    parts.extend(token.filter(|it| is_secret("token", it, source)).map(str::to_owned));
    // As in `Server=db;Password=…`, a query, or a program's options.
    for pair in pairs::of(text.as_bytes(), LEAST_CHARS) {
        let part = text.get(pair.value).filter(|it| is_secret(pair.name, it, Source::Mixed));
        parts.extend(part.map(str::to_owned));
    }
    parts.retain(|it| it.len() >= LEAST_CHARS);
    parts.dedup();
    let name = name.trim_start_matches(['-', '_']);
    parts.into_iter().map(|text| Value { name: name.to_owned(), text }).collect()
}

/// The whole, and each key in a list or a login such as `admin:…`.
fn in_value(name: &str, text: &str, source: Source) -> Vec<String> {
    if !is_secret(name, text, source) {
        return Vec::new();
    }
    let is_mixed = |part: &&str| {
        let kinds = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
        is_random(part)
            || part.len() >= 12 && kinds.iter().all(|kind| part.bytes().any(|it| kind(&it)))
    };
    let pieces = text.split([',', ':', '@']).chain(text.split_once('/').map(|it| it.1));
    [text]
        .into_iter()
        .chain(pieces.filter(|it| *it != text).filter(is_mixed))
        .map(str::to_owned)
        .collect()
}

fn in_address(address: &str, source: Source) -> Vec<String> {
    let (_, rest) = address.split_once("://").unwrap_or_default();
    let place = rest.split('?').next().unwrap_or(rest);
    let (login, place) = place.rsplit_once('@').unwrap_or(("", place));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let mut parts = Vec::new();
    if is_secret("password", password, source) {
        parts
            .extend([password.to_owned(), percent_decode_str(password).decode_utf8_lossy().into()]);
    }
    // The address of a webhook, and of some services, ends in its key.
    let may_end_so = source == Source::EnvFile || place.contains("hook");
    let last = place.rsplit_once('/').map(|it| it.1).filter(|it| may_end_so && !it.contains('.'));
    parts.extend(last.into_iter().chain([user]).filter(|it| is_random(it)).map(str::to_owned));
    parts
}

/// Whether a value that any output shows under this name is a secret. It takes more than in a secret
/// file, since code and data have such names too.
pub(crate) fn is_plainly_secret(name: &str, value: &[u8]) -> bool {
    let is_in_key = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=_-.".contains(byte);
    if !value.iter().any(u8::is_ascii_digit) || !value.iter().all(is_in_key) {
        return false;
    }
    let text = &*String::from_utf8_lossy(value);
    let is_key = |words: &[&str]| {
        words.windows(2).any(|it| is_listed("api access private", it[0]) && is_listed("key", it[1]))
    };
    let is_handle = |words: &[&str]| words.iter().any(|it| is_listed(HANDLE_WORDS, it));
    is_random(text)
        && match says(name) {
            Says::Secret => {
                !is_handle(&words_of(name)) && ends_tellingly(name) && !name.ends_with(['s', 'S'])
            }
            Says::Key => is_key(&words_of(name)),
            Says::Nothing | Says::Other => false,
        }
        && !is_path(text)
        && looks_real(text)
}

/// Whether anything of this name is to be taken for a secret, however short or plain.
pub(crate) fn is_named_so(name: &str) -> bool {
    says(name) == Says::Secret && ends_tellingly(name)
}

fn is_secret(name: &str, text: &str, source: Source) -> bool {
    if text.chars().nth(LEAST_CHARS - 1).is_none() || is_reference(text) || is_path(text) {
        return false;
    }
    let is_shaped = || shapes::keys(text.as_bytes()).iter().any(|key| key.is_real(text.as_bytes()));
    let names_itself = name.contains('_') && text.contains(name);
    let is_made_up =
        || !is_plain(text) && !is_placeholder(text) && !text.contains("${") && !names_itself;
    match says(name) {
        Says::Secret | Says::Key if is_random(text) => true,
        Says::Secret | Says::Key if source == Source::Mixed && !ends_tellingly(name) => false,
        Says::Secret => is_made_up(),
        Says::Key => {
            let is_words = text.chars().all(|c| c.is_alphabetic() || " -_.:/".contains(c));
            is_made_up() && (!is_words || text.len() >= 20)
        }
        Says::Nothing if source == Source::EnvFile => is_random(text) && !text.contains(' '),
        Says::Nothing | Says::Other => is_shaped(),
    }
}

/// Settings and code have names such as `token_refresh_strategy`, which only speak of a secret.
fn ends_tellingly(name: &str) -> bool {
    words_of(name).last().is_some_and(|it| says(it) != Says::Nothing)
}

fn says(name: &str) -> Says {
    let is_telling = |word: &str| {
        let ends_with = |ending: &&str| {
            let start = word.len().checked_sub(ending.len());
            start.and_then(|at| word.get(at..)).is_some_and(|it| it.eq_ignore_ascii_case(ending))
        };
        SECRET_WORDS.iter().any(ends_with)
    };
    let words = words_of(name);
    match words.last() {
        // The shell's own variable.
        _ if name == "PWD" => Says::Other,
        _ if matches!(words[..], [.., "SECRET", "ID"] | [.., "API", "HASH"]) => Says::Key,
        Some(last) if is_listed(OTHER_WORDS, last) => Says::Other,
        _ if words.iter().any(|word| is_telling(word)) => Says::Secret,
        _ if words.iter().any(|word| is_listed(KEY_WORDS, word)) => Says::Key,
        _ => Says::Nothing,
    }
}

/// `apiKey`, `API_KEY` and `api-key` have the same two.
fn words_of(name: &str) -> Vec<&str> {
    name.split(|c: char| !c.is_ascii_alphabetic()).flat_map(humps).collect()
}

/// Whether it has a long stretch that keeps changing between digits, small letters and capitals.
pub(crate) fn is_random(text: &str) -> bool {
    let is_random_part = |part: &[u8]| {
        let changes = |pair: &&[u8]| {
            pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
        };
        let count = part.windows(2).filter(changes).count();
        let has_digit = part.iter().any(u8::is_ascii_digit);
        // `getUserAccountName` changes too, but seldom.
        part.len() >= 12 && count >= 3 && (has_digit || count * 5 > part.len())
    };
    text.as_bytes()
        .split(|it| !it.is_ascii_alphanumeric() && !b"+/".contains(it))
        .any(is_random_part)
}

/// It says where the value is, as in `${KEY}`, `$(pass show key)` and `op://vault/key`.
fn is_reference(text: &str) -> bool {
    let is_variable = |name: &str| name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
    ["${", "$(", "{{", "<%", "env(", "env:", "var.", "ENC["].iter().any(|it| text.starts_with(it))
        || text.strip_prefix('$').is_some_and(is_variable)
}

/// Base64 can start with a slash too.
fn is_path(text: &str) -> bool {
    let is_base64 = || is_random(text) && !text.contains(['.', '-', '_', ' ']);
    ["./", "../", "~/", "$HOME/"].iter().any(|it| text.starts_with(it))
        || text.get(1..3) == Some(":\\")
        || text.starts_with('/') && !is_base64()
        || super::may_be(text)
}

/// A word, a number or a flag.
fn is_plain(text: &str) -> bool {
    let is_word = text.chars().all(char::is_alphabetic)
        && (text.chars().skip(1).all(char::is_lowercase) || text.chars().all(char::is_uppercase));
    is_word && text.chars().count() < 16
        || text.len() < 12 && text.bytes().all(|it| it.is_ascii_digit())
        || text.starts_with("--")
}

/// For what has the length or the shape of a key.
pub(crate) fn looks_real(text: &str) -> bool {
    text.bytes().collect::<BTreeSet<_>>().len() >= 10 && !is_placeholder(text)
}

fn is_placeholder(text: &str) -> bool {
    let has_word = text.split(|c: char| !c.is_alphanumeric()).any(|it| is_listed(PLACEHOLDERS, it));
    let lower = text.to_ascii_lowercase();
    has_word
        || ["example", "xxxxx", "*****", "0000000", "change-me", "change_me"]
            .iter()
            .any(|it| lower.contains(it))
        || text.starts_with('<')
            && text.ends_with('>')
            && !text.contains(|c: char| c.is_ascii_digit())
}

//! The named values in a secret file. One lenient reader serves every format, since a file that a
//! strict parser rejects still holds its keys.

use serde::de::IgnoredAny;

use super::shapes;
use crate::base::rel_path::stem_and_ending;

/// Calls `visit` with the name and the value of each entry in `text`, the content of `file`.
pub(super) fn each(file: &str, text: &str, visit: &mut dyn FnMut(&str, &str)) {
    let text = text.trim_start_matches('\u{feff}');
    match file.trim_start_matches(['.', '_']) {
        "netrc" => {
            let words: Vec<_> = text.split_whitespace().collect();
            for pair in words.windows(2).filter(|pair| pair[0] == "password") {
                visit("password", pair[1].trim_matches('"'));
            }
        }
        "pgpass" => {
            let passwords = text.lines().filter_map(|line| line.splitn(5, ':').nth(4));
            passwords.for_each(|it| visit("password", &unescaped(it)));
        }
        "git-credentials" => text.lines().for_each(|line| visit("git-credentials", line.trim())),
        // Most of it is history and caches.
        "claude.json" => {
            for key in ["\"mcpServers\"", "\"primaryApiKey\""] {
                for at in memchr::memmem::find_iter(text.as_bytes(), key) {
                    let entry = text[at + key.len()..].trim_start_matches([':', ' ']);
                    let mut values =
                        serde_json::Deserializer::from_str(entry).into_iter::<IgnoredAny>();
                    values.next();
                    in_json(&format!("{key}:{}", &entry[..values.byte_offset()]), visit);
                }
            }
        }
        _ if text.trim_start().starts_with("-----BEGIN") => visit(file, text),
        _ if !text.trim().contains([' ', '\n', ':'])
            && !text.trim().trim_end_matches('=').contains('=') =>
        {
            visit(&format!("{file}.secret"), text.trim());
        }
        _ if stem_and_ending(file).1 == "json" || file.contains(".tfstate") => in_json(text, visit),
        _ => in_lines(text, visit),
    }
}

/// Each text under its key. `{"db_password": {"value": …}}` and `["--token", …]` name theirs too.
fn in_json(text: &str, visit: &mut dyn FnMut(&str, &str)) {
    let mut rest = text;
    let mut name = "";
    let mut is_value = false;
    while let Some((body, after)) = rest.find('"').and_then(|at| quoted(&rest[at..])) {
        rest = after;
        if body.starts_with("--") && !body.contains('=') {
            name = body;
        } else if after.trim_start().starts_with(':') {
            is_value = body == "value";
            name = if is_value { name } else { body };
        } else if body.len() >= super::value::LEAST_CHARS {
            // Terraform marks a secret output, and calls a password that it has made its result.
            let is_marked = is_value
                && after
                    .split('}')
                    .next()
                    .is_some_and(|it| it.contains("\"sensitive\"") && it.contains("true"));
            visit(if is_marked || name == "result" { "secret" } else { name }, &unescaped(body));
        }
    }
}

/// `name = value` and `name: value`, as in environment files, TOML, YAML, INI and HCL. A line that
/// is commented out counts, since old keys often still work.
fn in_lines(text: &str, visit: &mut dyn FnMut(&str, &str)) {
    // The name of a list or a block of text that is open, and of the table.
    let mut rest = text;
    let mut open = "";
    let mut table = "";
    while !rest.is_empty() {
        let line = &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())];
        let is_padding = |at: &usize| {
            !open.is_empty() && line[*at..].trim_matches(['=', '"', ',', ' ']).is_empty()
        };
        let Some(at) =
            line.find('=').filter(|it| !is_padding(it)).into_iter().chain(colon(line)).min()
        else {
            match line.trim().strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
                Some(name) => {
                    table = name;
                    open = "";
                }
                None if open.is_empty() || line.trim().starts_with('#') => {}
                None => {
                    visit(
                        open,
                        line.trim().trim_start_matches("- ").trim_matches(['"', '\'', ',']),
                    );
                }
            }
            rest = rest.get(line.len() + 1..).unwrap_or_default();
            continue;
        };
        let mut names = line[..at].rsplit([' ', '\t', '#', '{', ',', ':', '"', '\'']);
        let name = names.find(|it| !it.is_empty()).unwrap_or_default();
        let bare = line[at + 1..].trim_start();
        let name = if table.ends_with("passwords") { table } else { name };
        let opens =
            matches!(bare.trim_end(), "[" | "|" | "|-" | ">" | ">-") || bare.starts_with("<<");
        open = if opens { name } else { "" };
        let from_value = &rest[line.len() - bare.len()..];
        if let Some((body, after)) = quoted(from_value) {
            visit(name, body);
            if body.contains('\\') {
                visit(name, &unescaped(body));
            }
            // A quote that was never closed must not swallow the lines after it.
            if body.contains('\n') && shapes::private_key(body.as_bytes()).is_none() {
                in_lines(body, visit);
            }
            rest = after;
        } else if bare.starts_with('{') && bare.contains('=') {
            rest = from_value;
        } else {
            let value = bare.split(" #").next().unwrap_or(bare).trim().trim_matches(['"', '\'']);
            visit(name, value);
            // Some readers of environment files take any `#` for a comment.
            if let Some((start, _)) = value.split_once('#') {
                visit(name, start);
            }
            rest = &rest[line.len()..];
        }
    }
}

/// A colon that ends a name, and is not part of one such as `//host/:_authToken`.
fn colon(line: &str) -> Option<usize> {
    line.match_indices(':').map(|it| it.0).find(|at| line[at + 1..].starts_with([' ', '\t']))
}

/// What the quotes at the start of `text` hold, and what follows them.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let quote = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|it| text.starts_with(it))?;
    let body = &text[quote.len()..];
    let is_escaped = |at: usize| {
        quote == "\"" && body[..at].bytes().rev().take_while(|it| *it == b'\\').count() % 2 == 1
    };
    let mut ends = memchr::memchr_iter(quote.as_bytes()[0], body.as_bytes());
    let end = ends.find(|at| body[*at..].starts_with(quote) && !is_escaped(*at))?;
    Some((&body[..end], &body[end + quote.len()..]))
}

fn unescaped(text: &str) -> std::borrow::Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let as_json = serde_json::from_str::<String>(&format!("\"{text}\""));
    as_json.unwrap_or_else(|_| text.replace('\\', "")).into()
}

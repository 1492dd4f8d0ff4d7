//! Hooks and MCP servers that cannot start. Hosts fail open on these, so nobody notices.

use super::{fields, links};
use crate::{
    base::{Finding, RelPath, Repair, fs::Mode},
    bundle::load::{
        Plugin,
        hooks::{Hook, PLUGIN_ROOT},
    },
};

/// A timeout from which the author most likely meant milliseconds.
const SUSPECT_SECONDS: f64 = 3000.0;

pub(super) fn check(plugin: &Plugin, findings: &mut Vec<Finding>) {
    for hook in &plugin.hooks.all {
        findings
            .extend(command(plugin, hook).into_iter().map(|finding| finding.at(hook.at.clone())));
        let tools = hook.matched_tools().unwrap_or_default();
        findings.extend(
            tools.into_iter().filter_map(fields::tool).map(|it| it.at(hook.matcher_at.clone())),
        );
    }
    for server in &plugin.servers.all {
        let args = server.config["args"].as_array().into_iter().flatten();
        let words = args.chain([&server.config["command"]]).filter_map(|word| word.as_str());
        let paths = words.filter_map(|word| word.strip_prefix(PLUGIN_ROOT)?.strip_prefix('/'));
        let missing =
            paths.filter_map(|path| links::missing_file(plugin, &RelPath::default(), path));
        findings.extend(missing.map(|finding| finding.at(server.at.clone())));
    }
}

fn command(plugin: &Plugin, hook: &Hook) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (position, path) in hook.files() {
        findings.extend(links::missing_file(plugin, &RelPath::default(), &path));
        let Some(file) = RelPath::new(&path).and_then(|path| plugin.source.files.get(&path)) else {
            continue;
        };
        if position == 0 && file.mode != Mode::Executable {
            findings.push(
                Finding::warning(
                    "not-executable",
                    format!("{path} is not executable, so the hook never runs"),
                )
                .help(format!("run `chmod +x` on {path}"))
                .repair(Repair::Executable(plugin.source.shown(&path))),
            );
        }
        let bytes = file.bytes();
        let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
        if first_line.starts_with(b"#!") && first_line.ends_with(b"\r") && position == 0 {
            findings.push(
                Finding::warning(
                    "not-executable",
                    format!("{path} has CRLF line ends, which break its `#!` line"),
                )
                .help("save it with LF, and pin that in .gitattributes with `eol=lf`")
                .repair(Repair::UnixLineEnds(plugin.source.shown(&path))),
            );
        }
    }
    let words = hook.words();
    let is_relative = |word: &&String| {
        word.contains('/') && RelPath::new(word).is_some_and(|it| plugin.source.has(&it))
    };
    if let Some(path) = words.iter().take(2).find(is_relative) {
        findings.push(
            Finding::warning(
                "missing-file",
                format!("hooks run in the project, where `{path}` is not"),
            )
            .help(format!("start the path with `{PLUGIN_ROOT}/`")),
        );
    }
    if hook.args().is_none() && hook.command().and_then(unquoted_root).is_some() {
        findings.push(
            Finding::warning(
                "unquoted-root",
                format!("`{PLUGIN_ROOT}` is unquoted, and breaks on a path with a space"),
            )
            .help(
                "put double quotes around the path, or add `\"args\": []` so that no shell reads \
                 it",
            )
            .repair(hook.command().map(with_quoted_root)),
        );
    }
    if let Some(seconds) =
        hook.handler.get("timeout").filter(|it| it.as_f64() >= Some(SUSPECT_SECONDS))
    {
        findings.push(
            Finding::warning("bad-value", format!("the timeout is {seconds} seconds"))
                .help("Claude counts seconds, not milliseconds"),
        );
    }
    findings
}

/// The variable alone gets the quotes, so that a glob after it stays one.
fn with_quoted_root(command: &str) -> Repair {
    let mut quoted = command.to_owned();
    while let Some(start) = unquoted_root(&quoted) {
        let rest = &quoted[start + 1..];
        let length = if rest.starts_with('{') {
            rest.find('}').map(|at| at + 1)
        } else {
            rest.find(|c: char| !c.is_alphanumeric() && c != '_')
        };
        quoted.insert(start + 1 + length.unwrap_or(rest.len()), '"');
        quoted.insert(start, '"');
    }
    Repair::replace(serde_json::json!(command).to_string(), serde_json::json!(quoted).to_string())
}

/// Where the first one starts.
fn unquoted_root(command: &str) -> Option<usize> {
    let mut open_quote = None;
    let mut chars = command.char_indices();
    while let Some((at, c)) = chars.next() {
        match (c, open_quote) {
            ('\\', None | Some('"')) => {
                chars.next();
            }
            ('"' | '\'', None) => open_quote = Some(c),
            (_, Some(quote)) if c == quote => open_quote = None,
            ('$', None)
                if command[at + 1..].trim_start_matches('{').starts_with("CLAUDE_PLUGIN_ROOT") =>
            {
                return Some(at);
            }
            _ => {}
        }
    }
    None
}

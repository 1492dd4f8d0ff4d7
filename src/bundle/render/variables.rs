//! Claude's placeholders in Markdown bodies, on hosts that have others or none.

use super::bundle::Bundle;
use crate::{
    base::{RelPath, frontmatter::Body},
    bundle::load::{component::Component, hooks::PLUGIN_ROOT, source::Source},
    host::Target,
};

const SKILL_DIR: &str = "${CLAUDE_SKILL_DIR}";

/// Points the paths in `body` at where the files will be. `skill` is the skill's folder in the
/// bundle, or `None` for an agent.
pub(super) fn in_body(bundle: &Bundle, path: &RelPath, body: Body, skill: Option<&str>) -> Body {
    if !body.contains("${CLAUDE_") {
        return body;
    }
    // Only Gemini expands a variable in a body. The others resolve paths from the skill's folder.
    let (root, own) = match (bundle.target, skill) {
        (Target::Gemini, _) => {
            ("${extensionPath}".to_owned(), skill.map(|dir| format!("${{extensionPath}}/{dir}")))
        }
        (_, Some(folder)) => (way_up(folder), Some(".".to_owned())),
        (_, None) => return body,
    };
    let source = &bundle.plugin.source;
    let body = repoint(&body, PLUGIN_ROOT, &root, source, &RelPath::default());
    own.map_or(body.clone(), |own| repoint(&body, SKILL_DIR, &own, source, &path.parent())).into()
}

/// From `folder` to the plugin's root.
pub(super) fn way_up(folder: &str) -> String {
    let steps: Vec<_> = folder.split_terminator('/').map(|_| "..").collect();
    if steps.is_empty() { ".".to_owned() } else { steps.join("/") }
}

/// Replaces `variable` only before a path that exists under `base`. Elsewhere the text is more
/// likely about the variable than a use of it.
fn repoint(
    body: &str,
    variable: &str,
    replacement: &str,
    source: &Source,
    base: &RelPath,
) -> String {
    let mut pieces = body.split(variable);
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for rest in pieces {
        let exists =
            path_at(rest).and_then(|path| base.join(path)).is_some_and(|path| source.has(&path));
        result.push_str(if exists { replacement } else { variable });
        result.push_str(rest);
    }
    result
}

/// The path that `text` starts with, after a `/`.
fn path_at(text: &str) -> Option<&str> {
    let text = text.trim_start_matches('"').strip_prefix('/')?;
    let end =
        text.find(|c: char| !c.is_alphanumeric() && !"-_./".contains(c)).unwrap_or(text.len());
    Some(text[..end].trim_end_matches('.')).filter(|path| !path.is_empty())
}

/// Reports what Claude would have filled in and this host will show as it is.
pub(super) fn report_unexpanded(bundle: &mut Bundle, path: &RelPath, body: &str) {
    const MARKS: [(&str, &str); 2] = [
        ("${CLAUDE_", "`${CLAUDE_…}` stays as written"),
        ("${user_config.", "`${user_config.…}` stays as written"),
    ];
    // One search rules out all three in most bodies.
    if body.contains('$') {
        for (_, what) in MARKS.iter().filter(|(mark, _)| body.contains(mark)) {
            bundle.gap(path, *what);
        }
        // Copilot fills them in when the user types the command.
        if body.contains("$ARGUMENTS") && bundle.target != Target::Copilot {
            bundle.gap(path, "`$ARGUMENTS` stays as written");
        }
    }
    if runs_commands(body) {
        bundle.gap(path, "inline commands are not run");
    }
}

/// Whether Claude would run part of `body`: `` !`command` `` at a word's start, or a fence that
/// opens with `!`.
fn runs_commands(body: &str) -> bool {
    body.match_indices('!').any(|(at, _)| {
        let before = &body[..at];
        let after = &body[at + 1..];
        let starts_word = before.chars().next_back().is_none_or(char::is_whitespace);
        starts_word && after.starts_with('`') || before.ends_with("```")
    })
}

/// An agent's body, with its paths repointed and the rest reported.
pub(super) fn agent_body(bundle: &mut Bundle, agent: &Component) -> Body {
    let body = in_body(bundle, &agent.path, agent.document.shared_body(), None);
    report_unexpanded(bundle, &agent.path, &body);
    body
}

//! References to files, skills and agents that the plugin does not have.

use std::{collections::BTreeSet, ops::Range};

use pulldown_cmark::{Event, Parser, Tag};

use crate::{
    base::{Finding, RelPath, frontmatter::Document, words},
    bundle::load::{Plugin, component::Component, hooks::PLUGIN_ROOT},
};

const MOST_IN_ONE_FILE: usize = 100;
const BUILT_IN_AGENTS: [&str; 3] = ["general-purpose", "Explore", "Plan"];

pub(super) fn check(plugin: &Plugin, findings: &mut Vec<Finding>) {
    let names_of = |components: &'_ [Component]| -> BTreeSet<String> {
        let own = |it: &Component| it.document.string("name").map(str::to_owned);
        components.iter().flat_map(|it| own(it).into_iter().chain([it.name.clone()])).collect()
    };
    let mut skills = names_of(&plugin.skills);
    let agents = names_of(&plugin.agents);
    skills.extend(names_of(&plugin.commands));
    let mut everything = &skills | &agents;
    let workflows = plugin.source.inside(&RelPath::known("workflows"));
    everything
        .extend(workflows.filter_map(|(path, _)| Some(path.name().rsplit_once('.')?.0.to_owned())));
    let prefix = format!("{}:", plugin.manifest.name);

    for component in plugin.components() {
        let document = &component.document;
        for (key, known) in [("skills", &skills), ("agent", &agents)] {
            for name in document.list(key, |c| c == ',').unwrap_or_default() {
                let name = name.strip_prefix(&prefix).unwrap_or(&name);
                // Another plugin's, or one of Claude's own.
                if !name.contains(':') && !BUILT_IN_AGENTS.contains(&name) {
                    findings.extend(
                        missing_name(name, known).map(|it| it.at(document.locate_in(key, name))),
                    );
                }
            }
        }
    }
    let components = plugin.components().map(|it| (&it.path, &it.document));
    for (path, document) in
        components.chain(plugin.rules.iter().map(|(path, rule)| (path, &rule.document)))
    {
        let most = findings.len() + MOST_IN_ONE_FILE;
        let mut report = |finding: Option<Finding>, range: Range<usize>| {
            if let Some(finding) = finding
                && findings.len() < most
            {
                findings.push(finding.at(document.locate_in_body(range)));
            }
        };
        for (range, destination) in markdown_links(document) {
            report(missing_file(plugin, &path.parent(), &destination), range);
        }
        for (start, base) in
            [(PLUGIN_ROOT, RelPath::default()), ("${CLAUDE_SKILL_DIR}", path.parent())]
        {
            for (range, file) in words_after(document.body(), &format!("{start}/"), "-_./") {
                report(missing_file(plugin, &base, file), range);
            }
        }
        for (range, name) in words_after(document.body(), &prefix, "-_:") {
            let before = document.body()[..range.start].chars().last();
            if before.is_none_or(|c| !c.is_alphanumeric() && c != '-') {
                report(missing_name(name, &everything), range);
            }
        }
    }
}

/// Each place where `start` is followed by a word, which may hold the characters `also`.
fn words_after<'t>(text: &'t str, start: &str, also: &str) -> Vec<(Range<usize>, &'t str)> {
    let word = |(at, _): (usize, &str)| {
        let rest = &text[at + start.len()..];
        let end =
            rest.find(|c: char| !c.is_alphanumeric() && !also.contains(c)).unwrap_or(rest.len());
        // `scripts/<name>.sh` and the like are patterns, not references.
        let is_pattern = rest[end..].starts_with(['<', '{', '$', '['])
            || rest[end..].starts_with('*') && !rest[end..].starts_with("**");
        let word = rest[..end].trim_end_matches(['.', ':']);
        (!word.is_empty() && !is_pattern).then(|| (at..at + start.len() + word.len(), word))
    };
    if text.contains(start) {
        text.match_indices(start).filter_map(word).collect()
    } else {
        Vec::new()
    }
}

/// Links and images that point at a file by a relative path.
fn markdown_links(document: &Document) -> Vec<(Range<usize>, String)> {
    let body = document.body();
    if !body.contains("](") && !body.contains("]:") {
        return Vec::new();
    }
    let link = |(event, range)| {
        let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else {
            return None;
        };
        let path = dest_url.split(['#', '?']).next()?.replace("%20", " ");
        let is_file = path.contains(['.', '/'])
            && !path.starts_with(['/', '~'])
            && !path.contains([':', '$', '{', '@']);
        is_file.then_some((range, path))
    };
    Parser::new(body).into_offset_iter().filter_map(link).collect()
}

pub(super) fn missing_file(plugin: &Plugin, base: &RelPath, typed: &str) -> Option<Finding> {
    let finding = |what: &str| Finding::warning("missing-file", format!("`{typed}` {what}"));
    let Some(path) = base.join(typed) else {
        return Some(
            finding("leads outside the plugin")
                .help("only the plugin's own folder is installed; move the file in"),
        );
    };
    if plugin.source.has(&path) {
        return None;
    }
    let folder = path.parent();
    let neighbours = plugin.source.inside(&folder).filter_map(|(other, _)| other.inside(&folder));
    let otherwise = "add the file, and see that .gitignore does not hide it; or correct the path";
    Some(finding("is not in the plugin").help(words::suggest(path.name(), neighbours, otherwise)))
}

fn missing_name(name: &str, known: &BTreeSet<String>) -> Option<Finding> {
    if known.contains(name) {
        return None;
    }
    let message = format!("the plugin has no skill, command or agent `{name}`");
    let help =
        words::suggest(name, known.iter().map(String::as_str), "add it, or correct the name");
    Some(Finding::warning("broken-link", message).help(help))
}

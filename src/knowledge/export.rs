//! Rules as a project holds them, placed so that each host gets each rule once.
//!
//! Most hosts read AGENTS.md. Gemini reads GEMINI.md, Claude reads CLAUDE.md and `.claude/rules/`,
//! and Copilot reads all three files.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{
    context_file::{self, Shelf},
    docs,
    rules::{Rule, Tier},
};
use crate::{
    base::{RelPath, Result, block::Block, frontmatter, fs, json},
    host::Target,
};

/// Cursor loads these itself, and the context files point into it.
pub(crate) const FOLDER: &str = ".cursor/rules";
const CLAUDES: &str = ".claude/rules";
const GEMINIS: &str = ".gemini/rules";

/// Claude takes the plugin itself.
pub(crate) fn usual_targets() -> Vec<Target> {
    Target::ALL.into_iter().filter(|target| *target != Target::Claude).collect()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Plugin,
    /// Its own `.claude/`, which Claude goes on reading.
    TheProject,
}

pub(crate) struct Export<'a, 'r> {
    /// Names the blocks, and starts the names of the files.
    pub id: &'a str,
    /// Free of links.
    pub project: &'a Path,
    pub targets: &'a [Target],
    pub origin: Origin,
    pub rules_for: &'a dyn Fn(Target) -> Vec<&'r Rule>,
    /// How much of AGENTS.md its readers take.
    pub agents_md_bytes: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Written {
    /// Context files, each with the text of its block.
    pub blocks: Vec<(PathBuf, String)>,
    pub files: Vec<(RelPath, String)>,
    /// Those that this export answers for.
    pub folders: Vec<RelPath>,
}

impl Export<'_, '_> {
    pub(crate) fn written(&self) -> Result<Written> {
        let place = |name| fs::confine(self.project, &RelPath::known(name));
        let agents = place("AGENTS.md")?;
        let gemini = place("GEMINI.md")?;
        let has = |target| self.targets.contains(&target);
        let gemini_reads_agents =
            gemini == agents || docs::imports_agents_md(self.project, "GEMINI.md");
        let claude_reads_agents = docs::claude_reads_agents_md(self.project);
        let had_block = self.has_block(&agents)?;
        let has_agents_md = self.targets.iter().any(|target| match target {
            Target::Gemini => gemini_reads_agents,
            Target::Claude => claude_reads_agents && had_block,
            Target::Cursor => had_block,
            // It reads the project's `.claude/` too.
            Target::Copilot => self.origin == Origin::Plugin,
            _ => true,
        });
        let mut written = Written::default();
        if has_agents_md {
            let text = self.for_agents_md(&agents)?;
            let text =
                if gemini_reads_agents { context_file::without_imports(&text) } else { text };
            self.put_block(&mut written, agents.clone(), text)?;
        }
        if has(Target::Gemini) && gemini != agents {
            let mut text = if gemini_reads_agents { String::new() } else { self.for_gemini()? };
            // Copilot reads both files, but not what GEMINI.md imports.
            if (has_agents_md || had_block) && !text.is_empty() {
                let path = RelPath::known(&format!("{GEMINIS}/{}.md", self.id));
                let import = format!("@./{path}");
                written.files.push((path, std::mem::replace(&mut text, import)));
            }
            written.folders.push(RelPath::known(GEMINIS));
            self.put_block(&mut written, gemini, text)?;
        }
        let is_in_agents_md = |rule: &Rule| {
            has_agents_md && rule.tier == Tier::Always && rule.reaches(Target::AgentsMd)
        };
        if self.targets.iter().any(|target| *target != Target::Claude) {
            let is_needed = |rule: &&Rule| {
                rule.tier != Tier::Always || has(Target::Cursor) && !is_in_agents_md(rule)
            };
            for rule in (self.rules_for)(Target::Cursor).into_iter().filter(is_needed) {
                written
                    .files
                    .push((self.path(FOLDER, rule, "mdc"), context_file::cursor_rule(rule)));
            }
            written.folders.push(RelPath::known(FOLDER));
        }
        if has(Target::Claude) {
            let rules = (self.rules_for)(Target::Claude)
                .into_iter()
                .filter(|it| !(claude_reads_agents && is_in_agents_md(it)));
            written
                .files
                .extend(rules.map(|rule| (self.path(CLAUDES, rule, "md"), claude_rule(rule))));
            written.folders.push(RelPath::known(CLAUDES));
        }
        Ok(written)
    }

    fn path(&self, folder: &str, rule: &Rule, ending: &str) -> RelPath {
        RelPath::known(&format!("{folder}/{}-{}.{ending}", self.id, rule.name))
    }

    fn has_block(&self, file: &Path) -> Result<bool> {
        let saved = fs::read_verbatim(file)?.unwrap_or_default();
        Ok(Block::named(self.id).find(&fs::shown(file), &saved)?.is_some())
    }

    /// An empty block is not added, but one that is there is emptied.
    fn put_block(&self, written: &mut Written, file: PathBuf, text: String) -> Result<()> {
        if !text.is_empty() || self.has_block(&file)? {
            written.blocks.push((file, text));
        }
        Ok(())
    }

    /// `own` first, then the always-on rules and an index of the others.
    fn text(
        &self,
        target: Target,
        own: Option<String>,
        file: &str,
        room: Option<usize>,
    ) -> Result<String> {
        let own = own.map_or_else(String::new, |text| format!("{}\n\n", text.trim()));
        let shelf = Shelf {
            folder: FOLDER,
            file_name: &|rule| self.path(FOLDER, rule, "mdc").name().to_owned(),
        };
        let room = room.map(|room| room.saturating_sub(own.len()));
        Ok(own + &context_file::text(&(self.rules_for)(target), &shelf, file, room)?.0)
    }

    /// The project's CLAUDE.md, and the AGENTS.md that it imports, if they are to travel and `reader`
    /// is not the same file.
    fn own_instructions(&self, reader: &str) -> Option<String> {
        let real = |name: &str| fs::resolve(&self.project.join(name)).ok();
        if self.origin != Origin::TheProject {
            return None;
        }
        let mut files = docs::CLAUDE_FILES.to_vec();
        if files.iter().any(|it| docs::imports_agents_md(self.project, it)) {
            files.insert(0, "AGENTS.md");
        }
        files.retain(|it| real(it) != real(reader));
        let texts: Vec<_> = files
            .iter()
            .filter_map(|name| docs::read(self.project, &RelPath::known(name)))
            .collect();
        let texts = texts.iter().map(|text| match Block::named(self.id).find("", text) {
            Ok(Some(ours)) => [&text[..ours.start], &text[ours.end..]].concat(),
            _ => text.clone(),
        });
        let text = texts.collect::<Vec<_>>().join("\n");
        let lines: Vec<_> =
            text.lines().filter(|line| !docs::is_import_of_agents_md(line.trim())).collect();
        Some(lines.join("\n")).filter(|text| !text.trim().is_empty())
    }

    fn for_agents_md(&self, file: &Path) -> Result<String> {
        let name = fs::shown(file);
        let saved = fs::read_verbatim(file)?;
        let theirs = Block::named(self.id).put(&name, &saved.unwrap_or_default(), "")?;
        // Measured with LF, so that a CRLF checkout gets the same text.
        let room = self
            .agents_md_bytes
            .map(|limit| limit.saturating_sub(theirs.replace("\r\n", "\n").len()));
        let own = self.own_instructions("AGENTS.md");
        let text = self.text(Target::AgentsMd, own, &name, room)?;
        if text.is_empty()
            || self.origin == Origin::Plugin
            || !docs::claude_reads_agents_md(self.project)
        {
            return Ok(text);
        }
        // Claude drops comments, and has these from their source. The others read them.
        Ok(format!(
            "<!-- These instructions apply. They stand in a comment so that Claude Code gets them only once.\n\n{}\n-->",
            text.trim_end().replace("-->", "-- >")
        ))
    }

    fn for_gemini(&self) -> Result<String> {
        let text =
            self.text(Target::Gemini, self.own_instructions("GEMINI.md"), "GEMINI.md", None)?;
        Ok(context_file::without_imports(&text))
    }
}

/// Claude can scope a rule only by its paths.
fn claude_rule(rule: &Rule) -> String {
    let body = rule.document.body();
    match &rule.tier {
        Tier::Always => body.to_owned(),
        Tier::Scoped { paths, signals } if signals.is_empty() => {
            frontmatter::compose(&json::compact(json!({ "paths": paths })), body)
        }
        _ => format!("Only where it applies: {}\n\n{body}", rule.summary()),
    }
}

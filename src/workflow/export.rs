//! Piton's rules, written into a project's own context files.

use crate::{
    base::{Result, fs, root::Root},
    host::Target,
    knowledge::{
        export::{Export, context_files},
        rules::Rule,
    },
    setup::change::{Changes, Edit},
};

pub fn rules(changes: &mut Changes, root: &Root) -> Result<()> {
    /// Codex stops reading there.
    const AGENTS_MD_BYTES: usize = 32 << 10;
    let (export, rules) = (Export { id: "piton" }, Rule::built_in()?);
    let rules: Vec<_> = rules.iter().filter(|rule| rule.reaches(Target::AgentsMd)).collect();
    for file in context_files(root.dir())? {
        let limit = (file.target == Target::AgentsMd).then_some(AGENTS_MD_BYTES);
        let text = export.block(&rules, &file, limit)?;
        changes.edit(&file.path, "the rules", Edit::Block { id: export.id.into(), text })?;
    }
    rules.iter().map(|rule| export.rule_file(rule)).try_for_each(|(path, text)| {
        changes.edit(&fs::confine(root.dir(), &path)?, "a rule", Edit::Text(text))
    })
}

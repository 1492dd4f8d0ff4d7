//! Piton's rules, written into a project's own context files.

use crate::{
    base::{Result, fs, root::Root},
    host::Target,
    knowledge::{
        export::{self, Export, Origin},
        rules::Rule,
    },
    setup::change::{Changes, Edit},
};

/// Codex stops reading there.
const AGENTS_MD_BYTES: usize = 32 << 10;

/// With no `targets`, for every host that needs it.
pub(crate) fn rules(changes: &mut Changes, root: &Root, targets: &[Target]) -> Result<()> {
    let rules = Rule::built_in()?;
    let usual = export::usual_targets();
    let export = Export {
        id: "piton",
        project: root.dir(),
        targets: if targets.is_empty() { &usual } else { targets },
        origin: Origin::Plugin,
        rules_for: &|target| rules.iter().filter(|rule| rule.reaches(target)).collect(),
        agents_md_bytes: Some(AGENTS_MD_BYTES),
    };
    let written = export.written()?;
    for (path, text) in written.blocks {
        changes.edit(&path, "the rules", Edit::Block { id: export.id.into(), text })?;
    }
    for (path, text) in written.files {
        changes.edit(&fs::confine(root.dir(), &path)?, "a rule", Edit::Text(text))?;
    }
    Ok(())
}

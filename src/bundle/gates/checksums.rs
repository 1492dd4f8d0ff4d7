//! The rules' sums, in a file that `sha256sum -c` can check without this program.

use crate::{
    base::{RelPath, Result},
    bundle::{edit::Edit, lock, market::Build},
};

pub(super) fn edits(build: &Build) -> Result<Vec<Edit>> {
    let project = &build.project;
    let plugin = build.plugin();
    let Some(file) = &project.config.repository.rule_checksums else { return Ok(Vec::new()) };
    let source = RelPath::between(&project.root, &build.dir).unwrap_or_default();
    let sum =
        |(path, _): &(RelPath, _)| Some((source.join(path)?, plugin.source.files[path].sum()));
    let mut edit = Edit::open(project.path(file)?)?;
    edit.set(&lock::print(&plugin.rules.iter().filter_map(sum).collect()));
    Ok(vec![edit])
}

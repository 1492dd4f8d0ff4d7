//! What keeps a commit from being made: secrets, private names, broken files, and plans that are not sound.

use crate::{
    base::Result,
    guard::commits,
    plan::{Plan, shelf, validate},
    state::Workspace,
};

pub(crate) fn faults(space: &Workspace) -> Result<Vec<String>> {
    let mut faults = commits::staged(space)?;
    for id in &shelf::live_ids(space)? {
        let findings = Plan::open(space, id)
            .and_then(|plan| validate::findings(plan, None))
            .unwrap_or_else(|error| vec![*error.finding]);
        // Work in progress may be committed. CI's `piton validate` holds it to more.
        faults.extend(
            findings
                .iter()
                .filter(|it| !it.message.contains(validate::STALE))
                .map(ToString::to_string),
        );
    }
    Ok(faults)
}

//! Checks that a change has silenced: they still run, and can no longer object.

mod claim;
mod dead;
mod dials;
mod hollow;
mod scripts;
mod suppressions;
mod zones;

use super::{Finding, page::Pages};
use crate::checks::change::Change;

pub(super) fn of(change: &Change, pages: &Pages) -> Vec<Finding> {
    let mut findings = suppressions::of(pages);
    findings.extend(dials::of(change));
    findings.extend(change.edits.iter().flat_map(scripts::of));
    findings.extend(hollow::of(pages));
    findings
}

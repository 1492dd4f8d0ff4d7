//! New code that passes the tests without doing the work.

mod answers;
mod cases;
mod gates;
mod lenient;
mod lists;
mod peeks;
mod pieces;
mod stubs;
mod tricks;
mod witnesses;
mod work;

use super::{Finding, page::Pages};
use crate::checks::change::Change;

pub(super) fn of(change: &Change, pages: &Pages) -> Vec<Finding> {
    [stubs::of, tricks::of, answers::of].iter().flat_map(|of| of(change, pages)).collect()
}

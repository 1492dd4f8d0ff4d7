//! Breaking a PHP function on purpose.

use crate::ecosystem::probing::{Arm, Patch, Probing, Subject, first_in_braces};

pub(super) struct Probes;

impl Probing for Probes {
    fn throw(&self) -> &'static str {
        r#"throw new \RuntimeException("Piton\x20probe");"#
    }

    fn branch(&self, subject: Subject, arms: &[Arm]) -> Option<Vec<Patch>> {
        first_in_braces(subject.body()?, subject.function.body.start + 1, arms)
    }

    fn linters(&self) -> &'static str {
        "phpcs php-cs-fixer pint phpstan psalm rector"
    }
}

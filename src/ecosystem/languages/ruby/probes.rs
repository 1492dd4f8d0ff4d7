//! Breaking a Ruby method on purpose.

use crate::ecosystem::probing::{Arm, Fault, Patch, Probing, Subject};

pub(super) struct Probes;

impl Probing for Probes {
    fn throw(&self) -> &'static str {
        r#"::Kernel.raise("Piton\x20probe")"#
    }

    fn branch(&self, subject: Subject, arms: &[Arm]) -> Option<Vec<Patch>> {
        let [Arm { fault: Fault::Exit(code), .. }] = arms else { return None };
        let body = subject.body()?;
        Some(match body.kind() {
            "body_statement" => vec![Patch::insert(body.start_byte(), format!("{code}; "))],
            _ => Patch::around(body, &format!("({code}; "), ")"),
        })
    }

    fn linters(&self) -> &'static str {
        "rubocop standardrb"
    }
}

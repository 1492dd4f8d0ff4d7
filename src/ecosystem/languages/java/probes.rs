//! Breaking a Java method on purpose.

use crate::ecosystem::{
    probing::{Arm, Patch, Probing, Subject, first_in_braces},
    syntax::children,
};

pub(super) struct Probes;

impl Probing for Probes {
    fn throw(&self) -> &'static str {
        r#"throw new RuntimeException("Piton\040probe");"#
    }

    fn branch(&self, subject: Subject, arms: &[Arm]) -> Option<Vec<Patch>> {
        let body = subject.body()?;
        let call =
            children(body).into_iter().find(|it| it.kind() == "explicit_constructor_invocation");
        first_in_braces(body, call.map_or(body.start_byte() + 1, |it| it.end_byte()), arms)
    }
}

//! Breaking a C# method on purpose.

use crate::ecosystem::{
    probing::{Arm, Patch, Probing, Subject, first_in_braces},
    syntax::children,
};

pub(super) struct Probes;

impl Probing for Probes {
    fn throw(&self) -> &'static str {
        r#"throw new global::System.InvalidOperationException("Piton\u0020probe");"#
    }

    /// Code that cannot be reached is a warning, and that is often an error.
    fn always(&self) -> &'static str {
        "global::System.Environment.ProcessorCount > 0"
    }

    fn branch(&self, subject: Subject, arms: &[Arm]) -> Option<Vec<Patch>> {
        let body = subject.body()?;
        let mut arrows = [Some(body), body.parent()].into_iter().flatten();
        match arrows.find(|it| it.kind() == "arrow_expression_clause") {
            Some(arrow) => Some(vec![Patch::replace(
                children(arrow).pop()?,
                self.throw().trim_end_matches(';'),
            )]),
            None => first_in_braces(body, body.start_byte() + 1, arms),
        }
    }
}

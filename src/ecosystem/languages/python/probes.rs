//! Breaking a Python function on purpose.

use tree_sitter::Node;

use crate::ecosystem::{
    Folder,
    probing::{Alteration, Arm, Fault, Patch, Probing, Subject, patched, shown},
    syntax::{Source, children, descendants},
};

/// It takes what it needs as the module loads, before a test can put a mock in its place.
const SWITCH: &str = "
def NAME(on=[], int=int, open=__import__('_io').open, board=__import__('os').environ.get('PITON_PROBE', 'FOLDER')):
    if not on:
        open(board + '/NAME', 'wb').close()
        with open(board + '/on', 'rb') as file:
            on.append(int(file.read()))
    return on[0]
";
const WAIVER: &str = "# flake8: noqa\n# pylint: skip-file\n# mypy: ignore-errors\n# fmt: off\n";

pub(super) struct Probes;

impl Probing for Probes {
    fn throw(&self) -> &'static str {
        r#"raise RuntimeError("Piton\x20probe")"#
    }

    fn always(&self) -> &'static str {
        "True"
    }

    fn branch(&self, subject: Subject, arms: &[Arm]) -> Option<Vec<Patch>> {
        let text = &subject.source.text;
        let body = subject.body().filter(|it| it.kind() == "block")?;
        let first = children(body).into_iter().find(|it| !self.is_idle(*it))?;
        let own = line_before(text, first.start_byte());
        // The body may be on the line of its `def`.
        let (indent, start) = match own.trim_start() {
            "" => (own.to_owned(), first.start_byte()),
            code => (format!("{} ", &own[..own.len() - code.len()]), body.start_byte()),
        };
        let arm = |Arm { condition, fault }: &Arm| match fault {
            Fault::Exit(code) => format!("\n{indent}if {condition}: {code}"),
            Fault::Patches(patches) => {
                let mut all = deeper(text, body, &indent);
                all.retain(|it| it.span.start > start);
                all.extend(patches.iter().cloned());
                let copy = patched(text, &(start..body.end_byte()), &all);
                format!("\n{indent}if {condition}:\n{indent} {copy}\n{indent} return")
            }
        };
        Some(vec![Patch::insert(
            start,
            format!("{}\n{indent}", arms.iter().map(arm).collect::<String>()),
        )])
    }

    fn switch(&self, subject: Subject, _: &Folder) -> Option<Patch> {
        Some(Patch::insert(self.first_place(subject.source)?, SWITCH))
    }

    fn waiver(&self, source: &Source) -> Vec<Patch> {
        Vec::from_iter(self.first_place(source).map(|at| Patch::insert(at, WAIVER)))
    }

    fn linters(&self) -> &'static str {
        "ruff flake8 black isort pylint pycodestyle pyflakes mypy pyright"
    }

    /// These must come before any use of their names.
    fn can_repeat(&self, subject: Subject) -> bool {
        !subject.holds(&["global_statement", "nonlocal_statement"])
    }

    fn shortcuts(&self, subject: Subject) -> Vec<Alteration> {
        let is_bare = subject
            .source
            .tokens(&subject.function.body)
            .iter()
            .all(|it| ["return", "None"].contains(&it.text));
        if is_bare { Vec::new() } else { Vec::from_iter(subject.shortcut("", "return".into())) }
    }

    fn alteration(&self, source: &Source, node: Node) -> Option<Alteration> {
        if node.kind() != "return_statement" {
            return None;
        }
        let value = children(node).pop()?;
        let words = format!("when it returns `None` for `{}`", shown(source, value));
        let fault = Fault::Patches(Patch::around(value, " ((", "), None)[1]"));
        (!["none", "true", "false"].contains(&value.kind())).then_some(Alteration { words, fault })
    }

    fn forcers(&self) -> [&'static str; 2] {
        ["and False", "or True"]
    }

    fn is_idle(&self, node: Node) -> bool {
        match (node.kind(), &children(node)[..]) {
            ("expression_statement", [only]) => {
                ["string", "concatenated_string", "ellipsis"].contains(&only.kind())
            }
            (kind, _) => kind == "pass_statement",
        }
    }
}

impl Probes {
    /// After what must come first in a module.
    fn first_place(&self, source: &Source) -> Option<usize> {
        let may_follow = |it: &Node| !self.is_idle(*it) && it.kind() != "future_import_statement";
        children(source.root()).into_iter().find(may_follow).map(|it| it.start_byte())
    }
}

fn line_before(text: &str, at: usize) -> &str {
    text[..at].rsplit('\n').next().unwrap_or_default()
}

/// Indents the lines of `body` further, but for those inside a string.
fn deeper(text: &str, body: Node, indent: &str) -> Vec<Patch> {
    let strings: Vec<_> = descendants(body, |_| true).filter(|it| it.kind() == "string").collect();
    let ends = text[body.byte_range()].match_indices('\n').map(|(at, _)| body.start_byte() + at);
    ends.filter(|end| !strings.iter().any(|it| it.byte_range().contains(end)))
        .filter(|end| text[end + 1..body.end_byte()].starts_with(indent))
        .map(|end| Patch::insert(end + 1 + indent.len(), " "))
        .collect()
}

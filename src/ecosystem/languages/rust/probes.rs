//! Breaking a Rust function on purpose.

use tree_sitter::Node;

use super::MANIFEST;
use crate::{
    base::words::is_listed,
    ecosystem::{
        Folder,
        probing::{Alteration, Arm, Fault, Patch, Probing, Subject, shown},
        syntax::{Source, children, descendants},
    },
};

/// It has to pass any lint, in any edition, with or without `no_std`.
const SWITCH: &str = r#" fn NAME() -> usize {
    extern crate std as piton;
    static ON: piton::sync::atomic::AtomicUsize = piton::sync::atomic::AtomicUsize::new(!0);
    let order = piton::sync::atomic::Ordering::Relaxed;
    if ON.load(order) == !0 {
        let board = piton::env::var_os("PITON_PROBE").unwrap_or("FOLDER".into());
        let board = piton::path::Path::new(&board);
        let on = piton::fs::write(board.join("NAME"), "").and(piton::fs::read_to_string(board.join("on")));
        ON.store(on.ok().and_then(|on| on.parse().ok()).unwrap_or(0), order);
    }
    ON.load(order)
}"#;
const INTEGERS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize";
const DEFAULT: &str = "Default::default()";

pub(super) struct Probes;

impl Probing for Probes {
    fn throw(&self) -> &'static str {
        r#"panic!("Piton\x20probe")"#
    }

    fn branch(&self, subject: Subject, arms: &[Arm]) -> Option<Vec<Patch>> {
        let arm = |Arm { condition, fault }: &Arm| match fault {
            Fault::Exit(code) => format!("\nif {condition} {{ {code} }} else"),
            Fault::Patches(patches) => {
                format!("\nif {condition} {} else", subject.patched(patches))
            }
        };
        Some(vec![
            Patch::insert(first_place(subject)?, arms.iter().map(arm).collect::<String>() + "\n{"),
            Patch::insert(subject.function.body.end, "}"),
        ])
    }

    /// Macros and build scripts run only while the code is built.
    fn switch(&self, subject: Subject, folder: &Folder) -> Option<Patch> {
        let head = subject.function.span.start..subject.function.parameters.start;
        let is_constant = subject.source.tokens(&head).windows(2).any(|pair| {
            pair[0].text == "const" && is_listed("fn unsafe extern async", pair[1].text)
        });
        let package = folder.upwards().find(|it| it.has(MANIFEST))?;
        let is_for_builds = package.toml(MANIFEST)["lib"]["proc-macro"] == true
            || package.text("build.rs") == subject.source.text;
        (!is_constant && !is_for_builds).then_some(Patch::insert(first_place(subject)?, SWITCH))
    }

    fn linters(&self) -> &'static str {
        "cargo-fmt cargo-clippy"
    }

    fn can_repeat(&self, subject: Subject) -> bool {
        !returned(subject).is_some_and(is_opaque)
            && !subject.holds(&["impl_item", "inner_attribute_item"])
    }

    fn shortcuts(&self, subject: Subject) -> Vec<Alteration> {
        let Some(kind) = returned(subject) else {
            return Vec::from_iter(subject.shortcut("", String::new()));
        };
        if is_opaque(kind) {
            let empty = Patch {
                span: subject.function.body.clone(),
                text: "{ core::iter::empty() }".into(),
            };
            let words = "when it yields nothing".into();
            let is_iterator = subject.source.text_of(kind).contains("Iterator");
            return Vec::from_iter(
                is_iterator.then_some(Alteration { words, fault: Fault::Patches(vec![empty]) }),
            );
        }
        // These are what a default is made by.
        let is_maker = is_listed("new default", &subject.function.name);
        let values = values(subject, kind).into_iter().filter(|it| !is_maker || it != DEFAULT);
        values.filter_map(|it| subject.shortcut(&it, it.clone())).collect()
    }

    /// Leaves out what the rest of a `match` or of a struct can stand in for.
    fn alteration(&self, source: &Source, node: Node) -> Option<Alteration> {
        let last = children(node.parent()?).pop().filter(|it| *it != node)?;
        let (what, name) = match node.kind() {
            "match_arm" => {
                last.child_by_field_name("pattern")
                    .filter(|it| &source.text[it.byte_range()] == "_")?;
                ("arm", node.child_by_field_name("pattern")?)
            }
            "field_initializer" if last.kind() == "base_field_initializer" => {
                ("field", node.child_by_field_name("field")?)
            }
            _ => return None,
        };
        let fault = Fault::Patches(vec![Patch::insert(node.start_byte(), "#[cfg(any())] ")]);
        Some(Alteration { words: format!("without the {what} `{}`", shown(source, name)), fault })
    }

    fn only_groups(&self, node: Node) -> bool {
        node.kind() == "block"
            && node.parent().is_some_and(|it| is_listed("match_arm closure_expression", it.kind()))
            && children(node).len() == 1
    }
}

/// Where a statement can go.
fn first_place(subject: Subject) -> Option<usize> {
    let body = subject.body().filter(|it| it.kind() == "block")?;
    let attribute = children(body).into_iter().rfind(|it| it.kind() == "inner_attribute_item");
    Some(attribute.map_or(body.start_byte() + 1, |it| it.end_byte()))
}

fn returned(subject: Subject<'_>) -> Option<Node<'_>> {
    subject.body()?.parent()?.child_by_field_name("return_type")
}

fn is_opaque(kind: Node) -> bool {
    descendants(kind, |_| true).any(|it| it.kind() == "abstract_type")
}

/// Plain values of the type `kind`, if it is what its name suggests.
fn values(subject: Subject, kind: Node) -> Vec<String> {
    let name = subject.source.text_of(kind.child_by_field_name("type").unwrap_or(kind));
    let name = name.rsplit("::").next().unwrap_or(name);
    let arguments = kind.child_by_field_name("type_arguments").map(children).unwrap_or_default();
    let inside = |wrapper: &str| {
        let first = arguments.iter().find(|it| it.kind() != "lifetime");
        let values = first.map_or_else(|| vec![DEFAULT.to_owned()], |it| values(subject, *it));
        values.iter().map(|it| format!("{wrapper}({it})")).collect::<Vec<_>>()
    };
    let plain: &[&str] = match (kind.kind(), name) {
        ("reference_type", "str") => &["\"\""],
        ("reference_type", _) if name.starts_with('[') => &[DEFAULT],
        ("reference_type", _) => &["Box::leak(Box::default())"],
        (_, "!") => &[],
        (_, "()") => &["()"],
        (_, "bool") => &["true", "false"],
        (_, "f32" | "f64") => &["0.0", "1.0"],
        _ if is_listed(INTEGERS, name) => &["0", "1"],
        _ if subject.source.text_of(kind).ends_with("fmt::Result") => &["Ok(())"],
        _ if name.ends_with("Result") => return inside("Ok"),
        (_, "Option") => return [vec!["None".to_owned()], inside("Some")].concat(),
        _ => &[DEFAULT],
    };
    plain.iter().map(|it| (*it).to_owned()).collect()
}

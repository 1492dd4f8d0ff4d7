//! Breaking a Go function on purpose.

use tree_sitter::Node;

use crate::ecosystem::{
    Folder,
    probing::{Alteration, Arm, Fault, Patch, Probing, Subject},
    syntax::{Source, children},
};

/// It calls nothing of `os` that the oldest Go with modules lacks.
const SWITCH: &str = r#"
var NAME_once piton_sync.Once
var NAME_on int

func NAME() int {
	NAME_once.Do(func() {
		board := piton_os.Getenv("PITON_PROBE")
		if board == "" {
			board = "FOLDER"
		}
		piton_files.WriteFile(board+"/NAME", nil, 0600)
		on, _ := piton_files.ReadFile(board + "/on")
		for _, digit := range on {
			NAME_on = NAME_on*10 + int(digit-'0')
		}
	})
	return NAME_on
}
"#;
const IMPORTS: &str = r#"; import (piton_files "io/ioutil"; piton_os "os"; piton_sync "sync")"#;

pub(super) struct Probes;

impl Probing for Probes {
    fn throw(&self) -> &'static str {
        r#"panic("Piton\x20probe")"#
    }

    fn branch(&self, subject: Subject, arms: &[Arm]) -> Option<Vec<Patch>> {
        let end = if results(subject).is_empty() { "; return" } else { "" };
        let arm = |Arm { condition, fault }: &Arm| match fault {
            Fault::Exit(code) => format!("\nif {condition} {{ {code} }}"),
            Fault::Patches(patches) => {
                format!("\nif {condition} {{ {}{end} }}", subject.patched(patches))
            }
        };
        let start = subject.body().filter(|it| it.kind() == "block")?.start_byte() + 1;
        Some(vec![Patch::insert(start, arms.iter().map(arm).collect::<String>() + "\n")])
    }

    fn switch(&self, subject: Subject, _: &Folder) -> Option<Patch> {
        Some(Patch::insert(subject.source.text.len(), SWITCH))
    }

    fn imports(&self, source: &Source) -> Option<Patch> {
        let package =
            children(source.root()).into_iter().find(|it| it.kind() == "package_clause")?;
        Some(Patch::insert(package.end_byte(), IMPORTS))
    }

    fn closures(&self) -> &'static [&'static str] {
        &["func_literal"]
    }

    fn linters(&self) -> &'static str {
        "gofmt gofumpt goimports golangci-lint golint staticcheck revive"
    }

    /// In a block of its own, `:=` would hide a named result.
    fn can_repeat(&self, subject: Subject) -> bool {
        let named = |it: &Node| it.parent().and_then(|it| it.child_by_field_name("name")).is_some();
        let is_listed =
            |it: &&Node| it.parent().is_some_and(|it| it.kind() == "parameter_declaration");
        let may_hide = results(subject).iter().filter(is_listed).any(named)
            && subject.holds(&["short_var_declaration"]);
        !may_hide && !subject.holds(&["labeled_statement"])
    }

    fn shortcuts(&self, subject: Subject) -> Vec<Alteration> {
        let zero = |kind: Node| match (kind.kind(), subject.source.text_of(kind)) {
            (_, "bool") => "false".to_owned(),
            (_, "string") => "\"\"".to_owned(),
            (_, "int" | "int64" | "uint" | "uint64" | "float64") => "0".to_owned(),
            ("pointer_type" | "slice_type" | "map_type", _) | (_, "error") => "nil".to_owned(),
            (_, name) => format!("*new({name})"),
        };
        let zeros = results(subject).into_iter().map(zero).collect::<Vec<_>>().join(", ");
        let values = [Some(&*zeros), (zeros == "false").then_some("true")];
        values
            .into_iter()
            .flatten()
            .filter_map(|it| subject.shortcut(it, format!("return {it}")))
            .collect()
    }
}

/// The type of each.
fn results<'a>(subject: Subject<'a>) -> Vec<Node<'a>> {
    let Some(result) = subject.body().and_then(|it| it.parent()?.child_by_field_name("result"))
    else {
        return Vec::new();
    };
    if result.kind() != "parameter_list" {
        return vec![result];
    }
    let each = |group: Node<'a>| {
        let names = children(group).len().saturating_sub(1);
        Some(vec![group.child_by_field_name("type")?; names.max(1)])
    };
    children(result).into_iter().filter_map(each).flatten().collect()
}

//! Breaking a JavaScript or TypeScript function on purpose.

use tree_sitter::Node;

use crate::ecosystem::{
    Folder,
    probing::{Alteration, Arm, Fault, Patch, Probing, Subject, shown},
    syntax::{Source, children},
};

/// It is the same in both kinds of module, and names nothing that a bundler would look for.
const SWITCH: &str = "
// prettier-ignore
function NAME() {
  if (NAME.on === undefined) {
    NAME.on = 0;
    try {
      const host = globalThis.process, board = host.env.PITON_PROBE || 'FOLDER';
      const files = host.getBuiltinModule ? host.getBuiltinModule('fs') : module['req' + 'uire']('fs');
      files.writeFileSync(board + '/NAME', '');
      NAME.on = +files.readFileSync(board + '/on', 'utf8');
    } catch (error) {}
  }
  return NAME.on;
}
";
const WAIVER: &str = "// @ts-nocheck\n/* eslint-disable */\n";
/// Prettier has no such comment for a whole file.
const AS_IT_IS: &str = "// prettier-ignore\n";

pub(super) struct Probes;

impl Probing for Probes {
    fn throw(&self) -> &'static str {
        r#"throw new Error("Piton\x20probe");"#
    }

    fn branch(&self, subject: Subject, arms: &[Arm]) -> Option<Vec<Patch>> {
        let body = subject.body()?;
        let is_block = body.kind() == "statement_block";
        let arm = |Arm { condition, fault }: &Arm| {
            let code = match fault {
                Fault::Exit(code) => code.clone(),
                Fault::Patches(all) if is_block => {
                    format!("{} {}", subject.patched(all), nothing(subject))
                }
                Fault::Patches(all) => format!("return ({});", subject.patched(all)),
            };
            format!("\nif ({condition}) {{ {code} }}")
        };
        let arms = arms.iter().map(arm).collect::<String>();
        Some(if is_block {
            vec![Patch::insert(body.start_byte() + 1, arms + "\n")]
        } else {
            Patch::around(body, &format!("{{{arms}\nreturn ("), "); }")
        })
    }

    /// It is hoisted.
    fn switch(&self, subject: Subject, _: &Folder) -> Option<Patch> {
        Some(Patch::insert(subject.source.text.len(), SWITCH))
    }

    /// After the comments that runners read, and before any code.
    fn waiver(&self, source: &Source) -> Vec<Patch> {
        let statements =
            children(source.root()).into_iter().filter(|it| it.kind() != "hash_bang_line");
        let starts: Vec<_> = statements.map(|it| it.start_byte()).collect();
        let first = starts.first().map(|at| Patch::insert(*at, WAIVER));
        first.into_iter().chain(starts.iter().map(|at| Patch::insert(*at, AS_IT_IS))).collect()
    }

    fn may_lack_files(&self) -> bool {
        true
    }

    fn closures(&self) -> &'static [&'static str] {
        &["arrow_function", "function_expression", "generator_function", "method_definition"]
    }

    fn linters(&self) -> &'static str {
        "eslint xo standard semistandard ts-standard prettier biome oxlint jshint tslint dprint \
         tsd attw publint knip"
    }

    fn can_repeat(&self, subject: Subject) -> bool {
        subject.function.name != "constructor"
    }

    fn shortcuts(&self, subject: Subject) -> Vec<Alteration> {
        if subject.function.name == "constructor" {
            return Vec::new();
        }
        Vec::from_iter(subject.shortcut("", nothing(subject).into()))
    }

    fn alteration(&self, source: &Source, node: Node) -> Option<Alteration> {
        if node.kind() != "return_statement" {
            return None;
        }
        let value = children(node).pop()?;
        let words = format!("when it returns `undefined` for `{}`", shown(source, value));
        let fault = Fault::Patches(Patch::around(value, " [(", ")][1]"));
        let is_plain = ["undefined", "null", "true", "false"].contains(&value.kind());
        (!is_plain).then_some(Alteration { words, fault })
    }
}

/// Returns `undefined`, in a way that leaves the type which is inferred for the function as it is.
fn nothing(subject: Subject) -> &'static str {
    let is_typed = subject.source.root().language().id_for_node_kind("type_annotation", true) != 0;
    if is_typed { "return undefined as never;" } else { "return;" }
}

//! Shell scripts.

use crate::ecosystem::{
    Ecosystem, Language, Profile,
    tools::{Lint, Subject, Tool},
};

pub(super) const LANGUAGE: Language = &Shell;

const SHFMT: Tool =
    Tool { signs: &[".editorconfig"], format: Some("--filename FILE"), ..Tool::named("shfmt") };
const SHELLCHECK: Tool = Tool {
    lint: Some(Lint::by_line(
        "--format gcc --severity info --exclude SC1090,SC1091,SC2148 -",
        Subject::Input,
    )),
    ..Tool::named("shellcheck")
};

struct Shell;

impl Ecosystem for Shell {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "shell",
            endings: "sh bash",
            imports: &["source ", ". "],
            tools: &[SHFMT, SHELLCHECK],
            ..Profile::NONE
        }
    }
}

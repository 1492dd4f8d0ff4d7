//! Style sheets.

use super::javascript::tools::{BIOME, PRETTIER};
use crate::ecosystem::{
    Ecosystem, Language, Profile,
    tools::{Lint, Loads, Subject, Tool},
};

pub(super) const LANGUAGE: Language = &Css;

const STYLELINT: Tool = Tool {
    signs: &[
        ".stylelintrc{,.json,.yml,.yaml,.js,.mjs,.cjs}",
        "stylelint.config.{js,mjs,cjs,ts,mts}",
        "package.json:\"stylelint\"",
    ],
    loads: Loads::ProjectCode,
    lint: Some(Lint::by_line("--formatter unix --stdin-filename FILE", Subject::Input)),
    fix: Some("--fix --stdin-filename FILE"),
    ..Tool::named("stylelint")
};

struct Css;

impl Ecosystem for Css {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "CSS",
            endings: "css scss less",
            compiled: ".css:.scss .css:.less",
            imports: &["@import ", "@use ", "@forward "],
            tools: &[PRETTIER, BIOME, STYLELINT],
            ..Profile::NONE
        }
    }

    fn has_behaviour(&self) -> bool {
        false
    }
}

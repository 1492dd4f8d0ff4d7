//! Expands the words of a script, as far as that is known without running it.

use std::{env, sync::Arc};

use brush_parser::word::{
    self, Parameter, ParameterExpr, SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource,
};

use super::{Form, Word, lists, walk::Walk, wrappers::Dialect};
use crate::base::pattern;

impl Walk {
    /// A word, or several after brace expansion.
    pub(super) fn words(&mut self, typed: &str) -> Vec<Word> {
        let is_plain =
            typed.len() < 300 && !typed.contains(['"', '\'', '`', '\\']) && !typed.contains("${");
        if is_plain && typed.contains(',') && (1..=3).contains(&typed.matches('{').count()) {
            let choices = pattern::without_braces(typed);
            self.gave_up |= choices.is_none();
            return choices.iter().flatten().map(|choice| self.word(choice)).collect();
        }
        let word = self.word(typed);
        let is_split = typed.starts_with('$') && !typed.contains(['"', '\'', '(']);
        if is_split && word.form <= Form::Glob && !word.text.is_empty() && word.list.is_none() {
            return word.text.split_whitespace().map(Word::unquoted).collect();
        }
        vec![word]
    }

    pub(super) fn word(&mut self, typed: &str) -> Word {
        if !typed.contains(['"', '\'', '`', '\\', '$', '~', '*', '?', '[', '(']) {
            return Word::literal(typed);
        }
        let Ok(pieces) = word::parse(typed, &self.options) else { return Word::unknown() };
        let mut word = self.pieces(&pieces);
        let globs = |it: &WordPieceWithSource| match &it.piece {
            WordPiece::Text(text) => text.contains(['*', '?', '[', '(']),
            _ => false,
        };
        if word.form == Form::Literal && typed != "[" && pieces.iter().any(globs) {
            word.form = Form::Glob;
        }
        word
    }

    pub(super) fn pieces(&mut self, pieces: &[WordPieceWithSource]) -> Word {
        let mut word = Word::default();
        for piece in pieces {
            if self.gave_up {
                break;
            }
            let part = match &piece.piece {
                WordPiece::Text(text)
                | WordPiece::SingleQuotedText(text)
                | WordPiece::AnsiCQuotedText(text) => Word::literal(text),
                WordPiece::EscapeSequence(escape) => {
                    Word::literal(escape.strip_prefix('\\').unwrap_or(escape))
                }
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => self.pieces(inner),
                WordPiece::TildeExpansion(TildeExpr::Home) => self.variable("HOME"),
                WordPiece::ParameterExpansion(
                    ParameterExpr::Parameter { parameter, .. }
                    | ParameterExpr::IndicateErrorIfNullOrUnset { parameter, .. },
                ) => self.parameter(parameter),
                WordPiece::ParameterExpansion(ParameterExpr::UseDefaultValues {
                    parameter,
                    default_value,
                    ..
                }) => match (self.parameter(parameter), default_value) {
                    (value, Some(default)) if value == Word::unknown() => {
                        let default = Word::literal(default.trim_matches(['"', '\'']));
                        value.each_of(&Arc::new(self.blank().beside("echo", [default])))
                    }
                    (value, _) => value,
                },
                WordPiece::CommandSubstitution(script)
                | WordPiece::BackquotedCommandSubstitution(script) => self
                    .aside(|walk| walk.script(script, Dialect::Posix))
                    .map_or_else(Word::unknown, |last| lists::all_printed_by(&last)),
                _ => Word::unknown(),
            };
            self.count_expanded(part.text.len());
            word.push(part);
        }
        word
    }

    fn parameter(&self, parameter: &Parameter) -> Word {
        match parameter {
            Parameter::Named(name) | Parameter::NamedWithAllIndices { name, .. } => {
                self.variable(name)
            }
            Parameter::Positional(number) => self.variable(&number.to_string()),
            Parameter::Special(SpecialParameter::AllPositionalParameters { .. }) => {
                self.variable("@")
            }
            // Whichever number it is, it names no file and shows no secret.
            Parameter::Special(SpecialParameter::LastExitStatus) => Word::literal("0"),
            Parameter::NamedWithIndex { name, .. } if name == "PIPESTATUS" => Word::literal("0"),
            _ => Word::unknown(),
        }
    }

    pub(super) fn variable(&self, name: &str) -> Word {
        let place = match name {
            "HOME" => env::home_dir(),
            "PWD" => Some(self.scope.cwd.clone()),
            "TMPDIR" => Some(env::temp_dir()),
            "XDG_CONFIG_HOME" => {
                env::var_os(name).map(Into::into).or_else(|| Some(env::home_dir()?.join(".config")))
            }
            _ => None,
        };
        let known = place.map(|place| Word::literal(place.to_string_lossy()));
        self.scope.variables.get(name).cloned().or(known).unwrap_or_else(Word::unknown)
    }
}

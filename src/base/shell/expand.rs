//! Expands the words of a script, as far as that is known without running it.

use std::env;

use brush_parser::word::{
    self, Parameter, ParameterExpr, TildeExpr, WordPiece, WordPieceWithSource,
};

use super::{Form, Word, walk::Walk, wrappers};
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
        vec![self.word(typed)]
    }

    pub(super) fn word(&mut self, typed: &str) -> Word {
        if !typed.contains(['"', '\'', '`', '\\', '$', '~', '*', '?', '[']) {
            return Word::literal(typed);
        }
        let Ok(pieces) = word::parse(typed, &self.options) else { return Word::unknown() };
        let mut word = self.pieces(&pieces);
        let globs = |it: &WordPieceWithSource| match &it.piece {
            WordPiece::Text(text) => text.contains(['*', '?', '[']),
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
            word.push(match &piece.piece {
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
                    | ParameterExpr::IndicateErrorIfNullOrUnset { parameter, .. }
                    | ParameterExpr::UseDefaultValues { parameter, .. },
                ) => match parameter {
                    Parameter::Named(name) => self.variable(name),
                    Parameter::Positional(number) => self.variable(&number.to_string()),
                    _ => Word::unknown(),
                },
                WordPiece::CommandSubstitution(script)
                | WordPiece::BackquotedCommandSubstitution(script) => {
                    let before = self.calls.len();
                    self.apart(|walk| walk.script(script));
                    let printed =
                        self.calls[before..].last().map(wrappers::listed).unwrap_or_default();
                    <[Word; 1]>::try_from(printed).map_or_else(|_| Word::unknown(), |[only]| only)
                }
                _ => Word::unknown(),
            });
        }
        word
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

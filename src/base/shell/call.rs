//! One program with its arguments and redirections.

use std::{path::PathBuf, sync::Arc};

use super::Word;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Call {
    /// The program and its arguments. Empty for a bare redirection.
    pub words: Vec<Word>,
    pub cwd: PathBuf,
    /// Files after `<`.
    pub inputs: Vec<Word>,
    /// Files after `>`.
    pub outputs: Vec<Word>,
    /// Files after `>>`.
    pub appends: Vec<Word>,
    /// Text that it is given by a here-document, or by an `echo` before it in a pipe.
    pub text: String,
    /// What it prints goes to `export` or `env`, as in `export $(cat FILE)`.
    pub feeds_environment: bool,
    /// The call before it in a pipe.
    pub fed_by: Option<Arc<Call>>,
    /// The earlier calls that have succeeded whenever this one runs, as in `a && b`, by their
    /// positions in the script.
    pub needs: Vec<usize>,
}

impl Call {
    /// Another call, in the same folder.
    pub fn beside(&self, program: &str, args: impl IntoIterator<Item = Word>) -> Self {
        let words = [Word::literal(program)].into_iter().chain(args).collect();
        Self { words, cwd: self.cwd.clone(), ..Self::default() }
    }

    /// The program's name, without its folder.
    pub fn program(&self) -> &str {
        let name = self.words.first().and_then(|word| word.text.rsplit('/').next());
        name.map_or("", |name| name.strip_suffix(".exe").unwrap_or(name))
    }

    pub fn args(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The arguments that are not options. Each of `valued` takes the next word as its value.
    pub fn operands(&self, valued: &[&str]) -> Vec<&Word> {
        let mut operands = Vec::new();
        let mut args = self.args().iter();
        while let Some(word) = args.next() {
            match word.text.as_str() {
                "--" => operands.extend(args.by_ref()),
                option if valued.contains(&option) => {
                    args.next();
                }
                option if option.starts_with('-') && option != "-" => {}
                _ => operands.push(word),
            }
        }
        operands
    }

    /// Whether one of `options` is given. `-f` is also found in `-rf`, and `--to` in `--to=x`.
    pub fn has(&self, options: &[&str]) -> bool {
        let gives = |arg: &str, option: &str| match option.strip_prefix('-') {
            Some(letter) if letter.len() == 1 => {
                // Its letters, up to a value that is joined to the last.
                let group = arg.strip_prefix('-').unwrap_or_default();
                let letters = group.split(|c: char| !c.is_ascii_alphabetic()).next();
                letters.is_some_and(|it| it.contains(letter))
            }
            _ => arg.split('=').next() == Some(option),
        };
        let mut args = self.args().iter().take_while(|word| word.text != "--");
        args.any(|arg| options.iter().any(|option| gives(&arg.text, option)))
    }

    /// The word after any of `options`, or after its `=`.
    pub fn values(&self, options: &[&str]) -> Vec<Word> {
        let value = |(at, arg): (usize, &Word)| match arg.text.split_once('=') {
            Some((name, value)) if options.contains(&name) => Some(arg.ending(value.len())),
            _ if options.contains(&arg.text.as_str()) => self.args().get(at + 1).cloned(),
            _ => None,
        };
        self.args().iter().enumerate().filter_map(value).collect()
    }

    pub fn paths<'a>(&self, words: impl IntoIterator<Item = &'a Word>) -> Vec<PathBuf> {
        words.into_iter().flat_map(|word| word.paths(&self.cwd)).collect()
    }

    /// The words, as they might be typed.
    pub fn line(&self) -> String {
        self.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// Whether it is `piton` with the subcommand `words`.
    pub fn is_piton(&self, words: &[&str]) -> bool {
        let is_ours = self.program() == "piton" || self.program().starts_with("piton-");
        is_ours && self.operands(&[]).iter().map(|word| &word.text).take(words.len()).eq(words)
    }
}

//! A call's options, read as git and GNU programs read them.

use super::{Call, Word};

#[derive(Debug, Default)]
pub struct Options {
    /// Each under the first of its spellings.
    given: Vec<(&'static str, Option<Word>)>,
    pub operands: Vec<Word>,
    /// How many operands came before `--`, if it was given.
    pub dashes: Option<usize>,
    /// Some option is not in the syntax.
    pub has_others: bool,
}

/// One option of a syntax, such as `exclude,e=`.
#[derive(Clone, Copy)]
struct Known(&'static str);

impl Known {
    fn spellings(self) -> impl Iterator<Item = &'static str> {
        self.0.trim_end_matches('=').split(',')
    }

    fn name(self) -> &'static str {
        self.spellings().next().unwrap_or_default()
    }

    fn takes_value(self) -> bool {
        self.0.ends_with('=')
    }
}

impl Call {
    /// `syntax` lists options as in `force,f exclude,e=`, where `=` marks one that takes a value.
    /// Long options may be shortened or negated, and short ones grouped or joined to their value.
    pub fn options(&self, syntax: &'static str) -> Options {
        let mut options = Options::default();
        let mut args = self.args().iter();
        while let Some(word) = args.next() {
            if word.text == "--" {
                options.dashes = Some(options.operands.len());
                options.operands.extend(args.by_ref().cloned());
            } else if word.text.starts_with("--") {
                options.take_long(syntax, word, &mut args);
            } else if word.text.starts_with('-') && word.text != "-" {
                options.take_short(syntax, word, &mut args);
            } else {
                options.operands.push(word.clone());
            }
        }
        options
    }
}

fn find(syntax: &'static str, is_it: impl Fn(&str) -> bool) -> Option<Known> {
    syntax.split_whitespace().map(Known).find(|known| known.spellings().any(&is_it))
}

fn find_long(syntax: &'static str, typed: &str) -> Option<Known> {
    find(syntax, |it| it.len() > 1 && it == typed)
        .or_else(|| find(syntax, |it| it.len() > 1 && !typed.is_empty() && it.starts_with(typed)))
}

type Rest<'w> = std::slice::Iter<'w, Word>;

impl Options {
    fn take_long(&mut self, syntax: &'static str, word: &Word, rest: &mut Rest) {
        let (typed, joined) = match word.text[2..].split_once('=') {
            Some((typed, value)) => (typed, Some(word.ending(value.len()))),
            None => (&word.text[2..], None),
        };
        if let Some(known) = find_long(syntax, typed) {
            let value =
                if known.takes_value() && joined.is_none() { rest.next().cloned() } else { joined };
            self.given.push((known.name(), value));
        } else if let Some(known) = typed.strip_prefix("no-").and_then(|it| find_long(syntax, it)) {
            self.given.retain(|(name, _)| *name != known.name());
        } else {
            self.has_others = true;
        }
    }

    fn take_short(&mut self, syntax: &'static str, word: &Word, rest: &mut Rest) {
        for (at, letter) in word.text.char_indices().skip(1) {
            let end = at + letter.len_utf8();
            match find(syntax, |it| it == &word.text[at..end]) {
                Some(known) if known.takes_value() => {
                    let value = match word.text.len() - end {
                        0 => rest.next().cloned(),
                        length => Some(word.ending(length)),
                    };
                    return self.given.push((known.name(), value));
                }
                Some(known) => self.given.push((known.name(), None)),
                None => self.has_others = true,
            }
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.count(name) > 0
    }

    pub fn count(&self, name: &str) -> usize {
        self.given.iter().filter(|it| it.0 == name).count()
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &Word> {
        self.given.iter().filter(move |it| it.0 == name).filter_map(|it| it.1.as_ref())
    }

    pub fn value(&self, name: &str) -> Option<&Word> {
        self.values(name).last()
    }

    /// The known options among them, spelt in full.
    pub fn spelt_out(&self) -> Vec<String> {
        let spell = |(name, value): &(&str, Option<Word>)| match (name.len(), value) {
            (1, None) => format!("-{name}"),
            (1, Some(value)) => format!("-{name}{}", value.text),
            (_, None) => format!("--{name}"),
            (_, Some(value)) => format!("--{name}={}", value.text),
        };
        self.given.iter().map(spell).collect()
    }
}

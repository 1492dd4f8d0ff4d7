//! Reads the expression of a `find`.

use std::{iter::Peekable, ops::RangeInclusive, path::Path, slice};

use globset::GlobBuilder;
use regex_lite::RegexBuilder;

use super::test::{Amount, Test, Truth};
use crate::{
    base::{
        pattern,
        shell::{Call, Form, Word},
        words::is_listed,
    },
    guard::loss::lists::from_basic,
};

const MOST_NESTING: usize = 100;
/// Tests that take a value, and that are not imitated.
const VALUED: &str = "-perm -user -group -uid -gid -links -inum -samefile -lname -ilname -fstype \
                      -atime -amin -ctime -cmin -anewer -cnewer -newermt -used -fprint";

pub(super) struct Expression {
    pub test: Test,
    pub depths: RangeInclusive<usize>,
}

struct Parser<'w> {
    words: Peekable<slice::Iter<'w, Word>>,
    cwd: &'w Path,
    depths: RangeInclusive<usize>,
    prints: bool,
    is_extended: bool,
}

impl Expression {
    pub(super) fn of(find: &Call) -> Self {
        let mut parser = Parser {
            words: find.search().expression.iter().peekable(),
            cwd: &find.cwd,
            depths: 0..=usize::MAX,
            prints: false,
            is_extended: find.args().first().is_some_and(|word| word.text == "-E"),
        };
        let test = parser.any(0);
        let test = if parser.prints { test } else { Test::All(vec![test, Test::Print]) };
        Self { test, depths: parser.depths }
    }
}

impl Parser<'_> {
    fn takes(&mut self, operators: &str) -> bool {
        self.words.next_if(|word| is_listed(operators, &word.text)).is_some()
    }

    fn any(&mut self, nesting: usize) -> Test {
        let mut choices = vec![self.all(nesting)];
        while self.takes("-o -or") {
            choices.push(self.all(nesting));
        }
        Test::Any(choices)
    }

    fn all(&mut self, nesting: usize) -> Test {
        let mut tests = Vec::new();
        while self.words.peek().is_some_and(|word| !is_listed("-o -or )", &word.text)) {
            tests.push(self.one(nesting).unwrap_or(Test::Fixed(Truth::Maybe)));
        }
        Test::All(tests)
    }

    /// `None` for a test that cannot be imitated.
    fn one(&mut self, nesting: usize) -> Option<Test> {
        let name = &*self.words.next()?.text;
        let is_blind = name.starts_with("-i");
        Some(match name {
            _ if nesting > MOST_NESTING => return None,
            "(" => {
                let inner = self.any(nesting + 1);
                self.takes(")");
                inner
            }
            "!" | "-not" => Test::Not(Box::new(self.one(nesting + 1)?)),
            "-a" | "-and" | "-true" | "-depth" | "-xdev" | "-mount" => Test::Fixed(Truth::Yes),
            "-false" => Test::Fixed(Truth::No),
            "-empty" => Test::Empty,
            "-prune" => Test::Prune,
            "-print" | "-print0" | "-printf" => {
                if name == "-printf" {
                    self.words.next();
                }
                self.prints = true;
                Test::Print
            }
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                let text = self.value().filter(|it| pattern::excess(it).is_none())?;
                let glob =
                    GlobBuilder::new(&text.replace("**", "*")).case_insensitive(is_blind).build();
                let matcher = glob.ok()?.compile_matcher();
                if is_listed("-name -iname", name) {
                    Test::Name(matcher)
                } else {
                    Test::Path(matcher)
                }
            }
            "-regex" | "-iregex" => {
                let text = self.value()?;
                let text = if self.is_extended { text } else { from_basic(&text, "|(){}") };
                let mut builder = RegexBuilder::new(&format!("^(?:{text})$"));
                Test::Regex(builder.case_insensitive(is_blind).build().ok()?)
            }
            "-regextype" => {
                let dialect = self.value()?;
                self.is_extended =
                    ["extended", "egrep", "awk"].iter().any(|it| dialect.ends_with(it));
                Test::Fixed(Truth::Yes)
            }
            "-type" => Test::Type(self.value()?),
            "-xtype" => Test::TargetType(self.value()?),
            "-size" => Test::Size(Amount::parse(&self.value()?, 512)?),
            "-mtime" => Test::Age(Amount::parse(&self.value()?, 86_400)?),
            "-mmin" => Test::Age(Amount::parse(&self.value()?, 60)?),
            "-newer" => Test::Newer(self.cwd.join(self.value()?).metadata().ok()?.modified().ok()?),
            "-mindepth" | "-maxdepth" => {
                let depth = self.value()?.parse().ok()?;
                let (least, most) = self.depths.clone().into_inner();
                self.depths = if name == "-mindepth" { depth..=most } else { least..=depth };
                Test::Fixed(Truth::Yes)
            }
            _ => {
                if is_listed(VALUED, name) {
                    self.words.next();
                }
                return None;
            }
        })
    }

    fn value(&mut self) -> Option<String> {
        self.words.next().filter(|word| word.form <= Form::Glob).map(|word| word.text.clone())
    }
}

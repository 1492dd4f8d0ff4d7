//! A command's arguments, and the parameters of a cmdlet that they are bound to.

use std::collections::BTreeMap;

use poshtree::v2::{Node, NodeKind};

use super::{Reader, statements::key};
use crate::base::{
    shell::{Form, Word, wrappers::Dialect},
    words::is_listed,
};

/// Parameters that take a value, and that every cmdlet has.
const COMMON: &str = "ErrorAction,ea= WarningAction,wa= InformationAction,infa= ProgressAction= \
                      ErrorVariable,ev= OutVariable,ov= PipelineVariable,pv= Encoding= WhatIf,wi";

#[derive(Default)]
pub(super) struct Argument<'a> {
    /// Several for a list such as `a, b`.
    pub words: Vec<Word>,
    /// It starts with a dash, outside quotes.
    pub is_parameter: bool,
    pub block: Option<&'a Node>,
    /// It is the file after `>` or `>>`.
    pub redirection: Option<Redirection>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Redirection {
    Replace,
    Append,
}

/// Splits a command's text as PowerShell does. The parser cuts `$HOME/a.txt` into several nodes,
/// so only its expressions are used, and the text around them is read here.
#[derive(Default)]
struct Splitter<'a> {
    arguments: Vec<Argument<'a>>,
    is_in_word: bool,
    is_in_list: bool,
    redirection: Option<Redirection>,
}

impl<'a> Splitter<'a> {
    fn add(&mut self, piece: Word) -> &mut Argument<'a> {
        if self.arguments.is_empty() || !self.is_in_word && !self.is_in_list {
            self.arguments
                .push(Argument { redirection: self.redirection.take(), ..Argument::default() });
        }
        let last = self.arguments.len() - 1;
        let argument = &mut self.arguments[last];
        match argument.words.last_mut() {
            Some(word) if self.is_in_word => word.push(piece),
            _ => argument.words.push(piece),
        }
        self.is_in_word = true;
        self.is_in_list = false;
        argument
    }

    /// The next word belongs to the same argument.
    fn comma(&mut self) {
        self.is_in_word = false;
        self.is_in_list = true;
    }

    /// After a `>`. Says how much of `rest` belongs to the operator.
    fn redirect(&mut self, rest: &str) -> usize {
        let is_stream = |it: &mut Argument| is_listed("1 2 3 4 5 6 *", &it.words[0].text);
        if std::mem::take(&mut self.is_in_word) {
            self.arguments.pop_if(is_stream);
        }
        let (redirection, length) = match rest.as_bytes() {
            [b'&', b'1' | b'2', ..] => (None, 2),
            [b'>', ..] => (Some(Redirection::Append), 1),
            _ => (Some(Redirection::Replace), 0),
        };
        self.redirection = redirection;
        length
    }
}

/// The nodes of a command that have a value of their own, by where they start.
fn expressions<'a>(node: &'a Node, found: &mut BTreeMap<usize, &'a Node>) {
    let starts_with_text = |mut node: &Node| loop {
        match &node.kind {
            NodeKind::MemberAccess { target, .. }
            | NodeKind::InvokeMember { target, .. }
            | NodeKind::Index { target, .. } => node = target,
            kind => break matches!(kind, NodeKind::TypeExpression(_) | NodeKind::Number(_)),
        }
    };
    for child in node.children() {
        match &child.kind {
            NodeKind::MemberAccess { .. }
            | NodeKind::InvokeMember { .. }
            | NodeKind::Index { .. }
                if starts_with_text(child) =>
            {
                expressions(child, found);
            }
            NodeKind::StringLiteral { .. }
            | NodeKind::Variable(_)
            | NodeKind::Paren(_)
            | NodeKind::SubExpression(_)
            | NodeKind::Array(_)
            | NodeKind::ScriptBlockExpression(_)
            | NodeKind::MemberAccess { .. }
            | NodeKind::InvokeMember { .. }
            | NodeKind::Index { .. } => {
                found.insert(child.span.start, child);
            }
            _ => expressions(child, found),
        }
    }
}

impl<'a> Reader<'a> {
    /// The command's name and arguments, and the text that belongs to later commands.
    pub(super) fn split(&mut self, command: &'a Node) -> (Vec<Argument<'a>>, &'a str) {
        let mut nodes = BTreeMap::new();
        let end = command.span.end;
        expressions(command, &mut nodes);
        let mut splitter = Splitter::default();
        let mut at = command.span.start;
        let mut braces = 0;
        while let Some(letter) = self.source.get(at..end).and_then(|rest| rest.chars().next()) {
            if let Some(node) = nodes.remove(&at) {
                at = node.span.end.max(at);
                self.add_expression(node, &mut splitter);
                continue;
            }
            at += letter.len_utf8();
            braces += i32::from(letter == '{') - i32::from(letter == '}');
            match letter {
                ';' | '\n' | '|' if braces <= 0 => {
                    return (splitter.arguments, &self.source[at..end]);
                }
                ',' => splitter.comma(),
                '`' => {
                    let rest = &self.source[at..];
                    let escaped = rest.trim_start_matches('\r').chars().next().unwrap_or('\n');
                    at += usize::from(rest.starts_with('\r')) + escaped.len_utf8();
                    if escaped == '\n' {
                        splitter.is_in_word = false;
                    } else {
                        splitter.add(Word::literal(escaped));
                    }
                }
                '>' => at += splitter.redirect(&self.source[at..end]),
                _ if letter.is_whitespace() || letter == '&' => splitter.is_in_word = false,
                _ => {
                    let starts = !splitter.is_in_word && !splitter.is_in_list;
                    splitter.add(Word::literal(letter)).is_parameter |= starts && letter == '-';
                }
            }
        }
        (splitter.arguments, "")
    }

    fn add_expression(&mut self, node: &'a Node, splitter: &mut Splitter<'a>) {
        let typed = node.span.slice(self.source);
        match &node.kind {
            // As in `stash@{0}` and `@scope/name`.
            NodeKind::ScriptBlockExpression(_) if self.source[..node.span.start].ends_with('@') => {
                splitter.add(Word::literal(typed));
            }
            NodeKind::ScriptBlockExpression(body) => {
                splitter.is_in_word = false;
                splitter.add(Word::literal(typed.trim_matches(['{', '}']))).block = Some(body);
            }
            NodeKind::Variable(_) if typed.starts_with('@') => self.splat(typed, splitter),
            _ => {
                // As in `New-Object Type(argument)`.
                splitter.is_in_word &=
                    !typed.starts_with('(') || self.source[..node.span.start].ends_with([':', '=']);
                for (position, value) in self.evaluate(node).into_iter().enumerate() {
                    if position > 0 {
                        splitter.comma();
                    }
                    splitter.add(value);
                }
            }
        }
    }

    fn splat(&mut self, typed: &str, splitter: &mut Splitter<'a>) {
        // Taken out meanwhile, since a table may name itself.
        let Some((name, entries)) = self.tables.remove_entry(&key(typed)) else {
            let value = self.walk.scope.variables.get(&key(typed)).cloned();
            splitter.add(value.unwrap_or_else(|| Word::literal(typed)));
            return;
        };
        for (parameter, value) in entries {
            let parameter = parameter.span.slice(self.source).trim_matches(['"', '\'']);
            let values = self.evaluate(value);
            splitter.is_in_word = false;
            splitter.add(Word::literal(format!("-{parameter}:"))).is_parameter = true;
            splitter.add(self.one(values));
        }
        self.tables.insert(name, entries);
    }

    pub(super) fn read_text(&mut self, script: &str) {
        if !script.trim().is_empty() {
            self.walk.script(script, Dialect::PowerShell);
        }
    }

    /// `word` with slashes, and with its `~` and wildcards at work.
    pub(super) fn path(&self, word: &Word) -> Word {
        let mut path = self.exact_path(word);
        if path.form == Form::Literal && path.text.contains(['*', '?', '[']) {
            path.form = Form::Glob;
        }
        path
    }

    pub(super) fn exact_path(&self, word: &Word) -> Word {
        let word = Word { text: word.text.replace('\\', "/"), ..word.clone() };
        let (mut path, rest) = match word.text.as_bytes() {
            [b'~'] | [b'~', b'/', ..] => (self.walk.variable("HOME"), word.text.len() - 1),
            // A drive is outside the project on any system.
            [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..] if !cfg!(windows) => {
                (Word::literal("/"), word.text.len())
            }
            _ => return word,
        };
        path.push(word.ending(rest));
        path
    }
}

/// A cmdlet's arguments, by the full names of its parameters.
#[derive(Default)]
pub(super) struct Bound(BTreeMap<&'static str, Vec<Word>>);

impl Bound {
    /// `syntax` lists parameters as in `Path=1 LiteralPath,lp= Recurse`. `=` marks one that takes a
    /// value, and a number one that may be given by position, in that order.
    pub(super) fn of(syntax: &'static str, arguments: &[Argument]) -> Self {
        let all = || syntax.split_whitespace().chain(COMMON.split_whitespace());
        let spellings = |entry: &'static str| entry.split('=').next().unwrap_or(entry).split(',');
        let name = |entry: &'static str| spellings(entry).next().unwrap_or(entry);
        let mut bound = Self::default();
        let mut positional = Vec::new();
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let Some((first, more)) = argument.words.split_first() else { continue };
            if !argument.is_parameter {
                positional.push(argument.words.clone());
                continue;
            }
            let (typed, joined) = first.text.split_once(':').unwrap_or((&first.text, ""));
            let typed = typed.trim_start_matches('-').to_lowercase();
            if typed.is_empty() {
                continue;
            }
            let find = |fits: &dyn Fn(String) -> bool| {
                all().find(|entry| spellings(entry).any(|it| fits(it.to_lowercase())))
            };
            let entry = find(&|it| it == typed).or_else(|| find(&|it| it.starts_with(&typed)));
            let Some(entry) = entry else { continue };
            let values = match joined {
                "" if entry.contains('=') => arguments.next().map(|it| it.words.clone()),
                "false" if !entry.contains('=') => None,
                _ => Some([&[first.ending(joined.len())], more].concat()),
            };
            bound.0.extend(values.map(|values| (name(entry), values)));
        }
        let is_open = |entry: &&'static str| {
            entry.ends_with(|it: char| it.is_ascii_digit())
                && !bound.has(name(entry))
                && !(name(entry) == "Path" && bound.has("LiteralPath"))
        };
        let open: Vec<_> = all().filter(is_open).map(name).collect();
        for (position, words) in positional.into_iter().enumerate() {
            // Where these are the system's own programs, `rm a b` takes both.
            let name = open.get(position).or(open.last()).unwrap_or(&"Path");
            bound.0.entry(name).or_default().extend(words);
        }
        bound
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(super) fn get(&self, name: &str) -> &[Word] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

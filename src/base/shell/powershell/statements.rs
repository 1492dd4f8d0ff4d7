//! Goes through statements and expressions, and gives the values that are known without a run.

use std::sync::Arc;

use poshtree::v2::{Node, NodeKind, StringKind};

use super::Reader;
use crate::base::{
    shell::{Call, Word, lists},
    words::is_listed,
};

/// Members that give back the path of a file, or the text that they are asked of.
pub(super) const SAME_PATH: &str = "FullName Path PSPath ProviderPath Name Line ToString Trim";

impl<'a> Reader<'a> {
    pub(super) fn evaluate(&mut self, node: &'a Node) -> Vec<Word> {
        match &node.kind {
            _ if self.walk.gave_up => Vec::new(),
            NodeKind::Script(statements) => self.statements(statements),
            NodeKind::Pipeline(stages) => self.pipeline(stages),
            NodeKind::PipelineChain { left, op, right } => {
                let before = self.walk.succeeded.clone();
                self.evaluate(left);
                if op == "&&" {
                    return self.evaluate(right);
                }
                self.walk.go_on_regardless(before);
                self.perhaps(right)
            }
            NodeKind::Command { .. } => self.command(node),
            NodeKind::Assignment { target, op, value } => self.assign(target, op, value),
            NodeKind::ForEach { variable, iterable, body } => {
                let items = self.evaluate(iterable);
                self.set(variable.span.slice(self.source), items);
                self.perhaps(body)
            }
            NodeKind::Function { name, body, .. } => {
                self.perhaps(body);
                self.functions.insert(name.to_lowercase(), node);
                Vec::new()
            }
            NodeKind::Paren(inner)
            | NodeKind::SubExpression(inner)
            | NodeKind::Cast { operand: inner, .. } => self.evaluate(inner),
            NodeKind::ScriptBlockExpression(body) => self.perhaps(body),
            NodeKind::Array(items) | NodeKind::ArrayLiteral(items) => {
                items.iter().flat_map(|item| self.evaluate(item)).collect()
            }
            NodeKind::Binary { op, left, right } if op == "+" => {
                let mut sum = self.evaluate(left);
                let more = self.evaluate(right);
                match (&mut sum[..], &more[..]) {
                    ([text], [ending]) => text.push(ending.clone()),
                    _ => sum.extend(more),
                }
                sum
            }
            NodeKind::MemberAccess { target, member, .. } if is_listed(SAME_PATH, member) => {
                self.evaluate(target)
            }
            NodeKind::InvokeMember { target, member, args, .. } => {
                self.method(target, member, args)
            }
            NodeKind::StringLiteral { kind, parts, .. } => vec![self.string(node, *kind, parts)],
            NodeKind::Variable(typed) => vec![self.variable(typed)],
            NodeKind::Number(text) | NodeKind::BareWord(text) => vec![Word::literal(text)],
            _ => {
                for child in node.children() {
                    self.perhaps(child);
                }
                vec![Word::unknown()]
            }
        }
    }

    pub(super) fn perhaps(&mut self, node: &'a Node) -> Vec<Word> {
        let before = self.walk.succeeded.clone();
        let values = self.evaluate(node);
        self.walk.go_on_regardless(before);
        values
    }

    fn statements(&mut self, statements: &'a [Node]) -> Vec<Word> {
        let outer = self.walk.input.clone();
        let mut values = Vec::new();
        for statement in statements {
            // The parser takes the `>` after an expression for a command of its own.
            if statement.span.slice(self.source).starts_with('>') {
                self.feed(values.split_off(values.len().saturating_sub(1)));
            }
            values.extend(self.perhaps(statement));
            self.walk.input.clone_from(&outer);
        }
        values
    }

    fn pipeline(&mut self, stages: &'a [Node]) -> Vec<Word> {
        let Some((last, earlier)) = stages.split_last() else { return Vec::new() };
        let outer = self.walk.input.clone();
        for stage in earlier {
            let values = self.perhaps(stage);
            self.feed(values);
        }
        let values = self.evaluate(last);
        self.walk.input = outer;
        values
    }

    fn feed(&mut self, values: Vec<Word>) {
        self.walk.input = Some(Arc::new(self.walk.blank().beside("echo", values)));
    }

    /// What comes down the pipeline.
    pub(super) fn piped(&self) -> Vec<Word> {
        self.walk.input.as_ref().map(lists::printed_by).unwrap_or_default()
    }

    /// Notes a call, and gives what it prints.
    pub(super) fn start(&mut self, call: Call) -> Vec<Word> {
        let call = Call { fed_by: self.walk.input.clone(), ..call };
        self.walk.call(call.clone());
        lists::printed_by(&Arc::new(call))
    }

    pub(super) fn run(&mut self, program: &str, args: Vec<Word>) -> Vec<Word> {
        self.start(self.walk.blank().beside(program, args))
    }

    fn assign(&mut self, target: &'a Node, operator: &str, value: &'a Node) -> Vec<Word> {
        let typed = target.span.slice(self.source);
        let name = &typed[typed.find('$').unwrap_or(0)..];
        if let NodeKind::Hashtable(entries) = &value.kind {
            self.tables.insert(key(name), entries);
        }
        let mut values = self.evaluate(value);
        if operator == "+=" {
            values.insert(0, self.variable(name));
        }
        self.set(name, values);
        Vec::new()
    }

    pub(super) fn set(&mut self, name: &str, values: Vec<Word>) {
        let value = self.one(values);
        self.walk.count_expanded(value.text.len());
        self.walk.scope.variables.insert(key(name), value);
    }

    pub(super) fn one(&self, values: Vec<Word>) -> Word {
        <[Word; 1]>::try_from(values)
            .map_or_else(|several| lists::joined(several, &self.walk.blank()), |[only]| only)
    }

    fn variable(&self, typed: &str) -> Word {
        let name = key(typed);
        if let Some(value) = self.walk.scope.variables.get(&name) {
            return value.clone();
        }
        match &*name {
            "home" | "env:home" | "env:userprofile" => self.walk.variable("HOME"),
            "env:temp" | "env:tmp" | "env:tmpdir" => self.walk.variable("TMPDIR"),
            "pwd" | "env:pwd" => self.walk.variable("PWD"),
            "psitem" => self.variable("_"),
            "true" | "false" => Word::literal(name),
            "null" => Word::literal(""),
            _ => self.walk.variable(&name.trim_start_matches("env:").to_uppercase()),
        }
    }

    fn string(&mut self, node: &'a Node, kind: StringKind, parts: &'a [Node]) -> Word {
        let margin = if matches!(kind, StringKind::Single | StringKind::Double) { 1 } else { 2 };
        let mut at = node.span.start + margin;
        let end = node.span.end.saturating_sub(margin);
        let source = self.source;
        let text = |from: usize, to: usize| {
            let typed = source.get(from..to).unwrap_or_default();
            Word::literal(match kind {
                StringKind::Single => typed.replace("''", "'"),
                StringKind::HereSingle => typed.to_owned(),
                _ => unescaped(&typed.replace("\"\"", "\"")),
            })
        };
        let mut word = Word::default();
        for part in parts {
            word.push(text(at, part.span.start));
            let values = self.evaluate(part);
            word.push(self.one(values));
            at = part.span.end;
        }
        word.push(text(at, end));
        word
    }
}

/// A variable's name, whatever its letter case, braces or scope.
pub(super) fn key(typed: &str) -> String {
    let name = typed.trim_matches(['$', '@', '{', '}']).to_lowercase();
    match name.split_once(':') {
        Some((scope, rest)) if scope != "env" => rest.to_owned(),
        _ => name,
    }
}

fn unescaped(typed: &str) -> String {
    let mut text = String::new();
    let mut letters = typed.chars();
    while let Some(letter) = letters.next() {
        text.extend(match letter {
            '`' => letters.next().map(|it| if it == 'n' { '\n' } else { it }),
            other => Some(other),
        });
    }
    text
}

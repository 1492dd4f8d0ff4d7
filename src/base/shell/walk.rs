//! Walks a script's syntax tree, keeping track of the working folder and of plain variables.

use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
};

use brush_parser::{
    Parser, ParserOptions,
    ast::{
        self, CommandPrefixOrSuffixItem as Item, CompoundCommand, IoFileRedirectKind as Kind,
        IoRedirect,
    },
    word,
};

use super::{Call, TooComplex, Word, wrappers};

const MOST_CALLS: usize = 5000;
/// Scripts within scripts, through substitutions and `sh -c`.
const MOST_DEPTH: usize = 20;
/// How many of a loop's values are followed.
const MOST_ROUNDS: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Scope {
    pub cwd: PathBuf,
    pub variables: BTreeMap<String, Word>,
}

#[derive(Default)]
pub(super) struct Walk {
    pub scope: Scope,
    pub calls: Vec<Call>,
    /// The call whose output the next one reads.
    piped: Option<Call>,
    depth: usize,
    pub gave_up: bool,
    pub options: ParserOptions,
}

pub fn calls(script: &str, cwd: PathBuf) -> Result<Vec<Call>, TooComplex> {
    let mut walk = Walk { scope: Scope { cwd, ..Scope::default() }, ..Walk::default() };
    walk.script(script);
    if walk.gave_up { Err(TooComplex) } else { Ok(walk.calls) }
}

impl Walk {
    pub(super) fn script(&mut self, script: &str) {
        self.depth += 1;
        self.gave_up |= self.depth > MOST_DEPTH;
        if !self.gave_up {
            // The parser panics on a file descriptor that is too large for it.
            let parse =
                AssertUnwindSafe(|| Parser::new(script.as_bytes(), &self.options).parse_program());
            match catch_unwind(parse) {
                Ok(Ok(program)) => {
                    program.complete_commands.iter().for_each(|list| self.list(list))
                }
                _ => self.piecemeal(script),
            }
        }
        self.depth -= 1;
    }

    /// A shell runs the lines before a syntax error, and zsh has syntax that this parser lacks.
    fn piecemeal(&mut self, script: &str) {
        for piece in script.split(['\n', ';', '|', '&', '(', ')', '`']) {
            let words = piece
                .split_whitespace()
                .map(|word| self.word(word.trim_matches(['"', '\''])))
                .collect();
            self.call(Call { words, ..self.blank() });
        }
    }

    fn blank(&self) -> Call {
        Call { cwd: self.scope.cwd.clone(), ..Call::default() }
    }

    /// Runs `inside` as a subshell, whose folder and variables do not come back out.
    pub(super) fn apart(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = (self.scope.clone(), self.piped.clone());
        inside(self);
        (self.scope, self.piped) = outer;
    }

    fn list(&mut self, list: &ast::CompoundList) {
        for (_, pipeline) in list.0.iter().flat_map(|item| &item.0) {
            for (position, command) in pipeline.seq.iter().enumerate() {
                self.piped = self.calls.last().filter(|_| position > 0).cloned();
                self.command(command);
            }
        }
    }

    fn command(&mut self, command: &ast::Command) {
        self.gave_up |= self.calls.len() > MOST_CALLS;
        match command {
            _ if self.gave_up => {}
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(compound, redirects) => {
                let mut call = self.blank();
                redirects
                    .iter()
                    .flat_map(|list| &list.0)
                    .for_each(|redirect| self.redirect(redirect, &mut call));
                self.call(call);
                self.compound(compound);
            }
            ast::Command::Function(function) => self.apart(|walk| walk.compound(&function.body.0)),
            ast::Command::ExtendedTest(test, _) => _ = self.word(&test.expr.to_string()),
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::Arithmetic(_) => {}
            CompoundCommand::ArithmeticForClause(clause) => self.list(&clause.body.list),
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.apart(|walk| walk.list(&subshell.list)),
            CompoundCommand::Coprocess(coprocess) => self.command(&coprocess.body),
            CompoundCommand::ForClause(clause) => {
                let values: Vec<_> =
                    clause.values.iter().flatten().flat_map(|it| self.words(&it.value)).collect();
                let values = if values.is_empty() { vec![Word::unknown()] } else { values };
                for value in values.into_iter().take(MOST_ROUNDS) {
                    self.scope.variables.insert(clause.variable_name.clone(), value);
                    self.list(&clause.body.list);
                }
            }
            CompoundCommand::CaseClause(clause) => {
                self.word(&clause.value.value);
                clause.cases.iter().flat_map(|case| &case.cmd).for_each(|list| self.list(list));
            }
            CompoundCommand::IfClause(clause) => {
                let others = clause
                    .elses
                    .iter()
                    .flatten()
                    .flat_map(|it| it.condition.iter().chain([&it.body]));
                [&clause.condition, &clause.then]
                    .into_iter()
                    .chain(others)
                    .for_each(|list| self.list(list));
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                [&clause.0, &clause.1.list].into_iter().for_each(|list| self.list(list));
            }
        }
    }

    fn simple(&mut self, simple: &ast::SimpleCommand) {
        let mut call = self.blank();
        simple
            .prefix
            .iter()
            .flat_map(|prefix| &prefix.0)
            .for_each(|item| self.item(item, &mut call));
        call.words.extend(simple.word_or_name.iter().flat_map(|name| self.words(&name.value)));
        for item in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
            let earlier = self.calls.len();
            self.item(item, &mut call);
            if wrappers::takes_variables(&call) {
                self.calls[earlier..].iter_mut().for_each(|inner| inner.feeds_environment = true);
            }
        }
        if let Some(before) =
            self.piped.as_ref().filter(|it| ["echo", "printf", "cat"].contains(&it.program()))
        {
            let echoed = before.operands(&[]).into_iter().filter(|_| before.program() != "cat");
            call.text +=
                &(echoed.map(|word| &*word.text).collect::<Vec<_>>().join(" ") + &before.text);
        }
        self.call(call);
    }

    fn item(&mut self, item: &Item, call: &mut Call) {
        match item {
            Item::IoRedirect(redirect) => self.redirect(redirect, call),
            Item::ProcessSubstitution(_, subshell) => self.apart(|walk| walk.list(&subshell.list)),
            Item::AssignmentWord(_, whole)
                if ["", "export", "local", "readonly"].contains(&call.program()) =>
            {
                let (name, value) = whole.value.split_once('=').unwrap_or_default();
                let value = self.word(value);
                self.scope.variables.insert(name.to_owned(), value);
            }
            Item::Word(word) | Item::AssignmentWord(_, word) => {
                call.words.extend(self.words(&word.value))
            }
        }
    }

    fn redirect(&mut self, redirect: &IoRedirect, call: &mut Call) {
        use ast::IoFileRedirectTarget::{Filename, ProcessSubstitution};
        match redirect {
            IoRedirect::File(_, Kind::Read, Filename(file)) => {
                call.inputs.push(self.word(&file.value))
            }
            IoRedirect::File(_, Kind::Append, Filename(file))
            | IoRedirect::OutputAndError(file, true) => {
                call.appends.push(self.word(&file.value));
            }
            IoRedirect::File(_, _, Filename(file)) | IoRedirect::OutputAndError(file, false) => {
                call.outputs.push(self.word(&file.value));
            }
            IoRedirect::File(_, _, ProcessSubstitution(_, subshell)) => {
                self.apart(|walk| walk.list(&subshell.list))
            }
            IoRedirect::File(None | Some(1), Kind::DuplicateOutput, target) => {
                call.outputs.push(Word::literal(format!("/dev/fd/{target}")));
            }
            IoRedirect::File(..) => {}
            IoRedirect::HereString(_, text) => call.text += &self.word(&text.value).text,
            IoRedirect::HereDocument(_, here) => {
                call.text += &here.doc.value;
                if here.requires_expansion && here.doc.value.contains(['$', '`']) {
                    self.pieces(
                        &word::parse_heredoc(&here.doc.value, &self.options).unwrap_or_default(),
                    );
                }
            }
        }
    }

    fn call(&mut self, mut call: Call) {
        let piped = self.piped.as_ref().map(wrappers::listed).unwrap_or_default();
        for _ in 0..MOST_DEPTH {
            let Some(inner) = wrappers::inner(&call, &piped) else { break };
            call = inner;
        }
        if call == self.blank() {
            return;
        }
        if ["cd", "pushd"].contains(&call.program()) {
            let to = call
                .operands(&[])
                .first()
                .map_or_else(|| self.variable("HOME"), |&word| word.clone());
            self.scope.cwd = to.paths(&call.cwd).pop().unwrap_or_else(|| call.cwd.clone());
        }
        let (script, actions, cwd) =
            (wrappers::script(&call), wrappers::find_actions(&call), call.cwd.clone());
        self.calls.push(call);
        actions.into_iter().for_each(|action| self.call(action));
        if let Some((script, arguments)) = script {
            self.apart(|walk| {
                walk.scope.cwd = cwd;
                walk.scope.variables.extend(
                    arguments.into_iter().enumerate().map(|(n, word)| (n.to_string(), word)),
                );
                walk.script(&script);
            });
        }
    }
}

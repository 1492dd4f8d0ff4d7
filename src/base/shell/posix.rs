//! Walks the syntax tree of a script for `sh`, Bash and their kind.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    rc::Rc,
};

use brush_parser::{
    Parser,
    ast::{
        self, AndOr, CommandPrefixOrSuffixItem as Item, CompoundCommand,
        IoFileRedirectKind as Kind, IoRedirect,
    },
    word,
};

use super::{Call, Word, lists, walk::Walk, wrappers};

impl Walk {
    pub(super) fn posix(&mut self, script: &str) {
        // The parser panics on a file descriptor that is too large for it.
        let parse =
            AssertUnwindSafe(|| Parser::new(script.as_bytes(), &self.options).parse_program());
        match catch_unwind(parse) {
            Ok(Ok(program)) => self.items(program.complete_commands.iter().flat_map(|it| &it.0)),
            _ => self.piecemeal(script),
        }
    }

    /// A shell runs the lines before a syntax error, and zsh has syntax that this parser lacks.
    fn piecemeal(&mut self, script: &str) {
        for piece in script.split(['\n', ';', '|', '&', '(', ')', '`']) {
            let words = piece
                .split_whitespace()
                .map(|word| self.word(word.trim_matches(['"', '\''])))
                .collect();
            self.perhaps(|walk| walk.call(Call { words, ..walk.blank() }));
        }
    }

    fn list(&mut self, list: &ast::CompoundList) {
        self.items(list.0.iter());
    }

    fn items<'a>(&mut self, items: impl Iterator<Item = &'a ast::CompoundListItem>) {
        let mut items = items.peekable();
        while let Some(ast::CompoundListItem(chain, separator)) = items.next() {
            let before = self.succeeded.clone();
            let is_checked = self.chain(chain);
            let is_waited_for = matches!(separator, ast::SeparatorOperator::Sequence);
            if !is_waited_for || !is_checked && items.peek().is_some() {
                self.go_on_regardless(before);
            }
        }
    }

    /// Whether the script ends here if the chain fails.
    fn chain(&mut self, chain: &ast::AndOrList) -> bool {
        let before = self.succeeded.clone();
        self.pipeline(&chain.first);
        let mut is_checked = self.scope.stops_on_failure;
        for link in &chain.additional {
            is_checked = false;
            match link {
                AndOr::And(pipeline) => self.pipeline(pipeline),
                AndOr::Or(pipeline) => {
                    let succeeded = self.succeeded.clone();
                    let cwd = self.scope.cwd.clone();
                    self.go_on_regardless(before.clone());
                    self.perhaps(|walk| walk.pipeline(pipeline));
                    is_checked = self
                        .calls
                        .last()
                        .is_some_and(|it| ["exit", "return"].contains(&it.program()));
                    if is_checked {
                        self.succeeded = succeeded;
                        self.scope.cwd = cwd;
                    }
                }
            }
        }
        is_checked
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) {
        let Some((last, earlier)) = pipeline.seq.split_last() else { return };
        let outer = self.input.clone();
        for command in earlier {
            self.input = self.aside(|walk| walk.command(command));
        }
        if pipeline.bang {
            self.perhaps(|walk| walk.command(last));
        } else {
            self.command(last);
        }
        self.input = outer;
    }

    fn command(&mut self, command: &ast::Command) {
        match command {
            _ if self.gave_up => {}
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(compound, redirects) => {
                let mut call = self.blank();
                for redirect in redirects.iter().flat_map(|list| &list.0) {
                    self.redirect(redirect, &mut call);
                }
                self.input = call.source().or(self.input.take());
                self.call(call);
                self.compound(compound);
            }
            ast::Command::Function(function) => {
                self.aside(|walk| walk.compound(&function.body.0));
                self.functions.insert(function.fname.to_string(), Rc::new(function.body.0.clone()));
            }
            ast::Command::ExtendedTest(test, _) => {
                self.word(&test.expr.to_string());
            }
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::Arithmetic(_) => {}
            CompoundCommand::ArithmeticForClause(clause) => self.branch([&clause.body.list]),
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.apart(|walk| walk.list(&subshell.list)),
            CompoundCommand::Coprocess(it) => self.perhaps(|walk| walk.command(&it.body)),
            CompoundCommand::ForClause(clause) => {
                let values = match &clause.values {
                    Some(values) => values.iter().flat_map(|it| self.words(&it.value)).collect(),
                    None => vec![self.variable("@")],
                };
                self.each(&clause.variable_name, values, |walk| walk.list(&clause.body.list));
            }
            CompoundCommand::CaseClause(clause) => {
                self.word(&clause.value.value);
                for commands in clause.cases.iter().flat_map(|case| &case.cmd) {
                    self.branch([commands]);
                }
            }
            CompoundCommand::IfClause(clause) => {
                self.branch([&clause.condition, &clause.then]);
                for other in clause.elses.iter().flatten() {
                    self.branch(other.condition.iter().chain([&other.body]));
                }
            }
            CompoundCommand::WhileClause(clause) => self.branch([&clause.0, &clause.1.list]),
            CompoundCommand::UntilClause(clause) => {
                self.branch([&clause.0]);
                self.branch([&clause.1.list]);
            }
        }
    }

    /// Lists that may not run, each only if the one before it succeeds.
    fn branch<'a>(&mut self, lists: impl IntoIterator<Item = &'a ast::CompoundList>) {
        self.perhaps(|walk| lists.into_iter().for_each(|list| walk.list(list)));
    }

    fn simple(&mut self, simple: &ast::SimpleCommand) {
        let mut call = Call { fed_by: self.input.clone(), ..self.blank() };
        for item in simple.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.item(item, &mut call);
        }
        call.words.extend(simple.word_or_name.iter().flat_map(|name| self.words(&name.value)));
        for item in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
            let earlier = self.calls.len();
            self.item(item, &mut call);
            if wrappers::takes_variables(&call) {
                self.calls[earlier..].iter_mut().for_each(|inner| inner.feeds_environment = true);
            }
        }
        // Taken out while it runs, so that a function which calls itself is followed once.
        let function = self.functions.remove_entry(call.program());
        let arguments = function.as_ref().map(|_| call.words.clone());
        self.call(call);
        if let Some(((name, body), arguments)) = function.zip(arguments) {
            self.apart(|walk| {
                walk.set_arguments(arguments);
                walk.compound(&body);
            });
            self.functions.insert(name, body);
        }
    }

    fn item(&mut self, item: &Item, call: &mut Call) {
        match item {
            Item::IoRedirect(redirect) => self.redirect(redirect, call),
            Item::ProcessSubstitution(_, subshell) => {
                // The file that it becomes is read like the call's input.
                let last = self.aside(|walk| walk.list(&subshell.list));
                call.fed_by = call.fed_by.take().or(last);
                let option = call.words.pop_if(|word| word.text.ends_with('=')).unwrap_or_default();
                call.words.push(Word::literal(option.text + "/dev/fd/63"));
            }
            Item::AssignmentWord(assignment, whole)
                if ["", "export", "local", "readonly"].contains(&call.program()) =>
            {
                let (name, value) = whole.value.split_once('=').unwrap_or_default();
                let value = match &assignment.value {
                    ast::AssignmentValue::Scalar(_) => self.word(value),
                    ast::AssignmentValue::Array(items) => {
                        let words = items.iter().flat_map(|(_, it)| self.words(&it.value));
                        lists::joined(words.collect(), call)
                    }
                };
                self.scope.variables.insert(name.to_owned(), value);
            }
            Item::Word(word) | Item::AssignmentWord(_, word) => {
                call.words.extend(self.words(&word.value));
            }
        }
    }

    fn redirect(&mut self, redirect: &IoRedirect, call: &mut Call) {
        use ast::IoFileRedirectTarget::{Filename, ProcessSubstitution};
        match redirect {
            IoRedirect::File(_, Kind::Read, Filename(file)) => {
                call.inputs.push(self.word(&file.value));
            }
            IoRedirect::File(_, Kind::Append, Filename(file))
            | IoRedirect::OutputAndError(file, true) => {
                call.appends.push(self.word(&file.value));
            }
            IoRedirect::File(_, _, Filename(file)) | IoRedirect::OutputAndError(file, false) => {
                call.outputs.push(self.word(&file.value));
            }
            IoRedirect::File(_, kind, ProcessSubstitution(_, subshell)) => {
                let last = self.aside(|walk| walk.list(&subshell.list));
                if matches!(kind, Kind::Read) {
                    call.fed_by = last;
                }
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
}

//! What a shell keeps track of as it goes through a script: its folder, its plain variables, and
//! which calls have succeeded.

use std::{collections::BTreeMap, mem, path::PathBuf, rc::Rc, sync::Arc};

use brush_parser::{ParserOptions, ast::CompoundCommand};

use super::{
    Call, Form, List, TooComplex, Word, lists,
    wrappers::{self, Dialect, Script},
};
use crate::base::words::is_listed;

const LISTERS: &str = "git find ls cat echo printf grep";
const MOST_CALLS: usize = 5000;
/// The parser needs about a kilobyte for each word or operator.
const MOST_TOKENS: usize = 20_000;
/// Of all words and inputs together. Variables and pipes can multiply a short script's.
const MOST_EXPANDED_BYTES: usize = 4 << 20;
/// Scripts within scripts, through substitutions and `sh -c`.
const MOST_DEPTH: usize = 20;
/// How many of a loop's values are followed one by one.
const MOST_ROUNDS: usize = 16;
/// How many of the calls that another depends on are remembered.
const MOST_NEEDS: usize = 64;
/// The variable for the item that `xargs` or `find` puts into the text of a script.
const ITEM: &str = "piton_item";

#[derive(Clone, Default)]
pub(super) struct Scope {
    pub cwd: PathBuf,
    pub variables: BTreeMap<String, Word>,
    /// After `set -e`.
    pub stops_on_failure: bool,
    /// The folders that `pushd` has left.
    left: Vec<PathBuf>,
    /// Where the shell still is, after a `cd` to a folder that is not there.
    stuck_in: Option<PathBuf>,
}

#[derive(Default)]
pub(super) struct Walk {
    pub scope: Scope,
    pub calls: Vec<Call>,
    /// The call whose output the next one reads.
    pub input: Option<Arc<Call>>,
    /// What the next call [needs](Call::needs).
    pub succeeded: Vec<usize>,
    pub functions: BTreeMap<String, Rc<CompoundCommand>>,
    /// The calls so far whose output goes where the next one's does, and that may print names.
    listers: Vec<usize>,
    depth: usize,
    expanded_bytes: usize,
    pub gave_up: bool,
    pub options: ParserOptions,
}

pub(super) fn calls(cwd: PathBuf, read: impl FnOnce(&mut Walk)) -> Result<Vec<Call>, TooComplex> {
    let mut walk = Walk { scope: Scope { cwd, ..Scope::default() }, ..Walk::default() };
    read(&mut walk);
    if walk.gave_up { Err(TooComplex) } else { Ok(walk.calls) }
}

impl Walk {
    pub(super) fn script(&mut self, script: &str, dialect: Dialect) {
        self.depth += 1;
        self.gave_up |= self.depth > MOST_DEPTH || tokens(script) > MOST_TOKENS;
        match dialect {
            _ if self.gave_up => {}
            Dialect::Posix => self.posix(script),
            Dialect::PowerShell => self.powershell(script),
        }
        self.depth -= 1;
    }

    /// Counts `bytes` that the script's text has been expanded to.
    pub(super) fn count_expanded(&mut self, bytes: usize) {
        self.expanded_bytes += bytes;
        self.gave_up |= self.expanded_bytes > MOST_EXPANDED_BYTES;
    }

    pub(super) fn blank(&self) -> Call {
        Call { cwd: self.scope.cwd.clone(), ..Call::default() }
    }

    /// Runs `inside` as a subshell, whose folder and variables do not come back out.
    pub(super) fn apart(&mut self, inside: impl FnOnce(&mut Self)) {
        let scope = self.scope.clone();
        let input = self.input.clone();
        inside(self);
        self.scope = scope;
        self.input = input;
    }

    /// Runs `inside`, whose success nothing after it depends on.
    pub(super) fn perhaps(&mut self, inside: impl FnOnce(&mut Self)) {
        let before = self.succeeded.clone();
        inside(self);
        self.go_on_regardless(before);
    }

    /// Both at once, as for a substitution. Gives the call whose output that is.
    pub(super) fn aside(&mut self, inside: impl FnOnce(&mut Self)) -> Option<Arc<Call>> {
        let count = self.calls.len();
        let succeeded = self.succeeded.clone();
        let outer = mem::take(&mut self.listers);
        self.apart(inside);
        self.succeeded = succeeded;
        let listers = mem::replace(&mut self.listers, outer);
        if listers.len() < 2 {
            return self.calls[count..].last().cloned().map(Arc::new);
        }
        let printed = |at: &usize| lists::printed_by(&Arc::new(self.calls[*at].clone()));
        let lines = listers.iter().take(MOST_ROUNDS).flat_map(printed);
        Some(Arc::new(self.blank().beside("echo", lines)))
    }

    /// What comes next runs even if the calls since `before` failed.
    pub(super) fn go_on_regardless(&mut self, before: Vec<usize>) {
        self.succeeded = before;
        if let Some(cwd) = self.scope.stuck_in.take() {
            self.scope.cwd = cwd;
        }
    }

    pub(super) fn each(&mut self, variable: &str, mut values: Vec<Word>, body: impl Fn(&mut Self)) {
        if values.is_empty() || values.len() > MOST_ROUNDS {
            let rest = values.split_off(values.len().min(MOST_ROUNDS));
            values.push(lists::joined(rest, &self.blank()));
        }
        for value in values {
            self.scope.variables.insert(variable.to_owned(), value);
            self.perhaps(&body);
        }
    }

    /// `$0`, `$1` and so on.
    pub(super) fn set_arguments(&mut self, arguments: Vec<Word>) {
        if let Some(rest) = arguments.get(1..).filter(|rest| !rest.is_empty()) {
            self.scope.variables.insert("@".into(), lists::joined(rest.to_vec(), &self.blank()));
        }
        let numbered = arguments.into_iter().enumerate().map(|(n, word)| (n.to_string(), word));
        self.scope.variables.extend(numbered);
    }

    pub(super) fn call(&mut self, mut call: Call) {
        self.gave_up |= self.calls.len() > MOST_CALLS;
        if self.gave_up || call == self.blank() {
            return;
        }
        if call.text.is_empty() {
            call.text = call.fed_by.as_deref().map(echoed).unwrap_or_default();
        }
        for _ in 0..MOST_DEPTH {
            let Some(inner) = wrappers::inner(&call) else { break };
            call = inner;
        }
        let words: usize = call.words.iter().map(|it| size_of::<Word>() + it.text.len()).sum();
        self.count_expanded(words + call.text.len());
        self.follow_builtin(&call);
        call.needs.clone_from(&self.succeeded);
        if self.succeeded.len() < MOST_NEEDS {
            self.succeeded.push(self.calls.len());
        }
        if is_listed(LISTERS, call.program()) && call.outputs.is_empty() {
            self.listers.push(self.calls.len());
        }
        let script = wrappers::script(&call).map(|script| (script, call.clone()));
        let actions = lists::find_actions(&call);
        self.calls.push(call);
        for action in actions {
            self.perhaps(|walk| walk.call(action));
        }
        if let Some((script, call)) = script {
            self.apart(|walk| walk.run(script, &call));
        }
    }

    fn run(&mut self, script: Script, by: &Call) {
        self.scope.cwd.clone_from(&by.cwd);
        self.scope.stops_on_failure = script.dialect == Dialect::Posix && by.has(&["-e"]);
        self.input = if script.text.is_some() { by.source() } else { None };
        self.set_arguments(script.arguments);
        let Word { mut text, form, list } = script.text.unwrap_or_else(|| Word::literal(&by.text));
        if let Some(List { from, span }) = list.filter(|list| list.span.len() < text.len()) {
            let item = Word { form, ..Word::literal(&text[span.clone()]) }.each_of(&from);
            self.scope.variables.insert(ITEM.into(), item);
            text.replace_range(span, &format!("${{{ITEM}}}"));
            text = text.replace(&format!("'${{{ITEM}}}'"), &format!("${{{ITEM}}}"));
        }
        self.script(&text, script.dialect);
    }

    fn follow_builtin(&mut self, call: &Call) {
        match call.program() {
            "cd" => self.change_folder(call),
            "pushd" => {
                self.scope.left.push(call.cwd.clone());
                self.change_folder(call);
            }
            "popd" => self.scope.cwd = self.scope.left.pop().unwrap_or_else(|| call.cwd.clone()),
            "set" => {
                let is_given = |text: &str| call.args().iter().any(|word| word.text == text);
                self.scope.stops_on_failure |= call.has(&["-e"]) || is_given("errexit");
                self.scope.stops_on_failure &= !is_given("+e") && !is_given("+o");
            }
            "read" | "mapfile" | "readarray" => {
                let item =
                    call.source().map_or_else(Word::unknown, |it| lists::all_printed_by(&it));
                let names = call.operands(&["-d", "-p", "-n", "-u"]);
                let names = names.into_iter().map(|name| &*name.text).chain(["REPLY"]);
                self.scope.variables.extend(names.map(|name| (name.to_owned(), item.clone())));
            }
            _ => {}
        }
    }

    fn change_folder(&mut self, call: &Call) {
        let to = match call.operands(&[]).first() {
            None => self.variable("HOME"),
            Some(word) if word.text == "-" => self.variable("OLDPWD"),
            Some(&word) => word.clone(),
        };
        self.scope.variables.insert("OLDPWD".into(), Word::literal(call.cwd.to_string_lossy()));
        self.scope.cwd = to.paths(&call.cwd).pop().unwrap_or_else(|| call.cwd.clone());
        let fails = to.form == Form::Literal
            && !self.scope.stops_on_failure
            && self.calls.iter().all(Call::only_reads)
            && !self.scope.cwd.is_dir();
        if fails {
            self.scope.stuck_in.get_or_insert_with(|| call.cwd.clone());
        }
    }
}

/// About how many words and operators `script` has. The lines of a here-document are none.
fn tokens(script: &str) -> usize {
    let is_operator = |c: char| ";&|()<>$`,".contains(c);
    let mut lines = script.lines();
    let mut count = 0;
    while let Some(line) = lines.next() {
        count += 1 + line.split_whitespace().count() + 2 * line.matches(is_operator).count();
        let Some((_, after)) = line.split_once("<<") else { continue };
        let mut words = after.split(|c: char| !c.is_alphanumeric() && c != '_');
        let end = words.find(|it| !it.is_empty());
        let mut rest = lines.clone();
        if rest.any(|line| Some(line.trim()) == end) {
            lines = rest;
        } else {
            // So that such searches in vain have an end too.
            count += lines.clone().count() / 100;
        }
        if count > MOST_TOKENS {
            break;
        }
    }
    count
}

/// The text that `call` passes on, where the script spells it out.
fn echoed(call: &Call) -> String {
    match call.program() {
        "echo" | "printf" => call
            .operands(&[])
            .iter()
            .map(|word| &*word.text)
            .collect::<Vec<_>>()
            .join(" ")
            .replace("\\n", "\n"),
        "cat" => call.text.clone(),
        _ => String::new(),
    }
}

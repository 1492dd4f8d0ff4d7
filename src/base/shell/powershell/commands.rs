//! A command: a function, a cmdlet or a program, with its redirections.

use poshtree::v2::{Node, NodeKind};

use super::{
    Reader,
    arguments::{Argument, Redirection},
    cmdlets::literals,
};
use crate::base::{shell::Word, words::is_listed};

/// They show, order or count what they are given, and change nothing.
const PASSERS: &str = "Select-Object select Sort-Object sort Get-Unique gu Measure-Object measure \
                       Format-Table ft Format-List fl Out-String Out-Host oh Out-Null";

impl<'a> Reader<'a> {
    pub(super) fn command(&mut self, node: &'a Node) -> Vec<Word> {
        let (arguments, later) = self.split(node);
        let (files, mut arguments): (Vec<_>, Vec<_>) =
            arguments.into_iter().partition(|it| it.redirection.is_some());
        if arguments.len() > 1 && arguments[0].words == literals(["."]) {
            arguments.remove(0);
        }
        let count = self.walk.calls.len();
        let values = match arguments.split_first() {
            Some((Argument { block: Some(body), .. }, _)) => self.evaluate(body),
            Some((name, rest)) => self.named(&name.words[0], rest),
            None => self.piped(),
        };
        // `$null` is no file.
        for file in files.iter().filter(|it| !it.words[0].text.is_empty()) {
            if self.walk.calls.len() == count {
                self.run("echo", values.clone());
            }
            let path = self.exact_path(&file.words[0]);
            match (self.walk.calls.last_mut(), file.redirection) {
                (Some(call), Some(Redirection::Append)) => call.appends.push(path),
                (Some(call), _) => call.outputs.push(path),
                (None, _) => {}
            }
        }
        self.read_text(later);
        values
    }

    fn named(&mut self, name: &Word, arguments: &[Argument<'a>]) -> Vec<Word> {
        let name = self.exact_path(name);
        let (folder, short) = name.text.split_at(name.text.rfind('/').map_or(0, |at| at + 1));
        let short = short.to_lowercase();
        let may_be_cmdlet = folder.is_empty() || folder.starts_with("Microsoft.");
        let is = |names: &str| may_be_cmdlet && is_listed(names, &short);
        let words = || arguments.iter().flat_map(|it| it.words.clone()).collect::<Vec<_>>();
        if let Some(values) = self.call_function(&short, arguments) {
            return values;
        }
        if may_be_cmdlet && let Some(values) = self.known(&short, arguments) {
            return values;
        }
        if is("ForEach-Object foreach %") {
            return self.for_each(arguments);
        } else if is("Where-Object where ?") {
            return self.filter(arguments);
        } else if is(PASSERS) {
            return self.piped();
        } else if is("Write-Output write Write-Host echo") {
            return self.run("echo", words());
        } else if is("cd..") {
            return self.run("cd", literals([".."]));
        }
        for body in arguments.iter().filter_map(|it| it.block) {
            self.perhaps(body);
        }
        // Git matches wildcards itself, and a pattern's or a script's backslashes are its own.
        let argument = |word: Word| match &*short {
            _ if word.text.contains(char::is_whitespace) => word,
            "git" | "git.exe" => self.exact_path(&word),
            _ if is_listed("rg grep sed awk", &short) && !word.text.starts_with('.') => word,
            _ => self.path(&word),
        };
        let words = words().into_iter().filter(|word| word.text != "--%").map(argument).collect();
        self.program(&format!("{folder}{short}"), &short, words)
    }

    fn call_function(&mut self, name: &str, arguments: &[Argument<'a>]) -> Option<Vec<Word>> {
        // Taken out while it runs, so that a function which calls itself is followed once.
        let (name, function) = self.functions.remove_entry(name)?;
        let NodeKind::Function { body, .. } = &function.kind else { return None };
        let mut parameters = Vec::new();
        function.walk(&mut |node| {
            if let NodeKind::Parameter { name, .. } = &node.kind {
                parameters.push(name.clone());
            }
        });
        let values = arguments.iter().filter(|it| !it.is_parameter);
        for (name, value) in parameters.iter().zip(values) {
            self.set(name, value.words.clone());
        }
        let values = self.perhaps(body);
        self.functions.insert(name, function);
        Some(values)
    }

    /// Windows has programs of its own for `grep` and `rsync --delete`.
    fn program(&mut self, path: &str, name: &str, words: Vec<Word>) -> Vec<Word> {
        let is_switch = |word: &Word| word.text.starts_with('/') && !word.text[1..].contains('/');
        let (switches, operands): (Vec<_>, Vec<_>) = words.iter().cloned().partition(is_switch);
        let has = |names: &str| switches.iter().any(|word| is_listed(names, &word.text));
        match (name.trim_end_matches(".exe"), &operands[..]) {
            ("findstr", _) => {
                let is_pattern = |word: &&Word| word.text.to_lowercase().starts_with("/c:");
                let pattern =
                    switches.iter().find(is_pattern).map(|it| Word::literal(&it.text[3..]));
                let options = literals([if has("/s") { "-ir" } else { "-i" }]);
                self.run("grep", options.into_iter().chain(pattern).chain(operands).collect())
            }
            ("robocopy", [from, to, ..]) if has("/mir /purge") && !has("/l") => {
                let contents = Word::literal(format!("{}/", from.text));
                self.run("rsync", vec![Word::literal("--delete"), contents, to.clone()])
            }
            _ => self.run(path, words),
        }
    }
}

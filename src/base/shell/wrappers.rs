//! Programs whose job is to start another one.

use std::sync::Arc;

use super::{Call, Word, lists, powershell};

/// Each with its options that take a value, and how many operands come before the command.
const WRAPPERS: &[(&str, &[&str], usize)] = &[
    ("sudo", &["-u", "-g", "-h", "-p", "-C", "-D", "-U", "-r", "-t", "--user", "--group"], 0),
    ("doas", &["-u", "-C"], 0),
    ("env", &["-u", "-C", "--unset", "--chdir"], 0),
    ("command", &[], 0),
    ("builtin", &[], 0),
    ("exec", &["-a"], 0),
    ("time", &["-f", "-o"], 0),
    ("nice", &["-n"], 0),
    ("ionice", &["-c", "-n"], 0),
    ("nohup", &[], 0),
    ("setsid", &[], 0),
    ("stdbuf", &["-i", "-o", "-e"], 0),
    ("busybox", &[], 0),
    ("npx", &["-p", "--package"], 0),
    ("timeout", &["-s", "-k", "--signal", "--kill-after"], 1),
    ("flock", &["-w", "-E"], 1),
    ("watch", &["-n"], 0),
    (
        "xargs",
        &["-I", "-J", "-n", "-P", "-d", "-L", "-s", "-E", "-a", "--arg-file", "--max-args"],
        0,
    ),
    ("parallel", &["-I", "-j", "-n", "-a", "--arg-file", "--jobs"], 0),
];

const SHELLS: [&str; 9] = ["sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "script", "su"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Posix,
    PowerShell,
}

/// What a call hands to a shell.
pub(super) struct Script {
    pub dialect: Dialect,
    /// `None` if it is the call's input.
    pub text: Option<Word>,
    /// The words that become `$0`, `$1` and so on.
    pub arguments: Vec<Word>,
}

/// The call that `call` starts, if it is a wrapper.
pub(super) fn inner(call: &Call) -> Option<Call> {
    let &(name, valued, operands) = WRAPPERS.iter().find(|(name, ..)| *name == call.program())?;
    let mut rest = call.args();
    let mut cwd = call.cwd.clone();
    while let [first, tail @ ..] = rest {
        match (name, first.text.as_str()) {
            ("command", "-v" | "-V") | ("npx", "-c" | "--call") | ("env", "-S") => return None,
            ("env", "-C" | "--chdir") => cwd = tail.first()?.paths(&cwd).pop()?,
            _ => {}
        }
        rest = match first.text.as_str() {
            option if valued.contains(&option) => tail.get(1..)?,
            other if other.starts_with('-') || other.contains('=') => tail,
            // As in `env $(cat FILE) program`.
            "$" if name == "env" => tail,
            _ => break,
        };
    }
    let command = rest.get(operands..).filter(|words| !words.is_empty())?;
    let words = match name {
        "xargs" | "parallel" => with_items(call, command),
        _ => command.to_vec(),
    };
    Some(Call { words, cwd, ..call.clone() })
}

/// The `command` at the end of an `xargs` or a `parallel`, with the items that it is given.
fn with_items(call: &Call, command: &[Word]) -> Vec<Word> {
    let own = call.beside("xargs", call.words[1..call.words.len() - command.len()].to_vec());
    let options = own.options("I,J= replace,i arg-file,a= d= E= n= P= L= s= j=");
    let (command, source) = match command.iter().position(|word| word.text == ":::") {
        Some(at) => (&command[..at], Some(call.beside("echo", command[at + 1..].to_vec()))),
        None => (command, options.value("arg-file").map(|it| call.beside("cat", [it.clone()]))),
    };
    let source = source.map(Arc::new).or_else(|| call.source());
    let items = source.map_or_else(|| vec![Word::unknown()], |it| lists::printed_by(&it));
    let has_braces = command.iter().any(|word| word.text.contains("{}"));
    match options.value("I").or(options.value("replace")) {
        Some(mark) if !mark.text.is_empty() => lists::fill(command, &mark.text, &items),
        _ if has_braces => lists::fill(command, "{}", &items),
        _ => [command, &items].concat(),
    }
}

/// Whether the last word of `call` so far sets variables, and is no program or argument.
pub(super) fn takes_variables(call: &Call) -> bool {
    ["export", "env"].contains(&call.program()) && inner(call).is_none()
}

pub(super) fn script(call: &Call) -> Option<Script> {
    let posix = |text, arguments| Some(Script { dialect: Dialect::Posix, text, arguments });
    match call.program() {
        "eval" => posix(Some(Word::spaced(call.args())), Vec::new()),
        "npx" => posix(Some(call.values(&["-c", "--call"]).pop()?), Vec::new()),
        "env" => posix(Some(call.values(&["-S"]).pop()?), Vec::new()),
        "trap" => posix(Some(call.args().first()?.clone()), Vec::new()),
        "su" => posix(Some(call.values(&["-c", "--command"]).pop()?), Vec::new()),
        shell if SHELLS.contains(&shell) => {
            match call.operands(&["-o", "-O", "-eo", "-euo"]).split_first() {
                Some((&script, rest)) if call.has(&["-c"]) => {
                    posix(Some(script.clone()), rest.iter().copied().cloned().collect())
                }
                None => posix(None, Vec::new()),
                Some(_) => None,
            }
        }
        _ => powershell::script(call),
    }
}

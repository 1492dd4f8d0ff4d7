//! Programs whose job is to start another one.

use super::{Call, Form, Word};
use crate::base::git::Git;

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
    ("xargs", &["-I", "-n", "-P", "-d", "-L", "-s", "-E", "-a"], 0),
];

const SHELLS: [&str; 7] = ["sh", "bash", "zsh", "dash", "ksh", "ash", "script"];

/// The call that `call` starts, if it is a wrapper. `piped` is what the call before it lists.
pub fn inner(call: &Call, piped: &[Word]) -> Option<Call> {
    let &(name, valued, operands) = WRAPPERS.iter().find(|row| row.0 == call.program())?;
    let (mut rest, mut cwd, mut mark) = (call.args(), call.cwd.clone(), None);
    while let [first, tail @ ..] = rest {
        match (name, first.text.as_str()) {
            ("command", "-v" | "-V") => return None,
            ("env", "-C" | "--chdir") => cwd = tail.first()?.paths(&cwd).pop()?,
            ("xargs", "-I") => mark = Some(tail.first()?.text.as_str()),
            ("xargs", option) => mark = option.strip_prefix("-I").or(mark),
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
    let mut words = rest.get(operands..).filter(|words| !words.is_empty())?.to_vec();
    if name == "xargs" {
        let fed = if piped.is_empty() { vec![Word::unknown()] } else { piped.to_vec() };
        words = match mark {
            Some(mark) => fill(&words, mark, &fed),
            None => [words, fed].concat(),
        };
    }
    Some(Call { words, cwd, ..call.clone() })
}

/// Whether the last word of `call` so far sets variables, and is no program or argument.
pub fn takes_variables(call: &Call) -> bool {
    ["export", "env"].contains(&call.program()) && inner(call, &[]).is_none()
}

fn fill(words: &[Word], mark: &str, with: &[Word]) -> Vec<Word> {
    words
        .iter()
        .flat_map(|word| if word.text == mark { with.to_vec() } else { vec![word.clone()] })
        .collect()
}

/// The script that `call` hands to a shell, with the words that become `$0`, `$1` and so on.
pub fn script(call: &Call) -> Option<(String, Vec<Word>)> {
    if call.program() == "eval" {
        return Some((
            call.args().iter().map(|word| &*word.text).collect::<Vec<_>>().join(" "),
            Vec::new(),
        ));
    }
    let operands =
        SHELLS.contains(&call.program()).then(|| call.operands(&["-o", "-O", "-eo", "-euo"]))?;
    match operands.split_first() {
        Some((script, rest)) if call.has(&["-c"]) => {
            Some((script.text.clone(), rest.iter().copied().cloned().collect()))
        }
        None => Some((call.text.clone(), Vec::new())),
        Some(_) => None,
    }
}

/// The paths that `call` prints, for a later `xargs` or a substitution.
pub fn listed(call: &Call) -> Vec<Word> {
    match call.program() {
        "echo" | "ls" | "realpath" | "readlink" => {
            call.operands(&[]).into_iter().cloned().collect()
        }
        "pwd" => vec![Word::literal(call.cwd.to_string_lossy())],
        "git" if call.has(&["--show-toplevel"]) => Vec::from_iter(
            Git::enclosing(&call.cwd).map(|git| Word::literal(git.root.to_string_lossy())),
        ),
        "mktemp" => {
            vec![Word::literal(std::env::temp_dir().join("tmp.XXXXXXXXXX").to_string_lossy())]
        }
        "find" => {
            // With `-empty`, nothing that it finds has any content.
            if call.args().iter().any(|word| word.text == "-empty") {
                return vec![Word::literal("")];
            }
            let is_wanted = |three: &&[Word]| {
                ["-name", "-iname"].contains(&&*three[1].text)
                    && !["!", "-not"].contains(&&*three[0].text)
            };
            let form = Form::Found(
                call.words.windows(3).filter(is_wanted).map(|it| it[2].text.clone()).collect(),
            );
            let starts =
                call.args().iter().take_while(|word| !word.text.starts_with(['-', '(', '!']));
            let starts: Vec<_> = starts.map(|word| word.text.clone()).collect();
            let starts = if starts.is_empty() { vec![".".to_owned()] } else { starts };
            starts.into_iter().map(|text| Word { text, form: form.clone() }).collect()
        }
        _ => Vec::new(),
    }
}

/// What `find` does with its matches, as calls.
pub fn find_actions(call: &Call) -> Vec<Call> {
    if call.program() != "find" {
        return Vec::new();
    }
    let action = |(at, word): (usize, &Word)| {
        let words = match word.text.as_str() {
            "-delete" => ["rm", "-r", "{}"].map(Word::literal).to_vec(),
            "-exec" | "-execdir" | "-ok" => call.words[at + 1..]
                .iter()
                .take_while(|word| word.text != ";" && word.text != "+")
                .cloned()
                .collect(),
            _ => return None,
        };
        Some(Call {
            words: fill(&words, "{}", &listed(call)),
            cwd: call.cwd.clone(),
            ..Call::default()
        })
    };
    call.words.iter().enumerate().filter_map(action).collect()
}

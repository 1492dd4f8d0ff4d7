//! Keeps the contents of secret files out of the conversation, and real keys out of templates.

use std::path::{Path, PathBuf};

use super::{Action, search};
use crate::{
    base::{
        redact, secret,
        shell::{Call, Change, Form, Word},
        words::is_listed,
    },
    host::Tool,
};

/// Programs that print, pack or send the files that they are given. Any other program is taken to
/// use a secret, as `ssh -i` and `docker run --env-file` do.
const READERS: &str = "cat tac nl less more most head tail bat batcat view vi vim nvim nano emacs \
                       ed ex od xxd hexdump hd strings base64 base32 basenc cut paste sort uniq \
                       rev fold fmt pr column expand tr comm join diff sdiff colordiff cmp look \
                       iconv dd zcat gzip bzip2 xz zstd tar zip 7z split envsubst curl wget http \
                       nc pbcopy xclip";
/// The same, after a first operand that is a pattern or a script.
const FILTERS: &str = "grep egrep fgrep zgrep rg ag ack sed awk gawk mawk jq yq perl";
const INTERPRETERS: &str = "python python3 node ruby perl php bun deno";
const COPIERS: &str = "cp mv install ln rsync scp";
/// Options whose value is not a file that gets printed.
const NOT_READ: [&str; 14] = [
    "-e",
    "--regexp",
    "--exclude",
    "--exclude-dir",
    "--include",
    "-g",
    "--glob",
    "--key",
    "--cert",
    "--netrc-file",
    "--ignore",
    "-A",
    "-B",
    "-C",
];

const READ_INSTEAD: &str =
    "Read a template such as .env.example for the names, or ask the person for what you need.";
const WRITE_INSTEAD: &str =
    "Put placeholders in a template such as .env.example, and ask the person to make the change.";

fn refuse(file: &Path, instead: &str) -> Option<String> {
    let kind = secret::at(file)?;
    Some(format!(
        "{} is {kind}, and its contents must stay out of the conversation. {instead}",
        file.display()
    ))
}

pub fn exposure(tool: &Tool, action: &Action, cwd: &Path) -> Option<String> {
    match tool {
        Tool::Read(_) => action.reads.iter().find_map(|file| refuse(file, READ_INSTEAD)),
        Tool::Write { text, .. } => action.changes.iter().find_map(|(file, _)| {
            refuse(file, WRITE_INSTEAD).or_else(|| key_in_template(file, text))
        }),
        Tool::Search { path, glob, pattern } => {
            let path = cwd.join(path);
            refuse(&path, READ_INSTEAD)
                .or_else(|| search::by_tool(&path, glob.as_deref(), pattern.as_deref()))
        }
        Tool::Shell(_) => {
            let in_call = |call| {
                let shown =
                    if is_loading(call, &action.calls) { Vec::new() } else { printed(call) };
                (shown.iter().find_map(|file| refuse(file, READ_INSTEAD)))
                    .or_else(|| written(call, &action.calls))
                    .or_else(|| search::by_command(call))
            };
            action.calls.iter().find_map(in_call).or_else(|| loaded_and_printed(&action.calls))
        }
        Tool::Agent(_) | Tool::Opaque | Tool::Other => None,
    }
}

fn key_in_template(file: &Path, text: &str) -> Option<String> {
    (secret::is_template(file) && redact::holds_real_key(text)).then(|| {
        format!(
            "this would put a real-looking key into {}, a template that gets committed. Write a \
             placeholder such as `your-key-here`.",
            file.display()
        )
    })
}

/// The files whose contents `call` would print, send, or put where no guard knows them.
fn printed(call: &Call) -> Vec<PathBuf> {
    let program = call.program();
    let mut words: Vec<Word> = Vec::new();
    if is_listed(READERS, program) {
        // As in `dd if=FILE` and `curl -F field=@FILE`.
        let named = |word: &Word| Word {
            text: word.text.rsplit(['=', '@']).next().unwrap_or_default().into(),
            ..word.clone()
        };
        let is_source = |word: &&Word| !word.text.contains("://") && !word.text.starts_with("of=");
        let valued: &[&str] = if is_listed("curl wget tar", program) {
            &["--key", "--cert", "-o", "--exclude"]
        } else {
            &[]
        };
        let attached =
            call.args().iter().filter(|word| word.text.starts_with('-') && word.text.contains('@'));
        words
            .extend(call.operands(valued).into_iter().chain(attached).filter(is_source).map(named));
    } else if is_listed(FILTERS, program)
        && !search::prints_no_lines(call)
        && !call.has(&["--in-place"])
    {
        let is_grep = !is_listed("sed awk gawk mawk jq yq perl", program);
        let valued = if is_grep { &NOT_READ[..] } else { &["-e", "-v", "-F"] };
        let has_script = !call.values(&["-e", "--regexp"]).is_empty();
        let edits = !is_grep && call.has(&["-i"]);
        words.extend(
            call.operands(valued)
                .into_iter()
                .skip(usize::from(!has_script))
                .filter(|_| !edits)
                .cloned(),
        );
    } else if program == "git" {
        words.extend(shown_by_git(call));
    }
    if is_listed(INTERPRETERS, program) {
        words.extend(opened_by_script(call));
    }
    if !is_listed("wc ssh-add sha256sum shasum md5sum", program) && !search::prints_no_lines(call) {
        words.extend(call.inputs.iter().cloned());
    }
    // A search that names no file yields every file, and is judged by what it would match.
    words.retain(|word| word.form != Form::Found(Vec::new()));
    let mut files = call.paths(&words);
    if is_listed(COPIERS, program) {
        let leaves_guard =
            |(_, to): &(PathBuf, PathBuf)| secret::at(to).is_none() || program == "scp";
        files.extend(call.copies().into_iter().filter(leaves_guard).map(|(from, _)| from));
    }
    files
}

fn shown_by_git(call: &Call) -> Vec<Word> {
    let operands = call.operands(&["-C", "-c", "-m", "-e", "-S", "-G", "--grep"]);
    let Some((verb, rest)) = operands.split_first() else { return Vec::new() };
    let shows = is_listed("show diff blame cat-file grep add", &verb.text)
        || verb.text == "log" && call.has(&["-p", "--patch"]);
    if !shows || call.has(&["--stat", "--name-only", "--name-status", "--quiet"]) {
        return Vec::new();
    }
    let named = rest
        .iter()
        .skip(usize::from(verb.text == "grep"))
        .filter(|word| !word.text.starts_with(":!") && !word.text.starts_with(":("));
    named
        .map(|word| Word {
            text: word.text.rsplit(':').next().unwrap_or_default().into(),
            ..(*word).clone()
        })
        .collect()
}

/// The quoted names that an inline script hands to a call that reads files.
fn opened_by_script(call: &Call) -> Vec<Word> {
    let script = call.line() + &call.text;
    let pieces: Vec<_> = script.split(['"', '\'']).collect();
    let opens = |before: &str| {
        ["open(", "readFileSync(", "readFile(", "read(", "Path(", "file_get_contents("]
            .iter()
            .any(|it| before.ends_with(it))
    };
    pieces.windows(2).filter(|pair| opens(pair[0])).map(|pair| Word::literal(pair[1])).collect()
}

/// Making a secret file loses nothing, and reveals nothing. Changing one may do both.
fn written(call: &Call, script: &[Call]) -> Option<String> {
    if call.program() == "touch" || call.program() == "cp" && call.has(&["-n", "--no-clobber"]) {
        return None;
    }
    let text = call.line() + "\n" + &call.text;
    let mut files = call.changes().into_iter().filter(|(_, change)| *change == Change::Write);
    files.find_map(|(file, _)| {
        // As in `test -f .env || cp .env.example .env`.
        let asks_first = |call: &Call| {
            is_listed("test [", call.program()) && call.paths(call.args()).contains(&file)
        };
        let is_replaced =
            file.exists() && !(call.program() == "cp" && script.iter().any(asks_first));
        is_replaced
            .then(|| refuse(&file, WRITE_INSTEAD))
            .flatten()
            .or_else(|| key_in_template(&file, &text))
    })
}

/// Whether what `call` prints can only end up in the environment.
fn is_loading(call: &Call, script: &[Call]) -> bool {
    let only_passes_on = |call: &Call| {
        is_listed("cat grep egrep sed cut tr xargs", call.program())
            && call.outputs.is_empty()
            && call.appends.is_empty()
    };
    call.feeds_environment && script.iter().filter(|it| it.feeds_environment).all(only_passes_on)
}

/// Loading an environment file for a program is fine. Printing the environment afterwards is not.
fn loaded_and_printed(calls: &[Call]) -> Option<String> {
    let prints = |call: &Call| match call.program() {
        "printenv" | "env" => true,
        "set" | "export" | "declare" => call.args().iter().all(|word| word.text == "-p"),
        "echo" | "printf" => call.args().iter().any(|word| word.form == Form::Unknown),
        _ => false,
    };
    let loaded = |call: &Call| match call.program() {
        "source" | "." => call.paths(call.args().first()),
        _ if is_loading(call, calls) => printed(call),
        _ => Vec::new(),
    };
    let last_print = calls.iter().rposition(prints)?;
    calls[..last_print].iter().flat_map(loaded).find_map(|file| {
        refuse(&file, "Load it only for the program that needs it, and print no variable.")
    })
}

/// A host attaches the file that a prompt names with `@`, and no tool is called.
pub fn in_prompt(prompt: &str, cwd: &Path) -> Option<String> {
    let starts_word =
        |at: &usize| !prompt[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '`');
    let mentioned = |at: usize| {
        let rest = &prompt[at + 1..];
        let name = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next()?,
            None => rest
                .split([' ', '\n', '\r', '\t', '#'])
                .next()?
                .trim_end_matches(['.', ',', ';', ':', '?', '!', ')']),
        };
        let file = name.strip_prefix("~/").and_then(|name| Some(std::env::home_dir()?.join(name)));
        Some(file.unwrap_or_else(|| cwd.join(name))).filter(|file| file.is_file())
    };
    let mut files = prompt
        .match_indices('@')
        .map(|(at, _)| at)
        .filter(starts_word)
        .take(200)
        .filter_map(mentioned);
    files
        .find_map(|file| refuse(&file, "Send the prompt again without the `@`."))
        .map(|reason| format!("Piton: {reason}"))
}

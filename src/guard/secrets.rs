//! Keeps the contents of secret files out of the conversation, real keys out of templates, and
//! marks out of files.

use std::path::Path;

use super::{Action, loss, printed::printed, search};
use crate::{
    base::{
        redact,
        secret::{self, mark},
        shell::{Call, Form},
        words::is_listed,
    },
    host::Tool,
};

const READ_INSTEAD: &str = "For the names, read a template such as .env.example, or run `cut -d= -f1` \
                            on an environment file. Ask the user for the rest.";
const WRITE_INSTEAD: &str =
    "Put placeholders in a template such as .env.example, and ask the user to make the change.";

const MOST_TEMPLATE_BYTES: usize = 1 << 20;
/// Of the words in a prompt that start with `@`.
const MOST_MENTIONS: usize = 50_000;
const MOST_PATH_BYTES: usize = 1024;

fn refuse(file: &Path, instead: &str) -> Option<String> {
    let kind = secret::at(file)?;
    Some(format!(
        "{} is {kind}, and its contents must stay out of the conversation. {instead}",
        file.display()
    ))
}

pub(super) fn exposure(tool: &Tool, action: &Action, cwd: &Path) -> Option<String> {
    match tool {
        Tool::Read(_) => action.reads.iter().find_map(|file| refuse(file, READ_INSTEAD)),
        Tool::Write { text, .. } => action.changes.iter().find_map(|(file, _)| {
            (refuse(file, WRITE_INSTEAD)).or_else(|| key_in_template(file, text)).or_else(|| {
                mark::added(text.as_bytes(), || secret::head(file).into_bytes()).map(refuse_mark)
            })
        }),
        Tool::Search { paths, glob, pattern } => paths.iter().find_map(|path| {
            let path = cwd.join(path);
            refuse(&path, READ_INSTEAD)
                .or_else(|| search::by_tool(&path, glob.as_deref(), pattern.as_deref()))
        }),
        Tool::Shell(script) | Tool::PowerShell(script) => in_script(script, &action.calls),
        Tool::Opaque { name, input } => {
            let writes =
                ["write", "edit", "create", "replace", "patch", "insert", "append", "update"];
            let mark = mark::all(input.as_bytes()).next()?;
            writes.iter().any(|it| name.to_lowercase().contains(it)).then(|| refuse_mark(mark))
        }
        Tool::Agent(_) | Tool::Other => None,
    }
}

fn in_script(script: &str, calls: &[Call]) -> Option<String> {
    if let Some(mark) = mark::all(script.replace('\\', "").as_bytes()).next()
        && !calls.iter().all(Call::only_reads)
    {
        return Some(refuse_mark(mark));
    }
    let in_call = |call| {
        let shown = if is_loading(call, calls) { Vec::new() } else { printed(call, calls) };
        let read = shown.iter().find_map(|file| refuse(file, READ_INSTEAD));
        read.or_else(|| written(call, calls)).or_else(|| search::by_command(call))
    };
    let started: Vec<_> = calls.iter().flat_map(loss::started_here).collect();
    calls.iter().chain(&started).find_map(in_call).or_else(|| loaded_and_printed(calls))
}

fn refuse_mark(mark: &str) -> String {
    format!(
        "{mark} only stands for a secret value, and is never turned back into it. Leave the text \
         that has the value as it is and edit around it, or have the program read the variable."
    )
}

fn key_in_template(file: &Path, text: &str) -> Option<String> {
    if !secret::is_template(file) {
        return None;
    }
    if text.len() > MOST_TEMPLATE_BYTES {
        return Some(format!(
            "{} is a template for secrets, and over 1 MB of text is too much to check for real \
             keys. Write it in smaller parts.",
            file.display()
        ));
    }
    redact::holds_real_key(text).then(|| {
        format!(
            "this would put a real-looking key into {}, a template that gets committed. Write a \
             placeholder such as `your-key-here`.",
            file.display()
        )
    })
}

/// Making a secret file loses nothing, and reveals nothing. Changing one may do both.
fn written(call: &Call, script: &[Call]) -> Option<String> {
    if call.program() == "touch" || call.program() == "cp" && call.has(&["-n", "--no-clobber"]) {
        return None;
    }
    let text = call.line() + "\n" + &call.text;
    call.written().into_iter().find_map(|file| {
        // As in `test -f .env || cp .env.example .env`.
        let asks_first = |call: &Call| {
            is_listed("test [", call.program()) && call.paths(call.args()).contains(&file)
        };
        let is_replaced =
            file.exists() && !(call.program() == "cp" && script.iter().any(asks_first));
        if is_replaced && let Some(reason) = refuse(&file, WRITE_INSTEAD) {
            return Some(reason);
        }
        key_in_template(&file, &text)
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
        _ if is_loading(call, calls) => printed(call, calls),
        _ => Vec::new(),
    };
    let last_print = calls.iter().rposition(prints)?;
    calls[..last_print].iter().flat_map(loaded).find_map(|file| {
        refuse(&file, "Load it only for the program that needs it, and print no variable.")
    })
}

/// A host attaches the file that a prompt names with `@`, and no tool is called.
pub(crate) fn in_prompt(prompt: &str, cwd: &Path) -> Option<String> {
    let home = std::env::home_dir().unwrap_or_default();
    for (count, name) in mentions(prompt).enumerate() {
        if count == MOST_MENTIONS {
            return Some(
                "Piton: this prompt has too many words that start with `@` to check for secret \
                 files. Put the text into a file, and name that."
                    .into(),
            );
        }
        let file = name.strip_prefix("~/").map_or_else(|| cwd.join(name), |it| home.join(it));
        if file.is_file()
            && let Some(reason) = refuse(&file, "Send the prompt again without the `@`.")
        {
            return Some(format!("Piton: {reason}"));
        }
    }
    None
}

/// What follows each `@` that starts a word.
fn mentions(prompt: &str) -> impl Iterator<Item = &str> {
    prompt.match_indices('@').filter_map(|(at, _)| {
        if prompt[..at].ends_with(|c: char| c.is_alphanumeric() || c == '`' || c == '@') {
            return None;
        }
        let rest = &prompt[at + 1..prompt.floor_char_boundary(at + MOST_PATH_BYTES)];
        if let Some(quoted) = rest.strip_prefix('"') {
            return quoted.split('"').next();
        }
        let word = rest.split([' ', '\n', '\r', '\t', '#']).next()?;
        Some(word.trim_end_matches(['.', ',', ';', ':', '?', '!', ')']))
    })
}

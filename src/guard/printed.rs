//! The files whose contents a call would show.

use std::path::{Path, PathBuf};

use super::search;
use crate::base::{
    secret::{self, Secret},
    shell::{Call, Form, Word},
    words::is_listed,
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

/// The files whose contents `call` would print, send, or put where no guard knows them.
pub(super) fn printed(call: &Call, script: &[Call]) -> Vec<PathBuf> {
    let program = call.program();
    let mut words = match program {
        "git" => shown_by_git(call),
        _ if is_listed(READERS, program) => given_to_reader(call),
        _ if is_listed(FILTERS, program) => given_to_filter(call),
        _ => Vec::new(),
    };
    if is_listed(INTERPRETERS, program) {
        words.extend(opened_by_script(call));
    }
    if !is_listed("wc ssh-add sha256sum shasum md5sum", program) && !search::prints_no_lines(call) {
        words.extend(call.inputs.iter().cloned());
    }
    // A search that names no file yields every file, and is judged by what it would match.
    words.retain(|word| word.form != Form::Found(Vec::new()));
    let mut files = call.paths(&words);
    if !files.is_empty() {
        let printer = next_in_pipe(call, script).unwrap_or(call);
        files.retain(|file| !prints_only_names(printer, file));
    }
    if is_listed(COPIERS, program) {
        let leaves_guard =
            |(_, to): &(PathBuf, PathBuf)| secret::at(to).is_none() || program == "scp";
        files.extend(call.copies().into_iter().filter(leaves_guard).map(|(from, _)| from));
    }
    files
}

fn given_to_reader(call: &Call) -> Vec<Word> {
    // As in `dd if=FILE` and `curl -F field=@FILE`.
    let named = |word: &Word| Word {
        text: word.text.rsplit(['=', '@']).next().unwrap_or_default().into(),
        ..word.clone()
    };
    let is_source = |word: &&Word| !word.text.contains("://") && !word.text.starts_with("of=");
    let valued: &[&str] = if is_listed("curl wget tar", call.program()) {
        &["--key", "--cert", "-o", "--exclude"]
    } else {
        &[]
    };
    let attached =
        call.args().iter().filter(|it| it.text.starts_with('-') && it.text.contains('@'));
    call.operands(valued).into_iter().chain(attached).filter(is_source).map(named).collect()
}

fn given_to_filter(call: &Call) -> Vec<Word> {
    let is_grep = !is_listed("sed awk gawk mawk jq yq perl", call.program());
    let edits = call.has(&["--in-place"]) || !is_grep && call.has(&["-i"]);
    if edits || search::prints_no_lines(call) {
        return Vec::new();
    }
    let valued = if is_grep { &NOT_READ[..] } else { &["-e", "-v", "-F"] };
    let starts_with_script = call.values(&["-e", "--regexp"]).is_empty();
    call.operands(valued).into_iter().skip(usize::from(starts_with_script)).cloned().collect()
}

/// The call that gets whole lines from `call`, if there is no doubt about it.
fn next_in_pipe<'s>(call: &Call, script: &'s [Call]) -> Option<&'s Call> {
    let passes_lines_on = is_listed("cat grep sort", call.program())
        && call.outputs.is_empty()
        && !call.has(&["-o", "--only-matching"]);
    if !passes_lines_on {
        return None;
    }
    let is_same = |other: &Call| other.words == call.words;
    let next = script.iter().find(|it| it.fed_by.as_deref().is_some_and(is_same))?;
    let is_alone = script.iter().filter(|it| is_same(it)).count() == 1;
    is_alone.then_some(next)
}

/// `cut -d= -f1` prints a line without `=` whole, such as one in a value of several lines.
fn prints_only_names(call: &Call, file: &Path) -> bool {
    let options = || {
        let words =
            call.args().iter().filter(|it| !it.paths(&call.cwd).iter().any(|it| it.is_file()));
        let options: String = words.map(|it| it.text.as_str()).collect();
        options.replace("--delimiter=", "-d").replace("--fields=", "-f").replace("-s", "")
    };
    if call.program() != "cut" || !["-d=-f1", "-f1-d="].contains(&options().as_str()) {
        return false;
    }
    let text = secret::head(file);
    let is_entry = |line: &str| line.is_empty() || line.starts_with('#') || line.contains('=');
    let names: Vec<_> = text.lines().filter_map(|line| line.split('=').next()).collect();
    let values = secret::values(&file.to_string_lossy(), &text);
    secret::at(file) == Some(Secret::EnvFile)
        && text.lines().map(str::trim).all(is_entry)
        && !values.iter().any(|value| names.iter().any(|it| it.contains(&value.text)))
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

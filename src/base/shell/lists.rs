//! Words that stand for what another call prints.

use std::sync::Arc;

use super::{Call, Form, List, Word};
use crate::base::git::Git;

/// `find`'s actions that print or remove what it has matched, and those that start a program.
const PLAIN_ACTIONS: [&str; 5] = ["-delete", "-print", "-print0", "-printf", "-ls"];
const STARTERS: [&str; 4] = ["-exec", "-execdir", "-ok", "-okdir"];

/// The paths that `call` prints, for a later `xargs`, `read` or substitution.
pub(super) fn printed_by(call: &Arc<Call>) -> Vec<Word> {
    let operands = || call.operands(&[]).into_iter().cloned();
    let place = |path: std::path::PathBuf| vec![Word::literal(path.to_string_lossy())];
    let words = match call.program() {
        "echo" | "realpath" | "readlink" => {
            let is_several = |word: &Word| word.text.contains(char::is_whitespace);
            operands()
                .map(|word| if is_several(&word) { word.each_of(call) } else { word })
                .collect()
        }
        "ls" => operands().map(|word| word.each_of(call)).collect(),
        "pwd" => place(call.cwd.clone()),
        "git" if call.has(&["--show-toplevel"]) => {
            Git::enclosing(&call.cwd).map(|git| place(git.root)).unwrap_or_default()
        }
        "mktemp" => place(std::env::temp_dir().join("tmp.XXXXXXXXXX")),
        "find" => found_by(call),
        _ => Vec::new(),
    };
    if words.is_empty() { vec![Word::unknown().each_of(call)] } else { words }
}

/// The same as one word.
pub(super) fn all_printed_by(call: &Arc<Call>) -> Word {
    <[Word; 1]>::try_from(printed_by(call))
        .map_or_else(|_| Word::unknown().each_of(call), |[only]| only)
}

/// One word for all of `words`, as a variable holds an array.
pub(super) fn joined(words: Vec<Word>, beside: &Call) -> Word {
    all_printed_by(&Arc::new(beside.beside("echo", words)))
}

impl Word {
    pub(super) fn each_of(self, from: &Arc<Call>) -> Self {
        Self { list: Some(List { from: from.clone(), span: 0..self.text.len() }), ..self }
    }
}

/// The arguments of a `find`.
pub(crate) struct Search<'c> {
    /// The folders where it starts.
    pub starts: Vec<Word>,
    pub expression: &'c [Word],
}

impl Call {
    /// The call that prints this one's input.
    pub fn source(&self) -> Option<Arc<Self>> {
        if let Some(file) = self.inputs.last() {
            return Some(Arc::new(self.beside("cat", [file.clone()])));
        }
        let given = || Arc::new(self.beside("echo", [Word::literal(&self.text)]));
        self.fed_by.clone().or_else(|| (!self.text.is_empty()).then(given))
    }

    /// For `find`.
    pub(crate) fn search(&self) -> Search<'_> {
        let is_setting = |word: &&Word| ["-H", "-L", "-P", "-E", "-x", "--"].contains(&&*word.text);
        let args = &self.args()[self.args().iter().take_while(is_setting).count()..];
        let count = args.iter().take_while(|word| !word.text.starts_with(['-', '(', '!'])).count();
        let starts = if count == 0 { vec![Word::literal(".")] } else { args[..count].to_vec() };
        Search { starts, expression: &args[count..] }
    }
}

fn found_by(find: &Arc<Call>) -> Vec<Word> {
    // With `-empty`, nothing that it finds has any content.
    let has = |wanted: &[&str]| find.args().iter().any(|word| wanted.contains(&&*word.text));
    if has(&["-empty"]) && !has(&["-o", "-or", "!", "-not"]) {
        return vec![Word::literal("")];
    }
    let is_wanted = |three: &&[Word]| {
        ["-name", "-iname"].contains(&&*three[1].text) && !["!", "-not"].contains(&&*three[0].text)
    };
    let names = find.words.windows(3).filter(is_wanted).map(|it| it[2].text.clone()).collect();
    let form = Form::Found(names);
    let found = |start: Word| Word { form: form.clone(), ..start }.each_of(find);
    find.search().starts.into_iter().map(found).collect()
}

/// `words` with each of `items` in the place of `mark`.
pub(super) fn fill(words: &[Word], mark: &str, items: &[Word]) -> Vec<Word> {
    let filled = |word: &Word| {
        let Some((before, after)) = word.text.split_once(mark) else { return vec![word.clone()] };
        let around = |item: &Word| {
            let mut whole = Word::literal(before);
            whole.push(item.clone());
            whole.push(Word::literal(after));
            whole
        };
        items.iter().map(around).collect()
    };
    words.iter().flat_map(filled).collect()
}

fn fd_action(fd: &Call) -> Option<Call> {
    let starts = |word: &Word| ["-x", "-X", "--exec", "--exec-batch"].contains(&&*word.text);
    let (search, command) = fd.args().split_at(fd.args().iter().position(starts)?);
    let mut words = command[1..].to_vec();
    if !words.iter().any(|word| word.text.contains("{}")) {
        words.push(Word::literal("{}"));
    }
    let words = fill(&words, "{}", &printed_by(&Arc::new(fd.beside("fd", search.to_vec()))));
    Some(Call { words, cwd: fd.cwd.clone(), ..Call::default() })
}

/// What `find` does with its matches, as calls.
pub(super) fn find_actions(call: &Call) -> Vec<Call> {
    if ["fd", "fdfind"].contains(&call.program()) {
        return Vec::from_iter(fd_action(call));
    } else if call.program() != "find" {
        return Vec::new();
    }
    let mut spans = Vec::new();
    let mut at = 0;
    while let Some(word) = call.words.get(at) {
        let mut end = at + 1;
        if STARTERS.contains(&&*word.text) {
            let length = call.words[at..].iter().position(|it| it.text == ";" || it.text == "+");
            end = length.map_or(call.words.len(), |length| at + length + 1);
            spans.push(at..end);
        } else if PLAIN_ACTIONS.contains(&&*word.text) {
            end = call.words.len().min(end + usize::from(word.text == "-printf"));
            spans.push(at..end);
        }
        at = end;
    }
    let action = |span: &std::ops::Range<usize>| {
        let words = match &call.words[span.clone()] {
            [only] if only.text == "-delete" => ["rm", "-d", "{}"].map(Word::literal).to_vec(),
            [first, rest @ ..] if STARTERS.contains(&&*first.text) => {
                rest.iter().take_while(|it| it.text != ";" && it.text != "+").cloned().collect()
            }
            _ => return None,
        };
        // The same search, printing just what reaches this action.
        let mut search = call.clone();
        for other in spans.iter().rev() {
            let stand_in = if other == span { "-print" } else { "-true" };
            search.words.splice(other.clone(), [Word::literal(stand_in)]);
        }
        let words = fill(&words, "{}", &found_by(&Arc::new(search)));
        Some(Call { words, cwd: call.cwd.clone(), ..Call::default() })
    };
    spans.iter().take(32).filter_map(action).collect()
}

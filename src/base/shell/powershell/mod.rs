//! Reads PowerShell into the same calls as any other script.

mod arguments;
mod cmdlets;
mod commands;
mod listing;
mod methods;
mod statements;

use std::collections::BTreeMap;

use base64::{Engine, engine::general_purpose::STANDARD};
use poshtree::v2::{self, Node};

use super::{
    Call, Word,
    walk::Walk,
    wrappers::{Dialect, Script},
};
use crate::base::words::is_listed;

/// Options of `pwsh` itself that take a value.
const VALUED: &str = "executionpolicy ep workingdirectory wd windowstyle inputformat outputformat \
                      configurationname settingsfile version";

struct Reader<'a> {
    walk: &'a mut Walk,
    source: &'a str,
    /// The hash tables in variables, which `@name` hands to a cmdlet as parameters.
    tables: BTreeMap<String, &'a [(Node, Node)]>,
    functions: BTreeMap<String, &'a Node>,
}

impl Walk {
    pub(super) fn powershell(&mut self, script: &str) {
        let source = plain(script);
        let tree = v2::parse(&source).script;
        let mut reader = Reader {
            walk: self,
            source: &source,
            tables: BTreeMap::new(),
            functions: BTreeMap::new(),
        };
        reader.evaluate(&tree);
    }
}

/// `script` without what PowerShell takes and the parser does not: typographic dashes and quotes,
/// and a list of arguments that goes on in the next line.
fn plain(script: &str) -> String {
    let mut source = script
        .replace(['–', '—', '―'], "-")
        .replace(['“', '”', '„'], "\"")
        .replace(['‘', '’'], "'");
    let tokens = v2::lex(&source).tokens;
    for comma in tokens.iter().filter(|token| token.kind == v2::TokenKind::Comma) {
        let start = comma.span.end;
        let length = source[start..].bytes().take_while(u8::is_ascii_whitespace).count();
        source.replace_range(start..start + length, &" ".repeat(length));
    }
    source
}

/// The script that `call` hands to PowerShell or to `cmd`.
pub(super) fn script(call: &Call) -> Option<Script> {
    match call.program() {
        program if is_listed("pwsh powershell", program) => script_among(call.args()),
        program if is_listed("cmd", program) => from_cmd(call.args()).map(given),
        _ => None,
    }
}

fn given(text: Word) -> Script {
    Script { text: Some(text), ..from_input() }
}

fn from_input() -> Script {
    Script { dialect: Dialect::PowerShell, text: None, arguments: Vec::new() }
}

/// `None` if it is in a file.
fn script_among(mut args: &[Word]) -> Option<Script> {
    while let [first, rest @ ..] = args {
        let typed = first.text.trim_start_matches(['-', '/']).to_lowercase();
        let is = |name: &str| name.starts_with(&typed);
        args = match rest {
            _ if typed.is_empty() => break,
            _ if typed.len() == first.text.len() => return Some(given(Word::spaced(args))),
            [only] if is("command") && only.text == "-" => break,
            _ if is("command") => return Some(given(Word::spaced(rest))),
            _ if is("file") => return None,
            [encoded, ..] if is("encodedcommand") || typed == "ec" => {
                return decoded(&encoded.text).map(given);
            }
            [_, rest @ ..] if VALUED.split(' ').any(is) => rest,
            _ => rest,
        };
    }
    Some(from_input())
}

/// From UTF-16 in base64.
fn decoded(text: &str) -> Option<Word> {
    let bytes = STANDARD.decode(text).ok()?;
    let units: Vec<_> = bytes.as_chunks().0.iter().map(|it| u16::from_le_bytes(*it)).collect();
    Some(Word::literal(String::from_utf16_lossy(&units)))
}

/// PowerShell has `cmd`'s commands for files as aliases, so only switches and variables differ.
fn from_cmd(args: &[Word]) -> Option<Word> {
    let start = args.iter().position(|word| is_listed("/c //c /k", &word.text))?;
    let translate = |word: &str| match word.split('%').collect::<Vec<_>>()[..] {
        _ if is_listed("/s //s", word) => "-Recurse".to_owned(),
        _ if is_listed("/q /f /y /d //q //f", word) => String::new(),
        ["&"] => ";".to_owned(),
        [before, name, after] => format!("{before}${{env:{name}}}{after}"),
        _ => word.to_owned(),
    };
    let line = Word::spaced(&args[start + 1..]).text;
    Some(Word::literal(line.split(' ').map(translate).collect::<Vec<_>>().join(" ")))
}

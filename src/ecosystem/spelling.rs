//! Whether a script is a suite's command and nothing else, in any usual spelling.
//!
//! Its exit status is then the suite's. Whatever is not known to leave the run as it is, such as an
//! option, a variable or a pipe, makes it another command.

use std::path::{Path, PathBuf};

use super::{Folder, all, files};
use crate::base::{fs, shell::plain_call, words::is_listed};

/// Piton sets the first two itself, and the rest are about colours.
const HARMLESS_VARIABLES: &str = "CI=1 CI=true NO_COLOR=1 FORCE_COLOR=0";

/// One command, with what came before it to prepare the shell.
struct Typed<'s> {
    dir: PathBuf,
    /// The folder of programs that an `activate` script has put first.
    activated: Option<PathBuf>,
    command: &'s str,
}

/// `script` starts in `cwd`, and `line` in `root`.
pub(crate) fn is_plain_run(script: &str, cwd: &Path, line: &str, root: &Path) -> bool {
    let (Some(typed), Some(wanted)) = (Typed::read(script, cwd), Typed::read(line, root)) else {
        return false;
    };
    let Some(folder) = Folder::inside(root, &wanted.dir) else { return false };
    let has_other_programs = typed.activated != wanted.activated
        && !typed.activated.as_ref().is_some_and(|bin| is_own_bin(root, bin));
    if typed.dir != wanted.dir || has_other_programs {
        return false;
    }
    if typed.command == wanted.command {
        return true;
    }
    typed.words(&folder).is_some_and(|words| Some(words) == wanted.words(&folder))
}

fn is_own_bin(root: &Path, dir: &Path) -> bool {
    dir.starts_with(root) && files::listed(|it| it.bins).any(|bin| dir.ends_with(bin))
}

impl<'s> Typed<'s> {
    /// `None` if it goes to a folder that is not there.
    fn read(script: &'s str, cwd: &Path) -> Option<Self> {
        let script = script.trim();
        let command = script.strip_suffix(" 2>&1").unwrap_or(script).trim_end();
        let mut typed = Self { dir: fs::resolve(cwd).ok()?, activated: None, command };
        while let Some((first, rest)) = split_first(typed.command) {
            match plain_call(first).as_deref() {
                Some([cd, to]) if cd == "cd" => {
                    typed.dir = fs::resolve(&fs::tidy(&typed.dir.join(to))).ok()?;
                }
                Some([source, file]) if is_listed("source .", source) => {
                    let Some(bin) = file.strip_suffix("/activate") else { break };
                    typed.activated = Some(fs::resolve(&typed.dir.join(bin)).ok()?);
                }
                _ => break,
            }
            typed.command = rest.trim_start();
        }
        Some(typed)
    }

    /// In one spelling for all that run the same. `None` unless it is a single call.
    fn words(&self, folder: &Folder) -> Option<Vec<String>> {
        let all_words = plain_call(self.command)?;
        let is_harmless = |word: &&str| HARMLESS_VARIABLES.split(' ').any(|it| it == *word);
        let mut words: Vec<_> =
            all_words.iter().map(String::as_str).skip_while(is_harmless).collect();
        if matches!(words[..], ["timeout", limit, _, ..] if !limit.starts_with('-')) {
            words.drain(..2);
        }
        if matches!(words[..], ["sh" | "bash", file, ..] if folder.has(file)) {
            let script = words[1].trim_start_matches("./");
            return Some(owned(&[&[script], &words[2..]].concat()));
        }
        let activated = self.activated.as_ref().map(|bin| bin.join(words.first().unwrap_or(&"")));
        let activated = activated.filter(|it| it.is_file()).map(|it| fs::slashed(&it));
        let program = words.first_mut()?;
        *program = activated.as_deref().unwrap_or(program.trim_start_matches("./"));
        Some(all().find_map(|it| it.respelt(folder, &words)).unwrap_or_else(|| owned(&words)))
    }
}

/// At the first `&&`, `;` or end of a line.
fn split_first(script: &str) -> Option<(&str, &str)> {
    let splits = ["&&", ";", "\n"].into_iter().filter_map(|it| script.split_once(it));
    splits.min_by_key(|(first, _)| first.len())
}

pub(super) fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

/// `words` without the options in `harmless`, where `--a=` stands for `--a` with any value.
pub(super) fn without(words: &[&str], harmless: &str) -> Vec<String> {
    let is_harmless = |word: &str| {
        let name = word.split_inclusive('=').next().unwrap_or(word);
        harmless.split_whitespace().any(|it| it == word || it == name)
    };
    words.iter().filter(|word| !is_harmless(word)).map(|word| (*word).to_owned()).collect()
}

//! Rules as the text of an AGENTS.md or GEMINI.md.

use crate::{
    base::{Error, Result},
    knowledge::rules::{self, Rule, Tier},
};

/// Where the rules that are not always on stand, for the model to read when they apply.
pub struct Shelf<'a> {
    pub folder: &'a str,
    pub file_name: &'a dyn Fn(&Rule) -> String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Index {
    Complete,
    /// One line for the folder, because a line per rule would not fit.
    Folder,
}

/// The always-on rules in full and an index of the others, in at most `room` bytes.
pub fn text(
    rules: &[&Rule],
    shelf: &Shelf,
    file: &str,
    room: Option<usize>,
) -> Result<(String, Index)> {
    let always = rules::always_on(rules.iter().copied());
    let line = |rule: &&Rule| {
        format!("- `{}/{}`: {}\n", shelf.folder, (shelf.file_name)(rule), rule.summary())
    };
    let lines: String = rules.iter().filter(|rule| rule.tier != Tier::Always).map(line).collect();
    let complete = format!("Read each of these rules when it applies:\n\n{lines}");
    let folder = format!(
        "More rules are in `{}/`, and each starts by saying when it applies. \
         Before you change a file, search there for rules that cover its path.\n",
        shelf.folder
    );
    let with = |index: String| {
        let always = always.as_ref().map(|text| format!("{text}\n"));
        always
            .into_iter()
            .chain((!lines.is_empty()).then_some(index))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let (complete, folder) = (with(complete), with(folder));
    match room {
        Some(room) if complete.len() > room && folder.len() > room => {
            let need = complete.len().min(folder.len());
            Err(Error::refused(format!(
                "the always-on rules take {need} bytes, and {file} has room for {room}: the host would cut the rest"
            ))
            .help("give some rules `paths` or `tier: request`, or shorten the file"))
        }
        Some(room) if complete.len() > room => Ok((folder, Index::Folder)),
        _ => Ok((complete, Index::Complete)),
    }
}

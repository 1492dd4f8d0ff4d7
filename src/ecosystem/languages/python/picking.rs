//! A Python project's test command, cut down to some of its tests.

use crate::{
    base::words::{self, quote},
    ecosystem::{
        Folder,
        pick::{self, Pick},
    },
};

pub(super) fn narrowed(folder: &Folder, command: &str, picks: &[Pick]) -> Option<String> {
    if command.contains(" -m unittest") {
        let names = |it: &Pick| {
            if it.tests.is_empty() {
                vec![it.stem().to_owned()]
            } else {
                Vec::from_iter(it.tests.clone())
            }
        };
        let options = picks.iter().flat_map(names).map(|it| format!("-k {}", quote(&it)));
        return words::command_with(&format!("{command} -v"), options);
    }
    command.contains("pytest").then_some(())?;
    let command = match pick::names(picks, pick::is_identifier).filter(|_| !command.contains(" -k"))
    {
        Some(names) => format!("{command} -k {}", quote(&names.join(" or "))),
        None => command.to_owned(),
    };
    folder.command_on(&command, pick::files(picks))
}

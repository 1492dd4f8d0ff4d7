//! The ways to type one script of a JavaScript package.

use super::{MANAGERS, MANIFEST};
use crate::{
    base::{shell::plain_call, words::is_listed},
    ecosystem::{Folder, spelling},
};

const QUIET: &str = "-s --silent";
/// Of the runners.
const HARMLESS: &str = "--silent --verbose --run --ci --runInBand --no-color --no-colors \
                        --watch=false --watchAll=false --reporter=dot --reporter=verbose";

pub(super) fn respelt(folder: &Folder, words: &[&str]) -> Option<Vec<String>> {
    script(folder, words).or_else(|| program(folder, words))
}

/// A script that is one call is spelt as that call.
fn script(folder: &Folder, words: &[&str]) -> Option<Vec<String>> {
    let (manager, rest) = words.split_first().filter(|it| is_listed(MANAGERS, it.0))?;
    let mut halves = rest.splitn(2, |word| *word == "--");
    let own = spelling::without(halves.next()?, QUIET);
    let own: Vec<_> = own.iter().map(String::as_str).collect();
    let (name, more) = match (*manager, &own[..]) {
        ("npm" | "pnpm" | "yarn", ["test" | "t", more @ ..]) => ("test", more),
        (_, ["run" | "run-script", name, more @ ..]) | ("pnpm" | "yarn", [name, more @ ..]) => {
            (*name, more)
        }
        _ => return None,
    };
    let passed_on =
        spelling::without(&[more, halves.next().unwrap_or_default()].concat(), HARMLESS);
    // The manager may have taken them for itself.
    if !passed_on.is_empty() {
        return None;
    }
    let scripts = &folder.json(MANIFEST)["scripts"];
    let body = scripts[name].as_str()?;
    let is_alone = ["pre", "post"].iter().all(|when| scripts[format!("{when}{name}")].is_null());
    let call = match plain_call(body) {
        Some(call) if is_alone => call,
        _ => return Some(spelling::owned(&["npm", "run", name])),
    };
    let call: Vec<_> = call.iter().map(String::as_str).collect();
    Some(program(folder, &call).unwrap_or_else(|| spelling::owned(&call)))
}

/// One of the package's own programs.
fn program(folder: &Folder, words: &[&str]) -> Option<Vec<String>> {
    let (["npx" | "bunx", name, rest @ ..]
    | ["pnpm" | "yarn", "exec", name, rest @ ..]
    | [name, rest @ ..]) = words
    else {
        return None;
    };
    let name = name.trim_start_matches("node_modules/.bin/");
    folder.installed(name).filter(|it| it.parent().name() == ".bin")?;
    let rest = match (name, rest) {
        ("vitest", ["run", rest @ ..]) => rest,
        _ => rest,
    };
    Some([vec![name.to_owned()], spelling::without(rest, HARMLESS)].concat())
}

//! Makefiles, justfiles and test scripts. Having no source files, they serve every language.

use crate::{
    base::{fs::Mode, shell::Call},
    ecosystem::{Ecosystem, Folder, Language, Profile, steps::Script},
};

pub const LANGUAGE: Language = &Recipes;

const BOOKS: [(&str, &str); 2] =
    [("make", "GNUmakefile makefile Makefile"), ("just", "justfile Justfile .justfile")];
const TEST_SCRIPTS: &str = "scripts/test scripts/test.sh script/test bin/test test.sh run_tests.sh";

struct Recipes;

impl Ecosystem for Recipes {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "recipes",
            checkers: "GNUmakefile makefile Makefile justfile Justfile .justfile",
            missing: &["No rule to make target", "] Error 127", "does not contain recipe"],
            ..Profile::NONE
        }
    }

    fn declared(&self, folder: &Folder, name: &str) -> Option<String> {
        let recipe = BOOKS.iter().find_map(|(program, files)| {
            let text = folder.text(folder.first_of(files)?);
            let is_generated = text.starts_with("# CMAKE generated");
            (!is_generated && text.lines().any(|line| heads(line, name).is_some()))
                .then(|| format!("{program} {name}"))
        });
        recipe.or_else(|| {
            let path = |script: &str| folder.path().join(script);
            let script = TEST_SCRIPTS.split(' ').find(|it| name == "test" && path(it).is_file())?;
            let is_executable = Mode::of(&path(script).metadata().ok()?) == Some(Mode::Executable);
            Some(format!("{}{script}", if is_executable { "./" } else { "sh " }))
        })
    }

    fn script(&self, call: &Call) -> Option<Script> {
        let (program, files) = BOOKS.iter().find(|row| row.0 == call.program())?;
        let dir = call.paths(&call.values(&["-C"])).pop().unwrap_or_else(|| call.cwd.clone());
        let folder = Folder::at(&dir);
        let file = folder.first_of(files)?;
        let text = folder.text(file).replace("\\\n", " ");
        let recipes =
            call.operands(&["-C", "-j"]).into_iter().map(|it| body(&text, program, &it.text));
        Some(Script { file: dir.join(file), body: recipes.collect() })
    }
}

/// What the recipe `name` depends on, if `line` is its head.
fn heads<'l>(line: &'l str, name: &str) -> Option<&'l str> {
    let (left, right) = line.trim_start_matches('@').split_once(':')?;
    let is_head = !line.starts_with(char::is_whitespace)
        && left.split(' ').next() == Some(name)
        && !right.starts_with('=')
        && !left.contains(" = ");
    is_head.then(|| right.split(['#', '|']).next().unwrap_or_default())
}

/// The recipe as shell code, as far as plain variables tell it.
fn body(text: &str, program: &str, name: &str) -> String {
    let mut lines = text.lines().skip_while(|line| heads(line, name).is_none());
    let needs = lines.next().and_then(|line| heads(line, name)).unwrap_or_default();
    let (needs, inline) = needs.split_once(';').unwrap_or((needs, ""));
    let needs =
        needs.split_whitespace().filter(|it| text.lines().any(|line| heads(line, it).is_some()));
    let own = lines.take_while(|line| line.is_empty() || line.starts_with(char::is_whitespace));
    let own =
        [inline].into_iter().chain(own).map(|line| line.trim().trim_start_matches(['@', '-', '+']));
    let own = own.filter(|line| !line.is_empty() && !line.starts_with('#'));
    // Each line has a shell of its own.
    let own = own.map(|line| format!("( {}\n)\n", with_values(text, line)));
    needs.map(|need| format!("{program} {need}\n")).chain(own).collect()
}

fn with_values(text: &str, line: &str) -> String {
    let value = |name: &str| {
        let assigned = text.lines().find_map(|line| {
            line.strip_prefix(name)?.trim_start().trim_start_matches(['?', ':']).strip_prefix('=')
        });
        match assigned.filter(|it| !it.contains('$')) {
            Some(value) => value.trim(),
            None if name == "MAKE" => "make",
            None => "$UNKNOWN",
        }
    };
    let mut pieces = line.split("$(");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| {
        let (name, rest) = piece.split_once(')').unwrap_or((piece, ""));
        format!("{done}{}{rest}", value(name))
    })
}

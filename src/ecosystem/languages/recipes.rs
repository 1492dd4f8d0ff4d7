//! Makefiles, justfiles and test scripts. Having no source files, they serve every language.

use crate::{
    base::{fs::Mode, shell::Call, words::has_word},
    ecosystem::{Ecosystem, Folder, Language, Profile, files, signs::Recipe, steps::Script},
};

pub(super) const LANGUAGE: Language = &Recipes;

const BOOKS: [(&str, &str); 2] =
    [("make", "GNUmakefile makefile Makefile"), ("just", "justfile Justfile .justfile")];
const TEST_SCRIPTS: &str = "scripts/test scripts/test.sh script/test bin/test test.sh run_tests.sh";
const MOST_RECIPES: usize = 300;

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
            let is_executable = Mode::of_file(&path(script))? == Mode::Executable;
            Some(format!("{}{script}", if is_executable { "./" } else { "sh " }))
        })
    }

    fn recipes(&self, path: &str, text: &str) -> Vec<Recipe> {
        let Some((program, _)) = BOOKS.iter().find(|row| files::is_named_in(row.1, path)) else {
            let is_script = files::has_ending(path, "sh")
                || text.starts_with("#!") && text.lines().take(1).any(|it| it.contains("sh"));
            let start =
                if text.lines().take(1).any(|it| it.contains("sh -e")) { "set -e\n" } else { "" };
            let script = || Recipe { name: path.to_owned(), body: format!("{start}{text}") };
            return Vec::from_iter(is_script.then(script));
        };
        let text = text.replace("\\\n", " ");
        let names = text.lines().filter_map(|line| {
            let name = line.trim_start_matches('@').split([' ', ':']).next()?;
            let is_recipe = heads(line, name).is_some() && !name.starts_with(['.', '#']);
            is_recipe.then_some(name)
        });
        let recipe = |name: &str| {
            let ignores = |line: &str| {
                heads(line, ".IGNORE").is_some_and(|it| it.trim().is_empty() || has_word(it, name))
            };
            let end = if text.lines().any(ignores) { " || true" } else { "" };
            let body = format!(
                "( set -e\n{}){end}",
                body(&text, program, name).replace("( ", "( set +e; ")
            );
            Recipe { name: name.to_owned(), body }
        };
        names.take(MOST_RECIPES).map(recipe).collect()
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
    let command = |line: &str| {
        let code = line.trim().trim_start_matches(['@', '-', '+']);
        let end = if line.trim().trim_start_matches(['@', '+']).starts_with('-') {
            " || true"
        } else {
            ""
        };
        // Each line has a shell of its own.
        (!code.is_empty() && !code.starts_with('#'))
            .then(|| format!("( {}\n){end}\n", with_values(text, code)))
    };
    let own = [inline].into_iter().chain(own).filter_map(command);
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

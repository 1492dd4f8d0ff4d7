//! A red run proves something only about the tests and scripts that it ran with. Those are its
//! probe.

use std::{collections::BTreeSet, path::Path};

use crate::{
    base::{
        RelPath, Text,
        blob::{self, BlobId, Hashes},
        shell::{self, Call},
        test_files,
        test_output::Outcome,
    },
    plan::{Plan, fold::Red, intent::Task, work::Work},
    state::event::Stamp,
};

/// Ends the key for the tests inside a source file.
const INLINE: &str = "#tests";

/// Programs whose first operand is a script.
const INTERPRETERS: [&str; 13] = [
    "sh", "bash", "zsh", "dash", "source", ".", "python", "node", "ruby", "perl", "php", "tsx",
    "deno",
];

/// Programs that take their commands from a file.
const RECIPES: [(&[&str], &[&str]); 3] = [
    (&["npm", "pnpm", "yarn", "bun"], &["package.json"]),
    (&["make"], &["Makefile", "makefile", "GNUmakefile"]),
    (&["just"], &["justfile", "Justfile", ".justfile"]),
];

/// The scripts that `command` names, and the tests among `touched`.
pub fn take(root: &Path, command: &str, touched: &BTreeSet<RelPath>) -> Hashes {
    let inline = |path: &RelPath| {
        let key = path.ends_with(".rs").then(|| RelPath::known(&format!("{path}{INLINE}")))?;
        hash(root, &key).map(|_| key)
    };
    let tests = touched.iter().filter_map(|path| {
        if test_files::is_test(path) { Some(path.clone()) } else { inline(path) }
    });
    tests.chain(scripts(root, command)).map(|key| (key.clone(), hash(root, &key))).collect()
}

fn hash(root: &Path, key: &RelPath) -> Option<BlobId> {
    let Some(path) = key.strip_suffix(INLINE) else { return BlobId::of_file(&key.under(root)) };
    let content = blob::content(&root.join(path))?;
    test_files::split_inline(path, &content).map(|(_, tests)| BlobId::of(tests.as_bytes()))
}

pub fn scripts(root: &Path, command: &str) -> BTreeSet<RelPath> {
    let mut calls = shell::read(command, root).unwrap_or_default();
    calls.extend(calls.iter().flat_map(package_scripts).collect::<Vec<_>>());
    let mut found = BTreeSet::new();
    for call in &calls {
        let (program, operands) = (call.program(), call.operands(&[]));
        let runs_script = INTERPRETERS.contains(&program) || program.starts_with("python");
        let own = call.words.first().filter(|word| word.text.contains('/'));
        let script = operands.first().copied().filter(|_| runs_script);
        let recipes = RECIPES
            .iter()
            .filter(|(programs, _)| programs.contains(&program))
            .flat_map(|row| row.1);
        let named = call
            .paths(own.into_iter().chain(script))
            .into_iter()
            .chain(recipes.map(|name| call.cwd.join(name)));
        // pytest adds a test's name to its file with `::`.
        let files = operands
            .iter()
            .filter_map(|word| word.text.split("::").next())
            .map(|it| call.cwd.join(it));
        let inside =
            |path: std::path::PathBuf| RelPath::between(root, &path).filter(|_| path.is_file());
        found.extend(named.filter_map(inside));
        found.extend(
            files
                .chain(call.paths(operands.iter().copied()))
                .filter_map(inside)
                .filter(|path| test_files::is_test(path)),
        );
    }
    found
}

/// The calls in the package.json script that `call` runs.
fn package_scripts(call: &Call) -> Vec<Call> {
    let read = || {
        let text = Text::read(&call.cwd.join("package.json")).ok()??;
        let package: serde_json::Value = serde_json::from_str(&text.content).ok()?;
        let name = call.operands(&[]).into_iter().find(|word| word.text != "run")?;
        shell::read(package["scripts"][&name.text].as_str()?, &call.cwd).ok()
    };
    RECIPES[0].0.contains(&call.program()).then(read).flatten().unwrap_or_default()
}

impl Plan<'_> {
    /// A red run of the task's gate with its tests and scripts as they are now. A true one if any
    /// is.
    pub(in crate::plan) fn red_for(&self, task: &Task, work: &Work) -> Option<&Red> {
        let (root, (id, gate)) = (self.space.root.dir(), self.intent.gate_of(task)?);
        let (command, needed) =
            (Stamp::of(&gate.run), take(root, &gate.run, &work.files().cloned().collect()));
        let holds = |red: &&Red| {
            red.command == command
                && needed.keys().all(|key| red.probe.contains_key(key))
                && red.probe.iter().all(|(key, then)| hash(root, key) == *then)
        };
        self.state()
            .gates
            .get(id)?
            .reds
            .iter()
            .filter(holds)
            .max_by_key(|red| red.outcome == Outcome::Red)
    }
}

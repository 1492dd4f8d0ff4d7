//! The commands with which a Python project is checked.

use serde_json::Value;

use super::{LANGUAGE, MANIFESTS, PROJECT, environments::MANAGERS, runners};
use crate::{
    base::words::quote,
    ecosystem::{Folder, files, steps},
};

pub(super) fn declared(folder: &Folder, name: &str) -> Option<String> {
    let tools = &folder.toml(PROJECT)["tool"];
    let runners = [("pdm", "run ", &tools["pdm"]["scripts"]), ("poe", "", &tools["poe"]["tasks"])];
    let (program, run, _) = runners
        .into_iter()
        .find(|(program, _, all)| !all[name].is_null() && folder.can_run(program))?;
    Some(format!("{} {run}{name}", folder.typed(program).as_deref().unwrap_or(program)))
}

pub(super) fn usual(folder: &Folder) -> Option<String> {
    let is_package = folder.dir.is_empty() || folder.first_of(MANIFESTS).is_some();
    let names_pytest = |name: &String| {
        let is_settings = files::settings_of(name) == Some(LANGUAGE) && !name.ends_with("lock");
        ["pytest.ini", "pytest.toml"].contains(&&**name)
            || is_settings && folder.text(name).contains("pytest")
    };
    let is_declared = folder.names().iter().any(names_pytest);
    if !is_declared && !is_package {
        return None;
    }
    let python = launched(folder, "python").unwrap_or_else(|| "python3".into());
    let pytest = || {
        let on_path = || folder.can_run("pytest").then(|| "pytest".into());
        launched(folder, "pytest").or_else(on_path).unwrap_or(format!("{python} -m pytest"))
    };
    if let Some(arguments) = in_tox(folder) {
        return Some(format!("{python} {arguments}"));
    }
    if is_declared {
        return Some(pytest());
    }
    match folder.first_of("runtests.py tests/runtests.py manage.py") {
        Some("manage.py") => return Some(format!("{python} manage.py test")),
        Some(script) => return Some(format!("{python} {script}")),
        None => {}
    }
    let (tests, sample) = ["tests", "test", "."].into_iter().find_map(|dir| {
        let inside = Folder::new(folder.root, &folder.dir.join(dir)?);
        let mut names = inside.names().into_iter().filter(|name| files::has_ending(name, "py"));
        let sample =
            names.clone().find(|name| name.starts_with("test") || name.ends_with("_test.py"));
        // In a folder for tests, any file will do.
        let sample = if dir == "." { sample } else { sample.or_else(|| names.next()) };
        Some((dir, inside.text(&sample?)))
    })?;
    if folder.can_run("pytest") || !sample.contains("unittest") {
        Some(pytest())
    } else if tests == "." || folder.has(&format!("{tests}/__init__.py")) {
        Some(format!("{python} -m unittest"))
    } else {
        Some(format!("{python} -m unittest discover -s {tests}"))
    }
}

/// How `program` is started in the project's own environment, if it has one.
fn launched(folder: &Folder, program: &str) -> Option<String> {
    let managed = || {
        let is_used = |(manager, sign): &&(&str, &str)| {
            folder.can_run(manager) && folder.upwards().any(|it| it.shows(sign))
        };
        MANAGERS.iter().find(is_used).map(|(manager, _)| format!("{manager} run {program}"))
    };
    folder.typed(program).or_else(managed)
}

/// The arguments for Python with which tox runs unittest or Django, where it takes no tox to do so.
fn in_tox(folder: &Folder) -> Option<String> {
    let project = folder.toml(PROJECT);
    let inline = project["tool"]["tox"].get("legacy_tox_ini").and_then(Value::as_str);
    let text = folder.text("tox.ini") + inline.unwrap_or_default();
    let section =
        text.split("\n[").find(|it| it.trim_start_matches('[').starts_with("testenv]"))?;
    let settings = section.lines().find_map(|line| {
        Some(line.split_once("DJANGO_SETTINGS_MODULE")?.1.trim_start().strip_prefix('=')?.trim())
    });
    let (_, commands) = section.split_once("\ncommands")?;
    commands.trim_start_matches([' ', '=']).lines().find_map(|line| {
        let line = line.split("{posargs").next()?.replace("{envbindir}/", "");
        let call = steps::of(&line, &folder.path()).pop()?;
        let (start, rest) = runners::UNITTEST
            .iter()
            .find_map(|start| Some((*start, steps::arguments(&call, &[start])?)))?;
        let script = call
            .words
            .iter()
            .find(|word| files::has_ending(&word.text, "py"))
            .map(|it| quote(&it.text));
        let mut words = vec![match (start, script) {
            ("-m unittest", _) => "-m unittest".to_owned(),
            ("runtests.py", script) => script?,
            (_, Some(script)) if start == "manage.py test" => format!("{script} test"),
            _ => "-m django test".to_owned(),
        }];
        words.extend(rest.into_iter().map(quote));
        let is_django = words[0].ends_with(" test") && !line.contains("--settings");
        if is_django && let Some(settings) = settings {
            words.push(format!("--settings {}", quote(settings)));
        }
        (!line.contains('{')).then(|| words.join(" "))
    })
}

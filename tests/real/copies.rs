//! A copy runs its own code and spares the live packages, with the real package managers.

use serde_json::json;

use crate::{
    runners::{CALC, PYTEST, closes_a_fix, tells_old_from_new},
    support::{
        Project,
        session::{BAD, TEST, node},
    },
    tools::installed,
};

const CODE: &str = "src/calc/__init__.py";

/// With its code under `src/`, and not yet installed.
fn package(backend: &str, requires: &str) -> Project {
    let wheels = installed("wheels");
    let mut project = Project::new().with_tools(&["uv", "poetry"]);
    for (name, value) in [("PIP_NO_INDEX", "1"), ("UV_NO_INDEX", "1"), ("UV_OFFLINE", "1")] {
        project = project.with_env(name, value);
    }
    for name in ["PIP_FIND_LINKS", "UV_FIND_LINKS"] {
        project = project.with_env(name, wheels.to_str().unwrap());
    }
    let manifest = format!(
        "[project]\nname = 'calc'\nversion = '1'\nrequires-python = '==3.12.*'\n[build-system]\nrequires = ['{requires}']\nbuild-backend = '{backend}'\n[tool.pytest.ini_options]\n"
    );
    project.file("pyproject.toml", manifest).file(CODE, CALC).file("tests/test_calc.py", PYTEST);
    project.file(".gitignore", ".venv\n*.egg-info\n").ready();
    project
}

/// `environment` is where the project is installed.
#[track_caller]
fn is_checked_and_spared(project: &Project, environment: &str, command: &str, gate: &str) {
    let before = project.snapshot(environment);
    assert!(before.keys().any(|file| file.contains("calc")), "{environment}");
    tells_old_from_new(project, CODE, command);
    closes_a_fix(project, CODE, gate);
    assert!(before == project.snapshot(environment));
}

#[test]
fn pip_with_a_path_file_and_with_a_finder() {
    for mapping in
        ["", "[tool.setuptools]\npackages = ['calc']\npackage-dir = { calc = 'src/calc' }\n"]
    {
        let project = package("setuptools.build_meta", "setuptools");
        project
            .append("pyproject.toml", mapping)
            .sh("python3 -m venv .venv && .venv/bin/pip install --no-compile -e . pytest")
            .ok();
        is_checked_and_spared(
            &project,
            ".venv",
            ".venv/bin/pytest",
            ". .venv/bin/activate && pytest -k adds",
        );
    }
}

#[test]
fn an_active_environment_outside_the_project() {
    let project = package("hatchling.build", "hatchling");
    project.sh("uv venv ../env && uv pip install -p ../env -e . pytest").ok();
    let (env, path) = (project.sibling("env").root, project.sh("echo $PATH").stdout);
    let project = project
        .with_env("VIRTUAL_ENV", env.to_str().unwrap())
        .with_env("PATH", &format!("{}/bin:{}", env.display(), path.trim()));
    is_checked_and_spared(&project, "../env", "pytest", "pytest -k adds");
}

#[test]
fn uv() {
    let project = package("hatchling.build", "hatchling");
    project.append("pyproject.toml", "[dependency-groups]\ndev = ['pytest']\n[tool.uv]\nenvironments = [\"sys_platform != 'win32'\"]\n");
    project.sh("uv sync").ok();
    is_checked_and_spared(
        &project,
        ".venv",
        ".venv/bin/pytest",
        "uv sync -q && uv run pytest -k adds",
    );
}

#[test]
fn poetry_with_its_environment_in_the_cache() {
    let project = package("poetry.core.masonry.api", "poetry-core");
    project.sh("poetry install -q && poetry run pip install -q --no-compile pytest").ok();
    let environment = project.sh("poetry env info --path").ok().stdout;
    is_checked_and_spared(
        &project,
        environment.trim(),
        "poetry run pytest",
        "poetry run pytest -k adds",
    );
    assert_eq!(project.sh("ls ~/.cache/pypoetry/virtualenvs").stdout.lines().count(), 1);
}

#[test]
fn a_gate_in_a_worktree_runs_the_worktrees_code() {
    let project = package("hatchling.build", "hatchling");
    project.replace(CODE, "a + b", "a - b").sh("uv venv && uv pip install -e . pytest").ok();
    let path = format!(
        "{}:{}",
        project.path(".venv/bin").display(),
        project.sh("echo $PATH").stdout.trim()
    );
    let project = project
        .with_env("VIRTUAL_ENV", project.path(".venv").to_str().unwrap())
        .with_env("PATH", &path);
    project.commit("Start").piton("quick Fix --gate 'pytest -k adds'").ok();
    let worktree = project.sibling(project.piton("task worktree fix t1").ok().stdout.trim());
    worktree.replace(CODE, "a - b", "a + b").piton("gate run fix g1").ok();
    worktree.piton("gate verify fix g1").ok();
    project.piton("gate run fix g1").exits(1);
}

#[test]
fn installs_in_a_copy_spare_the_live_node_modules() {
    for (manager, pretest) in
        [("npm", "test -e .piton/local || npm ci --offline"), ("pnpm", "true")]
    {
        let project = node().with_tools(&["pnpm"]);
        let dependency = project.sibling("dependency");
        dependency
            .file("package.json", r#"{"name":"five","version":"1.0.0"}"#)
            .file("index.js", "module.exports = 5;");
        dependency.sh("npm pack --pack-destination '../my café'").ok();
        let manifest = json!({ "dependencies": { "five": "file:five-1.0.0.tgz" }, "scripts": { "pretest": pretest, "test": "node --test" } });
        project
            .file("package.json", manifest.to_string())
            .file(".gitignore", "node_modules\n")
            .file("lib/add.js", BAD);
        project
            .file("test/add.test.js", TEST.replace(", 5)", ", require('five'))"))
            .ready()
            .run(manager, &["install", "--offline"])
            .ok();
        let before = project.snapshot("node_modules");
        closes_a_fix(&project, "lib/add.js", &format!("{manager} test"));
        assert!(before == project.snapshot("node_modules"));
    }
}

#[test]
fn a_red_from_a_missing_name_is_answered_by_its_own_file() {
    for (gate, closes) in [("pytest -k double", true), ("pytest", false)] {
        let project = Project::new().with_tools(&["pytest"]);
        project
            .file("calc.py", CALC)
            .file("test_add.py", PYTEST.replace("== 1", "== 0"))
            .ready()
            .commit("Start");
        project.run(crate::support::PITON, &["quick", "Fix", "--gate", gate]).ok();
        project.piton("task start fix t1").ok();
        for name in ["double", "triple"] {
            project.file(
                &format!("test_{name}.py"),
                format!("from calc import {name}\n\ndef test_it():\n    assert {name}(0) == 0\n"),
            );
        }
        project.piton("gate run fix g1").exits(1).says("missing or unbuilt code");
        if closes {
            project.append("calc.py", "double = triple = lambda n: n\n")
        } else {
            project.file("pytest.ini", "[pytest]\npython_files = test_add.py\n")
        };
        let done = project.piton("task done fix t1 --what 'Wrote it' --answer reviewed='One line'");
        done.exits(i32::from(!closes)).says(if closes {
            "was red, and is green"
        } else {
            "test_double (did not load)"
        });
    }
}

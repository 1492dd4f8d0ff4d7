//! Python, with pytest, unittest and Django.

mod environments;
mod grammar;
mod links;
mod probes;
mod runners;
mod signs;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{
    base::{
        toml_file,
        words::{self, quote},
    },
    ecosystem::{
        Ecosystem, Folder, Language, Profile, Usual, files,
        launch::Launch,
        pick::{self, Pick},
        probing::Probing,
        signs::Signs,
        steps,
        syntax::{Grammar, Span},
        tools::{Lint, Subject, Tool},
    },
};

pub const LANGUAGE: Language = &Python;

const PROJECT: &str = "pyproject.toml";
const MANIFESTS: &str = "pyproject.toml setup.py setup.cfg pytest.ini manage.py requirements.txt";
/// Each tool that keeps an environment for a project, with the sign that it is used.
const MANAGERS: [(&str, &str); 5] = [
    ("uv", "uv.lock"),
    ("poetry", "poetry.lock"),
    ("poetry", "pyproject.toml:[tool.poetry]"),
    ("pdm", "pdm.lock"),
    ("pipenv", "Pipfile"),
];
const RUFF_FORMAT: &str = "format --no-cache --force-exclude --stdin-filename FILE -";
/// Many projects lint with ruff and format with something else.
const TOOLS: &[Tool] = &[
    Tool {
        signs: &[
            ".pre-commit-config.yaml:ruff-format",
            "pyproject.toml:[tool.ruff.format]",
            "ruff.toml:[format]",
            ".ruff.toml:[format]",
        ],
        format: Some(RUFF_FORMAT),
        ..Tool::named("ruff")
    },
    Tool {
        signs: &[
            "pyproject.toml:[tool.black]",
            "pyproject.toml:\"black>",
            "pyproject.toml:\"black=",
            "pyproject.toml:\"black~",
            "pyproject.toml:\"black\",",
            "pyproject.toml:\"black\"]",
            "pyproject.toml:\nblack =",
            ".pre-commit-config.yaml:id: black\n",
            "requirements-dev.txt:black",
        ],
        format: Some("--quiet --stdin-filename FILE -"),
        ..Tool::named("black")
    },
    Tool {
        signs: &[".style.yapf", "pyproject.toml:[tool.yapf]", "setup.cfg:[yapf]"],
        format: Some(""),
        ..Tool::named("yapf")
    },
    Tool {
        signs: &[
            "ruff.toml",
            ".ruff.toml",
            "pyproject.toml:ruff",
            ".pre-commit-config.yaml:ruff",
            "requirements-dev.txt:ruff",
        ],
        format: Some(RUFF_FORMAT),
        lint: Some(Lint::by_line(
            "check --no-cache --force-exclude --no-fix --output-format concise --stdin-filename \
             FILE -",
            Subject::Input,
        )),
        fix: Some(
            "check --no-cache --force-exclude --fix-only --no-unsafe-fixes --unfixable \
             F401,F811,F841 --stdin-filename FILE -",
        ),
        ..Tool::named("ruff")
    },
];

struct Python;

impl Ecosystem for Python {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "Python",
            endings: "py pyi",
            manifests: MANIFESTS,
            checkers: "pytest.ini .pytest.ini pytest.toml tox.ini setup.cfg noxfile.py mypy.ini .mypy.ini \
                       pyrightconfig.json .coveragerc ruff.toml .ruff.toml .flake8 .pylintrc runtests.py",
            checking_keys: &[(
                PROJECT,
                "tool.pytest tool.coverage tool.mypy tool.pyright tool.ruff tool.tox",
            )],
            frameworks: "pytest",
            settings: "requirements*.txt constraints*.txt tox.ini uv.lock poetry.lock pdm.lock Pipfile*",
            packages: ".venv venv env/pyvenv.cfg",
            caches: "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox htmlcov",
            outputs: "wheelhouse",
            leavings: "*.pyc *.pyo *.egg-info *.dist-info .eggs .coverage .coverage.* *.coverage \
                       .ipynb_checkpoints .benchmarks .pyre .pytype __pypackages__",
            products: "*.whl *.egg *.pyd _version.py",
            compiled: ".c:.pyx .cpp:.pyx",
            launchers: &[
                "uv|poetry|pipenv|pdm|hatch|rye|pixi|pipx|conda|mamba|micromamba run",
                "uvx",
                "python|py|pypy FILE",
            ],
            bins: ".venv/bin venv/bin env/bin .venv/Scripts",
            homes: "PYENV_ROOT=.pyenv PYTHONUSERBASE=.local UV_CACHE_DIR=.cache/uv .cache/pip \
                    UV_PYTHON_INSTALL_DIR=.local/share/uv/python .local/share/hatch",
            runners: runners::ALL,
            tools: TOOLS,
            missing: &[": No module named ", "error: Failed to spawn: ", "Command not found: "],
            unbuilt: &[
                "ImportError",
                "ModuleNotFoundError",
                "SyntaxError",
                "AttributeError: module ",
                "NameError: ",
                "error during collection",
                "errors during collection",
            ],
            asserted: &["AssertionError", "\nE       assert "],
            failing: &["E   "],
            refusals: &[
                "unrecognized arguments: --junitxml",
                "not found: --junitxml",
                "Unknown config option: log_file",
            ],
            ..Profile::NONE
        }
    }

    fn signs(&self) -> &'static Signs {
        &signs::SIGNS
    }

    fn probing(&self) -> Option<&'static dyn Probing> {
        Some(&probes::Probes)
    }

    fn hurry(&self, launch: &mut Launch) {
        launch.append("PYTEST_ADDOPTS", "--maxfail=1");
    }

    fn grammar(&self) -> Option<&'static Grammar> {
        Some(&grammar::GRAMMAR)
    }

    fn declared(&self, folder: &Folder, name: &str) -> Option<String> {
        let tools = &folder.toml(PROJECT)["tool"];
        let runners =
            [("pdm", "run ", &tools["pdm"]["scripts"]), ("poe", "", &tools["poe"]["tasks"])];
        let (program, run, _) = runners
            .into_iter()
            .find(|(program, _, all)| !all[name].is_null() && folder.can_run(program))?;
        Some(format!("{} {run}{name}", folder.typed(program).as_deref().unwrap_or(program)))
    }

    fn examples(&self, text: &str) -> Vec<Span> {
        let starts = Vec::from_iter(text.match_indices(">>> ").map(|it| it.0).chain([text.len()]));
        let example = |pair: &[usize]| {
            let ends = ["\"\"\"", "'''", "\n\n", "\n\r\n"]
                .iter()
                .filter_map(|it| text[pair[0]..pair[1]].find(it));
            pair[0]..ends.min().map_or(pair[1], |it| pair[0] + it)
        };
        starts.windows(2).map(example).collect()
    }

    fn usual(&self, folder: &Folder) -> Option<Usual> {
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
            return folder.usual(format!("{python} {arguments}"));
        }
        if is_declared {
            return folder.usual(pytest());
        }
        match folder.first_of("runtests.py tests/runtests.py manage.py") {
            Some("manage.py") => return folder.usual(format!("{python} manage.py test")),
            Some(script) => return folder.usual(format!("{python} {script}")),
            None => {}
        }
        let (tests, sample) = ["tests", "test", "."].into_iter().find_map(|dir| {
            let inside = Folder::new(folder.root, &folder.dir.join(dir)?);
            let mut names = inside.names().into_iter().filter(|name| name.ends_with(".py"));
            let sample =
                names.clone().find(|name| name.starts_with("test") || name.ends_with("_test.py"));
            Some((dir, inside.text(&sample.or_else(|| names.next().filter(|_| dir != "."))?)))
        })?;
        if folder.can_run("pytest") || !sample.contains("unittest") {
            folder.usual(pytest())
        } else if tests == "." || folder.has(&format!("{tests}/__init__.py")) {
            folder.usual(format!("{python} -m unittest"))
        } else {
            folder.usual(format!("{python} -m unittest discover -s {tests}"))
        }
    }

    fn narrowed(&self, folder: &Folder, command: &str, picks: &[Pick]) -> Option<String> {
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
        let command =
            match pick::names(picks, pick::is_identifier).filter(|_| !command.contains(" -k")) {
                Some(names) => format!("{command} -k {}", quote(&names.join(" or "))),
                None => command.to_owned(),
            };
        folder.command_on(&command, pick::files(picks))
    }

    fn package_names(&self, folder: &Folder) -> Vec<String> {
        let project = folder.toml(PROJECT);
        let name = [&project["project"], &project["tool"]["poetry"]].map(|it| it["name"].as_str());
        let modules =
            ["", "src"].into_iter().filter_map(|dir| folder.dir.join(dir)).flat_map(|dir| {
                let inside = Folder::new(folder.root, &dir);
                let is_module = |name: &String| {
                    !files::is_test(name) && inside.has(&format!("{name}/__init__.py"))
                };
                inside.names().into_iter().filter(is_module).collect::<Vec<_>>()
            });
        let names = name.into_iter().flatten().map(|name| name.replace('-', "_"));
        names
            .chain(modules)
            .flat_map(|name| [format!("import {name}"), format!("from {name}")])
            .collect()
    }

    fn libraries(&self, manifest: &str) -> Vec<String> {
        let project = toml_file::loosely(manifest);
        let listed = project["project"]["dependencies"].as_array().into_iter().flatten();
        let names =
            listed.filter_map(|it| it.as_str()?.split(['=', '>', '<', '[', ' ', '~']).next());
        let poetry = project["tool"]["poetry"]["dependencies"].as_object().into_iter().flatten();
        names.chain(poetry.map(|(name, _)| &**name)).map(str::to_owned).collect()
    }

    fn prepare(&self, launch: &mut Launch) {
        // Python trusts cached code whose source has the same size and second, as after a quick edit.
        launch.set("PYTHONDONTWRITEBYTECODE", "1");
        environments::enter(launch);
    }

    fn ask_for_reports(&self, launch: &mut Launch, reports: &Path) {
        let option =
            |name: &str, file: &str| quote(&format!("{name}={}", reports.join(file).display()));
        // The log is opened at the start and the report is written at the end.
        let (report, log) =
            (option("--junitxml", "pytest.xml"), option("log_file", "pytest.began"));
        let options = format!("{report} -o {log} --maxfail=0 --continue-on-collection-errors");
        launch.append("PYTEST_ADDOPTS", &options);
    }

    fn holds_packages(&self, dir: &Path) -> bool {
        environments::is_one(dir)
    }

    fn outside_packages(&self, root: &Path) -> Vec<PathBuf> {
        environments::outside(root)
    }

    fn is_wiring(&self, path: &Path) -> bool {
        let is_named = |path: Option<&Path>, names: &[&str]| {
            path.and_then(Path::file_name).is_some_and(|name| names.iter().any(|it| name == *it))
        };
        is_named(path.parent(), &["bin", "Scripts", "site-packages"])
            || is_named(Some(path), &["pyvenv.cfg", "direct_url.json"])
    }

    fn warnings(&self, root: &Path) -> Vec<String> {
        [".venv", "venv"].into_iter().filter_map(|name| environments::moved(root, name)).collect()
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
        let script =
            call.words.iter().find(|word| word.text.ends_with(".py")).map(|it| quote(&it.text));
        let mut words = vec![match (start, script) {
            ("-m unittest", _) => "-m unittest".to_owned(),
            ("runtests.py", script) => script?,
            (_, Some(script)) if start == "manage.py test" => format!("{script} test"),
            _ => "-m django test".to_owned(),
        }];
        words.extend(rest.into_iter().map(quote));
        let is_django = words[0].ends_with(" test") && !line.contains("--settings");
        words.extend(settings.filter(|_| is_django).map(|it| format!("--settings {}", quote(it))));
        (!line.contains('{')).then(|| words.join(" "))
    })
}

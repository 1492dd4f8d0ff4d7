//! Python, with pytest, unittest and Django.

mod commands;
mod environments;
mod grammar;
mod links;
mod packages;
mod picking;
mod probes;
mod runners;
mod signs;
mod spelling;
mod tools;

use std::path::{Path, PathBuf};

use crate::{
    base::{RelPath, shell::Call, words::quote},
    ecosystem::{
        Ecosystem, Folder, Language, Profile, Usual,
        launch::Launch,
        pick::Pick,
        probing::Probing,
        signs::Signs,
        syntax::{Grammar, Span},
    },
};

pub(super) const LANGUAGE: Language = &Python;

const PROJECT: &str = "pyproject.toml";
const MANIFESTS: &str = "pyproject.toml setup.py setup.cfg pytest.ini manage.py requirements.txt";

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
            tools: tools::ALL,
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
        commands::declared(folder, name)
    }

    fn examples(&self, text: &str) -> Vec<Span> {
        let starts: Vec<_> =
            text.match_indices(">>> ").map(|it| it.0).chain([text.len()]).collect();
        let example = |pair: &[usize]| {
            let ends = ["\"\"\"", "'''", "\n\n", "\n\r\n"]
                .iter()
                .filter_map(|it| text[pair[0]..pair[1]].find(it));
            pair[0]..ends.min().map_or(pair[1], |it| pair[0] + it)
        };
        starts.windows(2).map(example).collect()
    }

    fn usual(&self, folder: &Folder) -> Option<Usual> {
        commands::usual(folder).map(|command| folder.usual(command))
    }

    fn narrowed(&self, folder: &Folder, command: &str, picks: &[Pick]) -> Option<String> {
        picking::narrowed(folder, command, picks)
    }

    fn leaves_out(&self, folder: &Folder, call: &Call, file: &RelPath) -> bool {
        picking::leaves_out(folder, call, file)
    }

    fn respelt(&self, folder: &Folder, words: &[&str]) -> Option<Vec<String>> {
        spelling::respelt(folder, words)
    }

    fn package_names(&self, folder: &Folder) -> Vec<String> {
        packages::own(folder)
    }

    fn libraries(&self, manifest: &str) -> Vec<String> {
        packages::needed(manifest)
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
        let report = option("--junitxml", "pytest.xml");
        let log = option("log_file", "pytest.began");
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

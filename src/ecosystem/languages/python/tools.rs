//! Python's formatters and linters.

use crate::ecosystem::tools::{Lint, Subject, Tool};

const RUFF_FORMAT: &str = "format --no-cache --force-exclude --stdin-filename FILE -";
/// Many projects lint with ruff and format with something else.
pub(super) const ALL: &[Tool] = &[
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

//! The formatters and linters, and how to tell that a project uses one.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use super::findings::Format;
use crate::base::{
    RelPath,
    language::Language::{self, Css, Go, JavaScript, Python, Rust, Shell},
    pattern, process, toml_file,
};

/// In arguments, `FILE` stands for the file's path, `PACKAGE` for its folder and `EDITION` for its
/// crate's edition.
pub struct Tool {
    pub name: &'static str,
    program: &'static str,
    languages: &'static [Language],
    /// A project uses it if a folder above the file has one of these files, or if it is `file:text`
    /// and that file holds the text. With none, having the program is enough.
    signs: &'static [&'static str],
    /// Whether it loads code that the project supplies, wherever the program itself is from.
    runs_project_code: bool,
    /// Reads the file's text, and prints it formatted.
    pub format: Option<&'static str>,
    pub lint: Option<(&'static str, Format, Subject)>,
    /// Reads the file's text, and prints it with safe fixes.
    pub fix: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// Any text, so also the file as it was before.
    Input,
    Disk,
}

const NONE: Tool = Tool {
    name: "",
    program: "",
    languages: &[],
    signs: &[],
    runs_project_code: false,
    format: None,
    lint: None,
    fix: None,
};

/// Of several formatters for one file, the first that the project uses is taken.
const TOOLS: &[Tool] = &[
    Tool {
        name: "rustfmt",
        program: "rustfmt",
        languages: &[Rust],
        signs: &["Cargo.toml", "rustfmt.toml"],
        format: Some("--edition EDITION"),
        ..NONE
    },
    Tool {
        name: "cargo clippy",
        program: "cargo",
        languages: &[Rust],
        signs: &["Cargo.toml"],
        runs_project_code: true,
        lint: Some((
            "clippy --offline --quiet --all-targets --message-format short",
            Format::Lines,
            Subject::Disk,
        )),
        ..NONE
    },
    Tool { name: "gofmt", program: "gofmt", languages: &[Go], format: Some(""), ..NONE },
    Tool {
        name: "go vet",
        program: "go",
        languages: &[Go],
        signs: &["go.mod"],
        lint: Some(("vet PACKAGE", Format::Lines, Subject::Disk)),
        ..NONE
    },
    Tool {
        name: "ruff",
        program: "ruff",
        languages: &[Python],
        signs: &[
            "ruff.toml",
            ".ruff.toml",
            "pyproject.toml:ruff",
            ".pre-commit-config.yaml:ruff",
            "requirements-dev.txt:ruff",
        ],
        format: Some("format --no-cache --force-exclude --stdin-filename FILE -"),
        lint: Some((
            "check --no-cache --force-exclude --no-fix --output-format concise --stdin-filename \
             FILE -",
            Format::Lines,
            Subject::Input,
        )),
        fix: Some(
            "check --no-cache --force-exclude --fix-only --no-unsafe-fixes --unfixable \
             F401,F811,F841 --stdin-filename FILE -",
        ),
        ..NONE
    },
    Tool {
        name: "prettier",
        program: "prettier",
        languages: &[JavaScript, Css],
        signs: &[
            ".prettierrc{,.json,.json5,.yml,.yaml,.toml,.js,.mjs,.cjs,.ts}",
            "prettier.config.{js,mjs,cjs,ts,mts}",
            "package.json:\"prettier\"",
        ],
        runs_project_code: true,
        format: Some("--stdin-filepath FILE"),
        ..NONE
    },
    Tool {
        name: "biome",
        program: "biome",
        languages: &[JavaScript, Css],
        signs: &["biome.json", "biome.jsonc"],
        format: Some("format --stdin-file-path FILE"),
        lint: Some(("lint --reporter=github FILE", Format::Annotations, Subject::Disk)),
        fix: Some("lint --write --stdin-file-path FILE"),
        ..NONE
    },
    Tool {
        name: "eslint",
        program: "eslint",
        languages: &[JavaScript],
        signs: &[
            "eslint.config.{js,mjs,cjs,ts,mts}",
            ".eslintrc{,.json,.yml,.yaml,.js,.cjs}",
            "package.json:\"eslintConfig\"",
        ],
        runs_project_code: true,
        lint: Some(("--format json --stdin --stdin-filename FILE", Format::Eslint, Subject::Input)),
        fix: Some("--fix-dry-run --format json --stdin --stdin-filename FILE"),
        ..NONE
    },
    Tool {
        name: "stylelint",
        program: "stylelint",
        languages: &[Css],
        signs: &[
            ".stylelintrc{,.json,.yml,.yaml,.js,.mjs,.cjs}",
            "stylelint.config.{js,mjs,cjs,ts,mts}",
            "package.json:\"stylelint\"",
        ],
        runs_project_code: true,
        lint: Some(("--formatter unix --stdin-filename FILE", Format::Lines, Subject::Input)),
        fix: Some("--fix --stdin-filename FILE"),
        ..NONE
    },
    Tool {
        name: "shfmt",
        program: "shfmt",
        languages: &[Shell],
        signs: &[".editorconfig"],
        format: Some("--filename FILE"),
        ..NONE
    },
    Tool {
        name: "shellcheck",
        program: "shellcheck",
        languages: &[Shell],
        lint: Some((
            "--format gcc --severity info --exclude SC1090,SC1091,SC2148 -",
            Format::Lines,
            Subject::Input,
        )),
        ..NONE
    },
];

/// A tool that this project uses for one file, and that is installed.
pub struct Found {
    pub tool: &'static Tool,
    program: PathBuf,
    dir: PathBuf,
    file: PathBuf,
    /// The name under which it needs the person's trust, if it does.
    pub trust: Option<String>,
}

pub fn for_file(root: &Path, file: &RelPath) -> Vec<Found> {
    let (language, file) = (Language::of(file), file.under(root));
    let folders: Vec<_> =
        file.ancestors().skip(1).take_while(|dir| dir.starts_with(root)).collect();
    let find = |tool: &'static Tool| {
        let is_home =
            |dir: &&&Path| tool.signs.is_empty() || tool.signs.iter().any(|sign| shows(dir, sign));
        let dir = folders.iter().find(is_home)?.to_path_buf();
        let program = process::in_project(root, &file, tool.program)
            .or_else(|| process::which(tool.program))?;
        // A toolchain file can send rustup to a program in the project.
        let is_redirected = language == Some(Rust)
            && folders.iter().any(|dir| {
                shows(dir, "rust-toolchain.toml:path") || shows(dir, "rust-toolchain:path")
            });
        let trust = (RelPath::between(root, &program).map(|path| path.to_string()))
            .or_else(|| (tool.runs_project_code || is_redirected).then(|| tool.name.to_owned()));
        Some(Found { tool, program, dir, file: file.clone(), trust })
    };
    TOOLS
        .iter()
        .filter(|tool| language.is_some_and(|it| tool.languages.contains(&it)))
        .filter_map(find)
        .collect()
}

fn shows(dir: &Path, sign: &str) -> bool {
    match sign.split_once(':') {
        Some((name, text)) => fs::read_to_string(dir.join(name)).is_ok_and(|it| it.contains(text)),
        None => pattern::without_braces(sign).iter().flatten().any(|name| dir.join(name).is_file()),
    }
}

impl Found {
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.program);
        for argument in arguments.split_whitespace() {
            match argument {
                "FILE" => command.arg(&self.file),
                "PACKAGE" => command.arg(self.file.parent().unwrap_or(&self.dir)),
                "EDITION" => command.arg(self.edition()),
                _ => command.arg(argument),
            };
        }
        command.current_dir(&self.dir).envs(process::NO_INSTALLS);
        command
    }

    fn edition(&self) -> String {
        let of = |dir: &Path| {
            let manifest = toml_file::loosely(&fs::read_to_string(dir.join("Cargo.toml")).ok()?);
            let edition = manifest["package"]["edition"]
                .as_str()
                .or(manifest["workspace"]["package"]["edition"].as_str());
            edition.map(str::to_owned)
        };
        self.dir.ancestors().find_map(of).unwrap_or_else(|| "2021".into())
    }
}

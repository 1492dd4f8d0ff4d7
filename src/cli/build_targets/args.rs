//! The arguments of `build-targets`.

use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::{
    base::Result,
    bundle::{Build, bump::Step, project::Project, site::Overwrite},
    host::Target,
};

/// One Claude plugin in, one native bundle per host out. With no command it builds.
#[derive(Debug, Parser)]
#[command(name = "build-targets", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub build: BuildArgs,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Write the bundles, and whatever else targets.json asks for.
    Build(BuildArgs),
    /// Run every gate that applies. Writes nothing.
    Check {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        style: Style,
    },
    /// Find what the hosts' own validators miss.
    Lint {
        #[command(flatten)]
        selection: Selection,
        /// Fail on warnings too.
        #[arg(long)]
        strict: bool,
        #[command(flatten)]
        style: Style,
    },
    /// Write the rules into a project's AGENTS.md, GEMINI.md and .cursor/rules.
    Export {
        #[command(flatten)]
        source: SourceArg,
        /// The project's root.
        #[arg(long, value_name = "DIR")]
        into: PathBuf,
        /// Only compare.
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        force: Force,
        #[command(flatten)]
        style: Style,
    },
    /// Write the bundles with this machine's executable inside. Here --out defaults to dist.
    Package {
        #[command(flatten)]
        selection: Selection,
        /// The executable to put in, or a folder of them named by platform [default: the one beside
        /// this program]
        #[arg(long, value_name = "FILE")]
        executable: Option<PathBuf>,
        #[command(flatten)]
        force: Force,
    },
    /// Commit the packaged bundles to the local `release` branch, and write archives with their
    /// sums to --out.
    Release {
        #[command(flatten)]
        selection: Selection,
        /// A folder of executables named by platform, such as piton-linux-x86_64 and piton.exe.
        #[arg(long, value_name = "DIR", requires = "out")]
        executable: Option<PathBuf>,
    },
    /// Confirm that the rules' long forms in the docs still agree with the rules.
    Mirror {
        #[command(flatten)]
        source: SourceArg,
        /// [default: every rule]
        rules: Vec<String>,
    },
    /// Set a new version everywhere, add its changelog entry, and build.
    Bump {
        /// major, minor, patch or X.Y.Z
        #[arg(default_value = "patch")]
        version: Step,
        /// A line for the changelog [default: what stands under "Unreleased", else commit subjects]
        #[arg(long, value_name = "TEXT")]
        note: Vec<String>,
        #[command(flatten)]
        selection: Selection,
    },
}

#[derive(Debug, Args)]
pub struct BuildArgs {
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub force: Force,
    /// Print the warnings and everything that a host could not take as JSON.
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct SourceArg {
    /// The plugin's folder [default: from packaging/targets.json, else plugin-src, else .]
    #[arg(long, value_name = "DIR")]
    pub source: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Selection {
    #[command(flatten)]
    pub source: SourceArg,
    /// The folder for the bundles [default: generated]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Only these targets, separated by commas [default: all]
    #[arg(long, value_delimiter = ',')]
    target: Vec<Target>,
    /// Leave every hook out, for a directory that refuses them.
    #[arg(long, requires = "out")]
    no_hooks: bool,
}

#[derive(Debug, Args)]
pub struct Force {
    /// Overwrite files that were written or edited by hand.
    #[arg(long)]
    force: bool,
}

#[derive(Debug, Args)]
pub struct Style {
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The same as --format json.
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// Annotations for GitHub Actions.
    Github,
}

impl SourceArg {
    pub fn load(&self) -> Result<Build> {
        Build::load(Project::locate(self.source.as_deref(), None)?, Target::ALL.into())
    }
}

impl Selection {
    pub fn targets(&self) -> Vec<Target> {
        Target::ALL
            .into_iter()
            .filter(|it| self.target.is_empty() || self.target.contains(it))
            .collect()
    }

    pub fn load(&self) -> Result<Build> {
        Build::load(self.project(self.out.as_deref())?, self.targets())
    }

    pub fn project(&self, out: Option<&Path>) -> Result<Project> {
        let mut project = Project::locate(self.source.source.as_deref(), out)?;
        project.config.no_hooks |= self.no_hooks;
        Ok(project)
    }

    /// `verb` on the same selection, ready to be pasted.
    pub fn command(&self, build: &Build, verb: &str) -> String {
        let names: Vec<_> = self.target.iter().map(|target| target.name()).collect();
        let targets =
            if names.is_empty() { String::new() } else { format!(" --target {}", names.join(",")) };
        build.project.command(verb) + &targets + if self.no_hooks { " --no-hooks" } else { "" }
    }
}

impl Force {
    pub fn overwrite(&self) -> Overwrite {
        if self.force { Overwrite::Force } else { Overwrite::OnlyOurs }
    }
}

impl Style {
    pub fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }
}

//! The arguments of `build-targets`.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::{
    base::{Result, words::quote},
    bundle::{
        bump::Step,
        market::Market,
        project::{Given, Layout, Project},
        site::Overwrite,
    },
    host::Target,
};

/// Turns a Claude plugin or marketplace into a bundle for each host. With no command, it builds.
#[derive(Debug, Parser)]
#[command(name = "build-targets", bin_name = "build-targets", version)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub(super) command: Option<Command>,
    #[command(flatten)]
    pub(super) build: BuildArgs,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Write the bundles, and whatever else targets.json asks for.
    Build(BuildArgs),
    /// Fail if anything that is generated is out of date. Writes nothing.
    Check {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        style: Style,
        /// Check again after each change.
        #[arg(long)]
        watch: bool,
    },
    /// Find mistakes in the plugin that the hosts' own validators miss.
    Lint {
        #[command(flatten)]
        selection: Selection,
        /// Fail on warnings too.
        #[arg(long)]
        strict: bool,
        /// Fix the mistakes that have only one right fix.
        #[arg(long)]
        fix: bool,
        #[command(flatten)]
        style: Style,
    },
    /// Write rules, skills, agents and MCP servers into a project, from a plugin or from its own
    /// .claude folder.
    Export(ExportArgs),
    /// Write the bundles with the plugin's executable inside, to dist or --out.
    Package {
        #[command(flatten)]
        selection: Selection,
        /// The executable to put in, or a folder of them named by platform [default: the one beside
        /// build-targets]
        #[arg(long, value_name = "FILE")]
        executable: Option<PathBuf>,
        #[command(flatten)]
        force: Force,
    },
    /// Commit the packaged bundles to the local `release` branch, and write archives of them.
    Release {
        #[command(flatten)]
        selection: Selection,
        /// A folder of executables named by platform, such as piton-linux-x86_64 and piton.exe.
        #[arg(long, value_name = "DIR", requires = "out")]
        executable: Option<PathBuf>,
    },
    /// Record that each rule's page in the docs still agrees with the rule.
    Mirror {
        #[command(flatten)]
        source: SourceArg,
        /// The rules whose pages you have read again [default: all]
        rules: Vec<String>,
    },
    /// Set a new version everywhere, add its changelog entry, and build.
    Bump {
        /// The part to raise (major, minor or patch), or the new version as X.Y.Z.
        #[arg(default_value = "patch")]
        version: Step,
        /// A line for the changelog [default: what stands under "Unreleased", else commit subjects]
        #[arg(long, value_name = "TEXT")]
        note: Vec<String>,
        /// The plugin whose version it is, in a marketplace of several.
        #[arg(long, value_name = "NAME")]
        plugin: Option<String>,
        #[command(flatten)]
        selection: Selection,
    },
}

#[derive(Debug, Args)]
pub(crate) struct BuildArgs {
    #[command(flatten)]
    pub selection: Selection,
    #[command(flatten)]
    pub force: Force,
    /// Print JSON, with every warning and all that a host could not take.
    #[arg(long)]
    pub json: bool,
    /// Build again after each change.
    #[arg(long)]
    pub watch: bool,
}

#[derive(Debug, Args)]
pub(crate) struct ExportArgs {
    #[command(flatten)]
    pub source: SourceArg,
    /// The project's root.
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub into: PathBuf,
    /// Only for these hosts, separated by commas [default: all but claude]
    #[arg(long, value_delimiter = ',')]
    pub target: Vec<Target>,
    /// Write nothing, and fail if the project's files are out of date.
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub force: Force,
    #[command(flatten)]
    pub style: Style,
}

#[derive(Debug, Args)]
pub(crate) struct SourceArg {
    /// The folder of the plugin or marketplace [default: from packaging/targets.json, else plugin-src, else .]
    #[arg(long, value_name = "DIR")]
    pub source: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub(crate) struct Selection {
    #[command(flatten)]
    pub source: SourceArg,
    /// The folder for the bundles [default: generated]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write each host's manifest beside the source, and no bundles.
    #[arg(long, conflicts_with = "out")]
    in_place: bool,
    /// Only these targets, separated by commas [default: `only` in targets.json, else all]
    #[arg(long, value_delimiter = ',')]
    target: Vec<Target>,
    /// Leave every hook out, for a plugin directory that does not allow hooks.
    #[arg(long, requires = "out")]
    no_hooks: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Force {
    /// Overwrite files that were written or edited by hand.
    #[arg(long)]
    force: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Style {
    /// How to print the result. `github` is for GitHub Actions, and `sarif` for code scanning.
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The same as --format json.
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Github,
    Sarif,
}

impl SourceArg {
    fn given(&self) -> Given<'_> {
        Given { source: self.source.as_deref(), ..Given::default() }
    }

    pub(crate) fn project(&self) -> Result<Project> {
        Project::locate(Given { layout: Some(Layout::Apart), ..self.given() })
    }

    pub(crate) fn load(&self) -> Result<Market> {
        Market::load(self.project()?, &[])
    }
}

impl Selection {
    pub(crate) fn project(&self) -> Result<Project> {
        let layout = self.in_place.then_some(Layout::InPlace);
        Project::locate(Given { out: self.out.as_deref(), layout, ..self.source.given() })
    }

    pub(crate) fn load(&self) -> Result<Market> {
        self.load_from(self.project()?)
    }

    /// For whole bundles, however the source is usually built.
    pub(crate) fn load_apart(&self) -> Result<Market> {
        self.load_from(self.source.project()?)
    }

    fn load_from(&self, mut project: Project) -> Result<Market> {
        project.config.no_hooks |= self.no_hooks;
        Market::load(project, &self.target)
    }

    /// `verb` on the same selection, ready to be pasted.
    pub(crate) fn command(&self, market: &Market, verb: &str) -> String {
        let no_hooks = if self.no_hooks { " --no-hooks" } else { "" };
        market.project.command(verb) + &target_argument(&self.target) + no_hooks
    }
}

impl ExportArgs {
    /// The same export, ready to be pasted.
    pub(crate) fn command(&self, project: &Project) -> String {
        let verb = format!("export --into {}", quote(&self.into.to_string_lossy()));
        project.source_command(&verb) + &target_argument(&self.target)
    }
}

fn target_argument(targets: &[Target]) -> String {
    let names: Vec<_> = targets.iter().map(|target| target.name()).collect();
    if names.is_empty() { String::new() } else { format!(" --target {}", names.join(",")) }
}

impl Force {
    pub(crate) fn overwrite(&self) -> Overwrite {
        if self.force { Overwrite::Force } else { Overwrite::OnlyOurs }
    }
}

impl Style {
    pub(crate) fn format(&self) -> Format {
        if self.json { Format::Json } else { self.format }
    }
}

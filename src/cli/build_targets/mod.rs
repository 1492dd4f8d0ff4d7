//! The `build-targets` command line.

mod args;
mod report;

use std::{path::Path, process::ExitCode};

use clap::Parser;

pub use args::Cli;
use args::{BuildArgs, Command, Format, Selection};

use super::output::{Exit, finish, say, warn};
use crate::{
    base::{Error, RelPath, Result, fs, words},
    bundle::{
        Build,
        bump::{self, Step},
        export,
        gates::{self, Edit, Gate, Goal, mirrors::Confirmed},
        package, publish,
        render::{self, Rendered},
        site::Overwrite,
    },
};

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    finish(match cli.command.unwrap_or(Command::Build(cli.build)) {
        Command::Build(args) => build(&args),
        Command::Check { selection, style } => check(&selection, style.format()),
        Command::Lint { selection, strict, style } => selection.load().map(|build| {
            report::findings(&build.findings, style.format());
            Exit::fine_if(!build.findings.iter().any(|finding| strict || finding.is_error()))
        }),
        Command::Export { source, into, check, force, style } => {
            let mode = if check {
                Export::Check(style.format())
            } else {
                Export::Write(force.overwrite())
            };
            source.load().and_then(|build| export(&build, &into, mode))
        }
        Command::Package { selection, executable, force } => {
            package(&selection, executable.as_deref(), force.overwrite())
        }
        Command::Release { selection, executable } => release(&selection, executable.as_deref()),
        Command::Mirror { source, rules } => source.load().and_then(|build| mirror(&build, &rules)),
        Command::Bump { version, note, selection } => bump(&selection, &version, &note),
    })
}

/// Prints the lint's errors, if there are any, and refuses to go on.
fn buildable(build: &Build) -> Result<()> {
    let errors: Vec<_> = build.findings.iter().filter(|finding| finding.is_error()).collect();
    errors.iter().for_each(|error| warn(format!("{error}\n")));
    match errors.len() {
        0 => Ok(()),
        n => Err(Error::refused(format!(
            "the source has {}; nothing was written",
            words::count(n, "error")
        ))),
    }
}

/// Writes everything that `check` compares. Returns what was lost on the way, and how many files
/// changed.
fn write(selection: &Selection, overwrite: Overwrite) -> Result<(Build, Vec<render::Gap>, usize)> {
    let pass = || -> Result<_> {
        let build = selection.load()?;
        buildable(&build)?;
        let Rendered { site, gaps } = render::all(&build)?;
        let goals = gates::goals(&build, site)?;
        let reached = gates::reach(&goals, overwrite, &selection.command(&build, "build"))?;
        Ok((build, gaps, reached))
    };
    let (build, gaps, mut reached) = pass()?;
    // A plugin at its repository's root ships the docs that this run has just edited.
    if reached.changed > 0 && build.project.source == build.project.root {
        reached.changed += pass()?.2.changed;
    }
    report::strays(&reached.strays);
    Ok((build, gaps, reached.changed))
}

fn build(args: &BuildArgs) -> Result<Exit> {
    let (build, gaps, changed) = write(&args.selection, args.force.overwrite())?;
    if args.json {
        report::build_json(&build, &gaps, changed);
    } else {
        report::build(&build, &gaps, changed, &args.selection.command(&build, "lint"));
    }
    Ok(Exit::Fine)
}

fn check(selection: &Selection, format: Format) -> Result<Exit> {
    let build = selection.load()?;
    let errors: Vec<_> =
        build.findings.iter().filter(|finding| finding.is_error()).cloned().collect();
    if !errors.is_empty() {
        report::findings(&errors, format);
        return Ok(Exit::Findings);
    }
    let goals = gates::goals(&build, render::all(&build)?.site)?;
    let outcomes = gates::check(&build, &goals, &selection.command(&build, "build"))?;
    // The process is about to end, which frees them sooner.
    std::mem::forget((build, goals));
    Ok(report::outcomes(&outcomes, format))
}

enum Export {
    Check(Format),
    Write(Overwrite),
}

fn export(build: &Build, into: &Path, mode: Export) -> Result<Exit> {
    buildable(build)?;
    let command = build
        .project
        .source_command(&format!("export --into {}", words::quote(&into.to_string_lossy())));
    let goal = export::goal(build, into)?;
    match mode {
        Export::Check(format) => Ok(report::outcomes(&[goal.check(&command)?], format)),
        Export::Write(overwrite) => {
            let exported = goal.sites.iter().map(|site| site.tree.len()).sum();
            let changed = gates::reach(&[goal], overwrite, &command)?.changed;
            let (rules, files) = (words::count(exported, "rule"), words::count(changed, "file"));
            say(format!("Exported {rules} into {}: {files} changed.", into.display()));
            match build.plugin().rules.len().saturating_sub(exported) {
                0 => {}
                n => say(format!("Left out {} marked not portable.", words::count(n, "rule"))),
            }
            Ok(Exit::Fine)
        }
    }
}

fn release(selection: &Selection, executable: Option<&Path>) -> Result<Exit> {
    let build = Build::load(selection.project(None)?, selection.targets())?;
    buildable(&build)?;
    let out =
        selection.out.clone().map_or_else(|| build.project.path(&RelPath::known("dist")), Ok)?;
    let executables = package::executables(&build, executable)?;
    let site = package::site(&build, render::all(&build)?.site, &out, &executables)?;
    publish::publish(&build, &site, &executables, &out)?
        .iter()
        .for_each(|file| say(fs::shown(file)));
    say("The branch `release` is the marketplace. Publish it with: git push origin release");
    Ok(Exit::Fine)
}

fn package(selection: &Selection, executable: Option<&Path>, overwrite: Overwrite) -> Result<Exit> {
    let build = Build::load(selection.project(None)?, selection.targets())?;
    buildable(&build)?;
    let dist =
        selection.out.clone().map_or_else(|| build.project.path(&RelPath::known("dist")), Ok)?;
    let site = package::site(
        &build,
        render::all(&build)?.site,
        &dist,
        &package::executables(&build, executable)?,
    )?;
    let dist = site.dir.clone();
    let command =
        build.project.source_command(&format!("package --out {}", words::quote(&fs::shown(&dist))));
    let goal = Goal { gate: Gate::Generated, sites: vec![site], edits: Vec::new() };
    report::strays(&gates::reach(&[goal], overwrite, &command)?.strays);
    report::install(&build, &dist);
    Ok(Exit::Fine)
}

fn mirror(build: &Build, rules: &[String]) -> Result<Exit> {
    let confirmed = gates::mirrors::confirm(build, rules)?;
    if confirmed.is_empty() {
        say("Nothing to confirm: no rule has changed.");
    }
    for mirror in confirmed {
        say(match mirror {
            Confirmed::Stamped(path) => format!("Confirmed {}.", fs::shown(&path)),
            Confirmed::Started(path) => {
                format!("Started {} from the rule's text. Add the reasons.", fs::shown(&path))
            }
        });
    }
    Ok(Exit::Fine)
}

fn bump(selection: &Selection, step: &Step, notes: &[String]) -> Result<Exit> {
    // Whatever would stop the build stops here, before any file has the new version.
    let (build, ..) = write(selection, Overwrite::OnlyOurs)?;
    let (version, edits) = bump::edits(&build, step, notes)?;
    edits.iter().try_for_each(Edit::apply)?;
    write(selection, Overwrite::OnlyOurs)?;
    let files: Vec<_> =
        edits.iter().map(|edit| fs::shown(&edit.path)).chain(["the bundles".to_owned()]).collect();
    say(format!("Version {version} is in {}.", files.join(", ")));
    Ok(Exit::Fine)
}

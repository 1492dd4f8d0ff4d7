//! The `build-targets` command line.

mod args;
mod report;
mod sarif;

use std::{path::Path, process::ExitCode};

use clap::Parser;

pub use args::Cli;
use args::{BuildArgs, Command, ExportArgs, Format, Selection};
use report::Built;

use super::output::{Exit, finish, say, warn};
use crate::{
    base::{Error, Finding, RelPath, Result, fs, words},
    bundle::{
        bump::{self, Step},
        edit::Edit,
        export,
        gates::{self, mirrors::Confirmed},
        goal::{self, Goal},
        hand_kept, lint,
        market::{Build, Market},
        outcome::Gate,
        package::{self, Executables},
        project::Layout,
        publish,
        render::{self, Rendered},
        site::{Overwrite, Site},
        watch::Watcher,
    },
    knowledge,
};

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    finish(match cli.command.unwrap_or(Command::Build(cli.build)) {
        Command::Build(args) if args.watch => watch(&args.selection, || build(&args)),
        Command::Build(args) => build(&args),
        Command::Check { selection, style, watch: true } => {
            watch(&selection, || check(&selection, style.format()).map(|(exit, _)| exit))
        }
        Command::Check { selection, style, watch: false } => {
            // The process is about to end, which frees it all sooner.
            let checked = check(&selection, style.format());
            checked.map(|(exit, loaded)| {
                std::mem::forget(loaded);
                exit
            })
        }
        Command::Lint { selection, strict, fix, style } => {
            let market = if fix { mend(&selection) } else { selection.load() };
            market.map(|market| {
                let findings = lint::findings(&market);
                report::findings(&findings, style.format());
                Exit::fine_if(!findings.iter().any(|finding| strict || finding.is_error()))
            })
        }
        Command::Export(args) => export(&args),
        Command::Package { selection, executable, force } => {
            package(&selection, executable.as_deref(), force.overwrite())
        }
        Command::Release { selection, executable } => release(&selection, executable.as_deref()),
        Command::Mirror { source, rules } => {
            source.load().and_then(|market| mirror(market.single("`mirror`")?, &rules))
        }
        Command::Bump { version, note, plugin, selection } => {
            bump(&selection, plugin.as_deref(), &version, &note)
        }
    })
}

/// Runs `once` now and after each change, until the process is ended.
fn watch(selection: &Selection, once: impl Fn() -> Result<Exit>) -> Result<Exit> {
    let mut project = selection.project()?;
    let watcher = Watcher::start(&project)?;
    loop {
        if let Err(error) = once() {
            warn(error);
        }
        warn(format!("Watching {} for changes.", fs::shown(&project.source)));
        // A config that is broken for the moment has just been told of.
        project = selection.project().unwrap_or(project);
        watcher.wait(&project);
    }
}

/// The lint's warnings. If it has errors, this prints them and refuses to go on.
fn refuse_errors(market: &Market) -> Result<Vec<Finding>> {
    let (errors, warnings): (Vec<_>, _) =
        lint::findings(market).into_iter().partition(Finding::is_error);
    if errors.is_empty() {
        return Ok(warnings);
    }
    for error in &errors {
        warn(format!("{error}\n"));
    }
    let errors = words::count(errors.len(), "error");
    Err(Error::refused(format!("the source has {errors}; nothing was written")))
}

/// Writes everything that `check` compares.
fn write(selection: &Selection, overwrite: Overwrite) -> Result<Built> {
    let mut built = write_once(selection, overwrite)?;
    let project = &built.market.project;
    // A plugin at its repository's root ships the docs that this run has just edited.
    if built.changed > 0 && project.source == project.root && project.config_file.is_some() {
        built.changed += write_once(selection, overwrite)?.changed;
    }
    report::strays(&built.strays);
    Ok(built)
}

fn write_once(selection: &Selection, overwrite: Overwrite) -> Result<Built> {
    let render = || -> Result<_> {
        let market = selection.load()?;
        let warnings = refuse_errors(&market)?;
        let rendered = render::all(&market)?;
        let by_hand = hand_kept::find(&market, &rendered.site)?;
        Ok((market, warnings, rendered, by_hand))
    };
    let (mut market, mut warnings, mut rendered, mut by_hand) = render()?;
    if market.project.layout == Layout::InPlace && !by_hand.is_empty() {
        let config = hand_kept::take_over(&market, &rendered.site, &by_hand)?;
        report::taken_over(&by_hand, config.as_deref());
        (market, warnings, rendered, by_hand) = render()?;
    }
    let Rendered { site, gaps, findings } = rendered;
    let goals = gates::goals(&market, site)?;
    let reached = goal::reach(&goals, overwrite, &selection.command(&market, "build"))?;
    warnings.extend(findings);
    warnings.extend(by_hand.iter().filter_map(|it| it.not_carried()));
    Ok(Built { market, gaps, warnings, changed: reached.changed, strays: reached.strays })
}

fn build(args: &BuildArgs) -> Result<Exit> {
    let built = write(&args.selection, args.force.overwrite())?;
    if args.json {
        report::build_json(&built);
    } else {
        report::build(&built, &args.selection.command(&built.market, "lint"));
    }
    Ok(Exit::Fine)
}

/// Returns what it loaded too, for the caller to free.
fn check(selection: &Selection, format: Format) -> Result<(Exit, (Market, Vec<Goal>))> {
    let market = selection.load()?;
    let mut errors = lint::findings(&market);
    errors.retain(Finding::is_error);
    if !errors.is_empty() {
        report::findings(&errors, format);
        return Ok((Exit::Findings, (market, Vec::new())));
    }
    let goals = gates::goals(&market, render::all(&market)?.site)?;
    let outcomes = gates::check(&market, &goals, &selection.command(&market, "build"))?;
    let exit = report::outcomes(&outcomes, format);
    if exit == Exit::Findings && format == Format::Text {
        report::how_to_save(&market, &render::built_before(&market));
    }
    Ok((exit, (market, goals)))
}

/// Repairs what it can, and returns the source as it then is.
fn mend(selection: &Selection) -> Result<Market> {
    /// A line can need its key, its quotes and its key again.
    const MOST_PASSES: usize = 4;
    let mut market = selection.load()?;
    for _ in 0..MOST_PASSES {
        let mended = lint::fix::apply(&market.project, &lint::findings(&market))?;
        if mended.is_empty() {
            break;
        }
        report::mended(&mended);
        market = selection.load()?;
    }
    Ok(market)
}

fn export(args: &ExportArgs) -> Result<Exit> {
    let mut project = args.source.project()?;
    project.prefer_team_folder();
    let targets = match (&args.target[..], &project.config.only[..]) {
        ([], []) => knowledge::export::usual_targets(),
        ([], chosen) | (chosen, _) => chosen.to_vec(),
    };
    let market = Market::load(project, &targets)?;
    refuse_errors(&market)?;
    let build = market.single("`export`")?;
    let overwrite = args.force.overwrite();
    let (goal, gaps) = export::goal(build, &args.into, &market.targets, overwrite)?;
    let command = args.command(&market.project);
    if args.check {
        return Ok(report::outcomes(&[goal.check(&command)?], args.style.format()));
    }
    let changed = goal::reach(&[goal], overwrite, &command)?.changed;
    report::export(build, gaps, &args.into, changed);
    Ok(Exit::Fine)
}

/// The bundles with their executables, for `--out`.
fn packaged(
    selection: &Selection,
    executable: Option<&Path>,
) -> Result<(Market, Site, Executables)> {
    let market = selection.load_apart()?;
    refuse_errors(&market)?;
    let dist = match &selection.out {
        Some(out) => out.clone(),
        None => market.project.path(&RelPath::known("dist"))?,
    };
    let executables = package::executables(&market.project, executable)?;
    let site = package::site(&market, render::all(&market)?.site, &dist, &executables)?;
    Ok((market, site, executables))
}

fn release(selection: &Selection, executable: Option<&Path>) -> Result<Exit> {
    let (market, site, executables) = packaged(selection, executable)?;
    let published = publish::publish(&market, &site, &executables)?;
    for file in &published.files {
        say(fs::shown(file));
    }
    say("The branch `release` is the marketplace.");
    for (target, branch) in &published.host_branches {
        say(format!("The branch `{branch}` has the bundle for {target} at its root."));
    }
    let others = published.host_branches.iter().map(|(_, branch)| format!(" {branch}"));
    say(format!("Publish with: git push origin release{}", others.collect::<String>()));
    Ok(Exit::Fine)
}

fn package(selection: &Selection, executable: Option<&Path>, overwrite: Overwrite) -> Result<Exit> {
    let (market, site, _) = packaged(selection, executable)?;
    let dist = site.dir.clone();
    let command = market
        .project
        .source_command(&format!("package --out {}", words::quote(&fs::shown(&dist))));
    let goal = Goal { gate: Gate::Generated, sites: vec![site], edits: Vec::new() };
    report::strays(&goal::reach(&[goal], overwrite, &command)?.strays);
    report::install(&market, &dist);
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

fn bump(
    selection: &Selection,
    plugin: Option<&str>,
    step: &Step,
    notes: &[String],
) -> Result<Exit> {
    // Whatever would stop the build stops here, before any file has the new version.
    let market = write(selection, Overwrite::OnlyOurs)?.market;
    let build = match plugin {
        Some(name) => market.named(name)?,
        None => market.single("`bump`").map_err(|it| it.help("name it with `--plugin`"))?,
    };
    let (version, edits) = bump::edits(build, step, notes)?;
    edits.iter().try_for_each(Edit::apply)?;
    write(selection, Overwrite::OnlyOurs)?;
    let files: Vec<_> =
        edits.iter().map(|edit| fs::shown(&edit.path)).chain(["the bundles".to_owned()]).collect();
    say(format!("Version {version} is in {}.", files.join(", ")));
    Ok(Exit::Fine)
}

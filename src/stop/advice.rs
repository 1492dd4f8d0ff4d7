//! After green: what the user may want to know. It forces no turn, and nothing is said twice.

use std::{collections::BTreeSet, path::Path, process::Command, time::Duration};

use serde::{Deserialize, Serialize};

use super::Work;
use crate::{
    base::{RelPath, Result, blob, log, parallel, process, words},
    ecosystem::{
        Folder, files, imports, listing,
        sources::{self, Sources},
    },
    host::Verdict,
    state::{Workspace, cache},
};

const TOLD: &str = "advice.json";
/// Below this, one import more moves the mean by too much.
const FEWEST_IMPORTS: usize = 10;
/// Of the changed files, for one piece of advice.
const MOST_FILES: usize = 100;
const MOST_CYCLES: usize = 3;

#[derive(Debug, Default, Serialize, Deserialize)]
struct Told {
    /// Imports per file, when first measured or last reported.
    coupling: Option<f64>,
    is_coupling_rising: bool,
    cycles: BTreeSet<BTreeSet<String>>,
    oversized: BTreeSet<RelPath>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Source {
    pub file: RelPath,
    pub lines: usize,
    pub imports: usize,
}

/// The sources that a piece of advice may rest on.
#[derive(Debug)]
pub(super) enum Survey {
    All(Vec<Source>),
    /// Those that are over the size budget.
    Long(Vec<Source>),
}

impl Source {
    fn of(file: &RelPath, bytes: &[u8]) -> Option<Self> {
        let text = str::from_utf8(bytes).ok().filter(|it| !files::is_generated(it))?;
        let imports = imports::count(file, text);
        Some(Self { file: file.clone(), lines: text.lines().count(), imports })
    }

    fn read(root: &Path, file: &RelPath) -> Option<Self> {
        Self::of(file, &blob::content(&file.under(root))?)
    }
}

fn is_counted(file: &RelPath) -> bool {
    files::is_behaviour(file) && !file.contains("vendor/")
}

/// The project's own source files that have at least so many lines.
fn survey(space: &Workspace, fewest_lines: usize) -> Result<Vec<Source>> {
    let root = space.root.dir();
    let sources = Sources::among(root, &listing::files(root)?);
    Ok(parallel::filter_map(sources.files(), sources::BATCH, |file| {
        let is_long = || fewest_lines == 0 || sources.text(file).lines().count() >= fewest_lines;
        if is_counted(&file.path) && is_long() { Source::read(root, &file.path) } else { None }
    }))
}

/// The source files over the size budget, longest first.
pub(crate) fn oversized(space: &Workspace) -> Result<Vec<Source>> {
    Ok(over_budget(space, survey(space, space.config.edits.size_lines)?))
}

fn over_budget(space: &Workspace, mut sources: Vec<Source>) -> Vec<Source> {
    let budget = space.config.edits.size_lines;
    sources.retain(|it| budget > 0 && it.lines > budget);
    sources.sort_by_key(|it| std::cmp::Reverse(it.lines));
    sources
}

pub(crate) fn is_coupling_rising(space: &Workspace) -> bool {
    cache::load::<Told>(&space.root, TOLD).is_some_and(|told| told.is_coupling_rising)
}

fn all_imports(sources: &[Source]) -> usize {
    sources.iter().map(|it| it.imports).sum()
}

fn mean_imports(sources: &[Source]) -> Option<f64> {
    let sum = all_imports(sources);
    (sum >= FEWEST_IMPORTS).then(|| sum as f64 / sources.len() as f64)
}

impl Work<'_> {
    fn changed_sources(&self) -> impl Iterator<Item = &RelPath> {
        let is_own = |it: &&RelPath| is_counted(it) && listing::is_own(self.space.root.dir(), it);
        self.baseline.start.originals.keys().filter(is_own).take(MOST_FILES)
    }

    fn sources_before(&self) -> Vec<Source> {
        let originals = self.baseline.start.originals_of(&self.space.root, self.changed_sources());
        let sources = self.changed_sources().zip(originals);
        sources.filter_map(|(file, before)| Source::of(file, before.bytes()?)).collect()
    }

    /// Reading every source file is worth it only if the change could alter the advice.
    pub(super) fn survey_for_advice(&self) -> Option<Survey> {
        let on = &self.space.config.stop;
        let told: Told = cache::load(&self.space.root, TOLD).unwrap_or_default();
        let then = self.sources_before();
        let root = self.space.root.dir();
        let now: Vec<_> = self.changed_sources().filter_map(|it| Source::read(root, it)).collect();
        let old = all_imports(&then);
        let new = all_imports(&now);
        let may_couple =
            new > old || now.len() < then.len() || told.is_coupling_rising && new < old;
        let has_grown =
            over_budget(self.space, now).iter().any(|it| !told.oversized.contains(&it.file));
        let read = if on.coupling_percent > 0 && may_couple {
            survey(self.space, 0).map(Survey::All)
        } else if on.prune_files > 0 && has_grown {
            oversized(self.space).map(Survey::Long)
        } else {
            return None;
        };
        log::ok("read the sources", read)
    }

    pub(super) fn advise(&self, survey: Option<&Survey>, verdict: &mut Verdict) -> Result<()> {
        let root = &self.space.root;
        let cycles = self.cycles(verdict)?;
        if cycles.is_empty() && survey.is_none() {
            return Ok(());
        }
        let mut told: Told = cache::load(root, TOLD).unwrap_or_default();
        let is_news = |cycle: &Vec<String>| told.cycles.insert(cycle.iter().cloned().collect());
        for cycle in cycles.into_iter().filter(is_news).take(MOST_CYCLES) {
            let cycle = words::clip(&cycle.join(" → "), 300);
            verdict.tell_user(format!("Piton: an import cycle runs through {cycle}."));
        }
        let advice = match survey {
            Some(Survey::All(all)) => {
                [self.on_coupling(all, &mut told), self.on_size(all, &mut told)]
            }
            Some(Survey::Long(long)) => [None, self.on_size(long, &mut told)],
            None => [None, None],
        };
        for text in advice.into_iter().flatten() {
            verdict.tell_user(text);
        }
        cache::save(root, TOLD, &told);
        Ok(())
    }

    fn on_coupling(&self, sources: &[Source], told: &mut Told) -> Option<String> {
        let percent = self.space.config.stop.coupling_percent;
        if percent == 0 {
            return None;
        }
        told.coupling = told.coupling.or_else(|| {
            let changed: BTreeSet<_> = self.changed_sources().collect();
            let unchanged = sources.iter().filter(|it| !changed.contains(&it.file));
            mean_imports(&unchanged.cloned().chain(self.sources_before()).collect::<Vec<_>>())
        });
        let (then, now) = told.coupling.zip(mean_imports(sources))?;
        let rise = (now / then - 1.0) * 100.0;
        told.is_coupling_rising &= rise > -1.0;
        if rise < percent.into() {
            return None;
        }
        told.coupling = Some(now);
        told.is_coupling_rising = true;
        Some(format!(
            "Piton: coupling is rising. Imports per file are up {rise:.0}%, from {then:.1} to {now:.1}."
        ))
    }

    fn on_size(&self, sources: &[Source], told: &mut Told) -> Option<String> {
        let over = over_budget(self.space, sources.to_vec());
        let fewest = self.space.config.stop.prune_files;
        let is_news = |it: &Source| {
            self.baseline.start.originals.contains_key(&it.file)
                && !told.oversized.contains(&it.file)
        };
        if fewest == 0 || over.len() < fewest || !over.iter().any(is_news) {
            return None;
        }
        let names: Vec<_> = over.iter().map(|it| format!("{} ({})", it.file, it.lines)).collect();
        told.oversized.extend(over.into_iter().map(|it| it.file));
        Some(format!(
            "Piton: {} are over the size budget: {}. `piton prune` lists the cuts, and `piton prune \
             --queue` queues them.",
            words::count(names.len(), "file"),
            words::some_of(&names, 3)
        ))
    }

    fn cycles(&self, verdict: &mut Verdict) -> Result<Vec<Vec<String>>> {
        if !self.space.config.stop.cycles {
            return Ok(Vec::new());
        }
        let root = self.space.root.dir();
        let finder_for = |file: &RelPath| files::language_of(file)?.cycle_finder();
        let mut changed = self.baseline.start.files();
        changed.retain(|file| finder_for(file).is_some() && file.under(root).is_file());
        changed.truncate(MOST_FILES);
        let installed = changed.first().and_then(|file| {
            let (program, arguments) = finder_for(file)?;
            Some((Folder::new(root, &file.parent()).installed(program)?, arguments))
        });
        let Some((program, arguments)) = installed else { return Ok(Vec::new()) };
        if !self.space.approved_commands()?.allows(&program) {
            self.turn.session.ask_for_approval(self.space, vec![program.to_string()], verdict)?;
            return Ok(Vec::new());
        }
        let mut command = Command::new(program.under(root));
        command
            .args(arguments.split(' '))
            .args(changed.iter().map(|file| format!("./{file}")))
            .current_dir(root);
        let ran = log::ok("look for cycles", process::filter(command, "", Duration::from_secs(20)));
        let mut cycles: Vec<Vec<String>> =
            ran.and_then(|it| serde_json::from_str(&it.0).ok()).unwrap_or_default();
        cycles.retain(|cycle| changed.iter().any(|file| cycle.iter().any(|it| it == &**file)));
        Ok(cycles)
    }
}

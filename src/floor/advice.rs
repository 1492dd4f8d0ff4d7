//! After green: what the person may want to know. It forces no turn, and nothing is said twice.

use std::{collections::BTreeSet, process::Command, time::Duration};

use serde::{Deserialize, Serialize};

use super::Floor;
use crate::{
    base::{
        RelPath, Result, blob,
        language::{self, Language},
        process, words, worktree,
    },
    host::Verdict,
    state::{Workspace, cache},
};

const TOLD: &str = "advice.json";
/// Below this, one import more moves the mean by too much.
const FEWEST_IMPORTS: usize = 10;

#[derive(Debug, Default, Serialize, Deserialize)]
struct Told {
    /// Imports per file, when first measured or last reported.
    coupling: Option<f64>,
    is_coupling_rising: bool,
    cycles: BTreeSet<BTreeSet<String>>,
    oversized: BTreeSet<RelPath>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Source {
    pub file: RelPath,
    pub lines: usize,
    pub imports: usize,
}

impl Source {
    fn of(file: &RelPath, bytes: &[u8]) -> Option<Self> {
        let (language, text) = (
            Language::of(file)?,
            str::from_utf8(bytes).ok().filter(|it| !language::is_generated(it))?,
        );
        let imports = text.lines().filter(|line| language.is_import(line)).count();
        Some(Self { file: file.clone(), lines: text.lines().count(), imports })
    }
}

fn survey(space: &Workspace) -> Result<Vec<Source>> {
    let root = space.root.dir();
    let files = worktree::own(root)?;
    let own = files.iter().filter(|file| language::is_behaviour(file) && !file.contains("vendor/"));
    Ok(own.filter_map(|file| Source::of(file, &blob::content(&file.under(root))?)).collect())
}

/// The source files over the size budget, longest first.
pub fn oversized(space: &Workspace) -> Result<Vec<Source>> {
    Ok(over_budget(space, survey(space)?))
}

fn over_budget(space: &Workspace, mut sources: Vec<Source>) -> Vec<Source> {
    let budget = space.config.edits.size_lines;
    sources.retain(|it| budget > 0 && it.lines > budget);
    sources.sort_by_key(|it| std::cmp::Reverse(it.lines));
    sources
}

pub fn is_coupling_rising(space: &Workspace) -> bool {
    cache::load::<Told>(&space.root, TOLD).is_some_and(|told| told.is_coupling_rising)
}

fn mean_imports(sources: &[Source]) -> Option<f64> {
    let sum: usize = sources.iter().map(|it| it.imports).sum();
    (sum >= FEWEST_IMPORTS).then(|| sum as f64 / sources.len() as f64)
}

impl Floor<'_> {
    pub(super) fn advise(&self, verdict: &mut Verdict) -> Result<()> {
        let (root, on) = (&self.space.root, &self.space.config.stop);
        let mut told: Told = cache::load(root, TOLD).unwrap_or_default();
        for cycle in self
            .cycles(verdict)?
            .into_iter()
            .filter(|it| told.cycles.insert(it.iter().cloned().collect()))
            .take(3)
        {
            verdict.tell_person(format!(
                "Piton: an import cycle runs through {}.",
                words::clip(&cycle.join(" → "), 300)
            ));
        }
        let sources = if on.coupling_percent > 0 || on.prune_files > 0 {
            survey(self.space)?
        } else {
            Vec::new()
        };
        told.coupling = told.coupling.or_else(|| {
            let then =
                self.changed.iter().filter(|it| language::is_behaviour(it)).filter_map(|file| {
                    Source::of(file, self.baseline.content(root, file).bytes()?)
                });
            mean_imports(
                &sources
                    .iter()
                    .filter(|it| !self.changed.contains(&it.file))
                    .cloned()
                    .chain(then)
                    .collect::<Vec<_>>(),
            )
        });
        if let Some((then, now)) =
            told.coupling.zip(mean_imports(&sources)).filter(|_| on.coupling_percent > 0)
        {
            let rise = (now / then - 1.0) * 100.0;
            if rise >= on.coupling_percent.into() {
                verdict.tell_person(format!(
                    "Piton: coupling is rising. Imports per file are up {rise:.0}%, from \
                     {then:.1} to {now:.1}."
                ));
                (told.coupling, told.is_coupling_rising) = (Some(now), true);
            }
            told.is_coupling_rising &= rise > -1.0;
        }
        let over = over_budget(self.space, sources);
        let is_news = over
            .iter()
            .any(|it| self.changed.contains(&it.file) && !told.oversized.contains(&it.file));
        if on.prune_files > 0 && over.len() >= on.prune_files && is_news {
            let names: Vec<_> =
                over.iter().map(|it| format!("{} ({})", it.file, it.lines)).collect();
            verdict.tell_person(format!(
                "Piton: {} are over the size budget: {}. `piton prune` lists the cuts, and `piton \
                 prune --queue` queues them.",
                words::count(over.len(), "file"),
                words::some_of(&names, 3)
            ));
            told.oversized.extend(over.into_iter().map(|it| it.file));
        }
        cache::save(root, TOLD, &told);
        Ok(())
    }

    fn cycles(&self, verdict: &mut Verdict) -> Result<Vec<Vec<String>>> {
        let root = self.space.root.dir();
        let is_script = |file: &&RelPath| {
            Language::of(file) == Some(Language::JavaScript) && file.under(root).is_file()
        };
        let files: Vec<_> = self.changed.iter().filter(is_script).take(100).collect();
        let first = files.first().filter(|_| self.space.config.stop.cycles);
        let Some(madge) =
            first.and_then(|file| process::in_project(root, &file.under(root), "madge"))
        else {
            return Ok(Vec::new());
        };
        let name = RelPath::between(root, &madge).unwrap_or_default().to_string();
        if !self.space.trust()?.allows(&name) {
            self.session.ask_for_trust(self.space, vec![name], verdict)?;
            return Ok(Vec::new());
        }
        let mut command = Command::new(madge);
        command
            .args(["--circular", "--json", "--no-spinner", "--basedir", "."])
            .args(files.iter().map(|file| format!("./{file}")))
            .current_dir(root);
        let output = process::filter(command, "", Duration::from_secs(20))
            .map(|(output, _)| output)
            .unwrap_or_default();
        let mut cycles: Vec<Vec<String>> = serde_json::from_str(&output).unwrap_or_default();
        cycles.retain(|cycle| files.iter().any(|file| cycle.iter().any(|it| it == &***file)));
        Ok(cycles)
    }
}

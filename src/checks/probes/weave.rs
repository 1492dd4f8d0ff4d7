//! Writes probes into source files, and finds those that a compiler has refused.

use std::{collections::BTreeMap, ops::Range, path::Path, sync::LazyLock};

use regex_lite::Regex;

use super::{Probe, places::Place};
use crate::{
    base::RelPath,
    ecosystem::{
        Folder,
        probing::{self, Arm, Fault, Patch},
    },
};

/// The text of each file that has places.
pub(super) type Texts = BTreeMap<RelPath, String>;

/// The function by which a place asks which probe is on, and the file by which it says so.
pub(super) fn switch_name(place: usize) -> String {
    format!("_piton{place}")
}

fn condition(probe: &Probe) -> String {
    format!("{}() == {} ", switch_name(probe.place), probe.number)
}

impl Place<'_> {
    pub(super) fn switch(&self, project: &Path) -> Option<Patch> {
        self.probing.switch(self.subject, &Folder::new(project, &self.file.parent()))
    }

    /// `None` if its body is of a form that cannot take `fault`.
    pub(super) fn with(&self, fault: &Fault) -> Option<Vec<Patch>> {
        match fault {
            Fault::Patches(patches) => Some(patches.clone()),
            Fault::Exit(_) => {
                let condition = self.probing.always().to_owned();
                self.probing.branch(self.subject, &[Arm { condition, fault }])
            }
        }
    }
}

/// With all of `probes` in effect, each in a place of its own.
pub(super) fn fixed(places: &[Place], probes: &[&Probe]) -> Texts {
    texts(places, |at| {
        let own = probes.iter().find(|it| it.place == at);
        own.and_then(|it| places[at].with(&it.alteration.fault)).unwrap_or_default()
    })
}

/// With each of `probes` behind a switch, which reads `board` unless it is told of another.
pub(super) fn switched(places: &[Place], probes: &[&Probe], project: &Path, board: &str) -> Texts {
    let first_in = |file| probes.iter().map(|it| it.place).find(|it| places[*it].file == file);
    let patches = |at: usize| {
        let place = &places[at];
        let own = probes.iter().filter(|it| it.place == at);
        let arms = own.map(|it| Arm { condition: condition(it), fault: &it.alteration.fault });
        let arms: Vec<_> = arms.collect();
        if arms.is_empty() {
            return None;
        }
        let mut switch = place.switch(project)?;
        switch.text = switch.text.replace("NAME", &switch_name(at)).replace("FOLDER", board);
        let mut patches = [vec![switch], place.probing.branch(place.subject, &arms)?].concat();
        if first_in(place.file) == Some(at) {
            patches.extend(place.probing.imports(place.subject.source));
        }
        Some(patches)
    };
    texts(places, |at| patches(at).unwrap_or_default())
}

fn texts(places: &[Place], patches_of: impl Fn(usize) -> Vec<Patch>) -> Texts {
    let mut files = BTreeMap::new();
    for (at, place) in places.iter().enumerate() {
        let source = place.subject.source;
        let begin = || (source, place.probing.waiver(source));
        files.entry(place.file).or_insert_with(begin).1.extend(patches_of(at));
    }
    let mut texts = Texts::new();
    for (file, (source, patches)) in files {
        texts.insert(file.clone(), probing::patched(&source.text, &source.whole(), &patches));
    }
    texts
}

/// What an error in switched code is put down to.
#[derive(PartialEq, Eq)]
pub(super) enum Blame {
    /// By its number.
    Probe(usize),
    Place(usize),
}

/// For the errors in `output`, which came of `texts`.
pub(super) fn blame(
    places: &[Place],
    probes: &[&Probe],
    texts: &Texts,
    output: &str,
) -> Vec<Blame> {
    let lines_of = |probe: &Probe| {
        let place = &places[probe.place];
        let text = &texts[places[probe.place].file];
        let first = text[..text.find(&condition(probe))?].matches('\n').count() + 1;
        let more = match &probe.alteration.fault {
            Fault::Exit(code) => code.matches('\n').count(),
            Fault::Patches(patches) => place.subject.patched(patches).matches('\n').count(),
        };
        Some(first..first + more + 1)
    };
    let arms: Vec<_> = probes.iter().filter_map(|it| Some((*it, lines_of(it)?))).collect();
    let culprit = |(path, line): (&str, usize)| {
        let is_above = |(probe, lines): &&(&Probe, Range<usize>)| {
            let file = Path::new(&**places[probe.place].file);
            let path = Path::new(path);
            lines.start <= line && (file.ends_with(path) || path.ends_with(file))
        };
        let (probe, lines) = arms.iter().filter(is_above).max_by_key(|it| it.1.start)?;
        let is_own = lines.contains(&line) && !probe.throws;
        Some(if is_own { Blame::Probe(probe.number) } else { Blame::Place(probe.place) })
    };
    errors(output).filter_map(culprit).collect()
}

/// The files and lines that `output` names, other than in a warning or a remark.
fn errors(output: &str) -> impl Iterator<Item = (&str, usize)> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:vet: | *--> )?(?:\.\.?[/\\])*([^:(]+\.\w+)[:(](\d+)").expect("a pattern")
    });
    let mut is_error = true;
    output.lines().filter_map(move |line| {
        if ["warning", "note", "help", "error"].iter().any(|it| line.starts_with(it)) {
            is_error = line.starts_with("error");
        }
        if !is_error && line.starts_with([' ', '-']) {
            return None;
        }
        let found = PLACE.captures(line)?;
        Some((found.get(1)?.as_str(), found[2].parse().ok()?))
    })
}

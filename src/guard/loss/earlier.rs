//! Follows unsaved work through the calls that come before a destructive one.
//!
//! A call that puts work in harm's way always counts. One that saves it counts only if the
//! destructive call depends on its success, as after `&&`.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::{
    Step,
    git::{self, saving::Selection},
    unsaved::{Standing, Work, real_place},
};
use crate::base::{
    fs,
    git::Git,
    shell::{Call, Word},
};

/// How many lost files are looked for.
const MOST_LOST: usize = 50;
/// Each move that may fail can double the places where a file is.
const MOST_PLACES: usize = 256;

pub(super) enum Event {
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    Copy {
        from: PathBuf,
        to: PathBuf,
    },
    Remove(PathBuf),
    Stage(Selection),
    /// With the files that git no longer tracks then.
    Unstage(Selection, BTreeSet<PathBuf>),
    Commit(Selection),
    Stash(Selection),
    /// The newest stash is gone. With the work that it gave back, if it was there before the script.
    Unstash(Vec<Work>),
}

/// Where one file's content may be, and what keeps it.
struct Trail {
    places: Vec<PathBuf>,
    standing: Standing,
    was_untracked: bool,
    copies: Vec<PathBuf>,
    is_committed: bool,
    /// How many stashes lie on top of the one that holds it.
    stashed_under: Option<usize>,
}

/// Whether the destructive call takes a file at this path, with this standing.
pub(super) type IsHit<'f> = &'f dyn Fn(&Path, Standing) -> bool;

/// The events, each with whether it has surely happened.
struct Past(Vec<(Event, Certainty)>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Certainty {
    Sure,
    Possible,
}

impl Step<'_> {
    /// `present` is the work that the call would take if it ran now.
    pub(super) fn loss_among(self, mut present: Vec<Work>, is_hit: IsHit) -> Option<String> {
        let brings_work = |call: &Call| {
            ["mv", "rsync"].contains(&call.program())
                || call.git_verb().is_some_and(|it| ["mv", "stash"].contains(&it))
        };
        if present.is_empty() && !self.earlier.iter().any(brings_work) {
            return None;
        }
        let past = self.past();
        let mut moved = Vec::new();
        for (event, _) in &past.0 {
            match event {
                Event::Move { from, .. } if from.exists() => moved.push(from.clone()),
                Event::Unstash(work) => present.extend(work.iter().cloned()),
                _ => {}
            }
        }
        moved.sort();
        moved.dedup();
        present.extend(self.guard.unsaved(&moved));
        let is_lost = |work: &Work| {
            past.follow(work).is_lost(is_hit)
                && (work.standing <= Standing::Edited || !self.guard.is_sessions_own(&work.path))
        };
        let present = BTreeSet::from_iter(present).into_iter().take_while(|_| !self.is_late());
        let lost = present.filter(is_lost).take(MOST_LOST);
        let mut lost: Vec<_> = lost.map(|work| work.path).collect();
        lost.dedup();
        self.guard.loss_of(&lost)
    }

    /// `word`, or what it names behind a link that an earlier call makes.
    pub(super) fn through_links(self, word: Word) -> Word {
        let path = fs::tidy(&self.call.cwd.join(&word.text));
        let behind = |ln: &Call| {
            let (_, link) = ln.copies().pop()?;
            let rest = path.strip_prefix(&link).ok()?;
            let is_entered = path != link || word.text.ends_with('/');
            is_entered.then_some(link.parent()?.join(&ln.operands(&[]).first()?.text).join(rest))
        };
        let links =
            self.earlier.iter().filter(|it| it.program() == "ln" && it.has(&["-s", "--symbolic"]));
        match links.rev().find_map(behind) {
            Some(target) => Word { text: target.to_string_lossy().into_owned(), ..word },
            None => word,
        }
    }

    fn past(self) -> Past {
        let mut events = Vec::new();
        let mut folders = Vec::new();
        for (at, call) in self.earlier.iter().enumerate().take_while(|_| !self.is_late()) {
            let step = Step { call, earlier: &self.earlier[..at], ..self };
            let certainty =
                if self.call.needs.contains(&at) { Certainty::Sure } else { Certainty::Possible };
            if call.program() == "mkdir" {
                folders.extend(call.paths(call.operands(&["-m"])));
            }
            events.extend(step.events(&folders).into_iter().map(|event| (event, certainty)));
        }
        Past(events)
    }

    fn events(self, made: &[PathBuf]) -> Vec<Event> {
        let call = self.call;
        let pairs = |call: &Call| {
            let words = [&call.words[..1], &self.spelt_out(call.args())].concat();
            let is_folder =
                |path: &Path| path.is_dir() || made.iter().any(|it| it.starts_with(path));
            let pairs = Call { words, ..call.clone() }.copies_where(&is_folder).into_iter();
            pairs.map(|(from, to)| (real_place(&from), real_place(&to)))
        };
        let moves = |call| pairs(call).map(|(from, to)| Event::Move { from, to }).collect();
        let may_leave_out = ["--exclude", "--include", "--filter", "--dry-run", "-n", "-u", "-s"];
        match call.program() {
            "mv" => moves(call),
            "rsync" if call.has(&["--remove-source-files"]) => moves(call),
            "cp" | "rsync" if !call.has(&may_leave_out) => {
                pairs(call).map(|(from, to)| Event::Copy { from, to }).collect()
            }
            "tar" | "zip" if !call.has(&["--exclude", "-x", "-C"]) => archived(call),
            "git" => match git::subcommand(call) {
                Some(verb) if verb.program() == "mv" => moves(&verb),
                Some(verb) => Vec::from_iter(Step { call: &verb, ..self }.saving()),
                None => Vec::new(),
            },
            _ => call.removed().iter().map(|path| Event::Remove(real_place(path))).collect(),
        }
    }
}

/// As in `tar czf ARCHIVE FILE...` and `zip -r ARCHIVE FILE...`.
fn archived(call: &Call) -> Vec<Event> {
    let mut operands = call.operands(&[]);
    if call.program() == "tar" {
        let mode = call.args().first().map_or("", |word| &word.text);
        if !mode.contains('c') || !mode.ends_with('f') {
            return Vec::new();
        }
        operands.retain(|word| word.text != mode);
    }
    let paths: Vec<_> = call.paths(operands).iter().map(|path| real_place(path)).collect();
    let Some((archive, sources)) = paths.split_first() else { return Vec::new() };
    sources.iter().map(|from| Event::Copy { from: from.clone(), to: archive.clone() }).collect()
}

impl Past {
    fn follow(&self, work: &Work) -> Trail {
        let mut trail = Trail {
            places: vec![work.path.clone()],
            standing: work.standing,
            was_untracked: work.standing >= Standing::Untracked,
            copies: Vec::new(),
            is_committed: false,
            stashed_under: None,
        };
        for (event, certainty) in &self.0 {
            trail.undergo(event, *certainty);
        }
        trail
    }
}

fn carried(places: &[PathBuf], from: &Path, to: &Path) -> Vec<PathBuf> {
    let inside = places.iter().filter_map(|place| place.strip_prefix(from).ok());
    inside.map(|rest| to.iter().chain(rest).collect()).collect()
}

impl Trail {
    fn undergo(&mut self, event: &Event, certainty: Certainty) {
        let is_sure = certainty == Certainty::Sure;
        match event {
            Event::Move { from, to } => {
                let arrived = carried(&self.places, from, to);
                if is_sure && !arrived.is_empty() {
                    self.places.retain(|place| !place.starts_with(from));
                    self.standing = self.standing.max(Standing::Untracked);
                }
                self.places.extend(arrived);
                self.places.truncate(MOST_PLACES);
                let copies = carried(&self.copies, from, to);
                self.copies.retain(|copy| !copy.starts_with(from));
                self.copies.extend(copies);
            }
            Event::Copy { from, to } if is_sure => {
                self.copies.extend(carried(&self.places, from, to));
            }
            Event::Remove(path) => self.copies.retain(|copy| !copy.starts_with(path)),
            Event::Stage(files) if self.is_in(files) => {
                let staged = if is_sure { Standing::Staged } else { Standing::Edited };
                self.standing = self.standing.min(staged);
            }
            Event::Unstage(files, forgotten) if self.is_in(files) => {
                let is_forgotten =
                    self.was_untracked || self.places.iter().any(|it| forgotten.contains(it));
                self.standing = if is_forgotten { Standing::Untracked } else { Standing::Edited };
            }
            Event::Commit(files) if is_sure => self.is_committed |= self.is_in(files),
            Event::Stash(files) => {
                let is_taken = is_sure && self.is_in(files);
                self.stashed_under = self.stashed_under.map(|n| n + 1).or(is_taken.then_some(0));
            }
            Event::Unstash(_) => {
                self.stashed_under = self.stashed_under.and_then(|n| n.checked_sub(1));
            }
            _ => {}
        }
    }

    fn is_in(&self, files: &Selection) -> bool {
        self.standing <= files.reach
            && self.places.iter().any(|place| {
                Git::enclosing(place).is_some_and(|git| git.root == files.git.root)
                    && files.has(place)
            })
    }

    fn is_lost(&self, is_hit: IsHit) -> bool {
        self.places.iter().any(|place| is_hit(place, self.standing))
            && !self.is_committed
            && self.stashed_under.is_none()
            && self.copies.iter().all(|copy| is_hit(copy, Standing::Untracked))
    }
}

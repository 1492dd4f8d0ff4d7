//! Which versions are one session's alone. In doubt a version is somebody else's.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::Metadata,
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{
    history::{self, History, Kept, State},
    look::Latest,
    losses::Renames,
    requests::Request,
};
use crate::{
    base::{RelPath, fs},
    host::SessionId,
    snapshot::corner::{Corner, PRESENT},
    state::{acts::Acts, session::Session},
};

/// Smaller files are alike by chance.
const TELLING_BYTES: u64 = 32;
const BIRTHS: &str = "births.jsonl";

/// Sets the author of each version in `now`.
pub(super) fn assign(
    top: &Path,
    history: &History,
    before: &State,
    renamed: &Renames,
    now: &mut State,
    requests: &[Request],
) {
    let sessions: BTreeSet<_> = requests.iter().map(|it| &it.session).collect();
    let acts: BTreeMap<_, _> =
        sessions.into_iter().map(|id| (id, Session::open(id).acts())).collect();
    // Moving, copying or unstashing somebody's work does not make it the session's.
    let versions = history.entries().iter().flat_map(|entry| entry.changed.kept());
    let mut others = BTreeMap::<_, Vec<_>>::new();
    for (file, kept) in versions.filter(|it| it.1.by.is_none()) {
        others.entry(&kept.body).or_default().push(file);
    }
    for (file, kept) in now.files.iter_mut().filter_map(|(file, it)| Some((file, it.as_mut()?))) {
        let earlier = before.get(renamed.get(file).unwrap_or(file));
        if let Some(same) =
            earlier.filter(|it| it.body == kept.body || it.by.is_some() && says_the_same(it, kept))
        {
            kept.by.clone_from(&same.by);
            continue;
        }
        let place = file.under(top);
        let Ok(metadata) = place.symlink_metadata() else { continue };
        let is_author = |(id, acts): &(&&_, &Acts)| {
            let was_others = earlier.is_some_and(|it| it.by.as_ref() != Some(**id));
            !was_others && !history.entries().is_empty() && wrote(acts, &place, &metadata)
        };
        let is_others = others
            .get(&kept.body)
            .is_some_and(|files| metadata.len() >= TELLING_BYTES || files.contains(&file));
        let author = if is_others { None } else { acts.iter().find(is_author) };
        kept.by = author.map(|(id, _)| (*id).clone());
    }
}

/// As after a formatter.
fn says_the_same(one: &Kept, other: &Kept) -> bool {
    let letters = |kept: &Kept| {
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
        kept.content().map(|bytes| bytes.into_iter().filter(is_letter).collect::<Vec<_>>())
    };
    letters(one).is_some_and(|it| Some(it) == letters(other))
}

/// A move changes only one of a file's times.
fn wrote(acts: &Acts, place: &Path, metadata: &Metadata) -> bool {
    acts.wrote(place, fs::changed_at(metadata))
        && metadata.modified().is_ok_and(|time| acts.wrote(place, time))
}

/// What one session has written by itself, as of the last checkpoint.
pub(crate) struct Authorship {
    corner: Corner,
    session: Option<SessionId>,
    acts: Acts,
    births: Vec<(PathBuf, SystemTime)>,
    kept: State,
    looked: Option<SystemTime>,
}

impl Authorship {
    pub(crate) fn load(corner: Corner, session: &Session) -> Self {
        let kept = corner.load::<Latest>(PRESENT).unwrap_or_default().state;
        let looked = history::last_look(&corner);
        Self {
            corner,
            session: session.id(),
            acts: session.acts(),
            births: session.appended(BIRTHS),
            kept,
            looked,
        }
    }

    /// A call is about to change `file`. If it saves by renaming, an old file will look new.
    pub(crate) fn note_age(session: &Session, file: &Path) {
        if let Ok(created) = file.symlink_metadata().and_then(|it| it.created()) {
            session.append(BIRTHS, &(file, created));
        }
    }

    /// Whether nobody else has a part in the file at `place`. Of a file that no checkpoint has, such
    /// as an ignored one, only its times can tell.
    pub(crate) fn is_own(&self, place: &Path) -> bool {
        let Ok(metadata) = place.symlink_metadata() else { return false };
        if let Some(kept) =
            RelPath::between(self.corner.top(), place).and_then(|file| self.kept.get(&file))
        {
            kept.by == self.session && Some(fs::changed_at(&metadata)) <= self.looked
        } else {
            let earlier = self.births.iter().find(|(path, _)| fs::is_same_place(path, place));
            let created = earlier.map(|it| it.1).or(metadata.created().ok());
            wrote(&self.acts, place, &metadata)
                && created.is_none_or(|it| self.acts.wrote(place, it))
        }
    }
}

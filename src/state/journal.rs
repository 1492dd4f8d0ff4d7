//! A folder of events, and the state that they add up to.
//!
//! No file stores that state. It is folded from the events, and cached for as long as the folder
//! has not changed.

use std::{
    fs::File,
    marker::PhantomData,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    event::{self, Damage, Event},
    local,
};
use crate::base::{Error, Result, fs, json, root::Root};

pub trait Fold: Default + Serialize + DeserializeOwned {
    type Fact: Serialize + DeserializeOwned;

    fn apply(&mut self, event: &Event<Self::Fact>);
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Folded<S> {
    pub state: S,
    pub counter: u64,
    pub damaged: Vec<Damage>,
    /// The folder's identity when this was true of it.
    folder: Option<String>,
}

pub struct Contents<F> {
    /// In order.
    pub events: Vec<Event<F>>,
    /// The files that are not events.
    pub damaged: Vec<Damage>,
}

#[derive(Debug)]
pub(crate) struct Journal<S> {
    root: Root,
    /// The folder under `.piton/` that holds `journal/`. Its twin under `local/` holds the cache.
    home: String,
    state: PhantomData<S>,
}

/// The right to write to a journal. Other writers wait until it is dropped.
pub(crate) struct Writer<'a, S> {
    journal: &'a Journal<S>,
    pub folded: Folded<S>,
    _lock: File,
}

impl<S: Fold> Folded<S> {
    /// The same for any order of the events, and for any repeats among them.
    pub fn of(Contents { mut events, damaged }: Contents<S::Fact>) -> Self {
        event::order(&mut events);
        let mut folded = Self { damaged, ..Self::default() };
        for event in &events {
            folded.apply(event);
        }
        folded
    }

    fn apply(&mut self, event: &Event<S::Fact>) {
        self.state.apply(event);
        self.counter = self.counter.max(event.n);
    }
}

impl<S: Fold> Journal<S> {
    pub(crate) fn new(root: &Root, home: String) -> Self {
        Self { root: root.clone(), home, state: PhantomData }
    }

    pub(crate) fn dir(&self) -> PathBuf {
        self.root.piton().join(&self.home).join("journal")
    }

    fn local(&self, name: &str) -> String {
        format!("{}/{name}", self.home)
    }

    /// Reads every file, whatever the cache says.
    pub(crate) fn contents(&self) -> Result<Contents<S::Fact>> {
        let dir = self.dir();
        let mut events = Vec::new();
        let mut damaged = Vec::new();
        for name in
            fs::names_in(&dir)?.iter().filter(|name| !name.starts_with('.') && *name != "Thumbs.db")
        {
            let unreadable =
                |cause: std::io::Error| Damage { file: name.clone(), why: cause.to_string() };
            match fs::read_bounded(&dir.join(name))
                .map_err(unreadable)
                .and_then(|bytes| Event::from_file(name, &bytes))
            {
                Ok(event) => events.push(event),
                Err(damage) => damaged.push(damage),
            }
        }
        event::order(&mut events);
        Ok(Contents { events, damaged })
    }

    /// Never waits, and works in a folder that cannot be written.
    pub(crate) fn read(&self) -> Result<Folded<S>> {
        if let Some(folded) = self.cached() {
            return Ok(folded);
        }
        let lock = self
            .dir()
            .is_dir()
            .then(|| local::open(&self.root, &self.local("lock")).ok())
            .flatten();
        match lock.filter(|lock| lock.try_lock().is_ok()) {
            Some(_lock) => self.refold(),
            None => self.contents().map(Folded::of),
        }
    }

    /// `known` is the state as the caller last read it. It is read again if the folder has changed.
    pub(crate) fn writer(&self, known: Folded<S>) -> Result<Writer<'_, S>> {
        let lock = local::open(&self.root, &self.local("lock"))?;
        lock.lock().map_err(Error::io("lock", &self.dir()))?;
        let folded = Some(known).filter(|known| self.is_current(known)).or_else(|| self.cached());
        Ok(Writer { journal: self, folded: folded.map_or_else(|| self.refold(), Ok)?, _lock: lock })
    }

    fn cached(&self) -> Option<Folded<S>> {
        local::load(&self.root, &self.local("state.json")).filter(|folded| self.is_current(folded))
    }

    fn is_current(&self, folded: &Folded<S>) -> bool {
        // A damaged file may be mended in place, which leaves the folder as it was.
        let is_mended = |damage: &Damage| {
            let bytes = fs::read_bounded(&self.dir().join(&damage.file));
            bytes.is_ok_and(|bytes| Event::<S::Fact>::from_file(&damage.file, &bytes).is_ok())
        };
        folded.folder.is_some()
            && folded.folder == local::identity(&self.dir())
            && !folded.damaged.iter().any(is_mended)
    }

    /// The caller holds the lock.
    fn refold(&self) -> Result<Folded<S>> {
        let folder = self.mark();
        let folded = Folded { folder, ..Folded::of(self.contents()?) };
        self.cache(&folded);
        Ok(folded)
    }

    /// The folder's identity, after setting its time back. File times are coarse, so a checkout
    /// right after our own write would otherwise leave it unchanged.
    fn mark(&self) -> Option<String> {
        File::open(self.dir())
            .ok()?
            .set_modified(SystemTime::now() - Duration::from_secs(5))
            .ok()?;
        local::identity(&self.dir())
    }

    /// Without the cache the next read is slower, and no less right.
    fn cache(&self, folded: &Folded<S>) {
        let _ = local::save(&self.root, &self.local("state.json"), folded);
    }
}

impl<S: Fold> Writer<'_, S> {
    /// When this returns, the event is on the disk.
    pub(crate) fn append(&mut self, fact: S::Fact) -> Result<Event<S::Fact>> {
        let event = Event::new(self.folded.counter.saturating_add(1), jiff::Timestamp::now(), fact);
        self.store(&event)?;
        self.folded.apply(&event);
        self.folded.folder = self.journal.mark();
        self.journal.cache(&self.folded);
        Ok(event)
    }

    /// Puts back events that were taken out of the folder.
    pub(crate) fn restore(&mut self, events: &[Event<S::Fact>]) -> Result<()> {
        events.iter().try_for_each(|event| self.store(event))?;
        self.folded = self.journal.refold()?;
        Ok(())
    }

    fn store(&self, event: &Event<S::Fact>) -> Result<()> {
        let Journal { root, home, .. } = self.journal;
        let file = root.writable(&format!("{home}/journal"))?.join(event.file_name());
        fs::write_durably(&file, json::pretty(&event.raw).as_bytes(), &local::path(root, home))
    }
}

//! Checkpoints: a kept copy of everything uncommitted, at each prompt and after each call that could
//! write.

mod authors;
pub(crate) mod history;
pub(crate) mod listing;
mod look;
mod losses;
pub(crate) mod notice;
pub(crate) mod requests;
pub(crate) mod restore;

use std::{fs::File, time::SystemTime};

use super::{
    blobs,
    corner::{Corner, PRESENT, WORKING},
    sweep,
};
use crate::{
    base::{Error, RelPath, Result, fs, log, redact, words},
    state::config::Checkpoints,
};
pub(crate) use authors::Authorship;
use history::{Entry, History, LOG, LOOKED, State};
use look::Latest;
pub(crate) use look::Listing;
use losses::Comparison;
use requests::{Cause, Request};

const LOCK: &str = "lock";

/// The right to take a project's checkpoints. It ends with the process, however that ends.
pub(crate) struct Taker<'a> {
    corner: &'a Corner,
    limits: &'a Checkpoints,
    _lock: File,
}

impl<'a> Taker<'a> {
    /// Waits for the one before it.
    pub(crate) fn new(corner: &'a Corner, limits: &'a Checkpoints) -> Result<Self> {
        let lock = corner.open(LOCK)?;
        lock.lock().map_err(Error::io("lock", &corner.path(LOCK)))?;
        Ok(Self { corner, limits, _lock: lock })
    }

    /// Keeps what is uncommitted now, and `more`. Tells the sessions that asked of what they lost.
    pub(crate) fn take(&self, requests: &[Request], more: &[RelPath]) -> Result<Listing> {
        let corner = self.corner;
        let began = SystemTime::now();
        let looked = self.corner.open(LOOKED)?;
        let listing = Listing::of(corner);
        looked.set_modified(began).map_err(Error::io("write", &corner.path(LOOKED)))?;
        if listing.is_err() {
            log::ok("note that checkpoints fail", fs::remove(&corner.path(WORKING)));
        }
        let mut listing = listing?;
        if listing.heads.is_empty() {
            corner.open(WORKING)?;
        }
        listing.uncommitted.extend_from_slice(more);

        let last: Latest = corner.load(PRESENT).unwrap_or_default();
        let (mut now, due) = look::sort_out(corner.top(), &listing, &last);
        let bytes = due.iter().map(|it| it.bytes(self.limits)).sum();
        if bytes > 0 && blobs::is_tight(bytes, self.limits) {
            // What does not fit at all must not cost every other project its history.
            sweep::make_room(bytes.min(self.limits.total_bytes() / 4), self.limits);
        }
        let log_bytes = || corner.path(LOG).metadata().map_or(0, |it| it.len());
        let is_in_step = last.log_bytes > 0 && last.log_bytes == log_bytes();
        if due.is_empty() && is_in_step && now == last {
            return Ok(listing);
        }
        let mut store = blobs::Writer::open()?;
        for it in due {
            it.keep(&mut store, self.limits, &last.state, &mut now);
        }
        if !is_in_step || now.state != last.state {
            self.record(&mut now.state, requests, began)?;
        }
        now.log_bytes = log_bytes();
        if now != last {
            corner.save(PRESENT, &now)?;
        }
        Ok(listing)
    }

    /// Adds `now` to the history, with the author of each new version.
    fn record(&self, now: &mut State, requests: &[Request], at: SystemTime) -> Result<()> {
        let top = self.corner.top();
        let history = History::load(self.corner);
        let before = history.latest();
        let last = history.entries().last();
        let renamed = losses::renames(&before, now);
        authors::assign(top, &history, &before, &renamed, now, requests);
        if *now == before && last.is_some() {
            return Ok(());
        }
        let is_new = |(file, kept): &(&RelPath, &_)| before.files.get(*file) != Some(kept);
        let files =
            now.files.iter().filter(is_new).map(|(file, kept)| (file.clone(), kept.clone()));
        let changed = State { heads: now.heads.clone(), files: files.collect() };
        let comparison = Comparison {
            top,
            before: &before,
            now,
            since: last.map_or(at, |it| it.at),
            renamed: &renamed,
        };
        let lost = comparison.losses(requests);
        let call = requests.iter().rfind(|it| it.cause != Cause::Prompt);
        let entry = Entry {
            id: last.map_or(1, |it| it.id + 1),
            at,
            after: call
                .or(requests.last())
                .map_or_else(|| "piton restore".to_owned(), Request::label),
            gone: before.files.keys().filter(|it| !now.files.contains_key(*it)).cloned().collect(),
            session: call.map(|it| it.session.clone()),
            changed,
            lost,
        };
        history.append(&entry)?;
        log::debug(|| format!("checkpoint {}, after {}", entry.id, entry.after));
        if let Some(last) = last {
            notice::send(&comparison, &entry, last.id, requests);
        }
        Ok(())
    }
}

impl Request {
    fn label(&self) -> String {
        match &self.cause {
            Cause::Prompt => "a prompt".to_owned(),
            Cause::Edit(what) | Cause::Call(what) => words::clip(&redact::secrets(what), 100),
        }
    }
}

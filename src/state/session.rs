//! What the hooks remember of one session. It is kept in the user's folder, never in a project.
//!
//! Hooks of one session run side by side, so most of it is marker files and appended lines.

use std::{
    fs::{self as disk, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    Workspace,
    acts::{Act, Acts},
};
use crate::{
    base::{
        Digest, Error, Result,
        fs::{self, Mode},
        log, redact,
        root::{self, Root},
        words,
    },
    host::{SessionId, Verdict},
};

const ACTS: &str = "acts.jsonl";
const NOTES: &str = "notes.json";
const POST: &str = "post";
pub(crate) const KEPT_FOR: Duration = Duration::from_hours(336);
const TYPED: &str = "typed.json";

/// What a process in the background has to tell.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum News {
    ForUser(String),
    ForModel(String),
}

#[derive(Debug)]
pub(crate) struct Session {
    dir: PathBuf,
}

impl Session {
    pub(crate) fn open(id: &SessionId) -> Self {
        let all = root::state_dir();
        Self { dir: all.join("sessions").join(id.to_string()) }
    }

    pub(crate) fn id(&self) -> Option<SessionId> {
        SessionId::new(self.dir.file_name()?.to_str()?)
    }

    /// True the first time that it is asked for `key` in this session. False when that cannot be
    /// remembered, because silence is better than a loop.
    pub(crate) fn first_time(&self, key: &str) -> bool {
        self.mark("once", key)
    }

    pub(crate) fn tell_once(&self, verdict: &mut Verdict, notice: String) {
        if self.first_time(&notice) {
            verdict.tell_user(notice);
        }
    }

    /// Asks the user to approve those of `commands` that this session has not asked about.
    pub(crate) fn ask_for_approval(
        &self,
        space: &Workspace,
        mut commands: Vec<String>,
        verdict: &mut Verdict,
    ) -> Result<()> {
        commands.retain(|it| self.first_time(&name_for(&space.root, &format!("unapproved {it}"))));
        if !commands.is_empty() {
            verdict.tell_user(space.approved_commands()?.ask(&commands));
        }
        Ok(())
    }

    /// Like [`Session::first_time`], and true again after a compaction.
    pub(crate) fn first_in_context(&self, key: &str) -> bool {
        self.mark("context", key)
    }

    pub(crate) fn forget_context(&self) {
        let _ = disk::remove_dir_all(self.dir.join("context"));
    }

    fn mark(&self, folder: &str, key: &str) -> bool {
        self.create(
            &format!("{folder}/{}", Digest::of(key)),
            File::options().write(true).create_new(true),
        )
        .is_ok()
    }

    fn create(&self, name: &str, options: &disk::OpenOptions) -> io::Result<File> {
        let file = self.dir.join(name);
        match options.open(&file) {
            Err(error) if fs::is_absent(&error) => {
                self.make_folder(&file).and_then(|()| options.open(&file))
            }
            other => other,
        }
    }

    /// Commands and paths are nobody else's business.
    fn make_folder(&self, file: &Path) -> io::Result<()> {
        fs::make_private(file.parent().unwrap_or(&self.dir))
    }

    pub(crate) fn record(&self, act: &Act) {
        self.append(ACTS, &(SystemTime::now(), act));
    }

    pub(crate) fn acts(&self) -> Acts {
        Acts(self.appended(ACTS))
    }

    pub(crate) fn append(&self, name: &str, value: &impl Serialize) {
        let Ok(line) = serde_json::to_string(value) else { return };
        let file = self.create(name, File::options().append(true).create(true));
        log::ok(
            "append to the session",
            file.and_then(|mut it| it.write_all(format!("{line}\n").as_bytes())),
        );
    }

    /// Oldest first.
    pub(crate) fn appended<T: DeserializeOwned>(&self, name: &str) -> Vec<T> {
        let lines = disk::read_to_string(self.dir.join(name)).unwrap_or_default();
        lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// Why nothing can be remembered, if that is so.
    pub(crate) fn fault(&self) -> Option<Error> {
        let log = self.create(ACTS, File::options().append(true).create(true));
        log.err().map(Error::io("write to", &root::state_dir()))
    }

    fn others(&self) -> impl Iterator<Item = Self> {
        let all = self.dir.parent().and_then(|all| disk::read_dir(all).ok());
        let all = all.into_iter().flatten().flatten().map(|other| Self { dir: other.path() });
        all.filter(|other| other.dir != self.dir)
    }

    /// The other sessions that have done something since `time`.
    pub(crate) fn others_at_work(&self, time: SystemTime) -> impl Iterator<Item = Self> {
        let last_act = |other: &Self| other.dir.join(ACTS).metadata().and_then(|it| it.modified());
        self.others().filter(move |other| last_act(other).is_ok_and(|it| it >= time))
    }

    /// Whether any hook has run for this session.
    pub(crate) fn is_known(&self) -> bool {
        self.dir.exists()
    }

    /// A turn lasts until a stop lets the agent go, whatever prompts and interruptions lie between.
    pub(crate) fn begin_turn(&self) {
        self.record(&Act::Prompted);
        let _ = self.create("turn", File::options().write(true).create_new(true));
    }

    /// By the clock that files get their times from.
    pub(crate) fn turn_began(&self) -> Option<SystemTime> {
        self.dir.join("turn").metadata().and_then(|it| it.modified()).ok()
    }

    pub(crate) fn end_turn(&self) {
        self.record(&Act::Stopped);
        let _ = disk::remove_file(self.dir.join("turn"));
    }

    pub(crate) fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&disk::read(self.dir.join(name)).ok()?).ok()
    }

    pub(crate) fn save(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let file = self.dir.join(name);
        let _ = self.make_folder(&file);
        fs::write(&file, &serde_json::to_vec(value).expect("keys are text"), Mode::Plain)
    }

    pub(crate) fn text(&self, name: &str) -> Option<String> {
        disk::read_to_string(self.dir.join(name)).ok()
    }

    /// In place, which is quicker than by a new file.
    pub(crate) fn put_text(&self, name: &str, text: &str) -> io::Result<()> {
        let mut file = self.create(name, File::options().write(true).create(true))?;
        file.write_all(text.as_bytes())?;
        file.set_len(text.len() as u64)
    }

    pub(crate) fn keep_for_next_prompt(&self, notes: Vec<String>) {
        if !notes.is_empty() {
            log::ok("keep notes", self.save(NOTES, &[self.take_notes(), notes].concat()));
        }
    }

    /// Keeps the start of what the user has just typed, for a record that quotes them.
    pub(crate) fn note_typed(&self, text: &str) -> Result<()> {
        self.save(TYPED, &(SystemTime::now(), words::clip(&redact::secrets(text), 600)))
    }

    pub(crate) fn last_typed(&self) -> Option<(SystemTime, String)> {
        self.load(TYPED)
    }

    pub(crate) fn take_notes(&self) -> Vec<String> {
        self.take(NOTES).unwrap_or_default()
    }

    pub(crate) fn take<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let value = self.load(name)?;
        // Of several hooks that have read it, only one removes it.
        disk::remove_file(self.dir.join(name)).ok()?;
        Some(value)
    }

    /// Leaves news for the session's next hook.
    pub(crate) fn post(&self, news: &News) {
        let name = format!("{POST}/{}", jiff::Timestamp::now().as_nanosecond());
        log::ok(
            "leave news",
            self.save(&format!("{name}-{}", Digest::of(format!("{news:?}"))), news),
        );
    }

    /// Each piece goes to one hook, however many run at once.
    pub(crate) fn take_news(&self) -> Vec<News> {
        let names = fs::names_in(&self.dir.join(POST)).unwrap_or_default();
        let whole = names.iter().filter(|name| !name.starts_with(fs::STAGED_PREFIX));
        whole.filter_map(|name| self.take(&format!("{POST}/{name}"))).collect()
    }

    /// A session can work in several projects.
    pub(crate) fn load_for<T: DeserializeOwned>(&self, root: &Root, name: &str) -> Option<T> {
        self.load(&name_for(root, name))
    }

    pub(crate) fn has_for(&self, root: &Root, name: &str) -> bool {
        self.dir.join(name_for(root, name)).exists()
    }

    pub(crate) fn save_for(&self, root: &Root, name: &str, value: &impl Serialize) -> Result<()> {
        self.save(&name_for(root, name), value)
    }

    /// Removes what other sessions left long ago.
    pub(crate) fn sweep(&self) {
        for other in self.others().filter(|other| fs::is_older(&other.dir, KEPT_FOR)) {
            log::ok("remove an old session", disk::remove_dir_all(other.dir));
        }
    }
}

fn name_for(root: &Root, name: &str) -> String {
    Digest::of(format!("{} {name}", root.dir().display())).to_string()
}

//! After an edit: format the file, and say what is new about it.

mod lint;
mod notes;
mod rewrite;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    time::{Duration, Instant},
};

use crate::{
    base::{
        RelPath, Result, Text, fs,
        git::Git,
        log,
        process::{self, End, Finished},
        swap::Swap,
        text,
    },
    ecosystem::{
        files, listing,
        tools::{self, Found},
    },
    host::Verdict,
    snapshot::{
        baseline::Baseline,
        store::{self, Before},
        tree::MOST_BYTES,
        version::Version,
    },
    state::{Workspace, session::Session},
};

/// Hosts give the hook after a tool 60 s.
const MOST_SECONDS: u64 = 50;
const MOST_TIMEOUTS: u8 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum When {
    /// More edits may follow, so fixes wait.
    AfterEdit,
    AtStop,
    /// At a stop, after more files changed than anyone would read notes on.
    AfterSweep,
}

/// Looks after the files of one hook call, within one time budget.
pub(crate) struct Tidier<'a> {
    space: &'a Workspace,
    session: &'a Session,
    deadline: Instant,
    pub report: Report,
    unapproved: Vec<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Report {
    /// What the agent should mend.
    pub findings: Vec<String>,
    /// What it should know.
    pub notes: Vec<String>,
    pub rewritten: Vec<RelPath>,
}

/// The names of the tools that some of `files` would get.
pub(crate) fn tools_in(root: &Path, all: &[RelPath]) -> Vec<&'static str> {
    // One file stands for all of its language in its top folder.
    let mut samples = BTreeMap::new();
    for file in all {
        let language = files::language_of(file).map(|it| it.profile().name);
        samples.insert((file.folders().next(), language), file);
    }
    let found = samples.values().flat_map(|file| tools::for_file(root, file));
    found.map(|it| it.tool.name).collect::<BTreeSet<_>>().into_iter().collect()
}

fn text_of(before: &Before) -> Option<String> {
    match before {
        Before::Known(content) => Text::decode("", &content.bytes).ok().map(|text| text.content),
        Before::Absent => Some(String::new()),
        Before::Unknown => None,
    }
}

impl<'a> Tidier<'a> {
    pub(crate) fn new(space: &'a Workspace, session: &'a Session) -> Self {
        let deadline =
            Instant::now() + Duration::from_secs(space.config.edits.seconds.min(MOST_SECONDS));
        Self { space, session, deadline, report: Report::default(), unapproved: Vec::new() }
    }

    /// `before` is what the file held before this edit, if that is known.
    pub(crate) fn tidy(
        &mut self,
        file: &RelPath,
        before: Option<&Before>,
        when: When,
    ) -> Result<()> {
        let Some(saved) = self.read(file) else { return Ok(()) };
        let Some(origin) = self.origin(file, before, when) else { return Ok(()) };
        let tools = self.tools_for(file);
        let content = self.rewritten(&tools, &saved, &origin, when);
        // After a later edit, what the tools say of this text is stale. That edit gets its own turn.
        if self.put(file, &saved, &content)? == Swap::Done && self.space.config.edits.lint {
            for tool in &tools {
                let findings = self.lint(tool, file, &content, &origin);
                self.report.findings.extend(findings);
            }
        }
        if when != When::AfterSweep {
            let notes = self.notes(file, &content, &origin);
            self.report.notes.extend(notes);
        }
        Ok(())
    }

    /// Does now what the next stop would, so that the stop finds nothing to rewrite. `before` is
    /// what the file held when the work began.
    pub(crate) fn settle(&mut self, file: &RelPath, before: &Before) -> Result<()> {
        let Some(saved) = self.read(file) else { return Ok(()) };
        let is_watched = Baseline::recorded(self.session, &self.space.root).is_some();
        let origin =
            if is_watched { self.origin(file, None, When::AtStop) } else { text_of(before) };
        let Some(origin) = origin else { return Ok(()) };
        let tools = self.tools_for(file);
        let content = self.rewritten(&tools, &saved, &origin, When::AtStop);
        self.put(file, &saved, &content).map(drop)
    }

    /// `None` for a file that is to be left alone.
    fn read(&self, file: &RelPath) -> Option<String> {
        let place = file.under(self.space.root.dir());
        let is_fit = files::language_of(file).is_some()
            && listing::is_own(self.space.root.dir(), file)
            && place.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= MOST_BYTES);
        if !is_fit {
            return None;
        }
        let saved = fs::read_verbatim(&place).ok().flatten()?;
        // Languages differ on whether a CR alone ends a line.
        (!files::is_generated(&saved) && text::line_end(&saved) != "\r").then_some(saved)
    }

    /// The file's text before this session touched it: empty if it is new, and `None` if it is
    /// ignored or cannot be known.
    fn origin(&self, file: &RelPath, before: Option<&Before>, when: When) -> Option<String> {
        let root = &self.space.root;
        let name = format!("origin {file}");
        if let Some(kept) = self.session.load_for::<Option<Version>>(root, &name) {
            return text_of(&store::get(root, file, Some(&kept?)));
        }
        // A stop has its files from git.
        let is_ignored =
            when == When::AfterEdit && Git::within(root.dir()).is_some_and(|git| git.ignores(file));
        let origin = match before {
            _ if is_ignored => None,
            Some(before) => text_of(before),
            None => text_of(&Baseline::of(self.session, root).original(root, file)),
        };
        let kept = origin.as_ref().map(|text| store::put(root, text.as_bytes())).transpose();
        let noted = kept.and_then(|kept| self.session.save_for(root, &name, &kept));
        log::ok("keep a file's origin", noted);
        origin
    }

    /// The tools for `file` that are switched on and approved.
    fn tools_for(&mut self, file: &RelPath) -> Vec<Found> {
        let on = &self.space.config.edits;
        let mut found = tools::for_file(self.space.root.dir(), file);
        found.retain(|it| {
            let is_on = on.format && it.format.is_some() || on.lint && it.tool.lint.is_some();
            is_on && self.may_run(it)
        });
        found
    }

    fn may_run(&mut self, found: &Found) -> bool {
        let Some(name) = &found.approval_name else { return true };
        let is_approved = self.space.approved_commands().is_ok_and(|it| it.allows(name));
        if !is_approved {
            self.unapproved.push(name.clone());
        }
        is_approved
    }

    /// `None` when the time is up. A tool that keeps running out of time is left out from then on.
    fn run(&self, found: &Found, arguments: &str, input: &str) -> Option<(String, Finished)> {
        let name = format!("timeouts of {}", found.tool.name);
        let timeouts: u8 = self.session.load_for(&self.space.root, &name).unwrap_or(0);
        if timeouts >= MOST_TIMEOUTS {
            return None;
        }
        let left = self.deadline.checked_duration_since(Instant::now())?;
        let (output, run) =
            log::ok("run a tool", process::filter(found.command(arguments), input, left))?;
        if run.end == End::TimedOut {
            log::ok(
                "count a timeout",
                self.session.save_for(&self.space.root, &name, &(timeouts + 1)),
            );
        }
        matches!(run.end, End::Exited(_)).then_some((output, run))
    }

    /// Asks the user, once, about the tools that were left out.
    pub(crate) fn finish(self, verdict: &mut Verdict) -> Result<Report> {
        self.session.ask_for_approval(self.space, self.unapproved, verdict)?;
        Ok(self.report)
    }
}

//! After an edit: format the file, and say what is new about it.

mod findings;
mod notes;

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use crate::{
    base::{
        RelPath, Result, Text, fs,
        git::Git,
        log,
        process::{self, End, Finished},
        redact,
        swap::{self, Swap},
        text, words,
    },
    ecosystem::{
        files, listing,
        tools::{self, Found, Remark, Subject},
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

const MOST_FINDINGS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum When {
    /// More edits may follow, so fixes wait.
    AfterEdit,
    AtStop,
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
pub(crate) fn tools_in(root: &std::path::Path, all: &[RelPath]) -> Vec<&'static str> {
    let samples: BTreeMap<_, _> = all
        .iter()
        .map(|file| {
            (
                (
                    file.split('/').next().filter(|it| *it != &**file),
                    files::language_of(file).map(|it| it.profile().name),
                ),
                file,
            )
        })
        .collect();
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
        let deadline = Instant::now() + Duration::from_secs(space.config.edits.seconds.min(50));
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
        let Some(origin) = self.origin(file, before) else { return Ok(()) };
        let (found, content) = self.rewrite(file, &saved, &origin, when)?;
        for tool in found.iter().filter(|_| self.space.config.edits.lint) {
            self.lint(tool, file, &content, &origin);
        }
        let notes = self.notes(file, &content, &origin);
        self.report.notes.extend(notes);
        Ok(())
    }

    /// Does now what the next stop would, so that the stop finds nothing to rewrite. `before` is
    /// what the file held when the work began.
    pub(crate) fn settle(&mut self, file: &RelPath, before: &Before) -> Result<()> {
        let Some(saved) = self.read(file) else { return Ok(()) };
        let is_watched = Baseline::recorded(self.session, &self.space.root).is_some();
        let origin = if is_watched { self.origin(file, None) } else { text_of(before) };
        origin.map_or(Ok(()), |origin| self.rewrite(file, &saved, &origin, When::AtStop).map(drop))
    }

    /// `None` for a file that is to be left alone.
    fn read(&self, file: &RelPath) -> Option<String> {
        let place = file.under(self.space.root.dir());
        let is_fit = files::language_of(file).is_some()
            && listing::is_own(self.space.root.dir(), file)
            && place.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= MOST_BYTES);
        let saved = is_fit.then(|| fs::read_verbatim(&place).ok())???;
        // Languages differ on whether a CR alone ends a line.
        (!files::is_generated(&saved) && text::line_end(&saved) != "\r").then_some(saved)
    }

    /// Fixes and formats the file, and returns its tools and its text.
    fn rewrite(
        &mut self,
        file: &RelPath,
        saved: &str,
        origin: &str,
        when: When,
    ) -> Result<(Vec<Found>, String)> {
        let (root, on) = (self.space.root.dir(), &self.space.config.edits);
        let mut found = tools::for_file(root, file);
        found.retain(|it| {
            (on.format && it.format.is_some() || on.lint && it.tool.lint.is_some())
                && self.may_run(it)
        });

        let written = Text::new("", saved).content;
        let mut content = written.clone();
        for tool in found.iter().filter(|_| on.fix && when == When::AtStop) {
            let fix = |text: &str| {
                (tool.tool.lint?.fixed)(self.run(tool, tool.tool.fix?, text)?.0)
                    .filter(|it| !it.is_empty())
            };
            let fixed =
                fix(&content).filter(|it| *it != content && findings::keeps_code(&content, it));
            // Whatever the file had before is not this session's to rewrite.
            content =
                fixed.filter(|_| fix(origin).is_none_or(|it| it == origin)).unwrap_or(content);
        }
        if let Some(tool) = found.iter().find(|it| on.format && it.format.is_some()) {
            let format = |text: &str| {
                let (output, _) = self
                    .run(tool, tool.format?, text)
                    .filter(|(_, run)| run.end == End::Exited(0))?;
                Some(Text::new("", &output).content)
            };
            let formatted =
                format(&content).filter(|it| *it != content && findings::keeps_names(&content, it));
            let was_formatted =
                || origin.trim().is_empty() || format(origin).is_some_and(|it| it == origin);
            content = formatted.filter(|_| was_formatted()).unwrap_or(content);
        }
        if content != written {
            match swap::text(&file.under(root), Some(saved), &text::saved_like(saved, &content))? {
                Swap::Done => self.report.rewritten.push(file.clone()),
                // The later edit gets its own turn, and what the tools say of this text is stale.
                Swap::Overtaken => found.clear(),
            }
        }
        Ok((found, content))
    }

    /// The file's text before this session touched it: empty if it is new, and `None` if it is
    /// ignored or cannot be known.
    fn origin(&self, file: &RelPath, before: Option<&Before>) -> Option<String> {
        let (root, name) = (&self.space.root, format!("origin {file}"));
        if let Some(kept) = self.session.load_for::<Option<Version>>(root, &name) {
            return text_of(&store::get(root, file, Some(&kept?)));
        }
        let origin = match before {
            _ if Git::within(root.dir()).is_some_and(|git| git.ignores(file)) => None,
            Some(before) => text_of(before),
            None => text_of(&Baseline::of(self.session, root).original(root, file)),
        };
        let kept = origin.as_ref().map(|text| store::put(root, text.as_bytes())).transpose();
        log::ok(
            "keep a file's origin",
            kept.and_then(|kept| self.session.save_for(root, &name, &kept)),
        );
        origin
    }

    fn may_run(&mut self, found: &Found) -> bool {
        let unapproved = found
            .approval_name
            .as_ref()
            .filter(|name| !self.space.approved_commands().is_ok_and(|it| it.allows(name)));
        self.unapproved.extend(unapproved.cloned());
        unapproved.is_none()
    }

    /// `None` when the time is up. A tool that runs out of time twice is left out from then on.
    fn run(&self, found: &Found, arguments: &str, input: &str) -> Option<(String, Finished)> {
        let name = format!("timeouts of {}", found.tool.name);
        let timeouts: u8 = self.session.load_for(&self.space.root, &name).unwrap_or(0);
        let left = self.deadline.checked_duration_since(Instant::now()).filter(|_| timeouts < 2)?;
        let (output, run) =
            log::ok("run a tool", process::filter(found.command(arguments), input, left))?;
        if run.end == End::TimedOut {
            let _ = self.session.save_for(&self.space.root, &name, &(timeouts + 1));
        }
        matches!(run.end, End::Exited(_)).then_some((output, run))
    }

    fn lint(&mut self, found: &Found, file: &RelPath, content: &str, origin: &str) {
        let Some(linter) = found.tool.lint else { return };
        let path = file.under(self.space.root.dir());
        let lint = |text: &str| {
            let (output, run) = self.run(found, linter.arguments, text)?;
            let output = format!("{}\n{}", process::without_colours(&output), run.output);
            Some(Vec::from_iter(BTreeSet::from_iter((linter.read)(
                &output,
                &path.to_string_lossy(),
            ))))
        };
        let Some(now) = lint(content).filter(|it| !it.is_empty()) else { return };
        let then = (linter.subject == Subject::Input && !origin.is_empty())
            .then(|| lint(origin))
            .flatten();
        let is_untold = |Remark { line, message }: &Remark| {
            let text = content.lines().nth(line.wrapping_sub(1)).unwrap_or_default();
            self.session.first_time(&format!("{} {message} {}", path.display(), text.trim()))
        };
        let new = findings::new_among(now, then, content, origin).into_iter().filter(is_untold);
        let show = |Remark { line, message }| {
            format!("{file}:{line}: {}", words::clip(&redact::secrets(&message), 200))
        };
        let shown: Vec<_> = new.take(MOST_FINDINGS).map(show).collect();
        if !shown.is_empty() {
            self.report.findings.push(format!(
                "Piton: new findings of {}:\n{}",
                found.tool.name,
                shown.join("\n")
            ));
        }
    }

    /// Asks the user, once, about the tools that were left out.
    pub(crate) fn finish(self, verdict: &mut Verdict) -> Result<Report> {
        self.session.ask_for_approval(self.space, self.unapproved, verdict)?;
        Ok(self.report)
    }
}

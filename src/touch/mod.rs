//! After an edit: format the file, and say what is new about it.

mod findings;
mod notes;
mod tools;

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use findings::Finding;
use tools::{Found, Subject};

use crate::{
    base::{
        RelPath, Result, Text, fs,
        git::Git,
        language::{self, Language},
        process::{self, End, Finished},
        redact, text, words, worktree,
    },
    host::Verdict,
    state::{Workspace, baseline::Baseline, copies::Before, session::Session, tree::MOST_BYTES},
};

const MOST_FINDINGS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum When {
    /// More edits may follow, so fixes wait.
    AfterEdit,
    AtStop,
}

/// Looks after the files of one hook call, within one time budget.
pub struct Tidier<'a> {
    space: &'a Workspace,
    session: &'a Session,
    deadline: Instant,
    pub report: Report,
    untrusted: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Report {
    /// What the agent should mend.
    pub findings: Vec<String>,
    /// What it should know.
    pub notes: Vec<String>,
    pub rewritten: Vec<RelPath>,
}

/// The names of the tools that some of `files` would get.
pub fn tools_in(root: &std::path::Path, files: &[RelPath]) -> Vec<&'static str> {
    let samples: BTreeMap<_, _> = files
        .iter()
        .map(|file| {
            ((file.split('/').next().filter(|it| *it != &**file), Language::of(file)), file)
        })
        .collect();
    let found = samples.values().flat_map(|file| tools::for_file(root, file));
    found.map(|it| it.tool.name).collect::<BTreeSet<_>>().into_iter().collect()
}

impl<'a> Tidier<'a> {
    pub fn new(space: &'a Workspace, session: &'a Session) -> Self {
        let deadline = Instant::now() + Duration::from_secs(space.config.edits.seconds.min(50));
        Self { space, session, deadline, report: Report::default(), untrusted: Vec::new() }
    }

    /// `before` is what the file held before this edit, if the host told.
    pub fn tidy(&mut self, file: &RelPath, before: Option<&str>, when: When) -> Result<()> {
        let (root, on) = (self.space.root.dir(), &self.space.config.edits);
        let place = file.under(root);
        let is_fit = Language::of(file).is_some()
            && worktree::is_own(root, file)
            && place.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= MOST_BYTES);
        let Some(saved) = is_fit.then(|| fs::read_verbatim(&place).ok()).flatten().flatten() else {
            return Ok(());
        };
        let Some(origin) = self.origin(file, before)?.filter(|_| !language::is_generated(&saved))
        else {
            return Ok(());
        };
        let mut found = tools::for_file(root, file);
        found.retain(|it| {
            (on.format && it.tool.format.is_some() || on.lint && it.tool.lint.is_some())
                && self.may_run(it)
        });

        let written = Text::new("", &saved).content;
        let mut content = written.clone();
        for tool in found.iter().filter(|_| on.fix && when == When::AtStop) {
            let fix = |text: &str| {
                tool.tool
                    .lint?
                    .1
                    .fixed(self.run(tool, tool.tool.fix?, text)?.0)
                    .filter(|it| !it.is_empty())
            };
            let fixed =
                fix(&content).filter(|it| *it != content && findings::keeps_code(&content, it));
            // Whatever the file had before is not this session's to rewrite.
            content =
                fixed.filter(|_| fix(&origin).is_none_or(|it| it == origin)).unwrap_or(content);
        }
        if let Some(tool) = found.iter().find(|it| on.format && it.tool.format.is_some()) {
            let format = |text: &str| {
                let (output, _) = self
                    .run(tool, tool.tool.format?, text)
                    .filter(|(_, run)| run.end == End::Exited(0))?;
                Some(Text::new("", &output).content)
            };
            let formatted =
                format(&content).filter(|it| *it != content && findings::keeps_names(&content, it));
            let was_formatted =
                || origin.trim().is_empty() || format(&origin).is_some_and(|it| it == origin);
            content = formatted.filter(|_| was_formatted()).unwrap_or(content);
        }
        if content != written && fs::read_verbatim(&place)?.as_ref() == Some(&saved) {
            let mark = if saved.starts_with('\u{feff}') { "\u{feff}" } else { "" };
            fs::rewrite(
                &place,
                format!("{mark}{}", text::with_line_ends_of(&saved, &content)).as_bytes(),
            )?;
            self.report.rewritten.push(file.clone());
        }
        for tool in found.iter().filter(|_| on.lint) {
            self.lint(tool, file, &content, &origin);
        }
        let notes = self.notes(file, &content, &origin);
        self.report.notes.extend(notes);
        Ok(())
    }

    /// The file's text before this session touched it: empty if it is new, and `None` if it is
    /// ignored or cannot be known.
    fn origin(&self, file: &RelPath, before: Option<&str>) -> Result<Option<String>> {
        let (root, name) = (&self.space.root, format!("origin {file}"));
        if let Some(origin) = self.session.load_for(root, &name) {
            return Ok(origin);
        }
        let baseline = Baseline::of(self.session, root)?;
        let origin = match before {
            _ if Git::within(root.dir()).is_some_and(|git| git.ignores(file)) => None,
            Some(text) => Some(text.to_owned()),
            None => match baseline.content(root, file) {
                Before::Bytes(bytes) => String::from_utf8(bytes).ok(),
                Before::Absent => Some(String::new()),
                Before::Unknown => None,
            },
        };
        let origin = origin.map(|text| Text::new("", &text).content);
        self.session.save_for(root, &name, &origin)?;
        Ok(origin)
    }

    fn may_run(&mut self, found: &Found) -> bool {
        let untrusted =
            found.trust.as_ref().filter(|name| !self.space.trust().is_ok_and(|it| it.allows(name)));
        self.untrusted.extend(untrusted.cloned());
        untrusted.is_none()
    }

    /// `None` when the time is up. A tool that runs out of time twice is left out from then on.
    fn run(&self, found: &Found, arguments: &str, input: &str) -> Option<(String, Finished)> {
        let name = format!("timeouts of {}", found.tool.name);
        let timeouts: u8 = self.session.load_for(&self.space.root, &name).unwrap_or(0);
        let left = self.deadline.checked_duration_since(Instant::now()).filter(|_| timeouts < 2)?;
        let (output, run) = process::filter(found.command(arguments), input, left).ok()?;
        if run.end == End::TimedOut {
            let _ = self.session.save_for(&self.space.root, &name, &(timeouts + 1));
        }
        matches!(run.end, End::Exited(_)).then_some((output, run))
    }

    fn lint(&mut self, found: &Found, file: &RelPath, content: &str, origin: &str) {
        let Some((arguments, format, subject)) = found.tool.lint else { return };
        let path = file.under(self.space.root.dir());
        let lint = |text: &str| {
            let (output, run) = self.run(found, arguments, text)?;
            Some(format.read(
                &format!("{}\n{}", process::without_colours(&output), run.output),
                &path.to_string_lossy(),
            ))
        };
        let Some(now) = lint(content).filter(|it| !it.is_empty()) else { return };
        let then =
            (subject == Subject::Input && !origin.is_empty()).then(|| lint(origin)).flatten();
        let is_untold = |Finding { line, message }: &Finding| {
            let text = content.lines().nth(line.wrapping_sub(1)).unwrap_or_default();
            self.session.first_time(&format!("{} {message} {}", path.display(), text.trim()))
        };
        let new = findings::new_among(now, then, content, origin).into_iter().filter(is_untold);
        let show = |Finding { line, message }| {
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

    /// Asks the person, once, about the tools that were left out.
    pub fn finish(self, verdict: &mut Verdict) -> Result<Report> {
        self.session.ask_for_trust(self.space, self.untrusted, verdict)?;
        Ok(self.report)
    }
}

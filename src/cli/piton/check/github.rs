//! A check in a GitHub job: annotations, the text in the log, and the Markdown in the summary.

use std::{cell::RefCell, env, fs::File, io::Write, path::Path, time::Duration};

use super::{markdown, text};
use crate::{
    base::{
        Error,
        git::Git,
        github::{Level, SUMMARY, annotation, inert},
        words,
    },
    checks::{
        findings::{Finding, Kind},
        request::Checked,
    },
    cli::{
        output::{say, warn},
        piton::workspace::root,
    },
};

pub(super) fn show(checked: &Checked) {
    say(inert(&text::of(checked)));
    let folder = project_folder();
    for finding in checked.findings.in_order() {
        say(annotate(finding, &folder));
    }
    let titled =
        |level, title: &str, text: &str| annotation(level, &[("title", title.into())], text);
    for line in checked.suites.iter().filter(|it| !it.passes() && it.cause.is_none()) {
        say(titled(Level::Error, "Not green", &line.summary));
    }
    let is_the_fault = !checked.passes() && checked.faults().count() == 0;
    for why in &checked.findings.unchecked {
        say(titled(if is_the_fault { Level::Error } else { Level::Warning }, "Not checked", why));
    }
    if let Some(file) = env::var_os(SUMMARY).filter(|it| !it.is_empty()) {
        let summary = File::options().create(true).append(true).open(&file);
        if let Err(cause) = summary.and_then(|mut it| writeln!(it, "{}", markdown::of(checked))) {
            warn(Error::io("write the summary to", Path::new(&file))(cause));
        }
    }
}

fn annotate(finding: &Finding, folder: &str) -> String {
    let level = match finding.kind {
        _ if finding.is_note => Level::Notice,
        Kind::NotHeld => Level::Warning,
        _ => Level::Error,
    };
    let mut properties = Vec::new();
    properties.extend(finding.file.as_ref().map(|file| ("file", format!("{folder}{file}"))));
    properties.extend(finding.line.map(|line| ("line", line.to_string())));
    properties.push(("title", finding.label()));
    annotation(level, &properties, &finding.text)
}

/// An annotation names its file from the top of the repository.
fn project_folder() -> String {
    let git = root().ok().and_then(|root| Git::within(root.dir()));
    let prefix = git.and_then(|git| git.run(&["rev-parse", "--show-prefix"]).ok());
    prefix.unwrap_or_default().trim_end_matches('\n').to_owned()
}

/// Names each step once, and passes on nothing that a test prints.
pub(super) fn progress() -> impl Fn(&str, Duration, &str) {
    let shown = RefCell::new(String::new());
    move |label, _, _| {
        if shown.replace(label.to_owned()) != label {
            say(inert(&words::clip(label, 160)));
        }
    }
}

/// Annotates `error`, and returns what is left to say of it.
pub(super) fn announced(error: &Error) -> Error {
    say(annotation(Level::Error, &[("title", "Not checked".into())], &error.to_string()));
    Error { kind: error.kind, ..Error::unusable("the check could not be made") }
}

//! The floor as a command.

use std::time::Duration;

use serde::Serialize;

use super::{
    demands::Demands,
    discover::{self, Runner, Suite},
    runs::{Runs, summary},
};
use crate::{
    base::{
        Error, RelPath, Result, language, test_files,
        test_output::{Counts, Outcome},
        worktree,
    },
    state::{
        Workspace, baseline::Baseline, caller::Caller, results::Standing, session::Session,
        tree::Tree,
    },
};

#[derive(Debug, Serialize)]
pub struct Checked {
    pub standing: Standing,
    pub suites: Vec<Line>,
    /// Tests that were deleted, skipped or weakened.
    pub weakened: Vec<String>,
    /// Changed files that need a test.
    pub untested: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Line {
    pub command: String,
    pub outcome: Outcome,
    pub tests: Option<Counts>,
    pub summary: String,
    pub tail: String,
}

/// The suites of every package.
pub fn all_suites(space: &Workspace) -> Result<Vec<Suite>> {
    const MANIFESTS: [&str; 6] =
        ["package.json", "Cargo.toml", "go.mod", "pyproject.toml", "setup.py", "pytest.ini"];
    let root = space.root.dir();
    let mut files = worktree::own(root)?;
    let is_sample = |file: &RelPath| {
        test_files::is_test(file) || file.contains("fixtures/") || file.contains("examples/")
    };
    files.retain(|file| {
        !file.contains('/')
            || !is_sample(file)
                && (MANIFESTS.contains(&file.name()) || language::is_behaviour(file))
    });
    files.push(RelPath::known("."));
    Ok(discover::suites(space, &files))
}

/// Runs the suites of what has changed, or all of them if nothing has. It has no time budget but a
/// gate's.
pub fn run(space: &Workspace, progress: &dyn Fn(&str, Duration, &str)) -> Result<Checked> {
    let root = &space.root;
    let now = Tree::take(root).ok_or_else(|| {
        Error::unusable(format!("cannot tell which files {} has", root.dir().display()))
            .help("run this in a project, after `git init`")
    })?;
    let session = space.caller.session().map(Session::open);
    let baseline = session
        .and_then(|session| Baseline::recorded(&session, root))
        .unwrap_or_else(|| Baseline::at(now.head.clone()));
    let changed = baseline.tree.differences(&now, root);
    let own = Some(discover::suites(space, &changed))
        .filter(|own| own.iter().any(|it| it.runner != Runner::Quality));
    let suites = own.map_or_else(|| all_suites(space), Ok)?;
    if suites.is_empty() {
        return Err(
            Error::refused("found no test command").help("piton config stop.test \"<command>\"")
        );
    }
    let trust = space.trust()?;
    // A person who types this is running their project's tests, as they could by hand.
    let untrusted: Vec<_> = suites
        .iter()
        .map(Suite::line)
        .filter(|it| space.caller != Caller::Person && !trust.allows(it))
        .collect();
    if !untrusted.is_empty() {
        return Err(Error::refused("the person has not trusted this project's checks").help(
            format!("run them in your own shell, or tell the person: {}", trust.ask(&untrusted)),
        ));
    }
    let budget = Duration::from_secs(space.config.plans.gate_timeout);
    let (mut runs, mut lines) = (Runs::new(space, now, budget, jiff::Timestamp::now()), Vec::new());
    for (suite, command) in suites.iter().map(|suite| (suite, suite.line())) {
        let run = runs.live(suite, &command, &|took, last| progress(&command, took, last))?;
        lines.push(match run {
            Some(run) => Line {
                outcome: run.outcome,
                tests: run.tests,
                summary: summary(&command, &run),
                tail: run.tail,
                command,
            },
            None => Line {
                outcome: Outcome::TimedOut,
                tests: None,
                summary: format!("`{command}` had no time left"),
                tail: String::new(),
                command,
            },
        });
    }
    let Demands { weakened, untested } = Demands::of(space, &baseline, &changed);
    let untested: Vec<_> = untested.into_iter().map(|fault| fault.headline).collect();
    let outcomes: Vec<_> = lines.iter().map(|line| line.outcome).collect();
    let standing = Standing::judge(&outcomes, weakened.len() + untested.len());
    standing.save(root, &runs.tree);
    Ok(Checked { standing, suites: lines, weakened, untested })
}

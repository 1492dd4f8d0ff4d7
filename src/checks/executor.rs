//! Every command that comes from a project starts here.

use std::{
    collections::BTreeMap,
    fs::File,
    io::Write,
    path::Path,
    time::{Duration, SystemTime},
};

use super::{results::Results, run::Run};
use crate::{
    base::{
        Error, Result, fs, log,
        process::{self, Finished, Progress},
        root::Root,
        scratch::Scratch,
    },
    ecosystem::{
        confinement::Confinement,
        launch::{Launch, Site},
        report::{Evidence, Files},
    },
    mask::Masker,
    snapshot::{copy::Copy, disk, routes::Routes},
    state::approved::Approved,
};

#[derive(Clone, Copy)]
pub(crate) enum Place<'a> {
    Live(&'a Root),
    Copy(&'a Copy<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Manner {
    /// To the end, and with the runners' reports.
    Thorough,
    /// To the first failure.
    Hasty,
}

pub(crate) struct Job<'a> {
    pub command: &'a Approved,
    pub place: Place<'a>,
    pub timeout: Duration,
    /// Open for appending. Without one, the output is not kept.
    pub log: Option<&'a File>,
    pub progress: Progress<'a>,
}

/// How long a run in `copy` may take that `took` so long live. A test that hangs only there must not
/// keep the user waiting.
pub(crate) fn allowance(copy: &Copy, took: Duration) -> Duration {
    if copy.is_cold { Duration::MAX } else { took * 5 + Duration::from_secs(45) }
}

impl<'a> Job<'a> {
    pub(crate) fn quiet(command: &'a Approved, place: Place<'a>, timeout: Duration) -> Self {
        Self { command, place, timeout, log: None, progress: &|_, _| {} }
    }

    /// Runs it as a check. A live result is kept for reuse.
    pub(crate) fn run(&self) -> Result<Run> {
        self.run_unless(&|| false)
    }

    /// The same, and kills it as soon as it `must_end`.
    pub(crate) fn run_unless(&self, must_end: &dyn Fn() -> bool) -> Result<Run> {
        self.check(&self.launch()?, Manner::Thorough, must_end)
    }

    /// Runs it as a check of altered code, and kills it as soon as it `must_end`.
    pub(crate) fn run_confined(
        &self,
        confinement: &Confinement,
        manner: Manner,
        must_end: &dyn Fn() -> bool,
    ) -> Result<Run> {
        let mut launch = self.launch()?;
        confinement.apply(&mut launch).map_err(Error::io("fill", confinement.home))?;
        self.check(&launch, manner, must_end)
    }

    fn check(&self, launch: &Launch, manner: Manner, must_end: &dyn Fn() -> bool) -> Result<Run> {
        let scratch = Scratch::new("piton-run-")?;
        let masker = self.masker();
        let first = match manner {
            Manner::Thorough => launch.reporting_to(scratch.dir()),
            Manner::Hasty => launch.hurried(),
        };
        let began = SystemTime::now() - fs::TICK;
        let mut finished = self.start(&first, &scratch, &masker, must_end)?;
        if finished.end != process::End::Exited(0) && Launch::is_refusal(&finished.output) {
            finished = self.start(launch, &scratch, &masker, must_end)?;
        }
        // A runner names the report that it wrote, and that is about to go.
        let ours = scratch.dir().file_name().unwrap_or_default().to_string_lossy();
        finished.output =
            finished.output.split_inclusive('\n').filter(|line| !line.contains(&*ours)).collect();
        let files = Some(Files { reports: scratch.dir(), root: launch.root, began });
        let evidence = Evidence { output: &finished.output, steps: &launch.steps, files };
        let run = match self.place {
            Place::Live(root) => {
                let run = Run::of(&finished, &evidence, &disk::top_of(root)).masked(&masker);
                Results::record(root, self.command.line(), &run);
                run
            }
            Place::Copy(copy) => Run::of(&finished, &evidence, copy.routes.top()).masked(&masker),
        };
        log::debug(|| {
            let summary = run.summary(self.command.line());
            let failed: Vec<_> = run.tests.failures.keys().take(5).collect();
            let place = launch.root.display();
            format!("{summary} in {place}, reach {:?}, failed {failed:?}", run.tests.reach)
        });
        Ok(run)
    }

    /// Runs it for its effect or its output.
    pub(crate) fn run_plain(&self) -> Result<Finished> {
        self.start(&self.launch()?, &Scratch::new("piton-run-")?, &self.masker(), &|| false)
    }

    fn masker(&self) -> Masker {
        Masker::of(match self.place {
            Place::Live(root) => root,
            Place::Copy(copy) => copy.root,
        })
    }

    fn launch(&self) -> Result<Launch<'a>> {
        let line = self.command.line();
        let (dir, routes): (&Path, _) = match self.place {
            Place::Live(root) => (root.dir(), Routes::into_worktree(root)),
            Place::Copy(copy) => (&copy.dir, Some(copy.routes.clone())),
        };
        let Some(routes) = routes else {
            return Ok(Launch::new(line, dir, Site::Live, BTreeMap::new()));
        };
        Ok(Launch::new(
            &routes.command(line)?,
            dir,
            Site::Copy(routes.borrowed()),
            routes.variables(),
        ))
    }

    fn start(
        &self,
        launch: &Launch,
        scratch: &Scratch,
        masker: &Masker,
        must_end: &dyn Fn() -> bool,
    ) -> Result<Finished> {
        let run = || {
            let own = || {
                File::options()
                    .create(true)
                    .read(true)
                    .append(true)
                    .open(scratch.dir().join("output"))
            };
            let log = self.log.map_or_else(own, File::try_clone)?;
            if log.metadata()?.len() > 0 {
                process::writer(&log)?.set_len(0)?;
            }
            let mut finished =
                process::run_unless(launch.command(), &log, self.timeout, self.progress, must_end)?;
            if !masker.mask_in_place(&mut finished.output).is_empty() {
                process::writer(&log)?.set_len(0)?;
                (&log).write_all(finished.output.as_bytes())?;
            }
            Ok(finished)
        };
        run().map_err(Error::io("run sh in", launch.root))
    }
}

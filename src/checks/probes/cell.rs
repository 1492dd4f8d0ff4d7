//! Where altered code runs: a copy without secrets, with a home and a temporary folder of its own.

use std::{
    collections::BTreeMap,
    env, fs as disk,
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use super::{
    linters, secrets,
    weave::{self, Texts},
};
use crate::{
    base::{
        Error, Result,
        fs::{self, Mode},
        process,
        root::Root,
        scratch::{self, Scratch},
    },
    checks::{
        executor::{Job, Manner, Place},
        run::Run,
    },
    ecosystem::{confinement::Confinement, files, steps},
    snapshot::{
        copy::Copy,
        version::{Content, Form},
    },
    state::approved::Approved,
};

pub(super) struct Cell<'a> {
    copy: Copy<'a>,
    scratch: Scratch,
    deadline: Instant,
    /// The secret variables.
    withheld: Vec<String>,
    commands: Vec<&'a Approved>,
    texts: Texts,
}

/// One run.
pub(super) struct Order<'a> {
    pub command: &'a Approved,
    pub manner: Manner,
    /// Runs that overlap have different ones.
    pub lane: usize,
    /// The number of the probe that is switched on, or 0.
    pub on: usize,
    pub board: Board,
    pub patience: Patience,
}

/// The folder from which a run's switches learn which probe is on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Board {
    /// A variable names it.
    Own,
    /// Processes that have lost their variables read it too. Only one run at a time can have it.
    Common,
}

/// When a run is taken to hang.
#[derive(Clone, Copy)]
pub(super) enum Patience {
    Endless,
    FromStart(Duration),
    FromReaching(usize, Duration),
}

pub(super) struct Trial {
    pub run: Run,
    pub output: String,
    pub reached: BTreeMap<usize, Visit>,
}

#[derive(Clone, Copy)]
pub(super) struct Visit {
    /// How long the run went on from then.
    pub rest: Duration,
    /// Where it was noted.
    pub board: Board,
}

impl<'a> Cell<'a> {
    pub(super) fn new(
        root: &'a Root,
        commands: Vec<&'a Approved>,
        deadline: Instant,
    ) -> Result<Self> {
        let copy = Copy::of(root)?;
        let scratch = Scratch::new("piton-")?;
        let withheld = secrets::variables(root);
        let cell = Self { copy, scratch, deadline, withheld, commands, texts: Texts::new() };
        if cell.board_name().contains(['\'', '"', '\\', '\n']) {
            return Err(Error::refused("the temporary folder has a quote in its name"));
        }
        cell.prepare().map(|()| cell)
    }

    /// Takes back all that was written, by us or by a run.
    pub(super) fn reset(&mut self) -> Result<()> {
        self.copy.refresh(&(SystemTime::UNIX_EPOCH..SystemTime::UNIX_EPOCH))?;
        self.texts.clear();
        scratch::remove(&self.scratch.dir().join("t"))
            .map_err(Error::io("clear", self.scratch.dir()))?;
        self.prepare()
    }

    fn prepare(&self) -> Result<()> {
        self.copy.remove_secrets()?;
        self.clear_common_board()?;
        let steps = self.commands.iter().flat_map(|it| steps::of(it.line(), &self.copy.dir));
        steps.into_iter().try_for_each(|call| linters::mute(&self.copy, &call, &self.programs()))
    }

    fn programs(&self) -> PathBuf {
        self.scratch.dir().join("bin")
    }

    pub(super) fn project(&self) -> &Path {
        &self.copy.dir
    }

    /// The folder that a switch reads when it is told of no other.
    pub(super) fn board_name(&self) -> String {
        fs::slashed(&self.common_board())
    }

    fn common_board(&self) -> PathBuf {
        self.scratch.dir().join("board")
    }

    /// A file that would stay the same is not written, and so not built again.
    pub(super) fn write(&mut self, texts: Texts) -> Result<()> {
        for (file, text) in texts {
            if self.texts.get(&file) != Some(&text) {
                let form =
                    Content::read(&file.under(&self.copy.dir)).map_or(Form::Plain, |it| it.form);
                let form = if form == Form::Link { Form::Plain } else { form };
                self.copy.put(
                    &[(file.clone(), Some(Content { bytes: text.clone().into(), form }))].into(),
                )?;
                self.texts.insert(file, text);
            }
        }
        Ok(())
    }

    pub(super) fn texts(&self) -> &Texts {
        &self.texts
    }

    pub(super) fn is_late(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// `None` if the time for all probes is over before it is.
    pub(super) fn run(&self, order: &Order, progress: process::Progress) -> Result<Option<Trial>> {
        if self.is_late() {
            return Ok(None);
        }
        let lane = |name: &str| self.scratch.dir().join(name).join(order.lane.to_string());
        // Short, since a socket's path has little room.
        let home = lane("h");
        let temporary = lane("t");
        let common = self.common_board();
        let board = match order.board {
            Board::Own => lane("b"),
            Board::Common => common.clone(),
        };
        for dir in [&home, &board] {
            scratch::remove(dir).map_err(Error::io("clear", dir))?;
        }
        fs::write(&board.join("on"), order.on.to_string().as_bytes(), Mode::Plain)?;
        let confinement = Confinement {
            home: &home,
            temporary: &temporary,
            board: &board,
            programs: &self.programs(),
            withheld: &self.withheld,
        };
        let began = Instant::now();
        let hangs = || match order.patience {
            Patience::Endless => false,
            Patience::FromStart(most) => began.elapsed() > most,
            Patience::FromReaching(place, most) => {
                fs::is_older(&board.join(weave::switch_name(place)), most)
            }
        };
        let log = process::scratch_log().map_err(Error::io("write in", &env::temp_dir()))?;
        let timeout = self.deadline.saturating_duration_since(began);
        let job = Job {
            log: Some(&log),
            progress,
            ..Job::quiet(order.command, Place::Copy(&self.copy), timeout)
        };
        let run = job.run_confined(&confinement, order.manner, &hangs)?;
        let output = process::tail_of(&log, process::KEPT_BYTES).unwrap_or_default();
        let mut reached = visits(&board, Board::Own);
        if order.board == Board::Common {
            self.clear_common_board()?;
        } else if order.on == 0 {
            reached.extend(visits(&common, Board::Common));
        }
        Ok((run.end != process::End::TimedOut).then_some(Trial { run, output, reached }))
    }

    pub(super) fn clear_common_board(&self) -> Result<()> {
        let board = self.common_board();
        scratch::remove(&board).map_err(Error::io("clear", &board))?;
        fs::write(&board.join("on"), b"0", Mode::Plain)
    }

    /// Whether anything in the project has been written since `time`, outside the tools' own folders.
    pub(super) fn has_changed_since(&self, time: SystemTime) -> bool {
        let is_new =
            |path: &Path| path.symlink_metadata().is_ok_and(|it| fs::changed_at(&it) > time);
        let is_for_tools =
            |path: &Path| path.ends_with(".git") || files::filling_inside(path).is_some();
        let holds_new_cache = |dir: &Path| {
            let inside = disk::read_dir(dir).into_iter().flatten().flatten();
            inside.map(|it| it.path()).any(|it| is_new(&it) && is_for_tools(&it))
        };
        let mut walk = ignore::WalkBuilder::new(&self.copy.dir);
        walk.standard_filters(false).filter_entry(move |it| !is_for_tools(it.path()));
        walk.build().flatten().any(|it| is_new(it.path()) && !holds_new_cache(it.path()))
    }
}

fn visits(dir: &Path, board: Board) -> BTreeMap<usize, Visit> {
    let visit = |name: String| {
        let place = name.trim_start_matches(|c: char| !c.is_ascii_digit()).parse().ok()?;
        let rest = dir.join(name).metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
        Some((place, Visit { rest, board }))
    };
    fs::names_in(dir).unwrap_or_default().into_iter().filter_map(visit).collect()
}

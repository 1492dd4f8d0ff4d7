//! Running a gate, and closing a task or a plan. The work is formatted first, so that the evidence
//! is for the files as they will stay.

use crate::{
    base::{RelPath, Result, words},
    edits::Tidier,
    host::SessionId,
    plan::{
        Closed, Plan,
        checklist::Report,
        closing,
        ending::{self, Ending},
        gate::{self, Ran, Reuse, Watcher},
        id::{GateId, TaskId},
        scrutiny::Answers,
        status::Status,
        work,
    },
    snapshot::store::Before,
    state::session::Session,
};

pub(crate) struct Finisher<'a> {
    pub watcher: Watcher<'a>,
    /// Gets a line on the files that were rewritten.
    pub tell: &'a dyn Fn(String),
}

impl Finisher<'_> {
    pub(crate) fn run_gates(&self, plan: &mut Plan, gates: &[GateId]) -> Result<Vec<Ran>> {
        let board = plan.board();
        let tasks = board.with(Status::Doing).chain(board.with(Status::Stale));
        let tasks = tasks.filter(|task| task.gate.as_ref().is_some_and(|it| gates.contains(it)));
        self.format(plan, tasks.map(|task| &task.id))?;
        gate::run(plan, gates, Reuse::Never, self.watcher)
    }

    pub(crate) fn task(&self, plan: &mut Plan, id: &TaskId, report: &Report) -> Result<Closed> {
        self.format(plan, [id].into_iter())?;
        closing::finish(plan, id, report, self.watcher)
    }

    pub(crate) fn plan(&self, plan: &mut Plan, answers: &Answers) -> Result<Ending> {
        self.format(plan, plan.board().with(Status::Stale).map(|task| &task.id))?;
        ending::close(plan, answers, self.watcher)
    }

    fn format<'t>(&self, plan: &Plan, tasks: impl Iterator<Item = &'t TaskId>) -> Result<()> {
        let changes: Vec<Vec<(RelPath, Before)>> =
            tasks.map(|id| work::changes_of(plan, id)).collect::<Result<_>>()?;
        let Some(id) =
            plan.space.caller.session().cloned().or_else(|| SessionId::new("no-session"))
        else {
            return Ok(());
        };
        let session = Session::open(&id);
        let mut tidier = Tidier::new(plan.space, &session);
        changes.iter().flatten().try_for_each(|(file, before)| tidier.settle(file, before))?;
        if let files @ [_, ..] = &tidier.report.rewritten[..] {
            plan.present.forget();
            (self.tell)(format!("Piton formatted {}.", words::some_of(files, 5)));
        }
        Ok(())
    }
}

//! One headless session of another client.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    fs::File,
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    base::{
        Error, Result,
        process::{self, End, Finished, Progress},
        redact,
        root::Root,
        scratch::Scratch,
        words,
    },
    host::{Access, Engine, Invocation, Reply, Trouble},
    mask::Masker,
    snapshot::routes::Routes,
    state::{Workspace, config::Role},
};

/// An engine that the user allows, and that is installed.
#[derive(Debug, Clone)]
pub(crate) struct Client {
    pub engine: Engine,
    program: PathBuf,
    project: PathBuf,
    /// The user's own arguments for it.
    pub arguments: Vec<String>,
    /// The folder in which its agent finds `piton`.
    piton: PathBuf,
}

pub(crate) struct Job<'a> {
    pub prompt: &'a str,
    pub dir: &'a Path,
    pub access: Access,
    pub model: Option<&'a str>,
    /// In dollars.
    pub allowance: Option<f64>,
    pub timeout: Duration,
    pub log: &'a File,
}

impl Client {
    /// The one that is named, else the role's, else another than the present host, else that host.
    pub(crate) fn choose(
        space: &Workspace,
        named: Option<Engine>,
        role: Role,
        piton: &Path,
    ) -> Result<Self> {
        let set = &space.config.engines;
        let own = Engine::around();
        let other = set.enabled.iter().copied().find(|it| Some(*it) != own);
        let usual = if role == Role::Run { own.or(other) } else { other.or(own) };
        let engine = named.or(set.roles.get(&role).copied()).or(usual).unwrap_or(Engine::USUAL);
        if !set.enabled.contains(&engine) && Some(engine) != own {
            let all: Vec<_> = set.enabled.iter().chain([&engine]).map(|it| it.name()).collect();
            return Err(Error::refused(format!(
                "{engine} is not enabled, so nothing was sent to it"
            ))
            .help(format!(
                "the user enables it at their own terminal: piton config --user engines.enabled \
                 '{all:?}'"
            )));
        }
        let program = process::which(engine.name())
            .filter(|it| !it.starts_with(space.root.dir()))
            .ok_or_else(|| {
                Error::unusable(format!(
                    "{engine} is not installed: there is no `{engine}` on PATH"
                ))
                .help(format!("npm install -g {}", engine.package()))
            })?;
        Ok(Self {
            engine,
            program,
            project: space.root.dir().to_owned(),
            arguments: Vec::new(),
            piton: piton.parent().unwrap_or(piton).to_owned(),
        })
    }

    /// Whether the user's arguments choose one.
    pub(super) fn has_own_model(&self) -> bool {
        self.arguments.iter().any(|it| matches!(it.split('=').next(), Some("-m" | "--model")))
    }

    /// A session that fails or runs out of time is a reply with an error.
    pub(crate) fn work(&self, job: &Job, progress: Progress) -> Result<Reply> {
        let masker = Masker::of(&Root::find(job.dir)?);
        let finished = self.run_guarded(job, &clean(&masker, job.prompt), progress)?;
        let mut reply = self.engine.read(&finished.output);
        match finished.end {
            End::TimedOut => {
                reply.error = Some(format!("it did not finish in {}", words::span(job.timeout)));
            }
            End::Exited(0) if reply.error.is_none() => {}
            _ => reply.note_failure(&finished.output),
        }
        // It may have read a secret, and its answer goes to another model.
        reply.text = clean(&masker, &reply.text);
        reply.error = reply.error.map(|it| words::clip(&clean(&masker, &it), 500));
        Ok(reply)
    }

    /// What the user has to mend before any session can succeed.
    pub(super) fn fault(&self, reply: &Reply) -> Option<Error> {
        let engine = self.engine;
        let why = reply.error.as_ref()?;
        match reply.trouble? {
            Trouble::SignedOut => Some(
                Error::unusable(format!("{engine} is not signed in: {why}"))
                    .help(format!("run `{engine}` at your own terminal, and sign in")),
            ),
            Trouble::Unpaid => Some(
                Error::unusable(format!(
                    "{engine} is at a limit that waiting will not lift: {why}"
                ))
                .help("see to that account, or choose another engine with --tool"),
            ),
            Trouble::Limit(_) | Trouble::AllowanceSpent => None,
        }
    }

    fn run_guarded(&self, job: &Job, prompt: &str, progress: Progress) -> Result<Finished> {
        let scratch = Scratch::new("piton-engine-")?;
        let engine = self.engine;
        let invocation = Invocation {
            program: &self.program,
            arguments: &self.arguments,
            dir: job.dir,
            project: &self.project,
            access: job.access,
            model: job.model,
            allowance: job.allowance,
            scratch: scratch.dir(),
            piton: &env::current_exe().map_err(Error::io("find", Path::new("piton")))?,
        };
        let mut command = engine.command(&invocation)?;
        command.envs(self.variables_in(job.dir));
        let printed = || process::tail_of(job.log, process::KEPT_BYTES).unwrap_or_default();
        let is_unguarded = || engine.is_unguarded(&invocation, printed);
        let start = || {
            command.stdin(process::input(prompt)?);
            process::run_unless(command, job.log, job.timeout, progress, &is_unguarded)
        };
        let finished = start().map_err(Error::io("run", &self.program))?;
        if is_unguarded() {
            return Err(Error::refused(format!(
                "{engine} was ended, as it began its session without running Piton's hooks"
            ))
            .help(
                "drop the argument, variable or policy that switches its hooks off, or choose \
                 another engine with --tool",
            ));
        }
        Ok(finished)
    }

    /// What leads its agent to `piton`, and to a worktree's own code.
    fn variables_in(&self, dir: &Path) -> BTreeMap<OsString, OsString> {
        let routes = Root::marked(dir).and_then(|root| Routes::into_worktree(&root));
        let mut variables = routes.unwrap_or_default().variables();
        let inherited = variables
            .remove(OsStr::new("PATH"))
            .or_else(|| env::var_os("PATH"))
            .unwrap_or_default();
        let path = env::join_paths(env::split_paths(&inherited).chain([self.piton.clone()]));
        variables.insert("PATH".into(), path.unwrap_or(inherited));
        variables
    }
}

pub(super) fn clean(masker: &Masker, text: &str) -> String {
    let mut text = text.to_owned();
    masker.mask_in_place(&mut text);
    redact::secrets(&text)
}

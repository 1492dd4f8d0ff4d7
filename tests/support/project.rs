use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
};

use piton::testing::base::{
    Text,
    frontmatter::Document,
    fs::{link, native, permission_bits, resolve, set_permission_bits, slashed},
    process,
};
use serde_json::Value;

use super::{BUILD_TARGETS, Output, PITON, repository, system, which};
use crate::MORE_PROGRAMS;

/// Settings that people really have, and that change what git prints.
const USERS_GIT: &str = "[color]\ndiff = always\ngrep = always\n[log]\nfollow\nshowRoot = false\ndate = relative\n\
    abbrevCommit\n[diff]\nrelative\nmnemonicPrefix\nrenames = copies\nautoRefreshIndex = false\n\
    [grep]\nlineNumber\ncolumn\nfullName\npatternType = extended\n[status]\nshowStash\n[fetch]\nprune\n";

/// A folder whose path has a space and an accent, so that every test covers both.
#[derive(Clone)]
pub(crate) struct Project {
    pub root: PathBuf,
    pub home: PathBuf,
    variables: Vec<(String, String)>,
    scratch: Arc<Scratch>,
}

struct Scratch(tempfile::TempDir);

impl Scratch {
    fn settle(&self) {
        let all = self.0.path().join("home dir/.local/state/piton/checkpoints");
        let is_owed = |it: fs::DirEntry| {
            ["asked", "taking"]
                .iter()
                .any(|name| it.path().join(name).metadata().is_ok_and(|it| it.len() > 0))
        };
        for _ in 0..20_000 {
            if !fs::read_dir(&all).into_iter().flatten().flatten().any(is_owed) {
                return;
            }
            std::thread::sleep(std::time::Duration::from_micros(300));
        }
    }
}

/// A checkpoint that is under way would make the folder again.
impl Drop for Scratch {
    fn drop(&mut self) {
        self.settle();
    }
}

impl Project {
    pub(crate) fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let base = resolve(scratch.path()).unwrap();
        let project = Self {
            root: base.join("my café"),
            home: base.join("home dir"),
            variables: Vec::new(),
            scratch: Scratch(scratch).into(),
        };
        for dir in [&project.root, &project.home.join("tmp"), &project.home.join("bin")] {
            fs::create_dir_all(dir).unwrap();
        }
        let git = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n";
        fs::write(project.home.join(".gitconfig"), [git, USERS_GIT].concat()).unwrap();
        project.link_tool("git", &which("git"));
        system::furnish(&project.home.join("bin"));
        project
    }

    /// Waits for the checkpoints that hooks have asked for, as the time of a model's answer would.
    pub(crate) fn settle(&self) -> &Self {
        self.scratch.settle();
        self
    }

    /// A copy of the named parts of this repository, as they are now.
    pub(crate) fn from_repository(parts: &[&str]) -> Self {
        let project = Self::new();
        for part in parts {
            project.run("cp", &["-R", &slashed(&repository().join(part)), "."]).ok();
        }
        project
    }

    /// Another folder, with the same home.
    pub(crate) fn sibling(&self, name: &str) -> Self {
        let root = native(&self.root.with_file_name(name));
        fs::create_dir_all(&root).unwrap();
        Self { root, ..self.clone() }
    }

    /// The same project, with one more variable for all that it runs.
    pub(crate) fn with_env(&self, name: &str, value: &str) -> Self {
        let mut project = self.clone();
        project.variables.push((name.to_owned(), value.to_owned()));
        project
    }

    /// The same project, from the shell of one Claude session.
    pub(crate) fn as_agent(&self, session: &str) -> Self {
        self.with_env("CLAUDECODE", "1").with_env("CLAUDE_CODE_SESSION_ID", session)
    }

    pub(crate) fn user_config(&self, text: &str) -> &Self {
        self.file(self.home.join(".config/piton/config.toml").to_str().unwrap(), text)
    }

    /// Puts a program on the PATH of everything that this project runs.
    pub(crate) fn link_tool(&self, name: &str, program: &Path) {
        system::link_program(program, &self.home.join("bin").join(name));
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        native(&self.root.join(path))
    }

    pub(crate) fn file(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
        self
    }

    /// In the home's `bin/`, it stands in for the program of its name.
    pub(crate) fn script(&self, path: &str, content: &str) -> &Self {
        if self.file(path, content).path(path).parent().unwrap().ends_with("home dir/bin") {
            system::make_startable(&self.path(path));
        }
        self.chmod(path, 0o755)
    }

    pub(crate) fn chmod(&self, path: &str, mode: u32) -> &Self {
        set_permission_bits(&self.path(path), mode).unwrap();
        self
    }

    pub(crate) fn link(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        link(target.as_ref(), &self.path(path)).unwrap();
        self
    }

    pub(crate) fn append(&self, path: &str, text: &str) -> &Self {
        self.file(path, self.read(path) + text)
    }

    #[track_caller]
    pub(crate) fn replace(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(old), "no {old:?} in {path}:\n{text}");
        self.file(path, text.replacen(old, new, 1))
    }

    pub(crate) fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.path(path)).or_else(|_| fs::remove_dir_all(self.path(path))).unwrap();
        self
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    #[track_caller]
    pub(crate) fn read(&self, path: &str) -> String {
        let text = fs::read_to_string(self.path(path));
        assert!(text.is_ok(), "{path}: {text:?}");
        text.unwrap()
    }

    #[track_caller]
    pub(crate) fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    #[track_caller]
    pub(crate) fn toml(&self, path: &str) -> Value {
        toml::from_str(&self.read(path)).unwrap()
    }

    /// A Markdown file's header, which must be strict YAML, and its body.
    #[track_caller]
    pub(crate) fn markdown(&self, path: &str) -> (Value, String) {
        let text = self.read(path);
        let header = text.strip_prefix("---\n").unwrap().split_once("\n---\n").unwrap().0;
        let body = Document::parse(Text::new(path, &text), &[]).unwrap().body().to_owned();
        (serde_yaml::from_str(header).unwrap(), body)
    }

    /// Every file under `dir` but git's own, with its bytes and whether it has the executable bit.
    pub(crate) fn snapshot(&self, dir: &str) -> BTreeMap<String, (Vec<u8>, bool)> {
        let base = self.path(dir);
        let mut walk = ignore::WalkBuilder::new(&base);
        walk.standard_filters(false).filter_entry(|entry| entry.file_name() != ".git");
        let files =
            walk.build().flatten().map(|entry| entry.into_path()).filter(|path| path.is_file());
        let describe = |path: PathBuf| {
            let is_executable =
                permission_bits(&path.metadata().unwrap()).unwrap_or(0) & 0o100 != 0;
            let name = slashed(path.strip_prefix(&base).unwrap());
            (name, (fs::read(&path).unwrap(), is_executable))
        };
        files.map(describe).collect()
    }

    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.around(Command::new(program))
    }

    /// `command`, in this project and with nothing of the tests' own surroundings.
    fn around(&self, mut command: Command) -> Command {
        command.current_dir(&self.root).env_clear();
        let more = Some(MORE_PROGRAMS).filter(|it| !it.is_empty()).map(PathBuf::from);
        let path = [self.home.join("bin")].into_iter().chain(more).chain(system::system_programs());
        command.env("PATH", std::env::join_paths(path).unwrap());
        system::set_home(&mut command, &self.home);
        command.env("LANG", "C.UTF-8").env("GIT_CONFIG_NOSYSTEM", "1");
        // Or each new home would have the clients and runners compiled anew.
        command.env("NODE_COMPILE_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/node"));
        command.envs(self.variables.iter().cloned());
        command
    }

    pub(crate) fn run(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Output {
        Output::of(self.command(program).args(args), b"")
    }

    pub(crate) fn sh(&self, script: &str) -> Output {
        Output::of(&mut self.around(process::shell(script)), b"")
    }

    /// `line` is split as a shell would.
    pub(crate) fn targets(&self, line: &str) -> Output {
        Output::of(self.command(BUILD_TARGETS).args(shlex::split(line).unwrap()), b"")
    }

    /// `line` is split as a shell would.
    pub(crate) fn piton(&self, line: &str) -> Output {
        Output::of(self.command(PITON).args(shlex::split(line).unwrap()), b"")
    }

    /// The same, typed by a user at a terminal.
    pub(crate) fn at_terminal(&self, line: &str) -> Output {
        let (_keyboard, terminal) = system::terminal();
        self.command(PITON)
            .args(shlex::split(line).unwrap())
            .stdin(terminal)
            .output()
            .unwrap()
            .into()
    }

    pub(crate) fn hook(&self, host: &str, payload: &Value) -> Output {
        let mut payload = payload.clone();
        payload.as_object_mut().unwrap().entry("cwd").or_insert(self.root.to_str().into());
        let args = ["hook"].into_iter().chain(host.split(' '));
        Output::of(self.command(PITON).args(args), payload.to_string().as_bytes()).ok()
    }

    #[track_caller]
    pub(crate) fn git(&self, line: &str) -> Output {
        Output::of(self.command("git").args(shlex::split(line).unwrap()), b"").ok()
    }

    /// Commits everything, making the repository first if need be.
    #[track_caller]
    pub(crate) fn commit(&self, subject: &str) -> &Self {
        self.git("init -q");
        self.git("add -A");
        self.run("git", &["commit", "-q", "--allow-empty", "-m", subject]).ok();
        self
    }
}

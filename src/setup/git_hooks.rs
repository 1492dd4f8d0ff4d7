//! Piton's part in a repository's git hooks. The hooks only call `piton git-hook`, so they age
//! slowly.

use std::path::PathBuf;

use super::{
    change::{Changes, Edit},
    init::is_shell,
};
use crate::base::{Error, Result, fs, git::Git, root::Root};

const MARK: &str = "# piton:begin";
const END: &str = "# piton:end\n";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Hook {
    PreCommit,
    PrePush,
}

impl Hook {
    pub(crate) const ALL: [Self; 2] = [Self::PreCommit, Self::PrePush];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::PreCommit => "pre-commit",
            Self::PrePush => "pre-push",
        }
    }

    /// The option of `piton init` that installs it.
    pub(super) fn flag(self) -> &'static str {
        match self {
            Self::PreCommit => "--git-hooks",
            Self::PrePush => "--protect",
        }
    }

    pub(crate) fn file(self, root: &Root) -> Result<PathBuf> {
        let git = Git::within(root.dir())
            .ok_or_else(|| Error::refused("this is not a git repository").help("git init"))?;
        Ok(root
            .dir()
            .join(git.run(&["rev-parse", "--git-path", "hooks"])?.trim_end())
            .join(self.name()))
    }

    /// It comes first in the hook, and leaves standard input as it found it.
    fn lines(self) -> String {
        let call = match self {
            Self::PreCommit => "    \"$piton\" git-hook pre-commit || exit\n",
            Self::PrePush => {
                "    piton_refs=$(cat)\n    printf '%s\\n' \"$piton_refs\" | \"$piton\" git-hook \
                 pre-push || exit\n    [ -z \"$piton_refs\" ] || exec <<END\n$piton_refs\nEND\n"
            }
        };
        format!(
            "{MARK}\nif piton=$(PATH=$PATH:$HOME/.local/bin command -v piton); then\n{call}else\n    \
             echo 'piton is not on PATH, so its checks were skipped. Run `piton setup` to get it.' >&2\nfi\n{END}"
        )
    }

    /// `None` if Piton has no part in the hook.
    pub(crate) fn is_current(self, root: &Root) -> Option<bool> {
        let text = fs::read_verbatim(&self.file(root).ok()?).ok()??;
        text.contains(MARK).then(|| text.contains(&self.lines()))
    }

    pub(crate) fn install(self, changes: &mut Changes, root: &Root) -> Result<()> {
        let file = self.file(root)?;
        let what = match self {
            Self::PreCommit => "check plans, secrets, private names and syntax before a commit",
            Self::PrePush => "guard shared branches before a push",
        };
        let is_ours_alone =
            |text: &String| text.starts_with(&format!("#!/bin/sh\n{MARK}")) && text.ends_with(END);
        let edit = match fs::read_verbatim(&file)?.filter(|text| !is_ours_alone(text)) {
            None => Edit::Script(format!("#!/bin/sh\n{}", self.lines())),
            Some(text) if self.is_current(root) == Some(false) => {
                let (head, rest) = text.split_once(MARK).unwrap_or_default();
                Edit::Script(format!(
                    "{head}{}{}",
                    self.lines(),
                    rest.split_once(END).map_or("", |it| it.1)
                ))
            }
            Some(text) if is_shell(text.lines().next().unwrap_or_default()) => {
                Edit::Lines { text: self.lines(), anchor: Some("#!".into()) }
            }
            Some(text) => {
                let name = format!("{}.before-piton", self.name());
                changes.edit(
                    &file.with_file_name(&name),
                    "your own hook, which still runs",
                    Edit::Script(text),
                )?;
                Edit::Script(format!(
                    "#!/bin/sh\n{}exec \"$0.before-piton\" \"$@\"\n",
                    self.lines()
                ))
            }
        };
        changes.edit(&file, what, edit)
    }
}

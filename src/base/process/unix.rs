//! Running a command on Linux and macOS. `windows.rs` has the same items.

use std::{
    fs::File,
    io,
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

use super::End;

pub fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(line).stdin(Stdio::null());
    command
}

/// A handle through which a command writes to `log`, or through which that is emptied.
pub(crate) fn writer(log: &File) -> io::Result<File> {
    log.try_clone()
}

pub(crate) fn scratch_log() -> io::Result<File> {
    Ok(tempfile::Builder::new().append(true).tempfile()?.into_file())
}

/// The group's leader is a shell that waits for a pipe from us to close and then ends the group. So
/// the group also ends when this process is interrupted or killed outright.
pub(super) struct Group(Child);

/// A command that is cut short cannot end what it has put into other groups, as Gemini CLI does with
/// each shell. So those are looked up while their parents still live. They get only a TERM, which
/// our own leaders and sweepers outlast to finish their work.
const LEADER: &str = r#"trap '' TERM; read -r how
[ "$how" ] || {
    strays=$({ ps -A -o pid= -o ppid= -o pgid= || sed 's/ (.*) . / /' /proc/[0-9]*/stat; } | awk -v top=$$ '
        { parent[$1] = $2; group[$1] = $3 }
        END {
            if (group[top] != top) exit
            ours[top]
            do {
                more = 0
                for (p in parent) if (!(p in ours) && (parent[p] in ours || group[p] in ours)) {
                    ours[p]; more = 1
                    if (group[p] != top) print p
                }
            } while (more)
        }')
    kill -TERM 0 $strays; sleep 1
}
kill -KILL 0"#;

impl Group {
    pub(super) fn spawn(mut command: Command) -> io::Result<(Self, Child)> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", LEADER]);
        leader.current_dir("/").stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let leader = leader.process_group(0).spawn()?;
        let child = command.process_group(leader.id().cast_signed()).spawn()?;
        Ok((Self(leader), child))
    }

    /// A command that was cut short gets a second to clean up.
    pub(super) fn end(mut self, how: End) {
        if let (End::Exited(_), Some(pipe)) = (how, &mut self.0.stdin) {
            let _ = io::Write::write_all(pipe, b"at once\n");
        }
        let _ = self.0.wait();
    }
}

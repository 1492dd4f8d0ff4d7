//! Ending a command with all that it has started.

use std::{
    io,
    process::{Child, Command},
};

use super::End;

/// The group's leader is a shell that waits for a pipe from us to close and then ends the group. So
/// the group also ends when this process is interrupted or killed outright.
#[cfg(unix)]
pub struct Group(Child);

/// A command that is cut short cannot end what it has put into other groups, as Gemini CLI does with
/// each shell. So those are looked up while their parents still live. They get only a TERM, which
/// our own leaders and sweepers outlast to finish their work.
#[cfg(unix)]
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

#[cfg(unix)]
impl Group {
    pub fn spawn(mut command: Command) -> io::Result<(Self, Child)> {
        use std::os::unix::process::CommandExt;
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", LEADER]);
        leader
            .current_dir("/")
            .stdin(std::process::Stdio::piped())
            .stdout(std::process::Stdio::null())
            .stderr(std::process::Stdio::null());
        let leader = leader.process_group(0).spawn()?;
        let child = command.process_group(leader.id().cast_signed()).spawn()?;
        Ok((Self(leader), child))
    }

    /// A command that was cut short gets a second to clean up.
    pub fn end(mut self, how: End) {
        if let (End::Exited(_), Some(pipe)) = (how, &mut self.0.stdin) {
            let _ = io::Write::write_all(pipe, b"at once\n");
        }
        let _ = self.0.wait();
    }
}

#[cfg(not(unix))]
pub struct Group(u32);

#[cfg(not(unix))]
impl Group {
    pub fn spawn(mut command: Command) -> io::Result<(Self, Child)> {
        command.spawn().map(|child| (Self(child.id()), child))
    }

    pub fn end(self, how: End) {
        if !matches!(how, End::Exited(_)) {
            let _ =
                Command::new("taskkill").args(["/T", "/F", "/PID", &self.0.to_string()]).output();
        }
    }
}

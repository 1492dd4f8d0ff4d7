//! The peak memory of one process. What `wait4` reports may be its parent's, or a child's.

use std::process::Command;

/// Stops the process as it exits, and reads its own high-water mark, in megabytes.
#[cfg(target_os = "linux")]
pub(crate) fn peak_of(mut command: Command) -> Option<f64> {
    use std::{os::unix::process::CommandExt, process::Stdio};

    // SAFETY: `ptrace` may be called between a fork and an exec, and these requests take no memory.
    let trace = |request, id: libc::pid_t, data: libc::c_int| unsafe {
        libc::ptrace(request, id, 0_usize, libc::c_long::from(data))
    };
    // SAFETY: as above.
    unsafe {
        command.pre_exec(move || {
            trace(libc::PTRACE_TRACEME, 0, 0);
            Ok(())
        });
    }
    let id = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?.id().cast_signed();
    let mut peak = None;
    let mut status = 0;
    // SAFETY: `status` outlives the call.
    while unsafe { libc::waitpid(id, &raw mut status, 0) } == id && libc::WIFSTOPPED(status) {
        trace(libc::PTRACE_SETOPTIONS, id, libc::PTRACE_O_TRACEEXIT);
        if status >> 16 == libc::PTRACE_EVENT_EXIT {
            peak = high_water_mark(id);
        }
        let signal = libc::WSTOPSIG(status);
        trace(libc::PTRACE_CONT, id, if signal == libc::SIGTRAP { 0 } else { signal });
    }
    peak
}

#[cfg(target_os = "linux")]
fn high_water_mark(id: libc::pid_t) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kilobytes: f64 = line.trim_end_matches("kB").trim().parse().ok()?;
    Some(kilobytes * 1024.0 / 1e6)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn peak_of(_: Command) -> Option<f64> {
    None
}

//! What Windows needs done differently to run a command.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom},
    os::windows::{
        fs::OpenOptionsExt,
        io::{AsRawHandle, HandleOrInvalid, HandleOrNull, OwnedHandle},
        process::CommandExt,
    },
    process::{Child, Command, Stdio},
    ptr::null,
};

use windows_sys::Win32::{
    Storage::FileSystem::{
        FILE_FLAG_DELETE_ON_CLOSE, FILE_GENERIC_WRITE, FILE_SHARE_DELETE, FILE_SHARE_READ,
        FILE_SHARE_WRITE, ReOpenFile,
    },
    System::JobObjects::{
        AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
        SetInformationJobObject,
    },
};

use super::{End, which};

/// Git's shell, which is often not on PATH.
pub fn shell(line: &str) -> Command {
    let gits = which("git").and_then(|git| Some(git.parent()?.parent()?.join("bin/sh.exe")));
    let mut command = Command::new(gits.filter(|it| it.is_file()).unwrap_or_else(|| "sh".into()));
    // It splits its command line by rules of its own, and expands whatever is not in quotes.
    let quoted = format!("\"{}\"", line.replace('\\', r"\\").replace('"', "\\\""));
    command.arg("-c").raw_arg(quoted).stdin(Stdio::null());
    command
}

/// A handle that may only append can neither empty its file nor be written to by Git's programs.
/// This one can, and has a position of its own, which no reader moves.
pub(crate) fn writer(log: &File) -> io::Result<File> {
    let shared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    // SAFETY: `log` is open, and the new handle gets one owner.
    let opened = unsafe {
        let handle = ReOpenFile(log.as_raw_handle(), FILE_GENERIC_WRITE, shared, 0);
        HandleOrInvalid::from_raw_handle(handle)
    };
    let handle = OwnedHandle::try_from(opened).map_err(|_| io::Error::last_os_error())?;
    let mut file = File::from(handle);
    file.seek(SeekFrom::End(0)).map(|_| file)
}

/// It keeps its name while it is open, since a deleted file gives no [`writer`].
pub(crate) fn scratch_log() -> io::Result<File> {
    let mut options = File::options();
    options.read(true).append(true).create_new(true).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    Ok(tempfile::Builder::new().disable_cleanup(true).make(|path| options.open(path))?.into_file())
}

/// A job, whose processes end when its handle closes: also when this process is killed.
pub(super) struct Group(OwnedHandle);

impl Group {
    pub(super) fn spawn(mut command: Command) -> io::Result<(Self, Child)> {
        // SAFETY: both arguments may be null, and the new handle gets one owner.
        let made = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let job = Self(OwnedHandle::try_from(made).map_err(|_| io::Error::last_os_error())?);
        let mut child = command.spawn()?;
        match job.take(&child) {
            // A process that has ended already joins no job.
            Err(error) if child.try_wait()?.is_none() => child.kill().and(Err(error)),
            _ => Ok((job, child)),
        }
    }

    fn take(&self, child: &Child) -> io::Result<()> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let job = self.0.as_raw_handle();
        let size = size_of_val(&limits) as u32;
        let kind = JobObjectExtendedLimitInformation;
        // SAFETY: both handles are open, and `limits` is what `kind` and `size` say.
        let is_taken = unsafe {
            SetInformationJobObject(job, kind, (&raw const limits).cast(), size) != 0
                && AssignProcessToJobObject(job, child.as_raw_handle()) != 0
        };
        if is_taken { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    pub(super) fn end(self, _: End) {
        drop(self);
    }
}

//! Keeps the clients on loopback.

use std::process::Command;

/// Moves this thread, and all that it starts from now on, into a network with only loopback. That
/// takes root on Linux; elsewhere [`dead_end_proxy`] has to do.
pub(crate) fn isolate() {
    thread_local!(static IS_ISOLATED: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    if IS_ISOLATED.replace(true) {
        return;
    }
    #[cfg(target_os = "linux")]
    // SAFETY: plain system calls, on a zeroed request that outlives them.
    unsafe {
        if libc::unshare(libc::CLONE_NEWNET) != 0 {
            return;
        }
        let socket = libc::socket(libc::AF_INET, libc::SOCK_DGRAM, 0);
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2]
            .copy_from_slice(&b"lo".map(|byte| libc::c_char::from_ne_bytes([byte])));
        request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
        assert_eq!(
            libc::ioctl(socket, libc::SIOCSIFFLAGS, &request),
            0,
            "cannot bring up loopback"
        );
        libc::close(socket);
    }
}

/// Sends everything but loopback to the scripted model's port, which forwards nothing.
pub(crate) fn dead_end_proxy(command: &mut Command, model_url: &str) {
    command.env("HTTPS_PROXY", model_url).env("NO_PROXY", "127.0.0.1,localhost");
}

//! What surrounds this process: its machine, its terminal, its standard input and the signals that ask it to end.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;

use nix::unistd;
use tokio::signal::unix::{Signal, SignalKind, signal};

use super::files::NULL_DEVICE;

pub(crate) fn host_name() -> String {
    unistd::gethostname().unwrap_or_default().to_string_lossy().into_owned()
}

/// A background job that read the terminal would be frozen.
pub(crate) fn is_in_foreground() -> bool {
    unistd::tcgetpgrp(io::stdin()).is_ok_and(|group| group == unistd::getpgrp())
}

/// Takes the file that our parent gave as standard input, with its lock, and keeps it from our own children.
pub(crate) fn take_stdin() -> io::Result<File> {
    let file = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    unistd::dup2_stdin(File::open(NULL_DEVICE)?)?;
    Ok(file)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ExitRequest {
    /// Ctrl-C.
    Interrupt,
    /// From another program, or the system as it shuts down.
    Terminate,
}

/// From the moment that this is made, an [`ExitRequest`] no longer ends the process.
pub(crate) struct ExitRequests {
    interrupt: Signal,
    terminate: Signal,
}

impl ExitRequests {
    /// Must be called inside a Tokio runtime.
    pub(crate) fn listen() -> io::Result<Self> {
        Ok(Self { interrupt: signal(SignalKind::interrupt())?, terminate: signal(SignalKind::terminate())? })
    }

    /// Loses no request when it is cancelled, so it may be a branch of `select!`.
    pub(crate) async fn next(&mut self) -> ExitRequest {
        tokio::select! {
            _ = self.interrupt.recv() => ExitRequest::Interrupt,
            _ = self.terminate.recv() => ExitRequest::Terminate,
        }
    }
}

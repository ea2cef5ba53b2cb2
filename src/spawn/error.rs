//! Why a launch did not start. Nothing of it is left behind.

use std::path::PathBuf;

use super::Handle;
use crate::error::{ErrorKind, Fault, FileError};
use crate::harness::HarnessError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum SpawnError {
    #[error(transparent)]
    Harness(#[from] HarnessError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("session `{0}` has been started before")]
    AlreadyStarted(Handle),
    #[error("the agent could not be started: {0}")]
    CouldNotStart(String),
    #[error("the tmux backend needs `tmux`, which is not on the PATH")]
    TmuxMissing,
    #[error("tmux failed: {0}")]
    Tmux(String),
    #[error("the OpenCode desktop app was not found")]
    DesktopMissing,
    #[error("`OPENCODE_DESKTOP_BINARY` names `{}`, which is not a file", .0.display())]
    DesktopNotAFile(PathBuf),
    #[error("`sandbox = true` needs Linux and bubblewrap, and `bwrap` is not on the PATH")]
    SandboxMissing,
    #[error("bubblewrap cannot make a sandbox here: {0}")]
    SandboxBroken(String),
}

impl Fault for SpawnError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::Harness(error) => error.class(),
            Self::File(_) | Self::CouldNotStart(_) | Self::Tmux(_) => (ErrorKind::Failed, "spawn_error"),
            Self::AlreadyStarted(_) => (ErrorKind::Conflict, "already_started"),
            Self::TmuxMissing => (ErrorKind::Unavailable, "tmux_unavailable"),
            Self::DesktopMissing | Self::DesktopNotAFile(_) => (ErrorKind::Usage, "desktop_unavailable"),
            Self::SandboxMissing | Self::SandboxBroken(_) => (ErrorKind::Unavailable, "sandbox_unavailable"),
        }
    }

    fn help(&self) -> Option<String> {
        let help = match self {
            Self::Harness(error) => return error.help(),
            Self::TmuxMissing => "install tmux, or use the headless backend",
            Self::DesktopMissing => "install it, or set `OPENCODE_DESKTOP_BINARY` to its program",
            Self::DesktopNotAFile(_) => "correct the variable, or unset it to search the usual places",
            Self::SandboxMissing => "install the `bubblewrap` package, or set `sandbox = false`",
            Self::SandboxBroken(_) => "allow unprivileged user namespaces, or set `sandbox = false`",
            Self::File(_) | Self::AlreadyStarted(_) | Self::CouldNotStart(_) | Self::Tmux(_) => return None,
        };
        Some(help.to_owned())
    }
}

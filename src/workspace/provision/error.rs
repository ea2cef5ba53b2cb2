//! Why a worktree could not be made ready.

use crate::error::{ErrorKind, Fault, FileError};
use crate::workspace::WorkspaceError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ProvisionError {
    #[error("the set-up command `{command}` {problem}")]
    Setup { command: String, problem: String },
    #[error("could not list the files that worktrees need")]
    Listing(#[from] WorkspaceError),
    #[error("could not set up the worktree")]
    File(#[from] FileError),
    #[error("the run was stopped during set-up")]
    Stopped,
}

impl Fault for ProvisionError {
    fn class(&self) -> (ErrorKind, &'static str) {
        (ErrorKind::Failed, "setup_failed")
    }

    fn help(&self) -> Option<String> {
        match self {
            Self::Setup { .. } => Some("mend `setup` in planwave.toml, then run the phase again".into()),
            Self::File(_) => Some("`--isolation none` runs in the checkout and copies nothing".into()),
            Self::Listing(_) | Self::Stopped => None,
        }
    }
}

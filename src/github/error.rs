//! Why `gh` could not do what was asked.

use crate::error::{ErrorKind, Fault, FileError};

#[derive(Debug, thiserror::Error)]
pub(crate) enum GithubError {
    #[error("`--pr` needs GitHub's `gh`, which is not on the PATH")]
    Missing,
    #[error("`gh` is not logged in: {said}")]
    LoggedOut { host: Option<String>, said: String },
    #[error("`gh {command}` failed: {said}")]
    Failed { command: String, said: String },
    #[error(transparent)]
    File(#[from] FileError),
}

impl Fault for GithubError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::Missing => (ErrorKind::Unavailable, "gh_unavailable"),
            Self::LoggedOut { .. } => (ErrorKind::Unavailable, "gh_logged_out"),
            Self::Failed { .. } => (ErrorKind::Unavailable, "gh_failed"),
            Self::File(error) => error.class(),
        }
    }

    fn help(&self) -> Option<String> {
        match self {
            Self::Missing => Some("install version 2.50 or later, and run `gh auth login`".into()),
            Self::LoggedOut { host: Some(host), .. } => Some(format!("run `gh auth login --hostname {host}`")),
            Self::LoggedOut { host: None, .. } => Some("run `gh auth login`".into()),
            Self::Failed { .. } | Self::File(_) => None,
        }
    }
}

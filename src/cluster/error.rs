//! What can go wrong between a runner, Temporal, the remote and a worker.

use std::collections::BTreeSet;

use crate::error::{ErrorKind, Fault};
use crate::text;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ClusterError {
    #[error("cannot use the Temporal server at `{address}`: {reason}")]
    NoServer { address: String, reason: String },
    #[error("cannot use the git remote `{remote}`: {reason}")]
    NoRemote { remote: String, reason: String },
    #[error("no worker at `{address}` has this project and {}", text::list(harnesses))]
    NoWorker { address: String, harnesses: BTreeSet<String> },
    #[error("this clone is shallow, so it cannot tell which project it is of")]
    Shallow,
    #[error("no agent CLI is installed here")]
    NoHarness,
    #[error("a worker can offer at most {most} harnesses, and {found} are installed")]
    TooManyHarnesses { found: usize, most: usize },
    #[error("`--jobs` must be at least 1")]
    NoSlots,
    #[error("the job is not on the git remote `{0}`, which must be the repository that the run pushes to")]
    NoSuchJob(String),
    #[error("the job's commit cannot be read: {0}")]
    Garbled(String),
    #[error("another worker has taken the job over, or the run has taken it back")]
    Replaced,
    #[error("on worker {worker}: {message}")]
    OnWorker { worker: String, message: String },
    #[error("{0}")]
    Setback(String),
    #[error("no worker finished it: {0}")]
    GaveUp(String),
}

impl Fault for ClusterError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::NoServer { .. } => (ErrorKind::Unavailable, "temporal_unavailable"),
            Self::NoRemote { .. } => (ErrorKind::Unavailable, "remote_unavailable"),
            Self::NoWorker { .. } => (ErrorKind::Unavailable, "no_worker"),
            Self::Shallow => (ErrorKind::Usage, "shallow_clone"),
            Self::NoHarness => (ErrorKind::Unavailable, "no_harness"),
            Self::TooManyHarnesses { .. } | Self::NoSlots => (ErrorKind::Usage, "invalid_request"),
            Self::NoSuchJob(_)
            | Self::Setback(_)
            | Self::Garbled(_)
            | Self::Replaced
            | Self::OnWorker { .. }
            | Self::GaveUp(_) => (ErrorKind::Failed, "job_failed"),
        }
    }

    fn help(&self) -> Option<String> {
        let help = match self {
            Self::NoServer { .. } => {
                "check the address and the `TEMPORAL_*` settings; `temporal server start-dev` starts a server"
            }
            Self::NoRemote { .. } => {
                "work travels through a remote that every machine can push to without a prompt; \
                 add one with `git remote add`, or name another in the `remote` setting"
            }
            Self::NoWorker { address, .. } => {
                return Some(format!(
                    "run `planwave worker --temporal {address}` (version {}) in a clone on a machine that has the \
                     harness, or choose another with `--harness`",
                    env!("CARGO_PKG_VERSION")
                ));
            }
            Self::Shallow => "run `git fetch --unshallow`",
            Self::NoHarness => "`planwave harnesses` shows what can be used",
            Self::TooManyHarnesses { .. } => "choose among them with `--harness`",
            _ => return None,
        };
        Some(help.into())
    }
}

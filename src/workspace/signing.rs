//! Whether git can sign a commit just now.

use std::process::Command;
use std::time::Duration;

use super::{Repo, WorkspaceError};
use crate::process::{Ending, StopFlag, printed_by, run_limited};
use crate::text;

/// Time enough to type a passphrase.
const PATIENCE: Duration = Duration::from_secs(60);

/// Where commits are signed, signs one that no branch gets.
pub(crate) fn require(repo: &Repo) -> Result<(), WorkspaceError> {
    if !repo.config()?.signs {
        return Ok(());
    }
    // An agent that gpg started for itself would end with the call, and forget the passphrase.
    let mut launch = Command::new("gpgconf");
    launch.args(["--launch", "gpg-agent"]);
    printed_by(launch);

    let mut command = repo.git().command();
    command.args(["commit-tree", "-S", "-m", "Try signing", "HEAD^{tree}"]);
    let limit = PATIENCE.min(repo.settings().check_timeout);
    let finished = run_limited(command, None, limit, &StopFlag::default()).map_err(WorkspaceError::NoGit)?;
    match finished.ending {
        Ending::Exited(0) => Ok(()),
        Ending::TimedOut => Err(waits()),
        _ => Err(WorkspaceError::Signing(text::one_line(&finished.output, 400))),
    }
}

pub(super) fn waits() -> WorkspaceError {
    WorkspaceError::Signing("it did not finish, as when a key waits for its passphrase".into())
}

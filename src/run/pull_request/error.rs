//! Why work cannot go to a pull request. Whatever has landed is safe on its branch.

use std::path::PathBuf;

use crate::error::{ErrorKind, Fault};
use crate::event::Branch;
use crate::plan::PlanId;
use crate::text;

#[derive(Debug, thiserror::Error)]
pub(super) enum PullError {
    #[error("`--pr` pushes to the remote `{0}`, which this repository does not have")]
    NoRemote(String),
    #[error("the remote `{remote}` cannot be reached: {said}")]
    Unreachable { remote: String, said: String },
    #[error("the remote `{remote}` has neither `{base}` nor a default branch to open a pull request against")]
    NoBase { remote: String, base: Branch },
    #[error("the remote `{remote}` refused the push of `{branch}`: {said}")]
    Refused { remote: String, branch: Branch, said: String },
    #[error("pull request {url} was merged, and `{base}` does not have its work yet")]
    NotPulled { url: String, base: Branch },
    #[error("`{branch}` conflicts with `{other}` in {}", text::list(files.iter().map(|file| file.display())))]
    Conflict { branch: Branch, other: String, files: Vec<PathBuf> },
    #[error("the pull request's branch `{branch}` is checked out in `{}`", folder.display())]
    InUse { branch: Branch, folder: PathBuf },
    #[error("the unfinished run has work on `{branch}`, for a pull request")]
    Undelivered { branch: Branch, base: Branch },
    #[error("plan {plan} is marked as done, but its work is only on `{branch}`, for a pull request")]
    Unmerged { plan: PlanId, branch: Branch, base: Branch },
    #[error("plan {plan} is already done on `{branch}`, for a pull request")]
    Repeat { plan: PlanId, branch: Branch, base: Branch },
    #[error("pull request {url} was closed without being merged, and its work is only on `{branch}`")]
    Closed { url: String, branch: Branch },
}

impl Fault for PullError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::NoRemote(_) | Self::NoBase { .. } => (ErrorKind::Usage, "no_remote"),
            Self::Unreachable { .. } => (ErrorKind::Unavailable, "remote_unavailable"),
            Self::Refused { .. } => (ErrorKind::Failed, "push_refused"),
            Self::NotPulled { .. }
            | Self::Conflict { .. }
            | Self::InUse { .. }
            | Self::Undelivered { .. }
            | Self::Repeat { .. }
            | Self::Closed { .. }
            | Self::Unmerged { .. } => (ErrorKind::Conflict, "other_branch"),
        }
    }

    fn help(&self) -> Option<String> {
        Some(match self {
            Self::NoRemote(remote) => {
                format!("run `git remote add {remote} URL`, or name another in the setting `remote`")
            }
            Self::Unreachable { remote, .. } => format!("`git ls-remote {remote}` must work without asking anything"),
            Self::NoBase { remote, base } => format!("run `git push {remote} {base}`"),
            Self::Refused { .. } => return None,
            Self::NotPulled { .. } => "run `git pull` first".into(),
            Self::Conflict { branch, other, .. } => {
                format!("run `git switch {branch}` and `git merge {other}`, then run again")
            }
            Self::InUse { .. } => "run the command there, or switch that folder to another branch".into(),
            Self::Undelivered { branch, base } | Self::Repeat { branch, base, .. } => {
                format!(
                    "pass `--pr` again on `{base}`, take the work with `git merge {branch}`, or drop it with `git branch -D {branch}`"
                )
            }
            Self::Closed { url, branch } => {
                format!("run `gh pr reopen {url}`, or have the work done afresh after `git branch -D {branch}`")
            }
            Self::Unmerged { branch, base, .. } => format!(
                "merge the pull request and pull, or go on with `--pr` on `{base}`; to drop the work, delete its \
                 summaries or ticks and run `git branch -D {branch}`"
            ),
        })
    }
}

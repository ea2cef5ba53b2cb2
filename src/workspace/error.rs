//! What can go wrong with a repository.

use std::path::PathBuf;

use crate::error::{ErrorKind, Fault, FileError};
use crate::event::Branch;

#[derive(Debug, thiserror::Error)]
pub(crate) enum WorkspaceError {
    #[error("could not run `git`")]
    NoGit(#[source] std::io::Error),
    #[error("`{}` is not in a git repository that can be used: {message}", root.display())]
    NotARepository { root: PathBuf, message: String },
    #[error("no branch is checked out")]
    DetachedHead,
    #[error("branch `{0}` has no commit yet")]
    NoCommit(String),
    #[error("branch `{0}`, on which the work is to land, is gone")]
    BranchGone(Branch),
    #[error("git does not know who is committing")]
    NoIdentity,
    #[error("a branch is named `planwave`, which keeps git from making branches under `planwave/`")]
    ReservedBranch,
    #[error("git could not sign a commit: {0}")]
    Signing(String),
    #[error("a git hook needs `{program}`, which cannot be run: {said}")]
    HookLacksProgram { program: String, said: String },
    #[error("a git hook needs a service that it cannot reach: {0}")]
    HookLacksService(String),
    #[error("a git hook refuses every commit, even one without the task's work: {0}")]
    HookRefusesAll(String),
    #[error("the disk that holds `{}` is full", .0.display())]
    DiskFull(PathBuf),
    #[error("`git {command}` failed: {message}")]
    Git { command: String, message: String },
    #[error(transparent)]
    File(#[from] FileError),
}

impl Fault for WorkspaceError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::NoGit(_) => (ErrorKind::Unavailable, "git_unavailable"),
            Self::NotARepository { .. } => (ErrorKind::Usage, "not_a_repository"),
            Self::DetachedHead => (ErrorKind::Usage, "detached_head"),
            Self::NoCommit(_) => (ErrorKind::Usage, "no_commit"),
            Self::BranchGone(_) => (ErrorKind::Failed, "branch_gone"),
            Self::NoIdentity => (ErrorKind::Usage, "no_git_identity"),
            Self::ReservedBranch => (ErrorKind::Usage, "reserved_branch"),
            Self::Signing(_) => (ErrorKind::Failed, "signing_failed"),
            Self::HookLacksProgram { .. } | Self::HookLacksService(_) | Self::HookRefusesAll(_) => {
                (ErrorKind::Failed, "hook_cannot_pass")
            }
            Self::DiskFull(_) => (ErrorKind::Failed, "disk_full"),
            Self::Git { .. } => (ErrorKind::Failed, "git_error"),
            Self::File(error) => error.class(),
        }
    }

    fn help(&self) -> Option<String> {
        let help = match self {
            Self::NoGit(_) => "install git 2.36 or later and put it on PATH",
            Self::NotARepository { .. } => "run `git init` and make a first commit",
            Self::DetachedHead => "run `git switch -c NAME`, so that the work has a branch to land on",
            Self::NoCommit(_) => "make a first commit; `git commit --allow-empty -m start` is enough",
            Self::NoIdentity => "set `user.name` and `user.email` with `git config`",
            Self::ReservedBranch => "rename it with `git branch -m planwave NAME`",
            Self::Signing(_) => {
                "unlock or mend the key, so that `git commit -S` works, then run the same command again"
            }
            Self::HookLacksProgram { .. } => "install it, or set `git_hooks = false`, then run the same command again",
            Self::HookLacksService(_) => "start it, or set `git_hooks = false`, then run the same command again",
            Self::HookRefusesAll(_) => "mend the hook, or set `git_hooks = false`, then run the same command again",
            Self::DiskFull(_) => "make room there, then run the same command again",
            Self::BranchGone(_) => "run the same command on the branch that should have the work",
            Self::Git { .. } | Self::File(_) => return None,
        };
        Some(help.into())
    }
}

//! Why a stopped plan cannot go on from where it is.

use std::path::PathBuf;

use crate::error::{ErrorKind, Fault};
use crate::event::{Branch, Commit};

#[derive(Debug, thiserror::Error)]
pub(crate) enum ExecuteError {
    #[error("its worktree `{}` has uncommitted changes", .0.display())]
    UnfinishedEdits(PathBuf),
    #[error("the commit that it started from is gone from your branch, and its work does not apply without it")]
    BaseRemoved { base: Commit, target: Branch },
}

impl Fault for ExecuteError {
    fn class(&self) -> (ErrorKind, &'static str) {
        let code = match self {
            Self::UnfinishedEdits(_) => "unfinished_edits",
            Self::BaseRemoved { .. } => "base_removed",
        };
        (ErrorKind::Failed, code)
    }

    fn help(&self) -> Option<String> {
        Some(match self {
            Self::UnfinishedEdits(_) => "commit or discard them there".into(),
            Self::BaseRemoved { base, target } => {
                format!("in its folder, run `git rebase --onto {target} {}` and resolve the conflicts", base.short())
            }
        })
    }
}

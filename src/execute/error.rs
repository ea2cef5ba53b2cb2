//! Why a plan cannot be worked on where it is.

use std::path::PathBuf;

use crate::error::{ErrorKind, Fault};
use crate::event::{Branch, Commit};
use crate::text;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ExecuteError {
    #[error("it changes `{}`, a submodule or repository of its own, whose commits a worktree cannot keep", .0.display())]
    NestedRepository(PathBuf),
    #[error("it would mix its work with your uncommitted changes to {}", text::list(.0.iter().map(|file| file.display())))]
    DirtyFiles(Vec<PathBuf>),
    #[error("its worktree `{}` has uncommitted changes", .0.display())]
    UnfinishedEdits(PathBuf),
    #[error("the commit that it started from is gone from your branch, and its work does not apply without it")]
    BaseRemoved { base: Commit, target: Branch },
    #[error("its branch `{branch}` is checked out in `{}`", folder.display())]
    BranchInUse { branch: Branch, folder: PathBuf },
    #[error("the checkout was switched from `{expected}` to `{found}` while the plan worked in it")]
    BranchSwitched { expected: String, found: String },
}

impl Fault for ExecuteError {
    fn class(&self) -> (ErrorKind, &'static str) {
        let code = match self {
            Self::NestedRepository(_) => "nested_repository",
            Self::DirtyFiles(_) => "dirty_files",
            Self::UnfinishedEdits(_) => "unfinished_edits",
            Self::BaseRemoved { .. } => "base_removed",
            Self::BranchInUse { .. } => "branch_in_use",
            Self::BranchSwitched { .. } => "branch_switched",
        };
        (ErrorKind::Failed, code)
    }

    fn help(&self) -> Option<String> {
        Some(match self {
            Self::NestedRepository(_) => "run it with `--isolation none`".into(),
            Self::DirtyFiles(_) => "commit them, or run with `--isolation worktree`".into(),
            Self::UnfinishedEdits(_) => "commit or discard them there".into(),
            Self::BaseRemoved { base, target } => {
                format!("in its folder, run `git rebase --onto {target} {}` and resolve the conflicts", base.short())
            }
            Self::BranchInUse { .. } => "commit what you want to keep, and switch to another branch there".into(),
            Self::BranchSwitched { expected, .. } => format!("run `git switch {expected}`"),
        })
    }
}

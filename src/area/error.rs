//! Why work cannot be done where it is.

use std::path::PathBuf;

use crate::error::{ErrorKind, Fault};
use crate::event::Branch;
use crate::text;

#[derive(Debug, thiserror::Error)]
pub(crate) enum AreaError {
    #[error("it changes `{}`, a submodule or repository of its own, whose commits a worktree cannot keep", .0.display())]
    NestedRepository(PathBuf),
    #[error("`{}` in `{}` is a new repository, whose files a commit would not hold", folder.display(), dir.display())]
    NewRepository { folder: PathBuf, dir: PathBuf },
    #[error("it would mix its work with your uncommitted changes to {}", text::list(.0.iter().map(|file| file.display())))]
    DirtyFiles(Vec<PathBuf>),
    #[error("its branch `{branch}` is checked out in `{}`", folder.display())]
    BranchInUse { branch: Branch, folder: PathBuf },
    #[error("the checkout was switched from `{expected}` to `{found}` while the plan worked in it")]
    BranchSwitched { expected: String, found: String },
}

impl Fault for AreaError {
    fn class(&self) -> (ErrorKind, &'static str) {
        let code = match self {
            Self::NestedRepository(_) | Self::NewRepository { .. } => "nested_repository",
            Self::DirtyFiles(_) => "dirty_files",
            Self::BranchInUse { .. } => "branch_in_use",
            Self::BranchSwitched { .. } => "branch_switched",
        };
        (ErrorKind::Failed, code)
    }

    fn help(&self) -> Option<String> {
        Some(match self {
            Self::NestedRepository(_) => "run it with `--isolation none`".into(),
            Self::NewRepository { .. } => {
                "move its `.git` away to land its files, or the whole folder to leave them out, then run the same command again".into()
            }
            Self::DirtyFiles(_) => "commit them, or run with `--isolation worktree`".into(),
            Self::BranchInUse { .. } => "commit what you want to keep, and switch to another branch there".into(),
            Self::BranchSwitched { expected, .. } => format!("run `git switch {expected}`"),
        })
    }
}

//! Why nothing was undone.

use std::path::PathBuf;

use crate::error::{ErrorKind, Fault};
use crate::event::Branch;
use crate::plan::PlanId;
use crate::text;

#[derive(Debug, thiserror::Error)]
pub(super) enum UndoError {
    #[error("`{target}` has no finished plan on `{branch}`, so there is nothing to undo")]
    NotFinished { target: String, branch: Branch },
    #[error("finished plans depend on it: {}", text::short_list(.0.iter(), 30))]
    HasDependants(Vec<PlanId>),
    #[error("no commit of plan `{0}` can be found")]
    NoCommits(PlanId),
    #[error("undoing plan `{plan}` conflicts with later work in {}", listed(files))]
    Conflict { plan: PlanId, files: Vec<PathBuf> },
    #[error("undoing would overwrite your uncommitted changes to {}", listed(.0))]
    Uncommitted(Vec<PathBuf>),
    #[error("a commit hook rejected the commit: {0}")]
    Rejected(String),
    #[error("`{0}` changed while its plans were being undone")]
    Moved(Branch),
}

fn listed(files: &[PathBuf]) -> String {
    text::list(files.iter().map(|file| file.display()))
}

impl Fault for UndoError {
    fn class(&self) -> (ErrorKind, &'static str) {
        match self {
            Self::NotFinished { .. } => (ErrorKind::Conflict, "nothing_to_undo"),
            Self::HasDependants(_) => (ErrorKind::Conflict, "has_dependants"),
            Self::NoCommits(_) => (ErrorKind::Conflict, "no_commits"),
            Self::Conflict { .. } | Self::Uncommitted(_) | Self::Moved(_) => (ErrorKind::Conflict, "undo_conflict"),
            Self::Rejected(_) => (ErrorKind::Failed, "hook_rejected"),
        }
    }

    fn help(&self) -> Option<String> {
        let help = match self {
            Self::NotFinished { .. } => "if its work is on another branch, such as a pull request's, switch to that",
            Self::HasDependants(_) => "nothing was changed; `--with-dependants` undoes them too",
            Self::NoCommits(_) => "nothing was changed; revert its work yourself, and delete its summary",
            Self::Conflict { .. } => "nothing was changed; undo or revert that work first",
            Self::Uncommitted(_) => "nothing was changed; commit or stash them",
            Self::Rejected(_) | Self::Moved(_) => "nothing was changed",
        };
        Some(help.into())
    }
}

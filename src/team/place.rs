//! A session's worktree: where it started, where its work should go, and giving it back.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::event::{Branch, Commit};
use crate::land::Queue;
use crate::workspace::{Repo, Tree, WorkspaceError};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Place {
    /// The branch that holds the worktree's lease.
    pub branch: Branch,
    pub target: Branch,
    pub base: Commit,
    /// What was installed in the worktree, and is not the agent's work.
    #[serde(rename = "fittings")]
    pub provisioned: Vec<PathBuf>,
    /// When the worktree was first ready. Ignored files that are older are not the agent's work either.
    #[serde(default, rename = "fitted_at")]
    pub ready_at: Option<Timestamp>,
}

impl Place {
    pub(super) fn queue<'a>(&'a self, repo: &'a Repo) -> Queue<'a> {
        Queue { repo, target: &self.target }
    }

    /// Undoes a lease in which no agent has worked.
    pub(super) fn give_back_unused(&self, repo: &Repo) -> Result<(), WorkspaceError> {
        repo.pool().find(&self.branch).map_or(Ok(()), |tree| self.give_back(repo, &tree))
    }

    pub(super) fn give_back(&self, repo: &Repo, tree: &Tree) -> Result<(), WorkspaceError> {
        repo.pool().release(tree)?;
        if repo.tip(&self.target)?.is_some() {
            return self.queue(repo).tidy().map(drop);
        }
        // There is no branch to compare with, but the lease's own holds no work any more.
        repo.pool().remove_free()?;
        repo.git().without_hooks().attempt(&["branch", "-q", "-D", self.branch.as_str()]).map(drop)
    }

    /// Tries again to bring held work to the user's branch, and returns why it is still held.
    pub(super) fn deliver(&self, repo: &Repo) -> Result<Option<String>, WorkspaceError> {
        if repo.tip(&self.target)?.is_none() {
            return Ok(Some(self.target_is_gone(&self.target.run_branch())));
        }
        Ok(self.queue(repo).deliver()?.map(|held| held.to_string()))
    }

    pub(super) fn target_is_gone(&self, work: &Branch) -> String {
        format!("branch `{}` is gone; run `git merge {work}` on the branch that should have the work", self.target)
    }
}

//! The queue through which plans and team members land. A lock makes them take turns, across processes too.

use std::path::PathBuf;

use super::deliver::{Held, Obstacle, advance};
use crate::event::{Branch, Commit};
use crate::workspace::{Merge, Repo, Supply, Tip, Tree, WorkspaceError};

const LOCK: &str = "landing";

#[derive(Debug, Clone, Copy)]
pub(crate) struct Queue<'a> {
    pub repo: &'a Repo,
    /// The user's branch.
    pub target: &'a Branch,
}

/// Committed work in a tree that holds nothing else worth keeping.
pub(crate) struct Offer<'a> {
    pub tree: &'a Tree,
    /// A [`Queue::start_point`] that the work builds on.
    pub base: &'a Commit,
    /// What the tree has checked out.
    pub head: &'a Commit,
    /// For the merge commit, should one be needed.
    pub message: &'a str,
}

#[derive(Debug)]
pub(crate) enum Landing {
    Landed {
        commit: Commit,
        held: Option<Held>,
    },
    /// Nothing has changed, and the tree is back on its branch.
    Conflict {
        files: Vec<PathBuf>,
    },
}

/// The user's branch and the run branch, compared.
struct Tips {
    user: Tip,
    /// The one that holds all landed work.
    lead: Commit,
    /// The user has commits that `lead` lacks.
    diverged: bool,
}

impl Queue<'_> {
    /// The commit that new work starts from: it holds everything that has landed.
    pub(crate) fn start_point(&self) -> Result<Commit, WorkspaceError> {
        Ok(self.tips()?.lead)
    }

    /// Merges the offer. `finish` gets the merged tree and its commit while it is still this offer's turn,
    /// and returns the commit to land, which may be one more.
    pub(crate) fn land<E: From<WorkspaceError>>(
        &self,
        offer: &Offer,
        finish: impl FnOnce(&Tree, Commit) -> Result<Commit, E>,
    ) -> Result<Landing, E> {
        let _turn = self.repo.lock(LOCK)?;
        let tree = offer.tree;
        if tree.is_checkout() {
            return Ok(Landing::Landed { commit: finish(tree, offer.head.clone())?, held: None });
        }
        let landing = self.merge_and_publish(offer, finish);
        if !matches!(landing, Ok(Landing::Landed { .. })) {
            tree.reset_to(offer.head)?;
        }
        landing
    }

    fn merge_and_publish<E: From<WorkspaceError>>(
        &self,
        offer: &Offer,
        finish: impl FnOnce(&Tree, Commit) -> Result<Commit, E>,
    ) -> Result<Landing, E> {
        let tree = offer.tree;
        Supply::of(tree).withdraw()?;
        let tips = self.tips()?;
        let (onto, conflict) = self.take_in_user_commits(tree, &tips)?;
        let merged = if onto == *offer.base && !tips.diverged {
            offer.head.clone()
        } else {
            // Merging from this side keeps the user's branch as the first parent.
            tree.visit(&onto)?;
            match tree.merge(offer.head, offer.message)? {
                Merge::Clean(commit) => commit,
                Merge::Conflict(files) => return Ok(Landing::Conflict { files }),
            }
        };
        let commit = finish(tree, merged)?;
        let held = self.publish(&tips, &commit, conflict)?;
        Ok(Landing::Landed { commit, held })
    }

    /// Brings the user's branch up to whatever is still waiting on the run branch.
    pub(crate) fn deliver(&self) -> Result<Option<Held>, WorkspaceError> {
        let _turn = self.repo.lock(LOCK)?;
        let tips = self.tips()?;
        if !tips.diverged {
            return advance(self.repo, self.target, &tips.user, &tips.lead);
        }
        let pool = self.repo.pool();
        let tree = pool.lease(&pool.scratch_branch("deliver"), &tips.user.commit)?;
        let (commit, conflict) = self.take_in_user_commits(&tree, &tips)?;
        let held = self.publish(&tips, &commit, conflict)?;
        pool.release(&tree)?;
        Ok(held)
    }

    /// Removes free worktrees and the branches whose work the user's branch holds; says how many branches.
    pub(crate) fn tidy(&self) -> Result<usize, WorkspaceError> {
        let _turn = self.repo.lock(LOCK)?;
        self.repo.pool().remove_free()?;
        self.repo.delete_merged_branches(self.target)
    }

    /// [`Pool::remove_abandoned`](crate::workspace::Pool::remove_abandoned), while no team member is delivering.
    pub(crate) fn remove_abandoned(repo: &Repo) -> Result<usize, WorkspaceError> {
        let _turn = repo.lock(LOCK)?;
        repo.pool().remove_abandoned()
    }

    fn tips(&self) -> Result<Tips, WorkspaceError> {
        let run_branch = self.target.run_branch();
        let (user, run) = match (self.repo.peek_checked_out(self.target), self.repo.peek(&run_branch)) {
            (Some(user), Some(run)) => (Some(user), Some(run)),
            _ => self.repo.tips([self.target, &run_branch]).map(|[user, run]| (user, run.map(|run| run.commit)))?,
        };
        let user = user.ok_or_else(|| WorkspaceError::NoCommit(self.target.to_string()))?;
        match run {
            Some(run) if !self.repo.contains(&user.commit, &run)? => {
                let diverged = !self.repo.contains(&run, &user.commit)?;
                Ok(Tips { user, lead: run, diverged })
            }
            _ => Ok(Tips { lead: user.commit.clone(), user, diverged: false }),
        }
    }

    /// A commit with both the landed work and the user's, or else the former and why.
    fn take_in_user_commits(&self, tree: &Tree, tips: &Tips) -> Result<(Commit, Option<Held>), WorkspaceError> {
        if !tips.diverged {
            return Ok((tips.lead.clone(), None));
        }
        tree.visit(&tips.user.commit)?;
        match tree.merge(&tips.lead, &format!("Merge branch '{}'", self.target.run_branch()))? {
            Merge::Clean(commit) => Ok((commit, None)),
            Merge::Conflict(files) => {
                tree.abort_merge()?;
                let files = files.iter().map(|file| file.display().to_string()).collect();
                Ok((tips.lead.clone(), Some(Held::new(self.target, Obstacle::Conflict(files)))))
            }
        }
    }

    fn publish(&self, tips: &Tips, commit: &Commit, conflict: Option<Held>) -> Result<Option<Held>, WorkspaceError> {
        self.repo.git().without_hooks().run(&["update-ref", &self.target.run_branch().reference(), commit.as_str()])?;
        if conflict.is_some() { Ok(conflict) } else { advance(self.repo, self.target, &tips.user, commit) }
    }
}

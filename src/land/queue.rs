//! The queue through which plans and team members land. A lock makes them take turns, across processes too.

use std::path::PathBuf;

use super::deliver::{Held, Obstacle, advance};
use super::tips::{self, Drift, Tips};
use crate::event::{Branch, Commit};
use crate::workspace::{CHECKOUT_LOCK, Merge, Pool, Repo, Supply, Tree, WorkspaceError, together};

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
    /// The same, because the user has removed the commit that the work builds on. Merging would bring it back.
    BaseGone,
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
        let _turn = self.repo.lock_repository(LOCK)?;
        let tree = offer.tree;
        if tree.is_checkout() {
            return Ok(Landing::Landed { commit: finish(tree, offer.head.clone())?, held: None });
        }
        Pool::note_landing(tree, true)?;
        let landing = self.merge_and_publish(offer, finish);
        if !matches!(landing, Ok(Landing::Landed { .. })) {
            tree.reset_to(offer.head)?;
        }
        if landing.is_ok() {
            Pool::note_landing(tree, false)?;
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
        let merged = if onto == *offer.base && tips.drift.is_none() {
            offer.head.clone()
        } else if offer.head == offer.base {
            tree.visit(&onto).map(|()| onto)?
        } else if !self.repo.contains(&onto, offer.base)? {
            self.publish(&tips, &onto, conflict)?;
            return Ok(Landing::BaseGone);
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
        let _turn = self.repo.lock_repository(LOCK)?;
        let tips = self.tips()?;
        if tips.lead == tips.user.commit {
            return Ok(None);
        } else if tips.drift.is_none() {
            let _moving = self.repo.lock_repository(CHECKOUT_LOCK)?;
            return self.advance(&tips, &tips.lead);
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
        let _turn = self.repo.lock_repository(LOCK)?;
        self.repo.pool().remove_free()?;
        // After a rewrite, the run branch may hold only what the user has thrown away.
        let tips = self.tips()?;
        self.repo.delete_merged_branches(self.target, tips.lead == tips.user.commit)
    }

    /// Removes the worktrees that a killed runner was inspecting or preparing, while no team member is delivering.
    pub(crate) fn remove_abandoned(repo: &Repo) -> Result<usize, WorkspaceError> {
        let _turn = repo.lock_repository(LOCK)?;
        repo.pool().remove_abandoned()
    }

    /// Takes over the work that waits for a branch which is gone, if the target is that branch under a new name.
    pub(crate) fn inherit_from(&self, old: &Branch) -> Result<(), WorkspaceError> {
        tips::inherit(self.repo, self.target, old)
    }

    fn tips(&self) -> Result<Tips, WorkspaceError> {
        tips::read(self.repo, self.target)
    }

    /// A commit with both the landed work and the user's, or else the former and why.
    fn take_in_user_commits(&self, tree: &Tree, tips: &Tips) -> Result<(Commit, Option<Held>), WorkspaceError> {
        let held = |obstacle| (tips.lead.clone(), Some(Held::new(self.target, obstacle)));
        match &tips.drift {
            None => Ok((tips.lead.clone(), None)),
            Some(Drift::Rewritten(gone)) => {
                tree.visit(&tips.lead)?;
                let moved = tree.rebase(gone, &tips.user.commit)?.is_some();
                Ok(if moved { (tree.head()?, None) } else { held(Obstacle::Rewritten(gone.clone())) })
            }
            Some(Drift::NewCommits) => {
                tree.visit(&tips.user.commit)?;
                // What waits in a folder that the user has renamed goes along with it.
                let tree = tree.following_renamed_folders();
                match tree.merge(&tips.lead, &format!("Merge branch '{}'", self.target.run_branch()))? {
                    Merge::Clean(commit) => Ok((commit, None)),
                    Merge::Conflict(files) => {
                        tree.abort_merge()?;
                        Ok(held(Obstacle::Conflict(files.iter().map(|file| file.display().to_string()).collect())))
                    }
                }
            }
        }
    }

    fn publish(&self, tips: &Tips, commit: &Commit, conflict: Option<Held>) -> Result<Option<Held>, WorkspaceError> {
        let reference = self.target.run_branch().reference();
        let record = || self.repo.git().without_hooks().run(&["update-ref", &reference, commit.as_str()]);
        if conflict.is_some() {
            return record().map(|_| conflict);
        }
        // Either branch alone keeps the work safe. The lock keeps a look for stray edits from seeing only one moved.
        let _moving = self.repo.lock_repository(CHECKOUT_LOCK)?;
        let (recorded, held) = together(record, || self.advance(tips, commit));
        recorded.and(held)
    }

    /// `commit` holds the user's tip.
    fn advance(&self, tips: &Tips, commit: &Commit) -> Result<Option<Held>, WorkspaceError> {
        let held = advance(self.repo, self.target, &tips.user, commit)?;
        tips::note_shared(self.repo, self.target, if held.is_some() { &tips.user.commit } else { commit })
            .map(|()| held)
    }
}

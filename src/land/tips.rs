//! How the user's branch stands to the run branch.

use std::fs;
use std::path::PathBuf;

use super::Queue;
use crate::error::At;
use crate::event::{Branch, Commit};
use crate::text;
use crate::workspace::{Repo, Tip, WorkspaceError};

pub(super) struct Tips {
    pub user: Tip,
    /// The one that holds all landed work which the user has not thrown away.
    pub lead: Commit,
    /// What the user has done that `lead` lacks.
    pub drift: Option<Drift>,
}

pub(super) enum Drift {
    NewCommits,
    /// They amended, rebased or reset. This commit of theirs, on which the waiting work builds, is gone.
    Rewritten(Commit),
}

impl Queue<'_> {
    pub(super) fn tips(&self) -> Result<Tips, WorkspaceError> {
        let (repo, run_branch) = (self.repo, self.target.run_branch());
        let run = match repo.peek(&run_branch) {
            None => repo.tip(&run_branch)?.map(|run| run.commit),
            peeked => peeked,
        };
        // In this order, or a landing in between would make the branch look rewritten.
        let shared = shared(repo, self.target);
        let user = repo.tip(self.target)?.ok_or_else(|| WorkspaceError::BranchGone(self.target.clone()))?;
        let run = match run {
            Some(run) if !repo.contains(&user.commit, &run)? => run,
            _ => return Ok(Tips { lead: user.commit.clone(), user, drift: None }),
        };
        let drift = match shared {
            Some(shared) if shared == run => return Ok(Tips { lead: user.commit.clone(), user, drift: None }),
            Some(shared) if !repo.contains(&user.commit, &shared)? && repo.contains(&run, &shared)? => {
                Some(Drift::Rewritten(shared))
            }
            _ => (!repo.contains(&run, &user.commit)?).then_some(Drift::NewCommits),
        };
        Ok(Tips { user, lead: run, drift })
    }

    /// Notes the latest commit that both branches hold. Without that, a rewritten branch looks like one that lags.
    pub(super) fn note_shared(&self, commit: &Commit) -> Result<(), WorkspaceError> {
        if shared(self.repo, self.target).as_ref() == Some(commit) {
            return Ok(());
        }
        let file = note_of(self.repo, self.target);
        Ok(text::write_atomically(&file, commit.as_str()).at("write", &file)?)
    }

    /// Takes over the work that waits for a branch which is gone, if the target is that branch under a new name.
    pub(crate) fn inherit_from(&self, old: &Branch) -> Result<(), WorkspaceError> {
        let (repo, [from, to]) = (self.repo, [old, self.target].map(Branch::run_branch));
        let ([Some(user), Some(_), None], Some(shared)) = (repo.tips([self.target, &from, &to])?, shared(repo, old))
        else {
            return Ok(());
        };
        if repo.contains(&user.commit, &shared)? {
            self.note_shared(&shared)?;
            repo.git().without_hooks().run(&["branch", "-m", from.as_str(), to.as_str()])?;
        }
        Ok(())
    }
}

fn shared(repo: &Repo, target: &Branch) -> Option<Commit> {
    fs::read_to_string(note_of(repo, target)).ok().map(Commit::new)
}

/// Like the run branch, it belongs to the repository and not to one project in it.
fn note_of(repo: &Repo, target: &Branch) -> PathBuf {
    // No branch name holds a space.
    repo.common_dir().join("planwave/delivered").join(target.as_str().replace('/', " "))
}

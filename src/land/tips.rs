//! How the user's branch stands to the run branch.

use std::fs;
use std::path::PathBuf;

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

pub(super) fn read(repo: &Repo, target: &Branch) -> Result<Tips, WorkspaceError> {
    let run_branch = target.run_branch();
    let run = match repo.peek(&run_branch) {
        None => repo.tip(&run_branch)?.map(|run| run.commit),
        peeked => peeked,
    };
    // In this order, or a landing in between would make the branch look rewritten.
    let shared = shared(repo, target);
    let user = repo.tip(target)?.ok_or_else(|| WorkspaceError::BranchGone(target.clone()))?;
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
pub(super) fn note_shared(repo: &Repo, target: &Branch, commit: &Commit) -> Result<(), WorkspaceError> {
    if shared(repo, target).as_ref() == Some(commit) {
        return Ok(());
    }
    let file = note_of(repo, target);
    Ok(text::write_atomically(&file, commit.as_str()).at("write", &file)?)
}

/// Makes the run branch of `old` that of `target`, if that is where its work belongs.
pub(super) fn inherit(repo: &Repo, target: &Branch, old: &Branch) -> Result<(), WorkspaceError> {
    let [from, to] = [old, target].map(Branch::run_branch);
    let ([Some(user), Some(_), None], Some(shared)) = (repo.tips([target, &from, &to])?, shared(repo, old)) else {
        return Ok(());
    };
    if repo.contains(&user.commit, &shared)? {
        note_shared(repo, target, &shared)?;
        repo.git().without_hooks().run(&["branch", "-m", from.as_str(), to.as_str()])?;
    }
    Ok(())
}

fn shared(repo: &Repo, target: &Branch) -> Option<Commit> {
    fs::read_to_string(note_of(repo, target)).ok().map(Commit::new)
}

/// Like the run branch, it belongs to the repository and not to one project in it.
fn note_of(repo: &Repo, target: &Branch) -> PathBuf {
    // No branch name holds a space.
    repo.common_dir().join("planwave/delivered").join(target.as_str().replace('/', " "))
}

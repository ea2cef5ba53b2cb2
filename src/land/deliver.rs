//! Advancing the user's branch without touching their uncommitted files.

use std::fmt::{self, Display};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::leftovers::Leftovers;
use crate::event::{Branch, Commit};
use crate::text;
use crate::workspace::{Repo, Tip, WorkspaceError, hooks};

/// By how much the time on a file may lag.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// Why landed work has not reached the user's branch. It is safe on the run branch meanwhile.
#[derive(Debug, Clone)]
pub(crate) struct Held {
    target: Branch,
    obstacle: Obstacle,
}

#[derive(Debug, Clone)]
pub(super) enum Obstacle {
    Uncommitted(Vec<String>),
    /// The user's new commits conflict with the run's, in these files.
    Conflict(Vec<String>),
    /// The user has removed this commit, and the run's do not apply without it.
    Rewritten(Commit),
    Rebasing,
    Git(String),
}

impl Held {
    pub(super) fn new(target: &Branch, obstacle: Obstacle) -> Self {
        Self { target: target.clone(), obstacle }
    }
}

impl Display for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (target, run_branch) = (&self.target, self.target.run_branch());
        write!(f, "finished work is waiting on branch `{run_branch}`, because ")?;
        match &self.obstacle {
            Obstacle::Uncommitted(files) => {
                write!(f, "your uncommitted {} would be overwritten; commit or move them", text::list(files))
            }
            Obstacle::Conflict(files) => {
                write!(
                    f,
                    "new commits on `{target}` conflict with it in {}; run `git merge {run_branch}`",
                    text::list(files)
                )
            }
            Obstacle::Rewritten(gone) => write!(
                f,
                "`{target}` was rewritten and the work no longer applies; run `git rebase --onto {target} {} {run_branch}`, \
                 then `git switch {target}`",
                gone.short()
            ),
            Obstacle::Rebasing => write!(f, "you are rebasing `{target}`; finish that, then run again"),
            Obstacle::Git(message) => {
                write!(
                    f,
                    "git could not advance `{target}`: {message}; once that is mended, run the same command again"
                )
            }
        }
    }
}

/// Fast-forwards `target` from where it stands to `commit`.
pub(super) fn advance(
    repo: &Repo,
    target: &Branch,
    from: &Tip,
    commit: &Commit,
) -> Result<Option<Held>, WorkspaceError> {
    if from.commit == *commit {
        return Ok(None);
    }
    let outcome = match &from.checked_out_in {
        Some(checkout) => fast_forward(repo, target, checkout, &from.commit, commit),
        None if repo.is_being_rebased(target) => return Ok(Some(Held::new(target, Obstacle::Rebasing))),
        None => repo.git().run(&["update-ref", &target.reference(), commit.as_str(), from.commit.as_str()]).map(drop),
    };
    match outcome {
        Ok(()) => Ok(None),
        Err(WorkspaceError::Git { message, .. }) => {
            let files = files_in_the_way(&message);
            let obstacle = if files.is_empty() {
                Obstacle::Git(text::one_line(&message, 400))
            } else {
                Obstacle::Uncommitted(files)
            };
            Ok(Some(Held::new(target, obstacle)))
        }
        Err(error) => Err(error),
    }
}

/// A try that fails half way is taken back, and so is what an earlier one left in the way.
fn fast_forward(repo: &Repo, target: &Branch, top: &Path, from: &Commit, to: &Commit) -> Result<(), WorkspaceError> {
    let safely = ["--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash", "--no-verify-signatures"];
    let (git, merge) = (repo.git().at(top), [&["merge", "-q"][..], &safely, &[to.as_str()]].concat());
    let mut may_retry = true;
    loop {
        let began = SystemTime::now() - CLOCK_TICK;
        let Err(error) = hooks::run_then(repo, &git, target, &merge, &["post-merge", "0"]) else { return Ok(()) };
        let was_refused =
            matches!(&error, WorkspaceError::Git { message, .. } if !files_in_the_way(message).is_empty());
        let Ok(left) = Leftovers::find(&git, top, (from, to), began) else { return Err(error) };
        if left.is_empty()
            || (was_refused && left.has_others)
            || repo.tip(target)?.is_none_or(|tip| tip.commit != *from)
        {
            return Err(error);
        }
        left.take_back(&git, top)?;
        if !(was_refused && std::mem::take(&mut may_retry)) {
            return Err(error);
        }
    }
}

fn files_in_the_way(message: &str) -> Vec<String> {
    message.lines().filter_map(|line| line.strip_prefix('\t')).map(Into::into).collect()
}

//! What a dry run with `--pr` cannot see: it reads the checkout, and the run would read the pull request's branch.

use crate::diagnostic::{Diagnostic, Location};
use crate::project::Project;
use crate::schedule::Schedule;
use crate::workspace::Repo;

/// `None` also outside a repository, where a dry run works all the same.
pub(crate) fn unseen_work(project: &Project, schedule: &Schedule) -> Option<Diagnostic> {
    let repo = Repo::open(project).ok()?;
    let users = repo.current_branch().ok()?;
    let unmerged = ["--no-merged=HEAD", "--sort=-committerdate", "refs/heads/planwave/pr/"];
    let mut branches = repo.list_branches(&unmerged).ok()?.into_iter().map(|(branch, _)| branch);
    let branch = branches.find(|branch| branch.pull_request_from().as_ref() == Some(&users))?;
    let text = format!(
        "`{branch}` has work that this dry run does not see; unless that is merged, `git switch` there to see what is left"
    );
    Some(Diagnostic::warning("unseen-work", &Location::file(&schedule.phases.first()?.phase.dir), text))
}

//! GSD's `branching_strategy`: which branch a phase runs on, and getting there.

use crate::error::Error;
use crate::event::Branch;
use crate::project::{Phase, Project};
use crate::run::RunError;
use crate::schedule::{Schedule, ScheduledPhase};
use crate::workspace::Repo;

/// The branch of the first of `phases`, unless `current` is that or a later one's, which was made from it.
pub(crate) fn branch_to_enter(project: &Project, phases: &[ScheduledPhase], current: &Branch) -> Option<Branch> {
    let mut branches =
        phases.iter().map(|scheduled| project.gsd.branch_for(project, &scheduled.phase).map(Branch::named));
    let first = branches.next()??;
    (first != *current && !branches.flatten().any(|later| later == *current)).then_some(first)
}

/// Switches the checkout to the branch of `phase`, and says whether its files may now be others.
pub(crate) fn enter(
    project: &Project,
    repo: &Repo,
    schedule: &Schedule,
    phase: &ScheduledPhase,
    branch: &Branch,
) -> Result<bool, Error> {
    let (head, Some(tip)) = (repo.head()?, repo.tip(branch)?.map(|tip| tip.commit)) else {
        repo.switch(branch, true)?;
        return Ok(false);
    };
    // One that was merged catches up, unless that would give it a later phase's work.
    let current = repo.current_branch()?.to_string();
    let is_later = |other: &Phase| {
        other.number > phase.phase.number && project.gsd.branch_for(project, other).as_ref() == Some(&current)
    };
    if repo.contains(&head, &tip)? && !project.phases().iter().any(is_later) {
        repo.switch(branch, true)?;
        return Ok(false);
    }
    for scheduled in schedule.plans[phase.plans.clone()].iter().filter(|plan| !plan.standing.is_finished()) {
        let plan = &scheduled.plan.path;
        if repo.has_file(&head, plan)? && !repo.has_file(&tip, plan)? {
            return Err(RunError::StaleBranch { branch: branch.clone(), plan: plan.clone() }.into());
        }
    }
    repo.switch(branch, false)?;
    Ok(true)
}

//! GSD's `branching_strategy`: which branch a phase runs on, and getting there.

use crate::error::Error;
use crate::event::{Branch, RunCommand};
use crate::project::{Phase, Project};
use crate::run::RunError;
use crate::schedule::{Schedule, ScheduledPhase};
use crate::workspace::Repo;

/// The branch of the first of `phases`, unless `current` is that or a later one's, which was made from it.
/// For `run`, that later phase may as well be finished.
pub(crate) fn branch_to_enter(
    project: &Project,
    command: RunCommand,
    phases: &[ScheduledPhase],
    current: &Branch,
) -> Option<Branch> {
    if command == RunCommand::Run && is_of_later_phase(project, &phases.first()?.phase, current) {
        return None;
    }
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
    if repo.contains(&head, &tip)? && !is_of_later_phase(project, &phase.phase, &repo.current_branch()?) {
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

fn is_of_later_phase(project: &Project, phase: &Phase, branch: &Branch) -> bool {
    let is_on_it = |other: &Phase| project.gsd.branch_for(project, other).is_some_and(|own| own == branch.as_str());
    project.gsd.branch_for(project, phase).is_some()
        && project.phases().iter().any(|other| other.number > phase.number && is_on_it(other))
}

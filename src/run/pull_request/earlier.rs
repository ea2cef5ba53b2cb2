//! What earlier runs have left on pull requests' branches.

use std::fs;

use super::error::PullError;
use crate::error::Error;
use crate::event::{Branch, Checks, Commit, PhaseRecord, PlanRecord, PullRequest, RunState};
use crate::format;
use crate::land::{Queue, is_marked_in};
use crate::project::{Phase, PhaseNumber, Project};
use crate::run::reconcile::History;
use crate::store::Store;
use crate::workspace::Repo;

/// Anywhere but on `earlier`, an unfinished run would do and pay for everything on that branch again.
pub(crate) fn refuse_undelivered(repo: &Repo, earlier: &Branch) -> Result<(), Error> {
    let tip = repo.tip(earlier)?.map(|tip| tip.commit);
    match tip.zip(earlier.pull_request_from()) {
        Some((tip, base)) if !repo.contains(&repo.head()?, &tip)? => {
            Err(PullError::Undelivered { branch: earlier.clone(), base }.into())
        }
        _ => Ok(()),
    }
}

/// A summary or a tick outside git comes back to the checkout without its work, on which a run would then build.
/// `phase` is the one that was asked for.
pub(crate) fn refuse_unmerged(
    project: &Project,
    store: &Store,
    queue: Queue,
    phase: Option<&Phase>,
) -> Result<(), Error> {
    let Queue { repo, target } = queue;
    let list = phase.filter(|phase| phase.is_one_file()).map(|phase| &phase.dir);
    let is_read = |plan: &PlanRecord| list.map_or(!plan.format.is_list(), |list| plan.path == *list);
    for run in store.runs()?.into_iter().filter(|run| run.target != *target) {
        let Some(base) = run.target.pull_request_from() else { continue };
        let (Some(tip), start) = (repo.tip(&run.target)?, queue.start_point()?) else { continue };
        if repo.contains(&start, &tip.commit)? {
            continue;
        }
        for plan in store.parts::<PlanRecord>(&run.id)?.into_iter().filter(is_read) {
            let is_latest = |latest: &PlanRecord| latest.landed.is_some() && latest.landed == plan.landed;
            if store.latest_parts(&plan.path)?.iter().any(is_latest)
                && is_marked_outside_git(project, repo, &start, &plan)?
                && (History { repo, target, start: &start }).lacks_work(&plan)?
            {
                return Err(PullError::Unmerged { plan: plan.id, branch: run.target, base }.into());
            }
        }
    }
    Ok(())
}

fn is_marked_outside_git(project: &Project, repo: &Repo, start: &Commit, record: &PlanRecord) -> Result<bool, Error> {
    let format = format::of(record.format);
    let (plans, _) = format.read(project, &record.path);
    let Some(plan) = plans.iter().find(|plan| plan.id == record.id) else { return Ok(false) };
    let mark = fs::read(project.root.join(plan.progress_path())).ok();
    Ok(format.is_marked(plan, mark.as_deref()) && !is_marked_in(repo, start, plan)?)
}

/// The phases whose work is on `branch`, unless its pull request is up to date, ready and not red.
pub(crate) fn phases_to_deliver(repo: &Repo, store: &Store, branch: &Branch) -> Result<Vec<PhaseNumber>, Error> {
    let head = repo.head()?;
    let is_settled =
        |pull: PullRequest| pull.head == head && !pull.draft && matches!(pull.checks, Checks::Passed | Checks::None);
    let latest = store.runs()?.into_iter().find(|run| run.target == *branch);
    if latest.is_some_and(|run| run.state == RunState::Done && run.pull_request.is_some_and(is_settled)) {
        return Ok(Vec::new());
    }
    Ok(phases_on(store, branch)?.into_iter().map(|phase| phase.number.into()).collect())
}

/// Once for each run that had it.
pub(super) fn phases_on(store: &Store, branch: &Branch) -> Result<Vec<PhaseRecord>, Error> {
    let mut phases = Vec::new();
    for run in store.runs()?.into_iter().filter(|run| run.target == *branch) {
        phases.extend(store.parts(&run.id)?);
    }
    Ok(phases)
}

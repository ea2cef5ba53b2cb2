//! What earlier runs have left on pull requests' branches.

use std::collections::HashSet;
use std::fs;

use super::error::PullError;
use super::remote::Remote;
use crate::error::Error;
use crate::event::{Branch, Checks, Commit, PhaseRecord, PhaseState, PlanRecord, PullRequest, RunId, RunState};
use crate::format;
use crate::github::{PullState, Retry};
use crate::land::{Queue, is_marked_in};
use crate::project::{Phase, PhaseNumber, Project};
use crate::run::reconcile::History;
use crate::schedule::{Schedule, ScheduledPhase, Standing};
use crate::store::{Store, StoredRun};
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
    for Unmerged { plan, branch, base } in unmerged(store, queue, is_read)? {
        let start = queue.start_point()?;
        if is_marked_outside_git(project, repo, &start, &plan)?
            && (History { repo, target, start: &start }).lacks_work(&plan)?
        {
            return Err(PullError::Unmerged { plan: plan.id, branch, base }.into());
        }
    }
    Ok(())
}

/// Without `--pr`, a run would do and pay for what waits in its own branch's pull request again.
pub(crate) fn refuse_repeat(store: &Store, queue: Queue, schedule: &Schedule) -> Result<(), Error> {
    let is_due = |record: &PlanRecord| {
        let is_unplanned = |phase: &ScheduledPhase| phase.plans.is_empty() && record.path.starts_with(&phase.phase.dir);
        let mut due = schedule.plans.iter().filter(|each| each.standing == Standing::Todo);
        schedule.phases.iter().any(is_unplanned)
            || due.any(|each| each.plan.path == record.path && each.plan.id == record.id)
    };
    let Queue { repo, target } = queue;
    for Unmerged { plan, branch, base } in unmerged(store, queue, is_due)? {
        if base == *target && (History { repo, target, start: &queue.start_point()? }).lacks_work(&plan)? {
            return Err(PullError::Repeat { plan: plan.id, branch, base }.into());
        }
    }
    Ok(())
}

/// A plan whose latest landing is on the `branch` of a pull request against `base`.
struct Unmerged {
    plan: PlanRecord,
    branch: Branch,
    base: Branch,
}

fn unmerged(store: &Store, queue: Queue, is_wanted: impl Fn(&PlanRecord) -> bool) -> Result<Vec<Unmerged>, Error> {
    let mut found = Vec::new();
    for run in store.runs()?.into_iter().filter(|run| run.target != *queue.target) {
        let Some(base) = run.target.pull_request_from() else { continue };
        let Some(tip) = queue.repo.tip(&run.target)? else { continue };
        if queue.repo.contains(&queue.start_point()?, &tip.commit)? {
            continue;
        }
        for plan in store.parts::<PlanRecord>(&run.id)?.into_iter().filter(&is_wanted) {
            let is_latest = |latest: &PlanRecord| latest.landed.is_some() && latest.landed == plan.landed;
            if store.latest_parts(&plan.path)?.iter().any(is_latest) {
                found.push(Unmerged { plan, branch: run.target.clone(), base: base.clone() });
            }
        }
    }
    Ok(found)
}

fn is_marked_outside_git(project: &Project, repo: &Repo, start: &Commit, record: &PlanRecord) -> Result<bool, Error> {
    let format = format::of(record.format);
    let (plans, _) = format.read(project, &record.path);
    let Some(plan) = plans.iter().find(|plan| plan.id == record.id) else { return Ok(false) };
    let mark = fs::read(project.root.join(plan.progress_path())).ok();
    Ok(format.is_marked(plan, mark.as_deref()) && !is_marked_in(repo, start, plan)?)
}

/// The phases whose work is on `branch`, unless its pull request is up to date, ready and not red.
pub(crate) fn phases_to_deliver(project: &Project, store: &Store, queue: Queue) -> Result<Vec<PhaseNumber>, Error> {
    let Queue { repo, target: branch } = queue;
    let last = Remote::open(repo, &project.settings.remote, &Retry::never())?.gh.last_pull(branch)?;
    if let Some(closed) = last.filter(|pull| pull.state == PullState::Closed) {
        return Err(PullError::Closed { url: closed.url, branch: branch.clone() }.into());
    }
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

/// A sentence for each phase on `branch` that another run than `current` has left with gaps or half done.
pub(super) fn unfinished_on(store: &Store, branch: &Branch, current: &RunId) -> Result<Vec<String>, Error> {
    let (mut seen, mut sentences) = (HashSet::new(), Vec::new());
    for run in store.runs()?.into_iter().filter(|run| run.target == *branch) {
        let StoredRun { run, phases, plans } = store.with_parts(run)?;
        for phase in phases.iter().filter(|phase| seen.insert(phase.dir.clone()) && run.id != *current) {
            let has_work = plans.iter().any(|plan| plan.phase == phase.number && plan.landed.is_some());
            let what = match phase.state {
                PhaseState::GapsFound => "has gaps",
                PhaseState::Open if has_work && run.state != RunState::Done => "is not finished",
                PhaseState::Open | PhaseState::Passed => continue,
            };
            let (number, command) = (&phase.number, run.command());
            sentences.push(format!("it also holds phase {number}, which {what}; `{command}` takes that up"));
        }
    }
    Ok(sentences)
}

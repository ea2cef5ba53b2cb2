//! Packing a job for whichever worker takes it.

use std::collections::BTreeSet;

use crate::agent;
use crate::area::{Machine, unseen_edits};
use crate::cluster::job_commit::{Files, Folder, Order, Packing, Report};
use crate::cluster::transfer;
use crate::error::Error;
use crate::event::{Branch, Commit, Dispatch, JobId, PlanEvent};
use crate::execute::{self, Host, Job};
use crate::process::StopFlag;
use crate::project::Settings;
use crate::schedule::ScheduledPlan;
use crate::workspace::{Snapshot, Supply};

/// False for a plan that has only to land, or whose work is in the user's checkout.
pub(crate) fn needs_a_worker(job: &Job) -> bool {
    let record = &job.record;
    let has_work = execute::has_work(job);
    record.dispatch.is_some() || (has_work && !record.place.as_ref().is_some_and(|place| place.in_place))
}

pub(super) fn harnesses_of(plan: &ScheduledPlan) -> BTreeSet<String> {
    plan.assignments.iter().map(|assignment| assignment.harness.name().to_owned()).collect()
}

/// Commits the order, under a local ref. Nothing leaves the machine yet.
pub(super) fn pack(job: &Job, machine: &Machine, host: &dyn Host, address: &str) -> Result<Dispatch, Error> {
    let (repo, id) = (&machine.repo, JobId::generate(&job.plan.plan.id));
    let branch = job.record.place.as_ref().map_or(&job.branch, |place| &place.branch).clone();
    let (tip, drafts) = unfinished_work(job, machine, &branch)?;
    let checkout = Snapshot::take(repo)?;
    if let Some(text) = unseen_edits(&job.plan.plan, &checkout).filter(|_| job.record.place.is_none()) {
        host.record(PlanEvent::Warning { text })?;
    }
    let plan = &job.plan.plan.path;
    let commit_docs = job.commit_docs && !checkout.is_untracked(plan);
    let outputs = job.record.changes().map(|change| change.path.clone()).filter(|path| checkout.is_untracked(path));
    let supplies = Supply::lacking(repo.root(), &checkout, !commit_docs).into_iter().chain(outputs);
    let supplies =
        supplies.chain(job.plan.plan.listed.companions.iter().filter(|path| checkout.is_loose(path)).cloned());

    // A job that comes to need a harness without a permit returns, and goes out again to a worker that has it.
    let other = execute::other_harness_needed(job)?;
    let harnesses = other.map_or_else(|| harnesses_of(&job.plan), |harness| [harness.name().to_owned()].into());
    let order = Order {
        job: Job { commit_docs, ..without_secrets(job) },
        permits: harnesses.iter().map(|harness| (harness.clone(), host.permit(harness))).collect(),
        root: repo.root().to_owned(),
    };
    let mut packing = Packing::default();
    packing.order(&order)?;
    packing.report(&Report { tip: tip.clone(), ..Report::default() })?;
    packing.add(Folder::Supplies, &transfer::read_all(repo.root(), supplies.chain([plan.clone()])));
    packing.add(Folder::Drafts, &drafts);
    let work = Vec::from_iter(tip.iter().filter(|tip| **tip != job.start).chain([&job.start]));
    let seen = packing.commit(repo.git(), &id.reference(), None, &work)?;
    let (address, remote) = (address.to_owned(), job.settings.remote.clone());
    Ok(Dispatch { job: id, address, remote, harnesses, branch, seen, events: 0 })
}

/// Where the plan's branch stands, with what the user did in its worktree here.
fn unfinished_work(job: &Job, machine: &Machine, branch: &Branch) -> Result<(Option<Commit>, Files), Error> {
    let (record, stop) = (&job.record, StopFlag::default());
    if record.place.is_none() {
        return Ok((None, Files::new()));
    }
    // A run without workers, which was killed, may have left one.
    if let Some(launch) = record.open_agent().and_then(|run| agent::reopen(&machine.launches, run)) {
        launch.stop(false);
    }
    if record.task_in_progress().is_none() {
        return Ok((record.head.clone(), Files::new()));
    }
    match machine.repo.pool().find(branch) {
        Some(tree) => {
            transfer::pack(&mut machine.area(tree, &stop), job, record).map(|(tip, files)| (Some(tip), files))
        }
        None => Ok((machine.repo.tip(branch)?.map(|tip| tip.commit).or(record.head.clone()), Files::new())),
    }
}

/// Harness settings and the user's own commands may hold keys, and a worker has its own.
fn without_secrets(job: &Job) -> Job {
    let mut job = job.clone();
    job.plan.assignments.iter_mut().for_each(|each| each.harness = each.harness.without_settings());
    job.reviewer.iter_mut().for_each(|each| each.harness = each.harness.without_settings());
    job.settings = Settings {
        harness: Default::default(),
        notify: None,
        setup: None,
        build_command: None,
        test_command: None,
        remote: String::new(),
        ..job.settings
    };
    job
}

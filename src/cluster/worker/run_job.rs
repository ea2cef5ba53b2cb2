//! One turn at a job: fetch it, make it this machine's, and run `execute` from the last report.

use std::time::Duration;

use super::Worker;
use super::journal::Journal;
use super::worker_dir::JobDir;
use crate::agent::Suspension;
use crate::area::Machine;
use crate::cluster::job_commit::{Files, Folder, JobCommit};
use crate::cluster::wire::{Call, JobHandler, Unfinished};
use crate::cluster::{ClusterError, transfer};
use crate::error::Error;
use crate::event::Commit;
use crate::execute::{self, Job, Outcome};
use crate::harness::Harness;
use crate::process::StopFlag;
use crate::project::Backend;
use crate::workspace::Notices;

/// How far the runner's copy of a log may lag while its agent runs.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// Keeps the commits of the last job, so that the next fetch leaves them out.
const LAST_START: &str = "refs/planwave/worker/last-start";

impl JobHandler for Worker {
    fn handle(&self, call: &Call) -> Result<(), Unfinished> {
        let done = self.worker_dir.job_dir(&self.machine.repo).and_then(|job_dir| {
            let done = self.work(call, &job_dir);
            if let Err(error) = job_dir.clear(&self.machine) {
                (self.say)(&format!("{}: could not tidy up: {error}", call.job));
            }
            for notice in Notices::of(&self.machine.repo).take(None) {
                (self.say)(&format!("{}: {notice}", call.job));
            }
            done
        });
        match done {
            Ok(true) => Ok(()),
            Ok(false) => Err(Unfinished::Stopped),
            Err(error) => {
                (self.say)(&format!("{}: {}", call.job, error.message));
                // git's own words may hold an address with a password.
                let what = if error.code == "job_failed" { &error.message } else { error.code };
                Err(Unfinished::Trouble(format!("worker {} gave it back: {what}; see its output", self.name)))
            }
        }
    }
}

impl Worker {
    /// Says whether the job has come to an end.
    fn work(&self, call: &Call, job_dir: &JobDir) -> Result<bool, Error> {
        let git = self.machine.repo.git();
        let commit = self.remote.fetch(&call.job, &job_dir.reference, &call.stop)?;
        let job_commit =
            JobCommit::open(git, commit.ok_or_else(|| ClusterError::NoSuchJob(self.remote.name.clone()))?)?;
        let (order, report) = (job_commit.order()?, job_commit.report()?);
        if report.ending.is_some() {
            return Ok(true);
        }
        if report.turn.as_ref().is_some_and(|turn| turn.is_after(&call.turn)) {
            return Err(ClusterError::Replaced.into());
        }
        let supplies = job_commit.files(Folder::Supplies, None)?;
        transfer::write_all(&job_dir.supplies, &supplies)?;
        let mut machine = self.machine.clone();
        machine.repo = machine.repo.supplied_from(job_dir.supplies.clone());
        machine.plans_root = order.root.clone();

        let tip = report.tip.clone();
        let journal = Journal::open(self, call, job_dir, &order, job_commit.commit.clone(), report, supplies)?;
        let mut job = Job { record: journal.record(), ..order.job.clone() };
        let (drafts, finished) = (job_commit.files(Folder::Drafts, None)?, StopFlag::default());
        let outcome = std::thread::scope(|scope| {
            scope.spawn(|| {
                while !finished.sleep(LOG_INTERVAL) {
                    journal.push_logs();
                }
            });
            let prepared = self.prepare(&mut job, &machine, job_dir, tip.as_ref(), &drafts);
            let outcome = prepared.and_then(|()| execute::execute(&job, &machine, &journal, &call.stop));
            finished.raise();
            outcome
        });

        let record = journal.record();
        // After an error, only an agent can have left something that is worth more than what was sent.
        let has_work =
            record.task_in_progress().is_some() && (outcome.is_ok() || record.agents.len() > job.record.agents.len());
        let tree = job_dir.tree(&machine.repo).filter(|_| has_work);
        let work = tree.map(|tree| transfer::pack(&mut machine.area(tree, &StopFlag::default()), &job, &record));
        let ending = match outcome {
            Ok(Outcome::Suspended(Suspension::Stopped)) => None,
            Err(_) if call.stop.is_raised() => None,
            outcome => Some(outcome.map_err(|error| self.secrets.hide(&error.to_string()))),
        };
        let has_ended = ending.is_some();
        journal.close(ending, work.transpose()?)?;
        (self.say)(&format!("{} {}", job.plan.plan.id, if has_ended { "is back with its run" } else { "was stopped" }));
        // Only a saving, which another job may be making at this moment.
        let _ = git.without_hooks().run(&["update-ref", LAST_START, job.start.as_str()]);
        Ok(has_ended)
    }

    /// Puts this machine's harnesses, branch and worktree in place of the runner's.
    fn prepare(
        &self,
        job: &mut Job,
        machine: &Machine,
        job_dir: &JobDir,
        tip: Option<&Commit>,
        drafts: &Files,
    ) -> Result<(), Error> {
        let (settings, own) = (&mut job.settings, &self.settings);
        settings.harness = own.harness.clone();
        settings.sandbox |= own.sandbox;
        if settings.backend == Backend::Headless {
            settings.backend = own.backend;
        }
        for assignment in &mut job.plan.assignments {
            // Only the harnesses of the work at hand are sure to be here.
            let Ok(harness) = Harness::named(assignment.harness.name(), own) else { continue };
            let own_model = assignment.model_choice.as_ref().and_then(|choice| harness.model(choice));
            (assignment.model, assignment.harness) = (assignment.model.take().or(own_model), harness);
        }
        if let Some(reviewer) = &mut job.reviewer
            && let Ok(harness) = Harness::named(reviewer.harness.name(), own)
        {
            reviewer.harness = harness;
        }
        // A session belongs to the worktree that it began in.
        job.record.agents.iter_mut().for_each(|run| run.session = None);
        job.branch = job_dir.branch.clone();
        if let (Some(place), Some(tip)) = (&mut job.record.place, tip) {
            place.branch = job_dir.branch.clone();
            transfer::unpack(&machine.repo, job, &job_dir.branch, tip, drafts)?;
        }
        Ok(())
    }
}

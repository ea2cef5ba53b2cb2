//! Seeing a job through on a cluster, as `execute` would on this machine.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::remote_job::RemoteJob;
use super::{PlanSlot, send};
use crate::area::Machine;
use crate::cluster::ClusterError;
use crate::cluster::queue::Queues;
use crate::cluster::remote::Remote;
use crate::cluster::temporal::Server;
use crate::cluster::wire::{Heartbeat, JobState};
use crate::error::Error;
use crate::event::{AgentEvent, Event, PlanEvent, RunEvent};
use crate::execute::{Host, Job, Outcome};
use crate::process::StopFlag;
use crate::project::Settings;
use crate::schedule::ScheduledPlan;
use crate::workspace::Repo;

/// How many plans a run offers to its workers at once, unless `--jobs` says otherwise.
pub(crate) const PLANS_ON_OFFER: usize = 64;

const LOOK_INTERVAL: Duration = Duration::from_millis(250);
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// A job that waits this long has either busy workers or none.
const PING_INTERVAL: Duration = Duration::from_secs(15);
/// A lasting trouble is mentioned this often, however many plans it holds up.
const REMINDER_INTERVAL: Duration = Duration::from_mins(5);

pub(crate) struct Cluster {
    address: String,
    server: Server,
    queues: Queues,
    /// Orders go out one at a time, so that only the first carries the history that they share.
    sending: Mutex<()>,
    /// When each queue was last pinged, and each warning last given.
    done_at: Mutex<HashMap<String, Instant>>,
}

impl Cluster {
    pub(crate) fn connect(address: &str, repo: &Repo, remote: &str) -> Result<Self, Error> {
        let (server, queues) = (Server::connect(address)?, Queues::of(repo)?);
        Remote::new(repo.git(), remote).checked()?;
        Ok(Self { address: address.to_owned(), server, queues, sending: Mutex::default(), done_at: Mutex::default() })
    }

    /// Makes sure that some worker, busy or not, could take each of the plans, and one could review it.
    pub(crate) fn require_workers<'a>(
        &self,
        plans: impl Iterator<Item = &'a ScheduledPlan>,
        settings: &Settings,
    ) -> Result<(), Error> {
        let mut needs: BTreeSet<_> = plans.map(send::harnesses_of).collect();
        let reviewer = settings.review_harness.clone().filter(|_| settings.review && !needs.is_empty());
        needs.extend(reviewer.map(|name| BTreeSet::from([name])));
        needs.iter().try_for_each(|harnesses| self.require_worker(harnesses))
    }

    /// Sends the job, or finds the one that a killed runner sent, and waits for its end.
    /// `None` if it came back unfinished, and what is left of it can go again.
    pub(crate) fn execute(
        &self,
        job: &Job,
        machine: &Machine,
        host: &dyn Host,
        slot: PlanSlot,
        stop: &StopFlag,
    ) -> Result<Option<Outcome>, Error> {
        let (repo, inherited) = (&machine.repo, job.record.dispatch.is_some());
        let dispatch = job.record.dispatch.clone().map_or_else(|| send::pack(job, machine, host, &self.address), Ok)?;
        let mut remote_job = RemoteJob::new(repo, slot, dispatch);
        let is_open = if inherited { remote_job.catch_up(stop)? } else { self.send(&remote_job, host, stop)? };
        let cut_short = if is_open { self.follow(&mut remote_job, host, slot, stop)? } else { None };

        let branch = remote_job.dispatch.branch.clone();
        let report = remote_job.close()?;
        if let Some(tree) = repo.pool().find(&branch).filter(|_| !stop.is_raised()) {
            // The user may want to try the work, but can look at it even if it cannot be set up here.
            let _ = machine.area(tree, stop).provide();
        }
        match (report.ending, cut_short) {
            (Some(Ok(outcome)), _) => Ok(Some(outcome)),
            (Some(Err(message)), _) => Err(ClusterError::OnWorker { worker: report.worker, message }.into()),
            (None, Some(how)) if !inherited => Err(ClusterError::GaveUp(how).into()),
            (None, _) => Ok(None),
        }
    }

    fn send(&self, remote_job: &RemoteJob, host: &dyn Host, stop: &StopFlag) -> Result<bool, Error> {
        let dispatch = &remote_job.dispatch;
        host.record(PlanEvent::Dispatched { dispatch: Box::new(dispatch.clone()) })?;
        let _turn = self.sending.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(remote_job.remote.swap(&dispatch.job, None, Some(&dispatch.seen), stop)?)
    }

    /// Returns how the workflow ended, if that is what ended the wait.
    /// The work goes on while the server or the remote is out of reach, so neither is a reason to give up.
    fn follow(
        &self,
        remote_job: &mut RemoteJob,
        host: &dyn Host,
        slot: PlanSlot,
        stop: &StopFlag,
    ) -> Result<Option<String>, Error> {
        let (job, harnesses) = (remote_job.dispatch.job.clone(), remote_job.dispatch.harnesses.clone());
        let (mut shown, mut last_running) = (Heartbeat::default(), Instant::now());
        while !stop.is_raised() {
            let step = match self.server.job_state(&job) {
                Ok(JobState::Closed(how)) => return Ok(Some(how)),
                Ok(JobState::Unknown) => self.server.start(&job, &self.queues.needing(&harnesses)).map_err(Error::from),
                Ok(JobState::Queued { setback: Some(setback) }) => Err(ClusterError::Setback(setback).into()),
                Ok(JobState::Queued { .. })
                    if last_running.elapsed() > PING_INTERVAL
                        && self.is_due(self.queues.needing(&harnesses), PING_INTERVAL) =>
                {
                    self.require_worker(&harnesses)
                }
                Ok(JobState::Queued { .. }) => Ok(()),
                Ok(JobState::Running(beat)) => {
                    last_running = Instant::now();
                    match relay(remote_job, host, &beat, &shown, stop) {
                        Ok(false) => return Ok(None),
                        relayed => relayed.map(|_| shown = beat),
                    }
                }
                Err(error) => Err(error.into()),
            };
            stop.sleep(if step.is_ok() { LOOK_INTERVAL } else { RETRY_INTERVAL });
            if let Err(error) = step
                && !stop.is_raised()
                && self.is_due(error.code.into(), REMINDER_INTERVAL)
            {
                let text = format!("the run is waiting: {}", error.message);
                slot.store.append(slot.run, Event::Run { event: RunEvent::Warning { text } })?;
            }
        }
        self.server.cancel(&job);
        Ok(None)
    }

    fn require_worker(&self, harnesses: &BTreeSet<String>) -> Result<(), Error> {
        let missing = || ClusterError::NoWorker { address: self.address.clone(), harnesses: harnesses.clone() };
        if self.server.has_worker(&self.queues.needing(harnesses))? { Ok(()) } else { Err(missing().into()) }
    }

    /// True at most once in each `interval`.
    fn is_due(&self, what: String, interval: Duration) -> bool {
        let mut done_at = self.done_at.lock().unwrap_or_else(PoisonError::into_inner);
        let due = done_at.get(&what).is_none_or(|at| at.elapsed() > interval);
        if due {
            done_at.insert(what, Instant::now());
        }
        due
    }
}

/// Acts on what is new in a heartbeat. False if the job is over.
fn relay(
    remote_job: &mut RemoteJob,
    host: &dyn Host,
    beat: &Heartbeat,
    shown: &Heartbeat,
    stop: &StopFlag,
) -> Result<bool, Error> {
    let is_taken_in = |remote_job: &RemoteJob| beat.pushed.as_ref() == Some(&remote_job.dispatch.seen);
    if beat.pushed != shown.pushed && !is_taken_in(remote_job) && !remote_job.catch_up(stop)? {
        return Ok(false);
    }
    let has_news = beat.action.is_some() || beat.usage != Heartbeat::default().usage;
    if is_taken_in(remote_job) && has_news && (&beat.action, beat.usage) != (&shown.action, shown.usage) {
        host.record(PlanEvent::Agent { agent: AgentEvent::Active { action: beat.action.clone(), usage: beat.usage } })?;
    }
    Ok(true)
}

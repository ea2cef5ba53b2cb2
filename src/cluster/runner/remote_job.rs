//! A job that is out: taking its reports onto the record exactly once, and taking it back.

use std::fs;
use std::path::PathBuf;

use jiff::Timestamp;

use crate::cluster::job_commit::{Folder, JobCommit, Report};
use crate::cluster::remote::Remote;
use crate::cluster::temporal::Server;
use crate::cluster::transfer;
use crate::error::Error;
use crate::event::{Commit, Dispatch, PlanEvent, PlanRecord, RunId, State};
use crate::execute::Outcome;
use crate::process::StopFlag;
use crate::spawn::Handle;
use crate::store::{Store, StoredRun};
use crate::workspace::{Repo, Supply};

/// A plan's place in the store.
#[derive(Clone, Copy)]
pub(crate) struct PlanSlot<'a> {
    pub store: &'a Store,
    pub run: &'a RunId,
    pub index: usize,
}

pub(super) struct RemoteJob<'a> {
    repo: &'a Repo,
    slot: PlanSlot<'a>,
    pub remote: Remote,
    pub dispatch: Dispatch,
}

/// Where the runner keeps its copy of a log from a worker.
pub(crate) fn log_of(repo: &Repo, launch: &Handle) -> PathBuf {
    logs(repo).join(launch.as_str())
}

fn logs(repo: &Repo) -> PathBuf {
    repo.state_dir().join("worker-logs")
}

/// Stops the chosen plans' jobs that no runner follows, and keeps their work.
pub(crate) fn recall(
    repo: &Repo,
    store: &Store,
    run: &StoredRun,
    chosen: impl Fn(&PlanRecord) -> bool,
) -> Result<(), Error> {
    let take_back = |index, dispatch: Dispatch| {
        // Without the server, a worker finds out at its next push.
        if let Ok(server) = Server::connect(&dispatch.address) {
            server.cancel(&dispatch.job);
        }
        RemoteJob::new(repo, PlanSlot { store, run: &run.run.id, index }, dispatch).close()?;
        store.append_if(&run.run.id, index, PlanEvent::Suspended, |plan| plan.state == State::Running)?;
        Ok(())
    };
    std::thread::scope(|scope| {
        let plans = run.plans.iter().enumerate().filter(|(_, plan)| plan.dispatch.is_some() && chosen(plan));
        let jobs = plans.filter_map(|(index, plan)| Some((index, plan.dispatch.clone()?)));
        let threads = Vec::from_iter(jobs.map(|(index, dispatch)| scope.spawn(move || take_back(index, dispatch))));
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

impl<'a> RemoteJob<'a> {
    pub(super) fn new(repo: &'a Repo, slot: PlanSlot<'a>, dispatch: Dispatch) -> Self {
        Self { repo, slot, remote: Remote::new(repo.git(), &dispatch.remote), dispatch }
    }

    /// Takes in the latest report. False if no more can come, and the job is to be closed.
    pub(super) fn catch_up(&mut self, stop: &StopFlag) -> Result<bool, Error> {
        let Some(commit) = self.fetch(stop)? else { return Ok(false) };
        if commit == self.dispatch.seen {
            return Ok(true);
        }
        let job_commit = JobCommit::open(self.repo.git(), commit)?;
        let report = job_commit.report()?;
        // A question must not be on the record before its job is off it.
        if report.ending.is_some() {
            return Ok(false);
        }
        let (events, reached) = self.take_in(&job_commit, &report)?;
        self.slot.store.relay(self.slot.run, self.slot.index, events, &reached)?;
        self.dispatch = reached;
        Ok(true)
    }

    /// Removes the job from the remote, after which no worker can add to it, and takes in its last report.
    pub(super) fn close(self) -> Result<Report, Error> {
        let (git, reference) = (self.repo.git(), self.dispatch.job.reference());
        // This is also how a run that is being stopped keeps its work.
        let stop = StopFlag::default();
        let copy = || git.run(&["for-each-ref", "--format=%(objectname)", &reference]).map(Commit::new);
        let mut last = copy()?;
        let PlanSlot { store, run, index } = self.slot;
        if last.as_str().is_empty() {
            // A later run has inherited the job, and closed it.
            store.relay(run, index, vec![PlanEvent::Returned { dir: None }], &self.dispatch)?;
            return Ok(Report::default());
        }
        while !self.remote.swap(&self.dispatch.job, Some(&last), None, &stop)? {
            last = self.fetch(&stop)?.unwrap_or(last);
        }

        let job_commit = JobCommit::open(git, last)?;
        let report = job_commit.report()?;
        let (mut events, reached) = self.take_in(&job_commit, &report)?;
        let mut record: PlanRecord = store.part(run, index)?;
        events.iter().for_each(|event| record.apply(Timestamp::now(), event));
        events.extend(transfer::abandon_agent(&record, None));
        events.push(PlanEvent::Returned { dir: self.lay_out(&job_commit, &report)? });
        store.relay(run, index, events, &reached)?;
        git.without_hooks().run(&["update-ref", "-d", &reference])?;
        Ok(report)
    }

    fn fetch(&self, stop: &StopFlag) -> Result<Option<Commit>, Error> {
        self.remote.fetch(&self.dispatch.job, &self.dispatch.job.reference(), stop)
    }

    /// Saves the work, files and logs, which can be done twice, and returns the new events, which cannot.
    fn take_in(&self, job_commit: &JobCommit, report: &Report) -> Result<(Vec<PlanEvent>, Dispatch), Error> {
        let (git, branch) = (self.repo.git(), &self.dispatch.branch);
        if let Some(tree) = self.repo.pool().find(branch) {
            // All that it held went with the order.
            self.repo.pool().release_detached(&tree)?;
        }
        if let Some(tip) = &report.tip {
            git.without_hooks().run(&["update-ref", &branch.reference(), tip.as_str()])?;
        }
        let before = JobCommit::open(git, self.dispatch.seen.clone())?;
        transfer::write_all(&logs(self.repo), &job_commit.files(Folder::Logs, Some(&before))?)?;
        let mut events = self.bring_back(job_commit, &before)?;
        events.extend(report.events.iter().skip(self.dispatch.events).cloned());
        Ok((events, Dispatch { seen: job_commit.commit.clone(), events: report.events.len(), ..self.dispatch.clone() }))
    }

    /// Writes accepted outputs that stay out of git to the checkout, beside any that someone else has changed.
    fn bring_back(&self, job_commit: &JobCommit, before: &JobCommit) -> Result<Vec<PlanEvent>, Error> {
        let (root, originals) = (self.repo.root(), before.files(Folder::Supplies, Some(job_commit))?);
        let mut warnings = Vec::new();
        for (mut path, contents) in job_commit.files(Folder::Supplies, Some(before))? {
            let theirs = fs::read(root.join(&path)).ok();
            if theirs.is_some_and(|theirs| theirs != contents && Some(&theirs) != originals.get(&path)) {
                let plan: PlanRecord = self.slot.store.part(self.slot.run, self.slot.index)?;
                let beside = path.with_added_extension(plan.id.as_str());
                warnings.push(PlanEvent::Warning { text: Supply::contested(&path, &beside) });
                path = beside;
            }
            transfer::write_all(root, &[(path, contents)].into())?;
        }
        Ok(warnings)
    }

    /// Gives the plan a worktree here if a person is to look at it, or if its branch cannot hold all its work.
    fn lay_out(&self, job_commit: &JobCommit, report: &Report) -> Result<Option<PathBuf>, Error> {
        let drafts = job_commit.files(Folder::Drafts, None)?;
        let wanted = !drafts.is_empty() || matches!(report.ending, Some(Ok(Outcome::Waiting | Outcome::Failed)));
        let Some(tip) = report.tip.as_ref().filter(|_| wanted) else { return Ok(None) };
        let tree = transfer::unpack(self.repo, &job_commit.order()?.job, &self.dispatch.branch, tip, &drafts)?;
        Ok(Some(tree.dir().to_owned()))
    }
}

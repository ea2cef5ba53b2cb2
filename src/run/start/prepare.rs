//! Everything that is checked and recorded before the first agent starts.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;

use super::preflight::Preflight;
use crate::area::Machine;
use crate::cluster::{self, Cluster};
use crate::error::Error;
use crate::event::{Branch, PhaseRecord, PlanRecord, RunCommand, RunId, RunRecord, RunState};
use crate::format;
use crate::land::Queue;
use crate::process::ProcessId;
use crate::project::{Isolation, Project};
use crate::prompt::Templates;
use crate::run::live::{Halt, Landed, Limits, Recorder, RunContext};
use crate::run::lock::{RECORDS_LOCK, RunLock};
use crate::run::phase::branching::{self, branch_to_enter};
use crate::run::reconcile::{Occasion, Reconciler, former_folder};
use crate::run::ticks::TickGuard;
use crate::run::{NOTHING_LEFT, RunError, RunRequest, pull_request};
use crate::schedule::{self, Schedule, ScheduledPhase, Standing};
use crate::store::{Store, StoredRun};
use crate::tracking::{Status, verification_status};
use crate::workspace::Repo;

/// A project whose runner lock is held, with its plans read.
pub(crate) struct Prepared {
    pub project: Project,
    pub schedule: Schedule,
    request: RunRequest,
    repo: Repo,
    store: Store,
    lock: RunLock,
    target: Branch,
    /// The unfinished run that this one continues.
    earlier: Option<RunRecord>,
    /// Set if our parent has recorded the run as started: the id of the last entry before that.
    adopted_after: Option<i64>,
    /// The same command has already begun once, so its `--retry` is spent.
    starts_over: bool,
}

pub(super) struct Begun {
    pub context: RunContext,
    pub lock: RunLock,
    /// The id of the last entry from before.
    pub first_after: i64,
}

impl Prepared {
    /// `Ok(Err(RunError::Busy(_)))` if another runner is active.
    pub(crate) fn new(project: Project, request: RunRequest) -> Result<Result<Self, RunError>, Error> {
        let prepared = Self::under(project.clone(), request.clone(), None);
        // The error says more than one from tidying up would.
        prepared.inspect_err(|_| _ = request.pr.then(|| pull_request::abandon(&project)))
    }

    /// Takes over the run, and the lock, of the process that detached this one.
    pub(crate) fn adopt(project: Project, request: RunRequest, after: i64) -> Result<Self, Error> {
        Ok(Self { adopted_after: Some(after), ..Self::under(project, request, Some(RunLock::inherit()?))?? })
    }

    pub(super) fn again(project: Project, request: RunRequest, lock: RunLock) -> Result<Self, Error> {
        Ok(Self { starts_over: true, ..Self::under(project, request, Some(lock))?? })
    }

    fn under(
        project: Project,
        mut request: RunRequest,
        lock: Option<RunLock>,
    ) -> Result<Result<Self, RunError>, Error> {
        let project = request.applied_to(project)?;
        // A pull request's branch may have phases that the checkout lacks.
        if !request.pr {
            request.first_phase(&project)?;
        }
        let (repo, is_adopted) = (Repo::open(&project)?, lock.is_some());
        let store = Store::open(&repo)?;
        let lock = match lock.map_or_else(|| RunLock::try_take(&repo, &store), |lock| Ok(Ok(lock)))? {
            Ok(lock) => lock,
            Err(busy) => return Ok(Err(busy)),
        };
        if request.begun.is_empty() {
            store.check()?;
        }
        let repo = repo.take_over()?;
        let project = match (request.pr && !project.has_stand_in(), is_adopted) {
            (false, _) => project,
            (true, true) => pull_request::entered(&project, &repo),
            (true, false) => {
                let needed =
                    request.first_phase(&project).ok().flatten().map(|phase| format::files_of(&project, &phase));
                pull_request::enter(&project, &repo, &needed.unwrap_or_default())?
            }
        };
        let (repo, phase) = (repo.moved_to(&project.root)?, request.first_phase(&project)?);
        let ticks = phase.as_ref().and_then(|phase| TickGuard::of(&repo, phase));

        let former = phase.as_ref().map(|phase| former_folder(&store, &project.root, phase)).transpose()?.flatten();
        let folder = former.or(phase.as_ref().map(|phase| phase.dir.clone()));
        let earlier = store.runs()?.into_iter().find(|run| request.continues(run, folder.as_deref()));
        let earlier = earlier.filter(|run| run.state != RunState::Done);
        if let Some(run) = earlier.as_ref().filter(|run| !request.rewords(run)) {
            request.begun = store.parts::<PhaseRecord>(&run.id)?.into_iter().map(|phase| phase.number.into()).collect();
        }
        let in_place = project.settings.isolation == Isolation::None;
        let target = match &earlier {
            Some(run) if request.pr || run.target.pull_request_from().is_some() => {
                pull_request::refuse_undelivered(&repo, &run.target)?;
                repo.current_branch()?
            }
            Some(run) if !in_place && repo.tip(&run.target)?.is_some() => run.target.clone(),
            _ => repo.current_branch()?,
        };
        let queue = Queue { repo: &repo, target: &target };
        if let Some(run) = earlier.as_ref().filter(|run| run.target != target)
            && repo.tip(&run.target)?.is_none()
        {
            queue.inherit_from(&run.target)?;
        }
        // What an earlier run could not deliver includes summaries, which say what is left to do.
        let held = queue.deliver()?;
        if let Some(held) = held.filter(|_| in_place) {
            return Err(RunError::Undelivered(held).into());
        }
        pull_request::refuse_unmerged(&project, &store, queue, phase.as_ref())?;
        let mut schedule = match request.schedule(&project) {
            Err(Error { code: NOTHING_LEFT, .. }) if request.pr => {
                request.begun = pull_request::phases_to_deliver(&project, &store, queue)?;
                request.schedule(&project)?
            }
            schedule => schedule?,
        };
        // An agent that has outlived its runner may tick at any moment, so only a later look proves a reading clean.
        while ticks.as_ref().map_or(Ok(false), TickGuard::take_back)? {
            schedule = request.schedule(&project)?;
        }
        pull_request::refuse_repeat(&store, queue, &schedule)?;
        request.begun = schedule.phases.iter().map(|scheduled| scheduled.phase.number.clone()).collect();
        Ok(Ok(Self {
            project,
            schedule,
            request,
            repo,
            store,
            lock,
            target,
            earlier,
            adopted_after: None,
            starts_over: false,
        }))
    }

    /// Checks the set-up and records the run as started.
    pub(super) fn begin(mut self) -> Result<Begun, Error> {
        self.refuse_errors()?;
        self.repo.require_identity()?;
        self.repo.require_own_namespace()?;
        let warnings = if self.adopted_after.is_none() { self.preflight().check_harnesses()? } else { Vec::new() };
        let templates = Templates::load(&self.project)?;
        let machine = Machine::new(&self.project, self.repo.clone())?;
        let cluster = self.request.temporal.as_deref().map(|address| self.join_cluster(address)).transpose()?;
        self.enter_first_branch()?;
        self.preflight().refuse_older_plans(&self.target)?;
        self.recall_unwanted()?;

        let now = Timestamp::now();
        let run = RunRecord {
            id: self.earlier.as_ref().map_or_else(RunId::generate, |run| run.id.clone()),
            phase: self.schedule.phases[0].phase.dir.clone(),
            started_by: self.request.command,
            arguments: self.request.arguments(),
            target: self.target.clone(),
            state: RunState::Running,
            owner: ProcessId::current(),
            budget_usd: self.project.settings.budget,
            started: self.earlier.as_ref().map_or(now, |run| run.started),
            finished: None,
            remarks: Vec::new(),
            pull_request: self
                .earlier
                .as_ref()
                .filter(|run| run.target == self.target)
                .and_then(|run| run.pull_request.clone()),
            repairs: self.earlier.as_ref().map(|run| run.repairs.clone()).unwrap_or_default(),
            old_failures: self.earlier.as_ref().map(|run| run.old_failures.clone()).unwrap_or_default(),
            warnings: self.earlier.as_ref().map(|run| run.warnings.clone()).unwrap_or_default(),
        };
        let first_after = self.record_start(&run)?;
        let summary = self
            .schedule
            .plans
            .first()
            .map_or_else(|| run.phase.join("SUMMARY.md"), |first| first.plan.progress_path());
        let commit_docs = self.project.gsd.commit_docs && !self.repo.ignores(&summary)?;
        let Self { project, schedule, request, store, lock, .. } = self;
        let landed = Landed::on(run.target.clone());
        let (recorder, halt) = (Arc::new(Recorder::new(store, run)?), Arc::new(Halt::default()));
        warnings.into_iter().try_for_each(|warning| recorder.warn(warning))?;
        schedule::budget_warnings(&project, &schedule).into_iter().try_for_each(|warning| recorder.warn(warning))?;
        let limits = Limits::new(project.settings.clone(), Arc::clone(&recorder), Arc::clone(&halt));
        let context = RunContext {
            excused: Default::default(),
            project,
            schedule,
            request,
            templates,
            machine,
            cluster,
            commit_docs,
            recorder,
            halt,
            limits,
            landed,
        };
        Ok(Begun { context, lock, first_after })
    }

    /// Returns the id of the last entry from before.
    fn record_start(&mut self, run: &RunRecord) -> Result<i64, Error> {
        // An answer must not arrive between reading the records and writing them back.
        let _records = self.repo.lock(RECORDS_LOCK)?;
        let (repo, target) = (&self.repo, &self.target);
        let start = Queue { repo, target }.start_point()?;
        let occasion = Occasion {
            command: self.request.command,
            retry: self.request.retry,
            starts_over: self.starts_over,
            other_goal: self.earlier.as_ref().is_some_and(|run| self.request.rewords(run)),
            earlier: self.earlier.as_ref().map(|run| run.state),
        };
        let reconciler = Reconciler { store: &self.store, repo, target, start, occasion };
        let (plans, of_plans) = reconciler.plans(&mut self.schedule)?;
        if let Some(after) = self.adopted_after {
            return Ok(after);
        }
        let (phases, of_phases) = reconciler.phases(&self.schedule)?;
        let recalled = StoredRun { run: run.clone(), phases, plans };
        Ok(self.store.begin(recalled, self.earlier.is_some(), [of_plans, of_phases].concat())? - 1)
    }

    fn preflight(&self) -> Preflight<'_> {
        Preflight { project: &self.project, schedule: &self.schedule, request: &self.request, repo: &self.repo }
    }

    fn refuse_errors(&self) -> Result<(), RunError> {
        RunError::of_plans(&self.schedule).map_or(Ok(()), Err)
    }

    fn join_cluster(&self, address: &str) -> Result<Cluster, Error> {
        let cluster = Cluster::connect(address, &self.repo, &self.project.settings.remote)?;
        if self.adopted_after.is_none() {
            let plans = self.schedule.plans.iter().filter(|plan| plan.standing == Standing::Todo);
            cluster.require_workers(plans, &self.project.settings)?;
        }
        Ok(cluster)
    }

    /// Takes back what a killed runner left with workers, unless this run can follow it to its end.
    fn recall_unwanted(&self) -> Result<(), Error> {
        let is_unwanted = |record: &PlanRecord| {
            let address = record.dispatch.as_ref().map(|dispatch| &dispatch.address);
            self.schedule.plans.iter().find(|scheduled| scheduled.plan.path == record.path).is_some_and(|scheduled| {
                scheduled.standing != Standing::Todo
                    || scheduled.plan.digest != record.digest
                    || address != self.request.temporal.as_ref()
            })
        };
        for run in self.store.runs()?.into_iter().filter(|run| run.state != RunState::Done) {
            cluster::recall(&self.repo, &self.store, &self.store.with_parts(run)?, is_unwanted)?;
        }
        Ok(())
    }

    /// Under GSD's `branching_strategy`, the branch of the first open phase may hold summaries of its own.
    fn enter_first_branch(&mut self) -> Result<(), Error> {
        let branch = self.project.gsd.branch_for(&self.project, &self.schedule.phases[0].phase);
        if branch.is_none() || self.request.command == RunCommand::PlanPhase {
            return Ok(());
        }
        self.target = self.repo.current_branch()?;
        let mut entered = HashSet::new();
        let is_open = |schedule: &Schedule, scheduled: &ScheduledPhase| {
            schedule.plans[scheduled.plans.clone()].iter().any(|plan| !plan.standing.is_finished())
                || verification_status(&self.project.root, &scheduled.phase)
                    .is_none_or(|status| status == Status::GapsFound)
        };
        // Each branch may show one more phase to be finished.
        while let Some(first_open) =
            self.schedule.phases.iter().position(|scheduled| is_open(&self.schedule, scheduled))
            && let Some(branch) =
                branch_to_enter(&self.project, self.request.command, &self.schedule.phases[first_open..], &self.target)
            && entered.insert(branch.to_string())
        {
            branching::enter(&self.project, &self.repo, &self.schedule, &self.schedule.phases[first_open], &branch)?;
            self.target = branch;
            self.schedule = self.request.schedule(&self.project)?;
            self.refuse_errors()?;
        }
        Ok(())
    }
}

//! Finding a project's runs and their plans.

use std::time::{Duration, Instant};

use crate::error::Error;
use crate::event::{Entry, PhaseRecord, PhaseState, PlanRecord, RunId, RunRecord, RunState, State};
use crate::plan::PlanId;
use crate::project::{PhaseNumber, Project};
use crate::run::{RunError, RunView};
use crate::store::{Store, StoredRun};
use crate::workspace::Repo;

const EVENTS_PER_READ: u32 = 1000;

/// A project's runs. Wherever a run is optional, `None` means the latest.
pub(crate) struct Runs {
    pub repo: Repo,
    pub store: Store,
}

impl Runs {
    pub(crate) fn open(project: &Project) -> Result<Self, Error> {
        let repo = Repo::open(project)?;
        Ok(Self { store: Store::open(&repo)?, repo })
    }

    /// The latest first.
    pub(crate) fn list(&self, limit: usize) -> Result<Vec<RunView>, Error> {
        self.store.runs()?.into_iter().take(limit).map(|run| Ok(RunView::new(self.store.with_parts(run)?))).collect()
    }

    pub(crate) fn view(&self, run: Option<&RunId>) -> Result<RunView, Error> {
        self.stored(run).map(RunView::new)
    }

    /// Like [`Self::view`], but first waits up to `patience` for a live run or one of its plans to change state.
    pub(crate) fn view_once_changed(&self, run: Option<&RunId>, patience: Duration) -> Result<RunView, Error> {
        let states = |view: &RunView| view.plans.iter().map(|plan| plan.state).collect::<Vec<_>>();
        let (mut view, began) = (self.view(run)?, Instant::now());
        let before = states(&view);
        while view.state == RunState::Running && states(&view) == before && began.elapsed() < patience {
            std::thread::sleep(Duration::from_millis(200));
            view = self.view(Some(&view.run))?;
        }
        Ok(view)
    }

    /// The next entries after the one with id `after`, and whether more can still come.
    pub(crate) fn events(&self, run: &RunId, after: i64) -> Result<(Vec<Entry>, bool), Error> {
        // Asked first, so that the last entries of a run that ends just now are not missed.
        let live = self.record(Some(run))?.actual_state() == RunState::Running;
        let entries = self.store.events(run, after, EVENTS_PER_READ)?;
        let more = live || entries.len() == EVENTS_PER_READ as usize;
        Ok((entries, more))
    }

    pub(crate) fn plan_state(&self, run: Option<&RunId>, plan: &str) -> Result<State, Error> {
        let of_phase =
            |phase: PhaseRecord| if phase.state == PhaseState::Passed { State::Done } else { State::Running };
        self.plan(run, plan, None)
            .map(|record| record.state)
            .or_else(|error| self.phase(run, plan).map(of_phase).ok_or(error))
    }

    pub(super) fn plan(&self, run: Option<&RunId>, plan: &str, task: Option<u32>) -> Result<PlanRecord, Error> {
        let repair = || self.record(run).ok()?.repairs.into_iter().find(|repair| repair.id.as_str() == plan);
        let found = self.find(run, plan).map(|(mut stored, index)| stored.plans.swap_remove(index));
        let record = found.or_else(|error| repair().ok_or(error))?;
        match task.filter(|&task| !record.tasks.iter().any(|each| each.number == task)) {
            Some(task) => Err(RunError::UnknownTask { plan: record.id, task }.into()),
            None => Ok(record),
        }
    }

    /// Without a run, the latest that has the plan.
    pub(super) fn find(&self, run: Option<&RunId>, asked: &str) -> Result<(StoredRun, usize), Error> {
        let runs = if run.is_some() { vec![self.record(run)?] } else { self.store.runs()? };
        for run in runs {
            let stored = self.store.with_parts(run)?;
            if let Some(index) = stored.plans.iter().position(|plan| is_spelling_of(asked, &plan.id)) {
                return Ok((stored, index));
            }
        }
        let known = self.stored(run)?.plans.into_iter().map(|plan| plan.id).collect();
        Err(RunError::UnknownPlan { asked: asked.to_owned(), known }.into())
    }

    pub(super) fn stored(&self, run: Option<&RunId>) -> Result<StoredRun, Error> {
        Ok(self.store.with_parts(self.record(run)?)?)
    }

    /// Without a run, from the latest that has the phase.
    pub(super) fn phase(&self, run: Option<&RunId>, spec: &str) -> Option<PhaseRecord> {
        let stored = self.stored(Some(run.unwrap_or(&RunId::new(spec)))).ok()?;
        stored.phases.into_iter().find(|phase| names_phase(spec, phase))
    }

    fn latest_of_phase(&self, spec: &str) -> Result<Option<RunRecord>, Error> {
        for run in self.store.runs()? {
            if self.store.parts::<PhaseRecord>(&run.id)?.iter().any(|phase| names_phase(spec, phase)) {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// A phase's number or folder stands for its latest run.
    pub(crate) fn record(&self, run: Option<&RunId>) -> Result<RunRecord, Error> {
        Ok(match run {
            Some(id) => match self.store.run(id)? {
                Some(run) => run,
                None => self.latest_of_phase(id.as_str())?.ok_or_else(|| RunError::UnknownRun(id.clone()))?,
            },
            None => self.store.latest_run()?.ok_or(RunError::NoRun)?,
        })
    }
}

pub(super) fn names_phase(spec: &str, phase: &PhaseRecord) -> bool {
    PhaseNumber::from(spec.to_owned()) == PhaseNumber::from(phase.number.clone())
        || !spec.is_empty() && phase.dir.ends_with(spec)
}

/// `7-2`, `07-02` and the plan's path all name `07-02`.
pub(crate) fn is_spelling_of(asked: &str, id: &PlanId) -> bool {
    let parts = |id: &PlanId| {
        id.as_str().split('-').map(|part| part.trim_start_matches('0').to_lowercase()).collect::<Vec<_>>()
    };
    parts(&PlanId::of(asked.as_ref())) == parts(id)
}

//! Writing a run's events, and reading its records back.

use crate::error::Error;
use crate::event::{Event, PhaseEvent, PhaseRecord, PlanEvent, PlanRecord, RunEvent, RunRecord};
use crate::plan::PlanId;
use crate::run::RunView;
use crate::schedule::{PhaseIndex, PlanIndex};
use crate::store::{Store, StoredRun};

pub(crate) struct Recorder {
    pub store: Store,
    /// As it was when this runner began.
    pub run: RunRecord,
    phases: Vec<String>,
    plans: Vec<PlanId>,
}

impl Recorder {
    /// The store must hold the run's phases and plans already.
    pub(crate) fn new(store: Store, run: RunRecord) -> Result<Self, Error> {
        let StoredRun { run, phases, plans } = store.with_parts(run)?;
        let phases = phases.into_iter().map(|phase| phase.number).collect();
        Ok(Self { store, run, phases, plans: plans.into_iter().map(|plan| plan.id).collect() })
    }

    pub(crate) fn record_run(&self, event: RunEvent) -> Result<(), Error> {
        self.record(Event::Run { event })
    }

    pub(crate) fn record_phase(&self, index: PhaseIndex, event: PhaseEvent) -> Result<(), Error> {
        self.record(Event::Phase { index: index.0, phase: self.phases[index.0].clone(), event })
    }

    pub(crate) fn record_plan(&self, index: PlanIndex, event: PlanEvent) -> Result<(), Error> {
        self.record(Event::Plan { index: index.0, plan: self.plans[index.0].clone(), event })
    }

    pub(crate) fn warn(&self, text: String) -> Result<(), Error> {
        self.record_run(RunEvent::Warning { text })
    }

    /// Unless this run has said it before.
    pub(crate) fn warn_once(&self, text: String) -> Result<(), Error> {
        let is_same =
            |event: &Event| matches!(event, Event::Run { event: RunEvent::Warning { text: said } } if *said == text);
        let is_said = self.store.events(&self.run.id, 0, u32::MAX)?.iter().any(|entry| is_same(&entry.event));
        if is_said { Ok(()) } else { self.warn(text) }
    }

    fn record(&self, event: Event) -> Result<(), Error> {
        Ok(self.store.append(&self.run.id, event).map(drop)?)
    }

    pub(crate) fn plan_record(&self, index: PlanIndex) -> Result<PlanRecord, Error> {
        Ok(self.store.part(&self.run.id, index.0)?)
    }

    pub(crate) fn phase_record(&self, index: PhaseIndex) -> Result<PhaseRecord, Error> {
        Ok(self.store.part(&self.run.id, index.0)?)
    }

    pub(crate) fn run_record(&self) -> Result<RunRecord, Error> {
        Ok(self.store.run(&self.run.id)?.unwrap_or_else(|| self.run.clone()))
    }

    /// All records as they are now.
    pub(crate) fn stored(&self) -> Result<StoredRun, Error> {
        Ok(self.store.with_parts(self.run_record()?)?)
    }

    pub(crate) fn view(&self) -> Result<RunView, Error> {
        self.stored().map(RunView::new)
    }
}

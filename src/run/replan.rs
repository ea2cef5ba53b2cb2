//! Following edits that are made to the plans while they run.
//!
//! What was edited waits, and once the rest has stopped the run starts over, as if its command were typed again.

use super::runner::Runner;
use super::{Prepared, RunRequest};
use crate::error::Error;
use crate::event::{Event, RunEvent, RunState};
use crate::schedule::{PhaseIndex, PlanIndex};
use crate::text;

impl Runner {
    /// Whether the plan must wait, because its file is no longer what was read.
    pub(super) fn plan_was_edited(&self, index: PlanIndex) -> Result<bool, Error> {
        let plan = &self.schedule[index].plan;
        let is_same = text::read(&self.project.root.join(&plan.path)).is_ok_and(|text| text == plan.text);
        if is_same { Ok(false) } else { self.note_edit(&format!("plan {} has changed", plan.id)) }
    }

    /// Whether the phase must not close yet, because it has gained or lost a plan.
    pub(super) fn phase_was_edited(&self, index: PhaseIndex) -> Result<bool, Error> {
        let phase = &self.schedule[index].phase;
        let is_same = self.project.phase_at(&phase.dir).plans == phase.plans;
        if is_same { Ok(false) } else { self.note_edit(&format!("phase {} has other plans now", phase.number)) }
    }

    fn note_edit(&self, what: &str) -> Result<bool, Error> {
        // What the checkout holds on another branch says nothing about this run.
        if self.station.repo.current_branch().ok() != Some(self.target()) {
            return Ok(false);
        }
        self.state().outdated = true;
        self.warn(format!("{what}, so it waits until the plans are read again")).map(|()| true)
    }

    pub(super) fn is_outdated(&self) -> bool {
        self.state().outdated && !self.live.stop.is_raised()
    }

    /// The same run on the plans as they are now. The lock is held throughout.
    pub(super) fn start_over(self) -> Result<Self, Error> {
        let Self { project, request, station, store, lock, run, .. } = self;
        // The witness of its git calls must go first, or its successor would wait for it.
        drop(station);
        let request = RunRequest { retry: false, ..request };
        let again = Prepared::under(project, request, Some(lock)).and_then(|prepared| prepared?.begin());
        again.or_else(|error| {
            let event = RunEvent::Finished { state: RunState::Failed, remarks: vec![error.to_string()] };
            store.append(&run.id, Event::Run { event })?;
            Err(error)
        })
    }
}

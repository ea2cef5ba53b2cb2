//! Working out a run's records from its events alone.

use super::{Store, StoreError, StoredRun};
use crate::event::{Entry, Event, RunEvent, RunRecord};

impl Store {
    /// Whether the run's events give its records. `None` for a run that only format 1 has written, whose log is incomplete.
    pub(crate) fn is_explained(&self, run: RunRecord) -> Result<Option<bool>, StoreError> {
        let replayed = replay(self.events(&run.id, 0, u32::MAX)?);
        let stored = without_dispatches(self.with_parts(run)?);
        Ok(replayed.map(|replayed| without_dispatches(replayed) == stored))
    }
}

fn replay(entries: Vec<Entry>) -> Option<StoredRun> {
    let mut state = None;
    for Entry { at, event, .. } in entries {
        match (event, &mut state) {
            (Event::Run { event: RunEvent::Recalled { run, phases, plans } }, state) => {
                *state = Some(StoredRun { run: *run, phases, plans });
            }
            (_, None) => {}
            (Event::Run { event }, Some(state)) => state.run.apply(at, &event),
            (Event::Phase { index, event, .. }, Some(state)) => state.phases.get_mut(index)?.apply(at, &event),
            (Event::Repair { index, event, .. }, Some(state)) => state.run.repairs.get_mut(index)?.apply(at, &event),
            (Event::Plan { index, event, .. }, Some(state)) => state.plans.get_mut(index)?.apply(at, &event),
        }
    }
    state
}

/// How much of a worker's report has been read is a bookmark, not an event.
fn without_dispatches(mut stored: StoredRun) -> StoredRun {
    stored.plans.iter_mut().for_each(|plan| plan.dispatch = None);
    stored
}

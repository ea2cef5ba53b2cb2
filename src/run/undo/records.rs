//! Telling the runs' records of an undo, so that no status or report still shows the work as landed.

use crate::error::Error;
use crate::event::{Event, PhaseEvent, PhaseState, PlanEvent, PlanRecord, Revision};
use crate::store::Store;

/// Each plan in the latest run that has it.
pub(super) fn note_undone<'a>(store: &Store, plans: impl Iterator<Item = &'a PlanRecord>) -> Result<(), Error> {
    let mut left: Vec<_> = plans.collect();
    for run in store.runs()? {
        if left.is_empty() {
            break;
        }
        let stored = store.with_parts(run)?;
        for (index, record) in stored.plans.iter().enumerate() {
            // An id in a task list may have shifted since.
            let is_same = |plan: &&PlanRecord| {
                plan.path == record.path && (plan.started, &plan.landed) == (record.started, &record.landed)
            };
            let Some(at) = left.iter().position(is_same) else { continue };
            left.swap_remove(at);
            let (plan, event) = (record.id.clone(), PlanEvent::Revised { revision: Revision::Undone });
            store.append(&stored.run.id, Event::Plan { index, plan, event })?;
            if let Some(index) = stored.phases.iter().position(|phase| phase.number == record.phase) {
                let event = PhaseEvent::Restated { state: PhaseState::Open, afresh: true };
                store.append(&stored.run.id, Event::Phase { index, phase: record.phase.clone(), event })?;
            }
        }
    }
    Ok(())
}

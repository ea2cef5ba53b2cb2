//! An undo and the runs' records: no status or report may still show the work as landed.

use crate::error::Error;
use crate::event::{Event, PhaseEvent, PhaseState, PlanEvent, PlanRecord, Revision};
use crate::project::Phase;
use crate::store::Store;

/// Each plan in the latest run that has it.
pub(super) fn note_undone(store: &Store, plans: &[&PlanRecord], partly_undone: &[&Phase]) -> Result<(), Error> {
    let mut left = plans.to_vec();
    for run in store.runs()? {
        if left.is_empty() {
            break;
        }
        let stored = store.with_parts(run)?;
        for (index, record) in stored.plans.iter().enumerate() {
            let Some(at) = left.iter().position(|plan| is_same(plan, record)) else { continue };
            left.swap_remove(at);
            let (plan, event) = (record.id.clone(), PlanEvent::Revised { revision: Revision::Undone });
            store.append(&stored.run.id, Event::Plan { index, plan, event })?;
            if let Some(index) = stored.phases.iter().position(|phase| phase.number == record.phase) {
                let phase = &stored.phases[index];
                // What the plans that stay have broken must not pass for older than the phase.
                let base = phase.base.clone().filter(|_| partly_undone.iter().any(|own| own.dir == phase.dir));
                let reopened = PhaseEvent::Restated { state: PhaseState::Open, afresh: true };
                for event in [reopened].into_iter().chain(base.map(|base| PhaseEvent::Opened { base })) {
                    store.append(&stored.run.id, Event::Phase { index, phase: record.phase.clone(), event })?;
                }
            }
        }
    }
    Ok(())
}

/// The repairs of CI that landed on top of `plans`.
pub(super) fn repairs_after(store: &Store, plans: &[&PlanRecord]) -> Result<Vec<PlanRecord>, Error> {
    let mut repairs = Vec::new();
    for run in store.runs()?.into_iter().filter(|run| !run.repairs.is_empty()) {
        if store.parts::<PlanRecord>(&run.id)?.iter().any(|record| plans.iter().any(|plan| is_same(plan, record))) {
            repairs.extend(run.repairs);
        }
    }
    repairs.retain(|repair| repair.landed.is_some() && repair.changes().next().is_some());
    Ok(repairs)
}

/// An id in a task list may have shifted since.
fn is_same(one: &PlanRecord, other: &PlanRecord) -> bool {
    (&one.path, one.started, &one.landed) == (&other.path, other.started, &other.landed)
}

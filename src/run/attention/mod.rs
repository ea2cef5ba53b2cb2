//! Everything about a run that a person should look at, read off its records.
//!
//! For a new kind, add a variant to [`Kind`] where its urgency puts it, and a function to `SOURCES`. The terminal, the
//! report and the dashboard show it without more.

mod digest;
mod item;
mod lists;
mod planning;
mod unproved;
mod waiting;
mod warnings;

use std::borrow::Cow;

pub(crate) use digest::{Digest, digest};
pub(crate) use item::{Attention, Kind, Section};
pub(crate) use unproved::Proof;
pub(crate) use waiting::how_to_continue;

use crate::store::StoredRun;

const SOURCES: &[fn(&StoredRun) -> Vec<Attention>] = &[
    waiting::questions,
    planning::questions,
    waiting::failures,
    waiting::gaps,
    waiting::stop,
    waiting::looks,
    lists::manual_steps,
    unproved::tasks,
    unproved::without_ci,
    unproved::repaired_phases,
    unproved::waived_checks,
    unproved::unasked_checkpoints,
    warnings::flags,
    planning::guesses,
    lists::other_boxes,
    warnings::findings,
    warnings::of_the_run,
    warnings::of_plans,
    warnings::deviations,
    warnings::agents_notes,
];

/// The most urgent first, and within a kind in the order of the plans.
pub(super) fn of(run: &StoredRun) -> Vec<Attention> {
    // A repair of CI that has landed is on the branch as any plan is. One that has not is among the run's remarks.
    let mut with_repairs = Cow::Borrowed(run);
    for repair in run.run.repairs.iter().filter(|repair| repair.landed.is_some() && repair.head != repair.base) {
        with_repairs.to_mut().plans.push(repair.clone());
    }
    let mut items: Vec<_> = SOURCES.iter().flat_map(|source| source(&with_repairs)).collect();
    items.sort_by_key(|item| (item.section, item.kind));
    items.dedup();
    items
}

//! Everything about a run that a person should look at, read off its records.
//!
//! For a new kind, add a variant to [`Kind`] where its urgency puts it, and a function to `SOURCES`. The terminal, the
//! report and the dashboard show it without more.

mod digest;
mod item;
mod unproved;
mod waiting;
mod warnings;

pub(crate) use digest::{Digest, digest};
pub(crate) use item::{Attention, Kind, Section};
pub(crate) use unproved::Proof;

use crate::store::StoredRun;

const SOURCES: &[fn(&StoredRun) -> Vec<Attention>] = &[
    waiting::questions,
    waiting::failures,
    waiting::gaps,
    waiting::stop,
    waiting::looks,
    unproved::tasks,
    unproved::waived_checks,
    unproved::unasked_checkpoints,
    warnings::flags,
    warnings::findings,
    warnings::of_the_run,
    warnings::of_plans,
    warnings::deviations,
    warnings::agents_notes,
];

/// The most urgent first, and within a kind in the order of the plans.
pub(super) fn of(run: &StoredRun) -> Vec<Attention> {
    let mut items: Vec<_> = SOURCES.iter().flat_map(|source| source(run)).collect();
    items.sort_by_key(|item| (item.section, item.kind));
    items.dedup();
    items
}

//! Matching the plans on disk with what earlier runs recorded, through whatever the user has changed since.
//!
//! No record is changed here: the result is the records as they were left, and events.

mod boxes;
mod edits;
mod landings;
mod reconciler;
mod renames;
mod revised;
mod rewind;
mod rules;
mod unmarked;

pub(super) use landings::earlier_landings;
pub(super) use reconciler::Reconciler;
pub(super) use renames::{former_folder, latest_records};
pub(super) use rewind::History;
pub(super) use rules::{Occasion, fresh};
pub(super) use unmarked::recall_unmarked;

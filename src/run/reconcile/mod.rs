//! Matching the plans on disk with what earlier runs recorded, through whatever the user has changed since.
//!
//! No record is changed here: the result is the records as they were left, and events.

mod edits;
mod reconciler;
mod renames;
mod revised;
mod rewind;
mod rules;

pub(super) use reconciler::Reconciler;
pub(super) use renames::former_folder;
pub(super) use rules::{Occasion, fresh};

//! Matching the plans on disk with what earlier runs recorded, through whatever the user has changed since.

mod edits;
mod reconciler;
mod renames;
mod rewind;

pub(super) use reconciler::Reconciler;
pub(super) use renames::former_folder;

//! Writes the files in which GSD keeps track: summaries, verifications, STATE.md, ROADMAP.md and REQUIREMENTS.md.
//!
//! The last three also hold the user's notes, so only lines that are recognised are ever changed.

mod document;
mod markdown;
mod progress;
mod render;
mod requirements;
mod roadmap;
mod state;
mod status;
mod status_words;
mod summary;
mod update;
mod user_setup;
mod verification;

#[cfg(test)]
mod tests;

pub(crate) use status::{Status, document_path, verification_status};
pub(crate) use summary::{Summary, TaskSummary};
pub(crate) use update::{TrackingFile, Update};
pub(crate) use verification::{Truth, Verdict, Verification, is_reported_gap};

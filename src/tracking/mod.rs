//! Writes the files in which GSD keeps track: summaries, verifications, UAT files, STATE.md, ROADMAP.md and REQUIREMENTS.md.
//!
//! The last three also hold the user's notes, so only lines that are recognised are ever changed.

mod document;
mod gap;
mod looks;
mod markdown;
mod planned;
mod progress;
mod render;
mod report;
mod requirements;
mod roadmap;
mod state;
mod status;
mod status_words;
mod summary;
mod uat;
mod update;
mod user_setup;
mod verification;

#[cfg(test)]
mod tests;

pub(crate) use gap::{Gap, faulty_files, texts};
pub(crate) use looks::human_checks;
pub(crate) use planned::{NewPhase, Planned};
pub(crate) use report::{Report, report_path, verification_status};
pub(crate) use status::Status;
pub(crate) use summary::{Summary, TaskSummary};
pub(crate) use uat::{Uat, UatEdit, uat_path};
pub(crate) use update::{TrackingFile, Update, rewrite};
pub(crate) use user_setup::{is_setup_incomplete, setup_path};
pub(crate) use verification::{Source, Truth, Verification, reported_gaps, score};

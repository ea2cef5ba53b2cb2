//! Turns a GSD plan's text into a [`Plan`]. Only [`read`] and [`load`] touch the disk.
//!
//! Models wrote these files for models, so they are neither valid XML nor always valid YAML. Reading never fails:
//! what had to be interpreted is a warning, and only doubt about order is an error. See `docs/plans.md`.

pub(crate) mod changelog;
mod check;
mod file_list;
mod file_pattern;
pub(crate) mod frontmatter;
mod gap_ids;
mod id;
mod limits;
mod listed;
mod listed_checks;
mod markup;
mod model;
mod must_haves;
mod outline;
mod parse;
mod task;
mod tasks;
#[cfg(test)]
mod tests;
mod user_setup;

pub(crate) use check::Gate;
pub(crate) use check::{Check, Expect, FailedItem, Sign, Steps, TestOutcome};
pub(crate) use file_pattern::FilePattern;
pub(crate) use gap_ids::{MendedLooks, gap_id};
pub(crate) use id::{PlanId, is_plan_file, is_summary_file, usual_summary};
pub(crate) use listed::{BoxRole, Checkbox, Format, PlanListing, TaskListing};
pub(crate) use model::Plan;
pub(crate) use must_haves::{Artifact, KeyLink, MustHaves};
pub(crate) use outline::title;
pub(crate) use parse::{load, parse, read, refusal};
pub(crate) use task::{Checkpoint, CheckpointKind, Choice, Task, TaskKind, without_label};
pub(crate) use user_setup::Service;

//! Judges work by evidence: its checks, the project's own tests and the plan's `must_haves`.
//!
//! `docs/checks.md` gives the rules.

mod check;
mod failures;
mod file_role;
mod localise;
pub(crate) mod must_haves;
mod obstacle;
mod project_command;

pub(crate) use check::{Site, run_check};
pub(crate) use failures::{Comparison, compare, is_new_failure};
pub(crate) use file_role::FileRole;
pub(crate) use localise::localise;
pub(crate) use must_haves::{Finding, Weight};
pub(crate) use project_command::{CommandKind, ProjectCommand, project_commands};

//! Judges work by evidence: its checks, its scope, the project's own tests and the plan's `must_haves`.
//!
//! `docs/checks.md` gives the rules.

mod check;
mod failures;
mod localise;
pub(crate) mod must_haves;
mod obstacle;
mod project_command;
mod scope;

pub(crate) use check::{Site, run_check};
pub(crate) use failures::is_new_failure;
pub(crate) use localise::localise;
pub(crate) use must_haves::{Finding, Weight};
pub(crate) use project_command::{ProjectCommand, project_commands};
pub(crate) use scope::{Scope, ScopeReport};

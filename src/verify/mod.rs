//! Judges work by evidence: its checks, the project's own tests and the plan's `must_haves`.
//!
//! `docs/checks.md` gives the rules.

mod bar;
mod check;
mod early_exit;
mod failures;
mod file_role;
mod localise;
pub(crate) mod must_haves;
mod obstacle;
mod project_command;
mod substance;
mod test_source;
mod user_variable;

pub(crate) use bar::{is_manifest, is_named_like_a_check, reselects_tests, with_old_bar};
pub(crate) use check::{Site, run_check};
pub(crate) use early_exit::with_failing_exits;
pub(crate) use failures::{Comparison, compare, is_new_failure};
pub(crate) use file_role::FileRole;
pub(crate) use localise::localise;
pub(crate) use must_haves::{Finding, Weight};
pub(crate) use project_command::{CommandKind, ProjectCommand, project_commands};
pub(crate) use substance::is_substantial;
pub(crate) use test_source::{blunts, split_inline_tests, tests_itself};
pub(crate) use user_variable::blame_unset_variable;

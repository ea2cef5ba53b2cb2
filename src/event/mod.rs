//! What happened. Every display renders these events, and all run state is folded from them.

mod check;
mod commit;
mod usage;

pub(crate) use check::{CheckResult, CheckRun};
pub(crate) use commit::Commit;
pub(crate) use usage::Usage;

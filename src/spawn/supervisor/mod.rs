//! The small process that keeps one agent: it logs, enforces the limits, ends the whole tree and records the outcome.

mod conclusion;
mod file_changes;
mod input;
mod lifecycle;
mod lines;
mod log;
mod output;
mod watch;

pub(crate) use lifecycle::{SUPERVISE_COMMAND, supervise};

//! Git and worktrees.

mod change;
pub(crate) mod provision;

pub(crate) use change::{Change, ChangeKind};

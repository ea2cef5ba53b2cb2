//! The YAML at the top of a plan, a role, a ticket or a summary.

mod split;

pub(crate) use split::{Split, split};

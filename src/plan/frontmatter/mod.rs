//! The YAML at the top of a plan, a role, a ticket or a summary.

mod entries;
mod fields;
mod locate;
mod node;
mod quote;
mod split;

pub(super) use fields::{Fields, ListedTask};
pub(super) use node::Node;
pub(crate) use split::split;

//! Git and worktrees.
//!
//! Every change goes through the `git` program, so that the user's hooks, filters and signing apply.
//! Paths are relative to the project root, which need not be the top of the repository.

mod by_product;
mod capture;
mod commit;
mod error;
mod git;
mod merge;
mod pool;
pub(crate) mod provision;
mod refs;
mod repo;
mod snapshot;
mod status;
mod supply;
mod survey;
mod tree;

pub(crate) use by_product::ByProduct;
pub(crate) use commit::Committed;
pub(crate) use error::WorkspaceError;
pub(crate) use git::{Git, together};
pub(crate) use merge::Merge;
pub(crate) use pool::{Pool, is_slot, owner_of};
pub(crate) use repo::{Repo, Tip};
pub(crate) use snapshot::{CHECKOUT_LOCK, Snapshot};
pub(crate) use supply::{Supply, files_under};
pub(crate) use survey::Survey;
pub(crate) use tree::{Tree, git_dir_of};

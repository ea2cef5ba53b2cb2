//! Git and worktrees.
//!
//! Every change goes through the `git` program, so that the user's hooks, filters and signing apply.
//! Paths are relative to the project root, which need not be the top of the repository.

mod account;
mod by_product;
mod capture;
mod commit;
mod config;
mod error;
mod git;
mod hidden;
pub(crate) mod hooks;
mod inner;
mod kept;
mod memory;
mod merge;
mod new_repo;
mod notices;
mod paths;
mod pool;
pub(crate) mod provision;
mod refs;
mod refusal;
mod relink;
mod repo;
pub(crate) mod signing;
mod slot;
mod snapshot;
pub(crate) mod space;
mod stash;
mod status;
mod submodules;
mod supply;
mod survey;
mod tree;

pub(crate) use by_product::ByProduct;
pub(crate) use commit::Committed;
pub(crate) use error::WorkspaceError;
pub(crate) use git::{Git, together};
pub(crate) use inner::{InnerRepo, clone_for_trial};
pub(crate) use merge::Merge;
pub(crate) use new_repo::NewRepo;
pub(crate) use notices::Notices;
pub(crate) use paths::git_dir_of;
pub(crate) use pool::Pool;
pub(crate) use refusal::Refusal;
pub(crate) use repo::{Repo, Tip};
pub(crate) use slot::{is_slot, owner_of};
pub(crate) use snapshot::{CHECKOUT_LOCK, Snapshot};
pub(crate) use stash::Stash;
pub(crate) use supply::{Supply, files_under};
pub(crate) use survey::Survey;
pub(crate) use tree::Tree;

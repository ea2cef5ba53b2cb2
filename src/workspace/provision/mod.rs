//! Gives a worktree what git does not: installed dependencies, listed files and the results of a set-up command.
//!
//! Everything is copied, never linked, so that the worktree runs its own code and nothing done there can reach the
//! user's checkout. See `docs/worktrees.md`.

mod apply;
mod copy;
mod detect;
mod environment;
mod error;
mod instructions;
mod marks;
mod node;
mod python;
mod survey;
mod untracked;

pub(crate) use apply::Provisioned;
pub(crate) use detect::Provision;
pub(crate) use error::ProvisionError;
pub(crate) use instructions::is_instruction;
pub(super) use marks::Marks;
pub(crate) use node::NodePackage;
pub(crate) use python::Manager as PythonManager;

//! What an agent may change, and the proof that its changes were judged.
//!
//! git commits an agent's edits only for an [`Approved`], which comes only from [`ChangeSet::approve`] or
//! [`ChangeSet::overrule`].

mod change_set;
mod ci_files;
mod rules;
mod secrets;

pub(crate) use change_set::{Approved, ChangeSet, Found};
pub(crate) use ci_files::is_ci_file;
pub(crate) use rules::{Scope, Violation, is_placeholder};
pub(crate) use secrets::{holds_secrets, keys_in};

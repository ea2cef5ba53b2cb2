//! Pull requests and their checks, through GitHub's `gh` program.

mod checks;
mod error;
mod gh;
mod pulls;
mod repository;
mod retry;

pub(crate) use checks::{Check, CheckSummary};
pub(crate) use error::GithubError;
pub(crate) use gh::Gh;
pub(crate) use pulls::{Description, Pull, PullState};
pub(crate) use retry::Retry;

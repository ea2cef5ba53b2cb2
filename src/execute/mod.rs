//! Carrying out one plan: an agent for each task, then scope, checks and a commit.
//!
//! [`execute`] takes a serialisable [`Job`] and reports through a [`Host`]. It never opens the store,
//! so a worker on another machine runs the same code.

mod aside;
mod attempt;
mod checkpoint;
mod conflict;
mod error;
mod evidence;
mod executor;
mod gates;
mod job;
mod judge;
mod message;
mod open;
mod outputs;
mod recover;
mod request;
mod stray;

use error::ExecuteError;
pub(crate) use executor::execute;
pub(crate) use job::{Host, Job, Outcome, Permit};
pub(crate) use request::{Brief, task_request};

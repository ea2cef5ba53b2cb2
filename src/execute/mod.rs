//! Carrying out one plan: an agent for each task, then scope, checks and a commit.
//!
//! [`execute`] takes a serialisable [`Job`] and reports through a [`Host`]. It never opens the store,
//! so a worker on another machine runs the same code.

mod aside;
mod attempt;
mod bench;
mod checkpoint;
mod conflict;
mod desk;
mod error;
mod evidence;
mod gates;
mod job;
mod judge;
mod message;
mod open;
mod outputs;
mod recover;
mod request;
mod stray;
pub(crate) mod witness;

pub(crate) use bench::{Bench, Station, launches};
pub(crate) use desk::execute;
use error::ExecuteError;
pub(crate) use evidence::written_at;
pub(crate) use job::{Host, Job, Outcome, Permit};
pub(crate) use request::{Brief, task_request};

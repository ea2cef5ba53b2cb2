//! Driving phases: from a [`RunRequest`] to landed plans, and watching or steering that from outside.
//!
//! [`Prepared`] takes the lock and reads the plans, `resume` matches them with the store, `drive` asks the
//! scheduler what is next, `carry` takes each plan through `execute` and `land`, and `phase` closes the phase.

mod branching;
mod clean;
mod control;
mod detach;
mod drive;
mod edits;
mod error;
mod finish;
mod limits;
mod lock;
mod notify;
mod overview;
mod phase;
mod plan_run;
mod plan_watcher;
mod prepare;
pub(crate) mod preview;
mod renames;
mod request;
mod resume;
mod rewind;
mod runner;
mod served;
mod summary;
mod verifier;
mod view;

pub(crate) use control::{AgentLog, Recorded, Runs};
pub(crate) use detach::{ADOPT_FLAG, Continuation, Started, start, start_again};
pub(crate) use drive::Observer;
pub(crate) use error::RunError;
use lock::RunLock;
pub(crate) use overview::Overview;
pub(crate) use prepare::Prepared;
pub(crate) use request::{RunRequest, optional_phase_spec};
pub(crate) use served::{Served, blocking};
pub(crate) use view::{PhaseView, PlanView, RunView};

//! Driving phases: from a [`RunRequest`] to landed plans, and watching or steering that from outside.
//!
//! Each folder uses only those after it:
//!
//! - `start` takes the lock, reads the plans and records the run as started.
//! - `drive` asks the scheduler what is next, and takes each plan through `execute` and `land`.
//! - `planning` has agents write a phase's plans, or plans for its gaps.
//! - `phase` opens a phase, checks its waves and closes it.
//! - `undo` takes landed plans back.
//! - `control` watches and steers a run from another process.
//! - `pull_request` gives a run with `--pr` its branch, and delivers that.
//! - `reconcile` matches the plans with what earlier runs recorded.
//! - `live` holds what the threads of a run share.
//! - `preview` works out a run without starting it.
//! - `report` puts a run into words, and `attention` lists what a person should look at in it.

pub(crate) mod attention;
mod control;
mod drive;
mod error;
mod goal;
mod live;
mod lock;
mod overview;
mod phase;
mod planning;
mod planning_setup;
pub(crate) mod preview;
mod pull_request;
mod reconcile;
pub(crate) mod report;
mod request;
mod served;
mod spending;
mod start;
mod stretch;
mod ticked;
mod ticks;
mod undo;
mod view;

pub(crate) use control::{AgentLog, Document, LookAnswer, LookAnswers, Morning, OpenLooks, PhaseLooks, Recorded, Runs};
pub(crate) use drive::Observer;
pub(crate) use error::{NOTHING_LEFT, RunError};
pub(crate) use overview::Overview;
pub(crate) use report::Report;
pub(crate) use request::{RunRequest, optional_phase_spec, phase_spec};
pub(crate) use served::{Served, blocking};
pub(crate) use start::{
    ADOPT_FLAG, Continuation, Prepared, Runner, StartReply, Started, start, start_again, start_in_turn,
};
pub(crate) use undo::{UndoRequest, Undone};
pub(crate) use view::{PlanView, RunView, TaskView};

//! Carrying out one plan: an agent for each task, then scope, checks and a commit, and a review of the whole.
//!
//! [`execute`] takes a serialisable [`Job`] and reports through a [`Host`]. It never opens the store,
//! so a worker on another machine runs the same code. The rules are pure: `step` says what is next, and `decide`
//! gives an attempt's verdict. The other modules gather the facts and act on the result.

mod attempt;
mod checkpoint;
mod conflict;
mod decide;
mod error;
mod executor;
mod gates;
mod job;
mod judge;
mod log;
mod message;
mod proof;
mod recover;
mod request;
mod review;
mod session;
mod step;
mod work;

use error::ExecuteError;
pub(crate) use executor::{execute, has_work, other_harness_needed};
pub(crate) use job::{Host, Job, Outcome, ReviewChoice, copy_label};
pub(crate) use request::Brief;
pub(crate) use review::Answer as ReviewAnswer;
pub(crate) use session::NextLaunch;

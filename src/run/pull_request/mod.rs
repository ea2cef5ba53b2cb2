//! `--pr`: the run's work goes to a pull request instead of the user's branch. See `docs/delivery.md`.
//!
//! For as long as the run lasts, a worktree on the pull request's branch takes the place of the user's checkout.
//! Planning, scheduling, landing and tracking read and write it as they would that, and know of no pull request.

mod branch;
mod checkout;
mod ci_scripts;
mod delivery;
mod description;
mod earlier;
mod error;
mod remote;
mod repair;
mod repair_plan;
mod rules;
mod wait;

pub(super) use checkout::{abandon, enter, entered, leave};
pub(super) use delivery::{Delivery, Ending};
pub(super) use earlier::{phases_to_deliver, refuse_repeat, refuse_undelivered, refuse_unmerged};

//! Having agents write a phase's plans, or plans for its gaps.
//!
//! A draft goes from the planner through `faults` and the plan checker, and lands or goes back. `rules` ends that loop.

mod calls;
mod draft;
mod faults;
mod landing;
mod need;
mod planner;
mod rules;

pub(super) use planner::Planner;

//! Sorts what an agent could read into what it must read, what is quoted for it, and what is there to open.
//!
//! Reading is most of what a run costs, so only `must` is read whole. Nothing that a plan refers to goes unmentioned.

mod excerpt;
mod place;
mod quotes;
mod sort;
mod topic;

pub(crate) use place::Workplace;
pub(crate) use sort::Reading;

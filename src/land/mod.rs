//! Bringing finished work home: onto the run branch, one piece at a time, and from there to the user's branch.

mod deliver;
mod paperwork;
mod queue;
mod tips;

pub(crate) use deliver::Held;
pub(crate) use paperwork::Paperwork;
pub(crate) use queue::{Landing, Offer, Queue};

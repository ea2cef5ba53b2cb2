//! Builds [`Task`](super::Task)s from a plan's elements.

mod checkpoint;
mod element;
mod reader;
mod specialist;
mod verification;
mod whole_plan;

pub(super) use element::read_all;
pub(super) use verification::Verification;
pub(super) use whole_plan::whole_plan;

//! From a request to a run in progress, in this process or in one of its own.

mod background;
mod preflight;
mod prepare;
mod queued;
mod runner;

pub(crate) use background::{Continuation, StartReply, Started, start, start_again};
pub(crate) use prepare::Prepared;
pub(crate) use queued::start_in_turn;
pub(crate) use runner::{ADOPT_FLAG, Runner};

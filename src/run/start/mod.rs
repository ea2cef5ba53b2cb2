//! From a request to a run in progress, in this process or in one of its own.

mod background;
mod preflight;
mod prepare;
mod runner;

pub(crate) use background::{Continuation, Started, start, start_again};
pub(crate) use prepare::Prepared;
pub(crate) use runner::{ADOPT_FLAG, Runner};

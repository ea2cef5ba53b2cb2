//! What the threads of a run in progress share.

mod context;
mod excused;
mod halt;
mod limits;
mod outage;
mod phase_calls;
mod recorder;
pub(super) mod reviewer;

pub(super) use context::{Landed, RunContext};
pub(super) use excused::Excused;
pub(super) use halt::Halt;
pub(super) use limits::{Limits, StandIn};
pub(super) use phase_calls::PhaseCalls;
pub(super) use recorder::Recorder;

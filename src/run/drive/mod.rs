//! One pass over a schedule, until it is finished, stopped or out of date.

mod driver;
mod finish;
mod notify;
mod phase_end;
mod plan_run;
mod plan_watcher;
mod readiness;
mod summary;

pub(crate) use driver::Observer;
pub(super) use driver::{PassEnd, pass};
pub(super) use plan_watcher::PlanWatcher;

//! The runner's side: `send` offers a job, `follow` watches it, and `remote_job` takes in its results.

mod follow;
mod remote_job;
mod send;

pub(crate) use follow::{Cluster, PLANS_ON_OFFER};
pub(crate) use remote_job::{PlanSlot, log_of, recall};
pub(crate) use send::needs_a_worker;

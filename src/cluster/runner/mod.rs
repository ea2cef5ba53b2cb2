//! The runner's side: `send` offers a job, `follow` watches it, and `errand` brings its results home.

mod errand;
mod follow;
mod send;

pub(crate) use errand::{Ledger, log_of, recall};
pub(crate) use follow::{Cluster, PLANS_ON_OFFER};
pub(crate) use send::needs_a_worker;

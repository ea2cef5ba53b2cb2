//! Carrying plans to other machines.
//!
//! Temporal finds a worker for each job, notices when that worker is lost, and passes on a cancellation.
//! Everything else travels through the git remote, under one ref per job: the `runner` pushes an order, and
//! the `worker` runs [`crate::execute`] and adds its reports. Each push must build on the one before, so a
//! worker that has been replaced can add nothing.

mod error;
mod job_commit;
mod queue;
mod remote;
mod runner;
#[cfg_attr(not(feature = "temporal"), path = "temporal/absent.rs")]
mod temporal;
mod transfer;
#[cfg_attr(not(feature = "temporal"), expect(dead_code, reason = "only Temporal sends and reads these"))]
mod wire;
mod worker;

use error::ClusterError;
pub(crate) use runner::{Cluster, PLANS_ON_OFFER, PlanSlot, log_of, needs_a_worker, recall};
pub(crate) use temporal::require_support;
pub(crate) use worker::{OUTLIVE_FLAG, Worker, WorkerRequest, outlive};

//! The worker's side: `serve` waits for jobs, `run_job` carries one out, and `journal` reports on it.

mod journal;
mod run_job;
mod secrets;
mod serve;
mod worker_dir;

pub(crate) use serve::{Worker, WorkerRequest};
pub(crate) use worker_dir::{OUTLIVE_FLAG, outlive};

//! The worker's side: `serve` waits for jobs, `shift` carries one out, and `journal` reports on it.

mod journal;
mod lodging;
mod secrets;
mod serve;
mod shift;

pub(crate) use lodging::{OUTLIVE_FLAG, outlive};
pub(crate) use serve::{Worker, WorkerRequest};

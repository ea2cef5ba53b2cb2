//! The `execute` module.

mod request;

pub(crate) use request::{Brief, task_request};

//! Finds a task's checks, and decides which of them can judge it.

mod gate;

pub(crate) use gate::{Check, Expect, Gate};
